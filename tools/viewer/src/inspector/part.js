// The inspector is made of parts. Each is built once for an agent, then shown at each tick.
import { element } from "viewer/common/dom.js";

/** @import { Child } from "viewer/common/dom.js" */
/** @typedef {{element: Element, show: (tick: number) => void}} Part */

/**
 * @param {Element} container is given the parts' elements
 * @param {(Part | null | undefined | false)[]} parts
 * @returns {Part}
 */
export function gather(container, parts) {
  const present = /** @type {Part[]} */ (parts.filter(Boolean));
  container.append(...present.map((part) => part.element));
  return { element: container, show: (tick) => present.forEach((part) => part.show(tick)) };
}

/**
 * @param {string} title
 * @param {Part} part
 * @param {Child} [tool]
 */
export function section(title, part, tool) {
  const name = title.toLowerCase().replaceAll(" ", "-");
  return gather(element("section", name, element("h2", {}, title, tool)), [part]);
}

/**
 * A part whose contents are built afresh whenever `subject` gives something else.
 * @template Subject
 * @param {Element} container
 * @param {(tick: number) => Subject} subject
 * @param {(subject: Subject) => (Node | string)[]} build
 * @returns {Part}
 */
export function rebuilt(container, subject, build) {
  /** @type {Subject[]} Empty until the first time. */
  let shown = [];
  const show = (/** @type {number} */ tick) => {
    const now = subject(tick);
    if (!shown.includes(now)) container.replaceChildren(...build(now));
    shown = [now];
  };
  return { element: container, show };
}
