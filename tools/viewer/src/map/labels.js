// Draws each agent's hp, name and state, as far as there is room.
import { COLORS, fade, healthColor } from "viewer/common/colors.js";
import { shortened } from "viewer/common/format.js";
import { clamp } from "viewer/common/scale.js";
import { paint, write } from "viewer/common/surface.js";

/** @import { Figure, Scene } from "viewer/map/scene.js" */
/** @typedef {{x: number, y: number, width: number, height: number}} Box */

const CROWD = 60; // with more in sight, only the chosen one is named and only the hurt have a bar
const HEIGHT = 17;
const PADDING = 5;
const LONGEST_TEXT = 24;

/**
 * @param {Scene} scene
 * @param {Figure} figure
 * @param {boolean} always even at full health
 */
function drawHealth({ context, tick }, { agent, x, y, radius, dead }, always) {
  const share = agent.share("hp", tick);
  if (dead || (share > 0.99 && !always)) return;
  const width = clamp(radius * 2.4, 10, 36);
  const [left, top] = [Math.round(x - width / 2), Math.round(y - radius - (always ? 10 : 6))];
  context.fillStyle = COLORS.void;
  context.fillRect(left - 1, top - 1, width + 2, always ? 5 : 4);
  context.fillStyle = healthColor(share);
  context.fillRect(left, top, width * share, always ? 3 : 2);
}

/**
 * @param {Box} a
 * @param {Box} b
 */
function overlap(a, b) {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/**
 * @param {Box} box
 * @param {{width: number, height: number}} screen
 */
function fits({ x, y, width, height }, screen) {
  return x >= 0 && y >= 0 && x + width <= screen.width && y + height <= screen.height;
}

/**
 * The room that a figure and its hp take.
 * @param {Figure} figure
 * @returns {Box}
 */
function boxOf({ x, y, radius }) {
  return { x: x - radius, y: y - radius - 11, width: 2 * radius, height: 2 * radius + 11 };
}

/**
 * On the first side of the agent that is free. With none free, only the chosen agent is named.
 * @param {Scene} scene
 * @param {Figure} figure
 * @param {Box[]} taken
 */
function drawName(scene, { agent, x, y, radius }, taken) {
  const { context, screen, tick, projection, chosen } = scene;
  const name = shortened(agent.name, LONGEST_TEXT);
  const doing = projection.fromAbove ? shortened(agent.doing(tick), LONGEST_TEXT) : "";
  const nameWidth = context.measureText(name).width + 2 * PADDING;
  const width = nameWidth + (doing ? context.measureText(doing).width + PADDING : 0);
  const gap = radius + 7;
  const sides = [
    { x: x - width / 2, y: y + gap },
    { x: x - width / 2, y: y - gap - 6 - HEIGHT },
    { x: x + gap, y: y - HEIGHT / 2 },
    { x: x - gap - width, y: y - HEIGHT / 2 },
  ].map((corner) => ({ ...corner, width, height: HEIGHT }));
  const free = sides.find((side) => fits(side, screen) && !taken.some((box) => overlap(side, box)));
  const label = free ?? (agent === chosen && sides[0]);
  if (!label) return;
  taken.push(label);
  context.roundRect(label.x, label.y, width, HEIGHT, 4);
  paint(context, { fill: fade(COLORS.void, 0.72) });
  const middle = label.y + HEIGHT / 2 + 0.5;
  write(context, name, { x: label.x + PADDING, y: middle }, agent.color);
  write(context, doing, { x: label.x + nameWidth, y: middle }, COLORS.text);
}

/** @param {Scene} scene */
export function drawLabels(scene) {
  const figures = scene.figures.filter(({ agent }) => agent.body !== "missile");
  const chosen = scene.figures.filter(({ agent }) => agent === scene.chosen);
  const roomy = figures.length <= CROWD;
  const others = figures.filter(({ agent }) => agent !== scene.chosen);
  if (scene.projection.fromAbove) for (const figure of figures) drawHealth(scene, figure, roomy);
  const taken = roomy ? figures.map(boxOf) : [];
  for (const figure of roomy && scene.projection.fromAbove ? [...chosen, ...others] : chosen)
    drawName(scene, figure, taken);
}
