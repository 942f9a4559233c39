// Turns a mouse, a wheel or fingers on an element into pans, zooms and taps.

/** @import { Point } from "viewer/common/surface.js" */

/**
 * @typedef {object} Gestures
 * @property {(pixels: Point) => void} pan
 * @property {(factor: number, about: Point) => void} zoom
 * @property {(at: Point) => void} tap
 */

const TAP_SLACK = 4; // pixels that a pointer may drift and still tap

/** @param {WheelEvent} event */
export function wheelFactor(event) {
  const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32);
  return Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)); // a touchpad's pinch comes with Ctrl
}

/**
 * @param {HTMLElement} target
 * @param {Gestures} gestures
 */
export function bindGestures(target, { pan, zoom, tap }) {
  /** @type {Map<number, Point>} */
  const pointers = new Map();
  let travelled = 0;
  const placeOf = (/** @type {MouseEvent} */ event) => ({ x: event.offsetX, y: event.offsetY });

  target.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    if (pointers.size === 0) travelled = 0;
    pointers.set(event.pointerId, placeOf(event));
    target.setPointerCapture(event.pointerId);
  });
  target.addEventListener("pointermove", (event) => {
    const [before, now] = [pointers.get(event.pointerId), placeOf(event)];
    if (!before) return;
    const other = [...pointers.values()].find((pointer) => pointer !== before);
    const gap = (/** @type {Point} */ a, /** @type {Point} */ b) =>
      Math.hypot(a.x - b.x, a.y - b.y);
    pointers.set(event.pointerId, now);
    travelled += gap(before, now);
    if (other) zoom(gap(now, other) / (gap(before, other) || 1), other);
    else if (travelled > TAP_SLACK) pan({ x: now.x - before.x, y: now.y - before.y });
  });
  target.addEventListener("pointerup", (event) => {
    if (pointers.delete(event.pointerId) && travelled <= TAP_SLACK) tap(placeOf(event));
  });
  target.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  target.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(wheelFactor(event), placeOf(event));
  });
}
