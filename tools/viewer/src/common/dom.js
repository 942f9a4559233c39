// Builds elements. Strings always become text nodes, so no name or log can turn into markup.

/** @typedef {Node | string | null | undefined | false} Child Absent ones are left out. */

const KEPT_ENDING = 8; // letters

/** @param {Child[]} children */
export function present(children) {
  return /** @type {(Node | string)[]} */ (children.filter(Boolean));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string>} attributes or just the class
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  return fill(made, attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string | number>} attributes or just the class
 * @param {Child[]} children
 */
export function shape(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fill(made, attributes, children);
}

/**
 * @template {Element} Made
 * @param {Made} made
 * @param {string | Record<string, string | number>} attributes
 * @param {Child[]} children
 */
function fill(made, attributes, children) {
  const all = typeof attributes === "string" ? { class: attributes } : attributes;
  for (const [name, value] of Object.entries(all)) made.setAttribute(name, String(value));
  made.append(...present(children));
  return made;
}

/**
 * @param {string} label for the tooltip and for screen readers
 * @param {Child} face
 * @param {() => void} press
 */
export function button(label, face, press) {
  const made = element("button", { type: "button", title: label, "aria-label": label }, face);
  made.addEventListener("click", press);
  return made;
}

/**
 * @param {string} label
 * @param {string[]} choices
 * @param {(index: number) => void} choose
 */
export function menu(label, choices, choose) {
  const options = choices.map((choice) => element("option", {}, choice));
  const made = element("select", { title: label, "aria-label": label }, ...options);
  made.addEventListener("change", () => choose(made.selectedIndex));
  return made;
}

/**
 * Leaves text that is already right alone, which spares the browser a layout in most frames.
 * @param {Element} target
 * @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * Shows a value in short, and keeps it exactly in the tooltip and the `value` attribute.
 * @param {HTMLDataElement} target
 * @param {string} short
 * @param {string | number | null} exact
 */
export function setValue(target, short, exact) {
  setText(target, short);
  const whole = String(exact ?? "");
  if (target.value !== whole) target.value = target.title = whole;
}

/**
 * Like replaceChildren, but those that stay are not touched, and so keep the keyboard's focus.
 * They must be in the order that they had.
 * @param {Element} container
 * @param {Element[]} children
 */
export function keepChildren(container, children) {
  const wanted = new Set(children);
  for (const child of [...container.children]) if (!wanted.has(child)) child.remove();
  children.forEach((child, i) => {
    if (container.children[i] !== child) container.insertBefore(child, container.children[i]);
  });
}

/**
 * A name that gives up its middle when room is short, since names mostly differ at their ends.
 * @param {string} name
 * @param {string} className
 */
export function nameTag(name, className) {
  const letters = [...name];
  const split = letters.length - Math.min(KEPT_ENDING, letters.length >> 1);
  const parts = [letters.slice(0, split), letters.slice(split)];
  const spans = parts.map((part) => element("span", {}, part.join("")));
  return element("span", { class: `tag ${className}`, title: name }, ...spans);
}
