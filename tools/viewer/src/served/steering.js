// The inspector's section that sets a live agent's keys, and breaks on its nodes and states.
import { element, menu } from "viewer/common/dom.js";

/** @import { Extra } from "viewer/inspector/inspector.js" */
/** @import { Agent } from "viewer/run/agent.js" */
/** @import { Machine, TreeNode } from "viewer/run/data.js" */
/** @import { Breakpoint, World } from "viewer/served/world.js" */
/** @typedef {{kind: "node" | "state", name: string}} Stop */

const EXAMPLES = new Map([
  ["bool", "true or false"],
  ["point", "x, y"],
  ["agent", "a name"],
]);

/**
 * What cannot be read as its type is sent as text, for the server to say what is wrong with it.
 * @param {string} text
 * @param {string} type
 */
function valueOf(text, type) {
  if (!text.trim()) return null;
  if (type === "text" || type === "agent") return text;
  try {
    return JSON.parse(type === "point" && !text.includes("[") ? `[${text}]` : text);
  } catch {
    return Number.isFinite(Number(text)) ? Number(text) : text;
  }
}

/**
 * @param {World} world
 * @param {Agent} agent
 */
function keyForm(world, agent) {
  const numbers = ["hp", "mp", ...agent.type.stats.map(({ name }) => name)];
  const keys = [...agent.type.keys, ...numbers.map((name) => ({ name, type: "number" }))];
  const input = element("input", {
    "aria-label": "The value; none clears it",
    autocomplete: "off",
  });
  const hint = (/** @type {number} */ index) =>
    (input.placeholder = EXAMPLES.get(keys[index].type) ?? keys[index].type);
  const chooser = menu(
    "The key or stat to set",
    keys.map(({ name }) => name),
    hint,
  );
  const form = element("form", "set-key", chooser, input, element("button", {}, "Set"));
  hint(0);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const { name, type } = keys[chooser.selectedIndex];
    world.command({
      command: "set",
      agent: agent.name,
      key: name,
      value: valueOf(input.value, type),
    });
  });
  return form;
}

/**
 * The nodes of a brain, and its innermost states, which are those that transitions end in.
 * @param {{tree?: TreeNode, machine?: Machine}} brain
 * @returns {Stop[]}
 */
function stopsIn({ tree, machine }) {
  const states = machine?.states ?? [];
  return [
    ...(tree
      ? [
          /** @type {Stop} */ ({ kind: "node", name: tree.name }),
          ...stopsIn({ machine: tree.machine }),
        ]
      : []),
    ...(tree?.children.flatMap((child) => stopsIn({ tree: child })) ?? []),
    ...states.flatMap(({ name, update }, index) => [
      ...(states.some(({ parent }) => parent === index)
        ? []
        : [/** @type {Stop} */ ({ kind: "state", name })]),
      ...stopsIn({ tree: update }),
    ]),
  ];
}

/**
 * @param {Agent} agent
 * @param {Stop} stop
 * @returns {Breakpoint}
 */
function breakpointAt(agent, { kind, name }) {
  return kind === "node"
    ? { event: "node", agent: agent.name, where: { node: name, event: "enter" } }
    : { event: "transition", agent: agent.name, where: { to_state: name } };
}

/** @param {Breakpoint} breakpoint */
export function describeBreakpoint(breakpoint) {
  if (typeof breakpoint === "string") return breakpoint;
  const { agent, where: { node, event, to_state: state } = {} } = breakpoint;
  const entered = event === "enter" ? node : state;
  return agent && entered ? `${agent} enters ${entered}` : JSON.stringify(breakpoint);
}

/**
 * @param {World} world
 * @returns {Extra}
 */
export function steeringSection(world) {
  return (_, agent) => {
    const named = stopsIn(agent.type).map((stop) => [`${stop.kind} ${stop.name}`, stop]);
    const stops = new Map(/** @type {[string, Stop][]} */ (named));
    const toggle = (/** @type {string} */ label) => {
      const stop = stops.get(label);
      if (stop) world.toggleBreakpoint(breakpointAt(agent, stop));
    };
    const chooser = menu("The node or state to break on", [...stops.keys()], () => {});
    const breaker = element("form", "set-break", chooser, element("button", {}, "Break"));
    breaker.addEventListener("submit", (event) => {
      event.preventDefault();
      toggle(chooser.value);
    });
    const section = element(
      "section",
      "steering",
      element("h2", {}, "Set a key, or break"),
      keyForm(world, agent),
      stops.size > 0 && breaker,
    );

    /** @type {(box: Element) => string} */
    const labelOf = (box) =>
      `${box.matches(".node") ? "node" : "state"} ${box.getAttribute("data-name")}`;
    /** @type {Breakpoint[] | undefined} */
    let marked;
    const show = () => {
      if (marked === world.facts.breakpoints) return;
      const boxes = [
        ...(section.parentElement?.querySelectorAll(".diagram :is(.node, .state)") ?? []),
      ];
      if (!marked)
        for (const box of boxes) box.addEventListener("click", () => toggle(labelOf(box)));
      marked = world.facts.breakpoints;
      const set = new Set(marked.map((one) => JSON.stringify(one)));
      for (const box of boxes) {
        const stop = stops.get(labelOf(box));
        box.classList.toggle("breakable", Boolean(stop));
        box.classList.toggle("breaks", set.has(JSON.stringify(stop && breakpointAt(agent, stop))));
      }
    };
    return { element: section, show };
  };
}
