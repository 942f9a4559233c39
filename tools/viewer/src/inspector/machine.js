// A machine's states in a column, nested ones inside their parents, with a numbered arrow for each
// transition: down the right side, and back up the left. The conditions are listed underneath.
import { element, shape } from "viewer/common/dom.js";

/** @import { Machine } from "viewer/run/data.js" */
/** @typedef {{from: string | null, to: string, when: string | null}} Move */
/** @typedef {{name: string, top: number, bottom: number, inset: number, group: Element}} Box */
/** @typedef {{number: number, from: number, to: number, side: number, lane: number}} Arrow */

const HEIGHT = 30; // of a box, or of the name in one that nests others
const GAP = 12;
const HALF_WIDTH = 72; // of an innermost box
const INSET = 9;
const LANE = 19;
const ANY = -1;

/**
 * The state, and those around it, innermost first.
 * @param {Machine} machine
 * @param {number | null} index
 * @returns {number[]}
 */
function lineage(machine, index) {
  return index === null || index < 0
    ? []
    : [index, ...lineage(machine, machine.states[index].parent)];
}

/**
 * Boxes by state, and at ANY the one that `*` leaves from.
 * @param {Machine} machine
 */
function layOut(machine) {
  /** @type {Map<number, Box>} */
  const boxes = new Map();
  /** @type {(index: number, top: number, inset: number) => number} */
  const place = (index, top, inset) => {
    const { name = "any state", initial, final } = machine.states[index] ?? {};
    const classes = ["state", index === ANY && "any", initial && "initial", final && "final"];
    const group = shape("g", { class: classes.filter(Boolean).join(" "), "data-name": name });
    const box = { name, top, bottom: top + HEIGHT, inset, group };
    boxes.set(index, box);
    machine.states.forEach(({ parent }, child) => {
      if (parent === index) box.bottom = place(child, box.bottom, inset + INSET) + INSET;
    });
    return box.bottom;
  };
  let top = machine.transitions.some(({ from }) => !from.length) ? place(ANY, 0, 0) + GAP : 0;
  machine.states.forEach(({ parent }, index) => {
    if (parent === null) top = place(index, top, 0) + GAP;
  });
  const halfWidth = HALF_WIDTH + Math.max(...[...boxes.values()].map(({ inset }) => inset));
  return { boxes, halfWidth, height: top - GAP };
}

/**
 * Gives each arrow the nearest lane on its side that no other uses, the short ones first.
 * @param {Machine} machine
 */
function route(machine) {
  /** @type {Arrow[]} */
  const arrows = machine.transitions.flatMap(({ from: sources, to }, number) =>
    (sources.length ? sources : [ANY]).map((from) => {
      return { number, from, to, side: to >= from ? 1 : -1, lane: 0 };
    }),
  );
  const low = (/** @type {Arrow} */ arrow) => Math.min(arrow.from, arrow.to);
  const high = (/** @type {Arrow} */ arrow) => Math.max(arrow.from, arrow.to);
  arrows.sort((a, b) => high(a) - low(a) - (high(b) - low(b)));
  for (const arrow of arrows) {
    const crosses = (/** @type {Arrow} */ other) =>
      (low(other) < high(arrow) && low(arrow) < high(other)) ||
      (other.from === arrow.from && other.to === arrow.to);
    const rivals = arrows.filter((other) => other.side === arrow.side && crosses(other));
    const taken = new Set(rivals.map(({ lane }) => lane));
    while (taken.has(arrow.lane)) arrow.lane++;
  }
  return arrows;
}

/**
 * @param {Box} box
 * @param {number} halfWidth
 */
function drawBox({ name, top, bottom, inset, group }, halfWidth) {
  const [x, width] = [inset - halfWidth, 2 * (halfWidth - inset)];
  const label = shape("foreignObject", { x, y: top, width, height: HEIGHT });
  label.append(element("div", { title: name }, name));
  group.append(shape("rect", { x, y: top, width, height: bottom - top, rx: 7 }), label);
  return group;
}

/**
 * @param {Arrow} arrow
 * @param {ReturnType<typeof layOut>} layout
 */
function drawArrow({ number, from, to, side, lane }, { boxes, halfWidth }) {
  const [source, target] = [from, to].map((index) => /** @type {Box} */ (boxes.get(index)));
  const [x1, x2] = [source, target].map(({ inset }) => side * (halfWidth - inset));
  const x = side * (halfWidth + lane * LANE + 4);
  const y1 = source.top + HEIGHT / 2 + 7 * side;
  const y2 = target.top + HEIGHT / 2 - 7 * side;
  const [bendX, bendY] = [5 * side, 5 * Math.sign(y2 - y1)];
  const line = `M${x1} ${y1}H${x - bendX}q${bendX} 0 ${bendX} ${bendY}V${y2 - bendY}`;
  const badge = { x, y: y1 + Math.sign(y2 - y1) * Math.min(14, Math.abs(y2 - y1) / 2) };
  return shape(
    "g",
    "arrow",
    shape("path", { d: `${line}q0 ${bendY} ${-bendX} ${bendY}H${x2 + bendX}` }),
    shape("polygon", {
      points: `${x2},${y2} ${x2 + 7 * side},${y2 - 3.5} ${x2 + 7 * side},${y2 + 3.5}`,
    }),
    shape("circle", { cx: badge.x, cy: badge.y, r: 7.5 }),
    shape("text", badge, String(number + 1)),
  );
}

/**
 * @param {Machine} machine
 * @param {Machine["transitions"][number]} transition
 */
function listItem({ states }, { from, to, when }) {
  const sources = from.map((index) => states[index].name).join(", ") || "any state";
  return element(
    "li",
    {},
    element("b", {}, `${sources} → ${states[to].name}`),
    element("code", {}, when),
  );
}

/** @param {Machine} machine */
export function stateDiagram(machine) {
  const layout = layOut(machine);
  const arrows = route(machine);
  const drawn = arrows.map((arrow) => drawArrow(arrow, layout));
  const items = machine.transitions.map((transition) => listItem(machine, transition));
  const reach = layout.halfWidth + Math.max(0, ...arrows.map(({ lane }) => lane)) * LANE + 14;
  const frame = { viewBox: `${-reach} -2 ${2 * reach} ${layout.height + 4}`, width: 2 * reach };
  const wires = shape("g", {}, ...drawn);
  const boxes = [...layout.boxes.values()].map((box) => drawBox(box, layout.halfWidth));
  const named = (/** @type {string | null | undefined} */ name) =>
    lineage(
      machine,
      machine.states.findIndex((state) => state.name === name),
    );

  /**
   * Marks the latest move, and returns the states that it left active.
   * @param {Move | null} move
   */
  const show = (move) => {
    const [active, left] = [named(move?.to), named(move?.from)];
    const fits = (/** @type {Arrow} */ { number, from, to }) =>
      (from === ANY || left.includes(from)) &&
      active.includes(to) &&
      machine.transitions[number].when === move?.when;
    const taken = arrows.filter(fits).sort((a, b) => a.number - b.number)[0];
    for (const [index, { group }] of layout.boxes)
      group.classList.toggle("active", active.includes(index));
    items.forEach((item, number) => item.classList.toggle("taken", number === taken?.number));
    drawn.forEach((wire, i) => wire.classList.toggle("taken", arrows[i] === taken));
    const onTop = drawn[arrows.indexOf(taken)];
    if (onTop && onTop !== wires.lastChild) wires.append(onTop);
    return active;
  };
  const picture = shape("svg", frame, ...boxes, wires);
  return { element: element("div", "states", picture, element("ol", {}, ...items)), show };
}
