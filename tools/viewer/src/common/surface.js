// A canvas that fills its place, is sharp on any screen, and is drawn on in CSS pixels.
import { element } from "viewer/common/dom.js";

export const FONT = "11px Inter, system-ui, sans-serif";

export class Surface {
  width = 0;
  height = 0;

  /**
   * @param {string} label
   * @param {() => void} resized draws it again, before the browser shows it stretched
   */
  constructor(label, resized) {
    this.canvas = element("canvas", { role: "img", "aria-label": label });
    this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    new ResizeObserver(([{ contentRect }]) => {
      this.width = contentRect.width;
      this.height = contentRect.height;
      resized();
    }).observe(this.canvas);
  }

  /** Wipes it for a new frame. */
  begin() {
    const { canvas, context } = this;
    const width = Math.round(this.width * devicePixelRatio);
    const height = Math.round(this.height * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = FONT;
    context.textBaseline = "middle";
    context.lineJoin = "round";
    return context;
  }
}

/**
 * @typedef {object} Pen
 * @property {string} [fill]
 * @property {string} [stroke]
 * @property {number} [width]
 * @property {number[]} [dash]
 */

/**
 * Fills and strokes the context's current path, and starts another.
 * @param {CanvasRenderingContext2D} context
 * @param {Pen} pen
 */
export function paint(context, { fill, stroke, width = 1, dash = [] }) {
  if (fill) {
    context.fillStyle = fill;
    context.fill();
  }
  if (stroke) {
    context.strokeStyle = stroke;
    context.lineWidth = width;
    context.setLineDash(dash);
    context.stroke();
  }
  context.beginPath();
}

/** @typedef {{x: number, y: number}} Point */

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Point[]} points
 */
export function addLine(context, points) {
  points.forEach(({ x, y }, i) => (i === 0 ? context.moveTo(x, y) : context.lineTo(x, y)));
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Point} centre
 * @param {number} radius
 */
export function addCircle(context, { x, y }, radius) {
  context.moveTo(x + radius, y);
  context.arc(x, y, radius, 0, 2 * Math.PI);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {Point} at
 * @param {string} color
 * @param {CanvasTextAlign} align
 */
export function write(context, text, at, color, align = "left") {
  context.fillStyle = color;
  context.textAlign = align;
  context.fillText(text, at.x, at.y);
}
