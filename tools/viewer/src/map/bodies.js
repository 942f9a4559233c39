// Draws the agents themselves: a shape for the body, a colour for the team, and the heading.
import { COLORS, fade } from "viewer/common/colors.js";
import { addCircle, addLine, paint } from "viewer/common/surface.js";

/** @import { Figure, Scene } from "viewer/map/scene.js" */

// Outlines, as [forward, sideways] in radii. Those of a symmetric shape give one side, nose first.
const mirrored = (/** @type {number[][]} */ side) => [
  ...side,
  ...side.map(([forward, sideways]) => [forward, -sideways]).reverse(),
];
// prettier-ignore
const OUTLINES = {
  walker: mirrored([[1.7, 0], [0, 1], [-1, 0.7]]),
  aircraft: mirrored([[1.4, 0], [0.4, 0.22], [-0.5, 1.05], [-0.5, 0.25], [-1.05, 0.5], [-0.9, 0]]),
  missile: mirrored([[1.3, 0], [0.6, 0.25], [-0.7, 0.25], [-1.2, 0.6]]),
  fixed: mirrored([[1.6, 0.2], [0.9, 0.2], [0.9, 0.9], [-0.9, 0.9]]),
  none: [],
  nose: mirrored([[0.8, 0], [-0.45, 0.55], [-0.15, 0]]),
};

const ROUND_FROM = 4.5; // pixels of radius; a smaller walker is an arrowhead, to show its heading

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Figure} figure
 * @param {number[][]} outline
 */
function addOutline(context, { x, y, radius, angle }, outline) {
  const [cos, sin] = [Math.cos(angle) * radius, Math.sin(angle) * radius];
  for (const [forward, sideways] of outline)
    context.lineTo(x + forward * cos - sideways * sin, y + forward * sin + sideways * cos);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Figure} figure
 */
function drawLiving(context, figure) {
  const { body, color } = figure.agent;
  if (body !== "walker" || figure.radius < ROUND_FROM) {
    addOutline(context, figure, OUTLINES[body]);
    paint(context, { fill: body === "missile" ? COLORS.text : color });
    return;
  }
  addCircle(context, figure, figure.radius);
  paint(context, { fill: color, stroke: COLORS.void });
  addOutline(context, figure, OUTLINES.nose);
  paint(context, { fill: COLORS.void });
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Figure} figure
 */
function drawDead(context, { agent, x, y, radius }) {
  const arm = radius * 0.55;
  addCircle(context, { x, y }, radius);
  paint(context, { fill: fade(COLORS.dead, 0.25) });
  for (const slope of [1, -1]) {
    addLine(
      context,
      [-arm, arm].map((along) => ({ x: x + along, y: y + along * slope })),
    );
  }
  paint(context, { stroke: fade(agent.color, 0.7), width: 1.5 });
}

/** @param {Scene} scene */
export function drawBodies({ context, figures, chosen }) {
  for (const figure of figures) if (figure.dead) drawDead(context, figure);
  for (const figure of figures) if (!figure.dead) drawLiving(context, figure);
  const figure = figures.find(({ agent }) => agent === chosen);
  if (!figure) return;
  addCircle(context, figure, figure.radius * (figure.agent.flies ? 1.4 : 1) + 3.5);
  paint(context, { stroke: COLORS.text, width: 1.5 });
}
