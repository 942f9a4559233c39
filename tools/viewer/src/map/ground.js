// Draws what lies under the agents: the map, its links, its fresh edits and the stages still to
// come; or a ruled plane.
import { COLORS, fade } from "viewer/common/colors.js";
import { clamp, multiples, roundStep } from "viewer/common/scale.js";
import { addCircle, addLine, paint, write } from "viewer/common/surface.js";
import { between } from "viewer/run/series.js";

/** @import { Point } from "viewer/common/surface.js" */
/** @import { Camera } from "viewer/map/camera.js" */
/** @import { Scene } from "viewer/map/scene.js" */
/** @import { Terrain } from "viewer/map/terrain.js" */
/** @typedef {[x: number, y: number, width: number, height: number]} Rectangle */

const DETAILED_CELL = 7; // pixels, from which walls are outlined and cells ruled
const FRESH_EDIT_SECONDS = 1.5;

/**
 * @param {Scene} scene
 * @param {Camera} camera
 * @param {Terrain | null} terrain
 */
export function drawGround(scene, camera, terrain) {
  const { context, run, tick } = scene;
  if (!terrain) {
    drawRules(context, camera, roundStep(64 / camera.scale));
    return;
  }
  const { cellSize } = run.data;
  const cell = cellSize * camera.scale;
  const origin = camera.toScreen({ x: 0, y: 0 });
  /** @type {(...cells: Rectangle) => Rectangle} */
  const area = (x, y, width, height) => [
    origin.x + x * cell,
    origin.y + y * cell,
    width * cell,
    height * cell,
  ];
  const { x, y } = terrain.whole;
  terrain.show(tick);
  context.imageSmoothingEnabled = cell < 1;
  context.drawImage(terrain.canvas, ...area(x.low, y.low, x.size, y.size));
  if (cell >= DETAILED_CELL) drawCellEdges(context, camera, terrain, cellSize);
  drawLinks(context, terrain, origin, cell);

  for (const stage of between(terrain.patches, tick, Infinity).filter(({ grows }) => grows))
    context.rect(...area(stage.x, stage.y, stage.width, stage.height));
  paint(context, { stroke: fade(COLORS.wallEdge, 0.5), dash: [3, 5] });

  const fresh = run.ticks(FRESH_EDIT_SECONDS);
  for (const edit of between(terrain.patches, Math.max(tick - fresh, 0), tick)) {
    const strength = 1 - (tick - edit.tick) / fresh;
    context.rect(...area(edit.x, edit.y, edit.width, edit.height));
    const [fill, stroke] = [fade(COLORS.change, 0.2 * strength), fade(COLORS.change, strength)];
    paint(context, { fill, stroke, width: 1.5 });
  }
}

/**
 * Each is a dashed line from a ring to an arrowhead.
 * @param {CanvasRenderingContext2D} context
 * @param {Terrain} terrain
 * @param {Point} origin on the screen
 * @param {number} cell pixels
 */
function drawLinks(context, { links }, origin, cell) {
  const size = clamp(cell / 4, 3, 9);
  const lines = links.map(([x, y, toX, toY]) => [
    { x: origin.x + x * cell, y: origin.y + y * cell },
    { x: origin.x + toX * cell, y: origin.y + toY * cell },
  ]);
  // Always from the left, so that the dashes of one that goes both ways lie on each other.
  for (const [a, b] of lines) addLine(context, (a.x - b.x || a.y - b.y) < 0 ? [a, b] : [b, a]);
  paint(context, { stroke: fade(COLORS.link, 0.6), dash: [2, 4] });
  for (const [from, to] of lines) {
    const back = Math.atan2(from.y - to.y, from.x - to.x);
    const [left, right] = [back - 0.5, back + 0.5].map((angle) => ({
      x: to.x + size * Math.cos(angle),
      y: to.y + size * Math.sin(angle),
    }));
    addCircle(context, from, size);
    addLine(context, [left, to, right]);
  }
  paint(context, { stroke: COLORS.link, width: 1.5 });
}

