// The panel about the chosen agent.
import { button, element } from "viewer/common/dom.js";
import { icon } from "viewer/common/icons.js";
import { blackboard, stats } from "viewer/inspector/blackboard.js";
import { brainDiagram } from "viewer/inspector/brain.js";
import { latestDecision } from "viewer/inspector/decision.js";
import { eventLog } from "viewer/inspector/event_log.js";
import { gather, section } from "viewer/inspector/part.js";
import { summary, traitsOf } from "viewer/inspector/summary.js";

/** @import { Part } from "viewer/inspector/part.js" */
/** @import { Agent } from "viewer/run/agent.js" */
/** @import { Player } from "viewer/run/player.js" */
/** @import { Progress } from "viewer/run/progress.js" */
/** @import { Run } from "viewer/run/run.js" */

/** @typedef {(player: Player, agent: Agent) => Part} Extra A section that asks the program. */
/** @typedef {{why?: Extra, steering?: Extra}} Extras */

/**
 * The diagram, with a button that spreads it out over the map.
 * @param {Progress} progress
 * @param {HTMLElement} panel
 */
function brainSection(progress, panel) {
  const diagram = brainDiagram(progress);
  const spread = button("Spread the diagram out", icon("expand"), () => {
    spread.setAttribute("aria-pressed", String(panel.classList.toggle("spreading")));
    part.element.classList.toggle("spread");
    diagram.element.scrollLeft = (diagram.element.scrollWidth - diagram.element.clientWidth) / 2;
  });
  const title = progress.agent.type.machine ? "State machine" : "Behaviour tree";
  /** @type {Part} */
  const part = section(title, diagram, spread);
  if (panel.classList.contains("spreading")) {
    spread.setAttribute("aria-pressed", "true");
    part.element.classList.add("spread");
  }
  return part;
}

/**
 * @param {Player} player
 * @param {HTMLElement} panel
 * @param {Extras} extras
 */
function contents(player, panel, extras) {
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
  const { thinks } = traitsOf(agent);
  const keys = blackboard(player, agent);
  const board = keys && section("Blackboard", keys);
  const { served, tree, machine } = agent.type;
  const brain = (thinks || served || tree || machine) && brainSection(progress, panel);
  // `why` takes more room than the latest decision, so the blackboard makes way for the brain.
  const middle = extras.why
    ? [extras.why(player, agent), brain, board]
    : [thinks && latestDecision(player, agent), board, brain];
  return gather(element("div"), [
    summary(player.run, agent),
    ...middle,
    extras.steering?.(player, agent),
    events,
    agent.body !== "missile" && stats(player, agent),
  ]);
}

/**
 * @param {Player} player
 * @param {Extras} extras
 */
export function inspector(player, extras) {
  const panel = element("aside", "inspector");
  const traitsNow = player.derived(
    () => JSON.stringify(player.agent && traitsOf(player.agent)),
    () => player.agent,
  );
  /** @type {{subject: Agent | Run, traits: string, part: Part} | undefined} */
  let shown;
  player.watch(() => {
    const [subject, traits] = [player.agent ?? player.run, traitsNow()];
    if (shown?.subject !== subject || shown.traits !== traits) {
      shown = { subject, traits, part: contents(player, panel, extras) };
      panel.replaceChildren(shown.part.element);
    }
    shown.part.show(player.tick);
  });
  return panel;
}
