// The bar at the top of both kinds of page.
import { element } from "viewer/common/dom.js";
import { icon } from "viewer/common/icons.js";

/**
 * @typedef {object} Heading
 * @property {string} name The scenario's.
 * @property {string[]} facts
 * @property {string[]} warnings
 */

/** @param {Heading} heading */
export function headline({ name, facts, warnings }) {
  const chips = [
    ...facts.map((fact) => element("li", {}, fact)),
    ...warnings.map((warning) => element("li", { class: "warning", title: warning }, warning)),
  ];
  return [element("h1", { title: name }, name), element("ul", "facts", ...chips)];
}

/** @param {Node[]} contents a headline, and any tools */
export function banner(...contents) {
  const brand = element("span", "brand", icon("logo"), element("span", {}, "tickfray"));
  return element("header", "banner", brand, ...contents);
}
