// The frame that the sweep's plots share.
import { shape } from "viewer/common/dom.js";
import { shortened } from "viewer/common/format.js";

/** The plot's own area within a picture of WIDTH by HEIGHT. */
export const AREA = { left: 52, right: 408, top: 12, bottom: 222 };
const WIDTH = 420;
const HEIGHT = 264;
const LETTER = 6.5; // the width of one, about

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
    const short = shortened(text, 14);
    const half = (short.length * LETTER) / 2 + 7;
    if (x - half < reached) return [];
    reached = x + half;
    return [label(short, x, AREA.bottom + 14)];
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
