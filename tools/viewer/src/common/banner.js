// The bar at the top of both kinds of page.
import { element } from "viewer/common/dom.js";
import { icon } from "viewer/common/icons.js";

/**
 * @param {string} name the scenario's
 * @param {string[]} facts
 * @param {string[]} warnings
 * @param {Node[]} tools
 */
export function banner(name, facts, warnings, ...tools) {
  const chips = [
    ...facts.map((fact) => element("li", {}, fact)),
    ...warnings.map((warning) => element("li", { class: "warning", title: warning }, warning)),
  ];
  return element(
    "header",
    "banner",
    element("span", "brand", icon("logo"), element("span", {}, "tickfray")),
    element("h1", {}, name),
    element("ul", "facts", ...chips),
    ...tools,
  );
}
