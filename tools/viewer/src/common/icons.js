// Line icons, on a grid of 16 units.
import { shape } from "viewer/common/dom.js";

const PATHS = {
  logo: "M2 8h3l2-5 2.5 10 1.5-5h3",
  play: "M5 3l8 5-8 5z",
  pause: "M5.5 3v10M10.5 3v10",
  back: "M10 4L6 8l4 4",
  forward: "M6 4l4 4-4 4",
  start: "M4 3.5v9M12 4L7 8l5 4z",
  end: "M12 3.5v9M4 4l5 4-5 4z",
  earlier: "M5 8l3-3 3 3-3 3zM3.5 5.5L1 8l2.5 2.5",
  later: "M5 8l3-3 3 3-3 3zM12.5 5.5L15 8l-2.5 2.5",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  follow: "M8 1v3M8 12v3M1 8h3M12 8h3M8 4a4 4 0 100 8 4 4 0 000-8",
  expand: "M9.5 2.5h4v4M13.5 2.5L9 7M6.5 13.5h-4v-4M2.5 13.5L7 9",
  close: "M4 4l8 8M12 4l-8 8",
  copy: "M6 6h7v7H6zM3 10V3h7",
  help: "M5.5 6a2.5 2.5 0 114 2c-.9.6-1.5 1-1.5 2M8 12.8v.1",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const attributes = { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" };
  return shape("svg", attributes, shape("path", { d: PATHS[name] }));
}