/**
 * From the side, each column of the map stands as high as its tallest cell.
 * @param {Scene} scene
 * @param {Camera} camera
 * @param {Terrain} terrain
 * @param {(z: number) => number} screenY
 */
export function drawHeights({ context, run, tick }, camera, terrain, screenY) {
  if (terrain.kinds.every(({ height }) => height === undefined)) return;
  const { cellSize } = run.data;
  const screenX = (/** @type {number} */ x) =>
    Math.round(camera.toScreen({ x: x * cellSize, y: 0 }).x);
  terrain.show(tick);
  for (let x = terrain.bounds.x.low; x < terrain.bounds.x.high; x++) {
    const kind = terrain.tallestAt(x);
    if (!kind) continue;
    const [left, top] = [screenX(x), screenY(kind.height ?? 0)];
    const width = Math.max(screenX(x + 1) - left, 1);
    context.fillStyle = kind.color;
    context.fillRect(left, top, width, screenY(0) - top);
    context.fillStyle = COLORS.wallEdge;
    context.fillRect(left, top, width, 1);
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {number} step
 */
function drawRules(context, camera, step) {
  const [near, far] = camera.corners();
  context.fillStyle = COLORS.wall;
  context.fillRect(0, 0, camera.screen.width, camera.screen.height);
  context.fillStyle = COLORS.grid;
  for (const x of multiples(near.x, far.x, step))
    context.fillRect(Math.round(camera.toScreen({ x, y: 0 }).x), 0, 1, camera.screen.height);
  for (const y of multiples(near.y, far.y, step))
    context.fillRect(0, Math.round(camera.toScreen({ x: 0, y }).y), camera.screen.width, 1);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {Terrain} terrain
 * @param {number} cellSize
 */
function drawCellEdges(context, camera, terrain, cellSize) {
  const [near, far] = camera.corners();
  const { x: across, y: down } = terrain.bounds;
  const left = Math.max(Math.floor(near.x / cellSize), across.low);
  const right = Math.min(Math.ceil(far.x / cellSize), across.high);
  const top = Math.max(Math.floor(near.y / cellSize), down.low);
  const bottom = Math.min(Math.ceil(far.y / cellSize), down.high);
  const origin = camera.toScreen({ x: 0, y: 0 });
  const screenX = (/** @type {number} */ x) => Math.round(origin.x + x * cellSize * camera.scale);
  const screenY = (/** @type {number} */ y) => Math.round(origin.y + y * cellSize * camera.scale);
  if (left > right || top > bottom) return;

  context.fillStyle = COLORS.grid;
  for (let x = left; x <= right; x++)
    context.fillRect(screenX(x), screenY(top), 1, screenY(bottom) - screenY(top));
  for (let y = top; y <= bottom; y++)
    context.fillRect(screenX(left), screenY(y), screenX(right) - screenX(left), 1);

  context.fillStyle = COLORS.wallEdge;
  for (let y = top; y <= bottom; y++) {
    for (let x = left; x <= right; x++) {
      const open = terrain.walkable(x, y);
      if (open !== terrain.walkable(x - 1, y))
        context.fillRect(screenX(x), screenY(y), 1, screenY(y + 1) - screenY(y) + 1);
      if (open !== terrain.walkable(x, y - 1))
        context.fillRect(screenX(x), screenY(y), screenX(x + 1) - screenX(x) + 1, 1);
    }
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 */
export function drawScaleBar(context, camera) {
  const units = Number(roundStep(48 / camera.scale).toPrecision(1));
  const [left, right, y] = [14, 14 + units * camera.scale, camera.screen.height - 12];
  const ends = [left, left, right, right];
  addLine(
    context,
    [y - 4, y, y, y - 4].map((height, i) => ({ x: ends[i], y: height })),
  );
  paint(context, { stroke: COLORS.faint });
  write(context, String(units), { x: right + 6, y: y - 2 }, COLORS.faint);
}
