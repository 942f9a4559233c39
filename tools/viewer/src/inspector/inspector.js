// The panel about the chosen agent.
import { button, element } from "viewer/common/dom.js";
import { icon } from "viewer/common/icons.js";
import { blackboard, stats } from "viewer/inspector/blackboard.js";
import { brainDiagram } from "viewer/inspector/brain.js";
import { latestDecision } from "viewer/inspector/decision.js";
import { eventLog } from "viewer/inspector/event_log.js";
import { gather, section } from "viewer/inspector/part.js";
import { summary } from "viewer/inspector/summary.js";

/** @import { Part } from "viewer/inspector/part.js" */
/** @import { Agent } from "viewer/run/agent.js" */
/** @import { Player } from "viewer/run/player.js" */
/** @import { Progress } from "viewer/run/progress.js" */

/**
 * The diagram, with a button that spreads it out over the map.
 * @param {Progress} progress
 */
function brainSection(progress) {
  const { agent } = progress;
  const spread = button("Spread the diagram out", icon("expand"), () => {
    spread.setAttribute("aria-pressed", String(part.element.classList.toggle("spread")));
  });
  const title = agent.type.machine ? "State machine" : "Behaviour tree";
  /** @type {Part} */
  const part = section(title, brainDiagram(progress), spread);
  return part;
}

/** @param {Player} player */
function contents(player) {
  const { agent, progress } = player;
  const events = section("Events", eventLog(player));
  if (!agent || !progress) {
    const hint = element(
      "p",
      "hint",
      "Choose an agent, on the map or in the list, to look inside.",
    );
    return gather(element("div", {}, hint), [events]);
  }
  const { nodeEvents, transitions } = agent.history;
  const thinks = nodeEvents.rows.length + transitions.rows.length > 0;
  const keys = blackboard(player, agent);
  return gather(element("div"), [
    summary(agent),
    thinks && latestDecision(player, agent),
    keys && section("Blackboard", keys),
    (thinks || agent.type.tree || agent.type.machine) && brainSection(progress),
    events,
    agent.body !== "missile" && stats(player, agent),
  ]);
}

/** @param {Player} player */
export function inspector(player) {
  const panel = element("aside", "inspector");
  /** @type {{agent: Agent | null, part: Part} | undefined} */
  let shown;
  player.watch(() => {
    if (shown?.agent !== player.agent) {
      shown = { agent: player.agent, part: contents(player) };
      panel.replaceChildren(shown.part.element);
    }
    shown.part.show(player.tick);
  });
  return panel;
}
