// Turns a mouse, a wheel or fingers on an element into pans, zooms and taps.

/** @import { Point } from "viewer/common/surface.js" */

/**
 * A pointer that is down.
 * @typedef {object} Drag
 * @property {Point} from
 * @property {Point} at
 * @property {boolean} finger
 * @property {"tap" | "drag" | "pinch"} kind The most that it has been.
 */

/**
 * @typedef {object} Gestures
 * @property {(pixels: Point, drag: Drag) => void} pan
 * @property {(factor: number, about: Point, wheel?: WheelEvent) => void} zoom
 * @property {(at: Point) => void} tap
 * @property {(drag: Drag, cancelled: boolean) => void} [release] After any but a tap.
 */

const TAP_SLACK = { mouse: 4, finger: 10 }; // pixels that a pointer may drift and still tap

/** @param {WheelEvent} event */
function wheelFactor(event) {
  const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32);
  return Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)); // a touchpad's pinch comes with Ctrl
}

/**
 * @param {HTMLElement} target
 * @param {Gestures} gestures
 */
export function bindGestures(target, { pan, zoom, tap, release }) {
  /** @type {Map<number, Drag>} */
  const drags = new Map();
  const placeOf = (/** @type {MouseEvent} */ event) => ({ x: event.offsetX, y: event.offsetY });
  const gap = (/** @type {Point} */ a, /** @type {Point} */ b) => Math.hypot(a.x - b.x, a.y - b.y);

  target.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    const [at, finger] = [placeOf(event), event.pointerType === "touch"];
    drags.set(event.pointerId, { from: at, at, finger, kind: "tap" });
    if (drags.size > 1) for (const drag of drags.values()) drag.kind = "pinch";
    target.setPointerCapture(event.pointerId);
  });
  target.addEventListener("pointermove", (event) => {
    const [drag, now] = [drags.get(event.pointerId), placeOf(event)];
    if (!drag) return;
    if (drag.kind === "tap") {
      if (gap(drag.from, now) <= TAP_SLACK[drag.finger ? "finger" : "mouse"]) return;
      drag.kind = "drag";
    }
    const before = drag.at;
    const other = [...drags.values()].find((one) => one !== drag)?.at;
    drag.at = now;
    if (other) zoom((gap(now, other) || 1) / (gap(before, other) || 1), other);
    else pan({ x: now.x - before.x, y: now.y - before.y }, drag);
  });
  for (const ending of /** @type {const} */ (["pointerup", "pointercancel"])) {
    target.addEventListener(ending, ({ pointerId }) => {
      const drag = drags.get(pointerId);
      drags.delete(pointerId);
      if (drag && drag.kind !== "tap") release?.(drag, ending === "pointercancel");
      else if (drag && ending === "pointerup") tap(drag.from);
    });
  }
  target.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(wheelFactor(event), placeOf(event), event);
  });
}
