// The head of the inspector: who it is, and its row of `agent_state`.
import { COLORS, healthColor } from "viewer/common/colors.js";
import { element, setText, setValue } from "viewer/common/dom.js";
import { formatNumber } from "viewer/common/format.js";
import { gather } from "viewer/inspector/part.js";

/** @import { Part } from "viewer/inspector/part.js" */
/** @import { Agent } from "viewer/run/agent.js" */
/** @import { Run } from "viewer/run/run.js" */

/**
 * @param {Agent} agent
 * @param {string} column
 * @param {(tick: number) => string | number | null} read
 * @returns {Part}
 */
function field(agent, column, read) {
  const data = element("data", { "data-column": column });
  const show = (/** @type {number} */ tick) => {
    const value = agent.present(tick) ? read(tick) : null;
    setValue(data, typeof value === "number" ? formatNumber(value) : (value ?? "–"), value);
  };
  return { element: element("div", "field", element("span", {}, column), data), show };
}

/**
 * @param {Agent} agent
 * @param {"hp" | "mp"} name
 * @returns {Part}
 */
function vital(agent, name) {
  const number = field(agent, name, (tick) => agent.number(name, tick));
  const level = element("i");
  number.element.append(element("span", "meter", level));
  const show = (/** @type {number} */ tick) => {
    const share = agent.present(tick) ? agent.share(name, tick) : 0;
    level.style.width = `${share * 100}%`;
    level.style.background = name === "hp" ? healthColor(share) : COLORS.accent;
    number.show(tick);
  };
  return { element: number.element, show };
}

/**
 * @param {Agent} agent
 * @returns {Part}
 */
function title(agent) {
  const status = element("span", "status");
  const kind = [agent.type.name, agent.team && `team ${agent.team}`].filter(Boolean).join(" · ");
  const name = element("h3", { style: `--team: ${agent.color}` }, agent.name);
  const show = (/** @type {number} */ tick) => {
    const dead = agent.dead(tick) ? "dead" : "";
    setText(status, agent.present(tick) ? dead : agent.doing(tick));
  };
  return { element: element("header", {}, name, status, element("span", "kind", kind)), show };
}

/**
 * Which of the fields that not every agent has are worth their room.
 * @param {Agent} agent
 */
export function traitsOf(agent) {
  const { activities, values } = agent.data;
  const ever = (/** @type {"state" | "node"} */ column) =>
    agent.history.activities.rows.some((row) => activities[column][row] !== null);
  const mana = agent.variables.get("mp")?.rows.some((row) => values.value[row]) ?? false;
  const { nodeEvents, transitions } = agent.history;
  const thinks = nodeEvents.rows.length + transitions.rows.length > 0;
  return { mana, state: ever("state"), node: ever("node"), thinks };
}

/**
 * @param {Run} run
 * @param {Agent} agent
 */
export function summary(run, agent) {
  const traits = traitsOf(agent);
  const fields = gather(element("div", "fields"), [
    agent.placed && field(agent, "x", (tick) => agent.position(tick).x),
    agent.placed && field(agent, "y", (tick) => agent.position(tick).y),
    agent.placed && field(agent, "z", (tick) => agent.position(tick).z),
    agent.placed && field(agent, "heading", (tick) => agent.heading(tick)),
    agent.flies && field(agent, "pitch", (tick) => agent.attitude("pitch", tick)),
    agent.flies && field(agent, "bank", (tick) => agent.attitude("bank", tick)),
    agent.body !== "missile" && vital(agent, "hp"),
    traits.mana && vital(agent, "mp"),
    traits.state && field(agent, "state", (tick) => agent.activity("state", tick)),
    traits.node && field(agent, "node", (tick) => agent.activity("node", tick)),
  ]);
  const section = gather(element("section", "summary"), [title(agent), fields]);
  const [launch, lock] = [run.launches.get(agent.name), run.locks.get(agent)?.[0]];
  if (launch) {
    const note = `Fired by ${launch.agent}${lock ? ` at ${lock.target.name}` : ""} in tick ${launch.tick}.`;
    section.element.append(element("p", "hint", note));
  }
  const { rings, moreRings } = agent.type;
  if (moreRings) {
    const note = `The map shows only the first ${rings.length} of its ranges.`;
    section.element.append(element("p", "hint", note));
  }
  return section;
}
