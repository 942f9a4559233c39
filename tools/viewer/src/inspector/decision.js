// The latest abort and the latest transition: what, when, why, and the values that were read.
import { button, element, present } from "viewer/common/dom.js";
import { formatValue } from "viewer/common/format.js";
import { gather, rebuilt } from "viewer/inspector/part.js";
import { abortOrigins } from "viewer/run/events.js";
import { Series } from "viewer/run/series.js";

/** @import { Agent } from "viewer/run/agent.js" */
/** @import { Decisions } from "viewer/run/data.js" */
/** @import { Player } from "viewer/run/player.js" */

/**
 * @param {Player} player
 * @param {Decisions} table
 * @param {number} row
 * @param {string} label
 * @param {string} subject
 */
function explanation(player, table, row, label, subject) {
  const [tick, reason] = [table.tick[row], table.reason[row]];
  const inputs = Object.entries(JSON.parse(table.inputs[row] ?? "{}")).map(([name, value]) =>
    element("li", {}, `${name} = `, element("b", {}, formatValue(value))),
  );
  const go = button("Go to this tick", `tick ${tick}`, () => player.pauseAt(tick));
  return present([
    element("header", {}, element("span", {}, label), element("b", {}, subject), go),
    reason && element("code", {}, reason),
    inputs.length > 0 && element("ul", {}, ...inputs),
  ]);
}

/**
 * @param {Player} player
 * @param {Agent} agent
 */
export function latestDecision(player, agent) {
  const { nodeEvents, transitions } = agent.data;
  const aborts = player.derived(() => new Series(nodeEvents, abortOrigins(agent)));
  const moves = agent.history.transitions;
  // An abort that a transition made, or that came before one, has been overtaken by it.
  const abortAt = (/** @type {number} */ tick) => {
    const [abort, move] = [aborts().at(tick) ?? NaN, moves.at(tick) ?? NaN];
    return transitions.tick[move] >= nodeEvents.tick[abort] ? NaN : abort;
  };
  const moveAt = (/** @type {number} */ tick) => moves.at(tick) ?? NaN;
  return gather(element("section", "decisions"), [
    rebuilt(element("div", "transition"), moveAt, (row) => {
      if (Number.isNaN(row)) return [];
      const move = `${transitions.from[row] ?? "start"} → ${transitions.to[row]}`;
      return explanation(player, transitions, row, "Latest transition", move);
    }),
    rebuilt(element("div", "abort"), abortAt, (row) => {
      if (Number.isNaN(row)) return [];
      return explanation(player, nodeEvents, row, "Latest abort", nodeEvents.node[row]);
    }),
  ]);
}
