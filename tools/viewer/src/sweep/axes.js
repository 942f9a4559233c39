// The frame that the sweep's plots share.
import { element, shape } from "viewer/common/dom.js";

/** @import { Param } from "viewer/sweep/data.js" */
/** @typedef {{x: number, y: number, mark: SVGElement, text: string}} Spot A point or a cell. */

/** The plot's own area within a picture of WIDTH by HEIGHT. */
export const AREA = { left: 52, right: 408, top: 12, bottom: 222 };
const WIDTH = 420;
const HEIGHT = 264;
const LETTER = 6.5; // the width of one, about
const GAP = 8; // between two labels

/** @param {string} text */
function widthOf(text) {
  const wide = text.match(/[\u2e80-\u{10ffff}]/gu)?.length ?? 0;
  return ([...text].length + wide) * LETTER;
}

/**
 * What to write on an axis for each of a param's values. Texts that do not all fit are numbered,
 * and a key spells them out, since cutting them short could make them look alike.
 * @param {Param} param
 * @param {number} room for each
 */
export function axisNames({ name, numeric, values }, room) {
  if (numeric || values.every((text) => widthOf(text) + GAP <= room))
    return { names: values, key: null };
  const names = values.map((_, i) => `#${i + 1}`);
  const items = values.map((text, i) => element("li", {}, element("b", {}, names[i]), text));
  return { names, key: element("ol", "key", element("li", {}, `${name}:`), ...items) };
}

/**
 * A line that gives the figures of the spot nearest to the mouse, or to a tap.
 * @param {SVGSVGElement} frame
 * @param {Spot[]} spots
 */
export function readout(frame, spots) {
  const line = element(
    "p",
    { class: "readout", "aria-live": "polite" },
    "Point or tap for figures.",
  );
  const read = (/** @type {MouseEvent} */ { clientX, clientY }) => {
    const at = new DOMPoint(clientX, clientY).matrixTransform(frame.getScreenCTM()?.inverse());
    const off = (/** @type {Spot} */ { x, y }) => Math.hypot(x - at.x, y - at.y);
    const nearest = spots.reduce((best, spot) => (off(spot) < off(best) ? spot : best), spots[0]);
    frame.querySelector(".read")?.classList.remove("read");
    nearest?.mark.classList.add("read");
    if (nearest) line.textContent = nearest.text;
  };
  for (const { mark, text } of spots) mark.append(shape("desc", {}, text));
  frame.addEventListener("pointermove", read);
  frame.addEventListener("pointerdown", read);
  return line;
}

/**
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {"start" | "middle" | "end"} anchor
 */
export function label(text, x, y, anchor = "middle") {
  return shape("text", { x, y, "text-anchor": anchor }, text);
}

/**
 * Labels under the plot, leaving out any that would touch the one before.
 * @param {{text: string, x: number}[]} marks from left to right
 */
export function bottomLabels(marks) {
  let reached = -Infinity;
  return marks.flatMap(({ text, x }) => {
    const half = widthOf(text) / 2 + GAP / 2;
    if (x - half < reached) return [];
    reached = x + half;
    return [label(text, x, AREA.bottom + 14)];
  });
}

/**
 * @param {string} description
 * @param {string} across what the x axis is
 * @param {SVGElement[]} contents
 */
export function picture(description, across, contents) {
  const title = label(across, (AREA.left + AREA.right) / 2, HEIGHT - 9);
  title.classList.add("title");
  const frame = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": description };
  return shape("svg", frame, title, shape("g", {}, ...contents));
}
