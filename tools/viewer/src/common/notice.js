// A message over the page, which stays until it is closed or another takes its place.
import { button, element } from "viewer/common/dom.js";
import { icon } from "viewer/common/icons.js";

/** @param {string} text or "" for none */
export function notify(text) {
  document.querySelector(".notice")?.remove();
  if (!text) return;
  const close = button("Close", icon("close"), () => notify(""));
  const words = element("span", {}, text);
  document.body.append(element("p", { class: "notice", role: "alert" }, words, close));
}
