// An agent's tree or machine as a diagram. Trees are nested lists, joined by lines in CSS.
import { element, setText } from "viewer/common/dom.js";
import { stateDiagram } from "viewer/inspector/machine.js";
import { gather, rebuilt } from "viewer/inspector/part.js";
import { latest } from "viewer/run/series.js";

/** @import { Part } from "viewer/inspector/part.js" */
/** @import { Machine, State, TreeNode } from "viewer/run/data.js" */
/** @import { Progress } from "viewer/run/progress.js" */

const SKETCHED =
  "This is drawn from the recorded rows, without conditions or ranges: the scenario needs a host " +
  "program's own actions, or another release.";
const RESULT_SECONDS = 1; // for which a node that has ended shows how

/**
 * @param {Progress} progress
 * @param {TreeNode} node
 * @returns {Part}
 */
function nodeDiagram(progress, node) {
  const badge = element("span", "result");
  const named = !node.name.startsWith(`${node.type}#`);
  const box = element(
    "div",
    { class: "node", "data-name": node.name },
    ...node.decorators.map((text) => element("p", "decorator", text)),
    element("h4", {}, element("b", {}, node.name), named && element("i", {}, node.type), badge),
    node.detail && element("p", { class: "detail", title: node.detail }, node.detail),
    ...node.services.map((text) => element("p", "service", text)),
  );
  const children = node.children.map((child) => nodeDiagram(progress, child));
  const item = gather(element("li", {}, box), [
    children.length > 0 && gather(element("ul"), children),
    node.machine && machineDiagram(progress, node.machine, node),
  ]);
  const show = (/** @type {number} */ tick) => {
    const visit = progress.agent.present(tick) ? progress.visit(node, tick) : undefined;
    const since = visit ? tick - visit.ended : Infinity;
    const recent = since < Math.max(RESULT_SECONDS * progress.agent.data.tickRate, 1);
    const status = since < 0 ? "running" : (recent && visit?.result) || "";
    if (item.element.className !== status) {
      item.element.className = status;
      setText(badge, since < 0 ? "" : status);
      badge.title = visit?.reason ?? "";
    }
    item.show(tick);
  };
  return { element: item.element, show };
}

/**
 * @param {Progress} progress
 * @param {TreeNode} root
 */
function treeDiagram(progress, root) {
  return gather(element("ul", "tree"), [nodeDiagram(progress, root)]);
}

/**
 * What a state does, shown while it is active.
 * @param {Progress} progress
 * @param {State} state
 */
function stateContents(progress, { name, actions, update }) {
  const lines = actions.map((text) => element("p", "detail", text));
  const container = element("div", "contents", element("h5", {}, `In ${name}`), ...lines);
  return { ...gather(container, [update && treeDiagram(progress, update)]), element: container };
}

/**
 * @param {Progress} progress
 * @param {Machine} machine
 * @param {TreeNode} [host] the node that runs it, if it is not the whole brain
 * @returns {Part}
 */
function machineDiagram(progress, machine, host) {
  const { agent } = progress;
  const { transitions } = agent.data;
  const diagram = stateDiagram(machine);
  const contents = machine.states.map((state) => stateContents(progress, state));
  const show = (/** @type {number} */ tick) => {
    const hosted = !host || (progress.visit(host, tick)?.ended ?? 0) > tick;
    const row =
      agent.present(tick) && hosted ? agent.machines.get(machine.name)?.at(tick) : undefined;
    const active = diagram.show(
      row === undefined
        ? null
        : { from: transitions.from[row], to: transitions.to[row], when: transitions.reason[row] },
    );
    contents.forEach((part, index) => {
      const { actions, update } = machine.states[index];
      part.element.hidden = !active.includes(index) || !(update || actions.length);
      if (!part.element.hidden) part.show(tick);
    });
  };
  const elements = contents.map((part) => part.element);
  return { element: element("div", "machine", diagram.element, ...elements), show };
}

/**
 * The running nodes that the diagram lacks: those of an `act` command.
 * @param {Progress} progress
 */
function strays({ agent, strays: places }) {
  const running = (/** @type {number} */ tick) => {
    const open = places.filter(({ visits }) => (latest(visits, tick)?.ended ?? 0) > tick);
    return agent.present(tick) ? open.map(({ tree, name }) => `${tree}: ${name}`).join(" › ") : "";
  };
  return rebuilt(element("p", "strays"), running, (text) => (text ? [text] : []));
}

/** @param {Progress} progress */
export function brainDiagram(progress) {
  const { type, data } = progress.agent;
  const excuse = !data.types.length && element("p", "hint", SKETCHED);
  return gather(element("div", "diagram", excuse), [
    strays(progress),
    type.served && treeDiagram(progress, { ...type.served, type: "services" }),
    type.tree && treeDiagram(progress, type.tree),
    type.machine && machineDiagram(progress, type.machine),
  ]);
}
