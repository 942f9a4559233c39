// An agent's keys and stats, with the fresh changes marked.
import { button, element, setText, setValue } from "viewer/common/dom.js";
import { formatNumber, formatValue } from "viewer/common/format.js";
import { gather, section } from "viewer/inspector/part.js";

/** @import { Part } from "viewer/inspector/part.js" */
/** @import { Agent } from "viewer/run/agent.js" */
/** @import { Value } from "viewer/run/data.js" */
/** @import { Player } from "viewer/run/player.js" */

const FRESH_SECONDS = 1;

/**
 * @param {Value} value
 * @param {string} type
 */
function spelled(value, type) {
  if (value === null) return "unset";
  if (type === "bool") return String(value === 1);
  if (type === "point") return formatValue(JSON.parse(String(value)));
  return typeof value === "number" ? formatNumber(value) : value;
}

/**
 * @param {Player} player
 * @param {Agent} agent
 * @param {string} name
 * @param {string} type
 * @returns {Part}
 */
function variableRow(player, agent, name, type) {
  const { values } = agent.data;
  const data = element("data", { "data-key": name });
  let written = 0;
  const [who, when] = [element("span", "who"), element("span", "when")];
  const source = button("Go to this change", who, () => player.pauseAt(written));
  source.append(when);
  const cells = [
    element("th", { title: name }, name),
    element("td", {}, data),
    element("td", "source", source),
  ];
  const line = element("tr", {}, ...cells);
  const show = (/** @type {number} */ tick) => {
    const here = agent.present(tick);
    const value = here ? agent.value(name, tick) : null;
    const row = agent.variables.get(name)?.at(tick) ?? NaN;
    const writer = here ? values.writer[row] : null;
    written = values.tick[row];
    setValue(data, here ? spelled(value, type) : "–", value);
    setText(who, writer ?? "");
    setText(when, writer ? ` · ${written}` : "");
    source.hidden = !writer;
    const credit = `Written by ${writer} in tick ${written}`;
    if (source.title !== credit) source.title = credit;
    line.classList.toggle("unset", value === null);
    const recent = written > agent.spawn && tick - written < player.run.ticks(FRESH_SECONDS);
    line.classList.toggle("fresh", Boolean(writer) && recent);
  };
  return { element: line, show };
}

/**
 * Null if it has no keys.
 * @param {Player} player
 * @param {Agent} agent
 */
export function blackboard(player, agent) {
  const rows = agent.type.keys.map(({ name, type }) => variableRow(player, agent, name, type));
  return rows.length ? gather(element("table", "variables"), rows) : null;
}

/**
 * Null if none are known.
 * @param {Player} player
 * @param {Agent} agent
 */
export function stats(player, agent) {
  const rows = agent.type.stats.map(({ name }) => variableRow(player, agent, name, "number"));
  return rows.length ? section("Stats", gather(element("table", "variables"), rows)) : null;
}
