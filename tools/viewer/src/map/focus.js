// Draws what the chosen agent has in mind: its path, what it detects, and how far it strikes.
import { COLORS, fade } from "viewer/common/colors.js";
import { formatNumber } from "viewer/common/format.js";
import { addCircle, addLine, paint, write } from "viewer/common/surface.js";

/** @import { Point } from "viewer/common/surface.js" */
/** @import { Scene } from "viewer/map/scene.js" */
/** @import { Agent } from "viewer/run/agent.js" */
/** @import { Ring } from "viewer/run/data.js" */

const RADIANS = Math.PI / 180;
const LABELLED_FROM = 44; // pixels of radius
const FILLED_UP_TO = 500; // a larger ring would tint the whole map

/**
 * How far a point is from the stretch between two others.
 * @param {Point} point
 * @param {Point} from
 * @param {Point} to
 */
function distanceToLeg(point, from, to) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const along = ((point.x - from.x) * dx + (point.y - from.y) * dy) / (dx * dx + dy * dy || 1);
  const share = Math.max(0, Math.min(along, 1));
  return Math.hypot(from.x + dx * share - point.x, from.y + dy * share - point.y);
}

/**
 * The corners still ahead on its latest path, or its waypoint. A plan is over once the agent
 * stands still, or is no longer in the state and the node in which it was made.
 * @param {Agent} agent
 * @param {number} tick
 * @returns {Point[]}
 */
function wayAhead(agent, tick) {
  const { events, kinds } = agent.data;
  const row = agent.history.events.rows.findLast(
    (at) => events.tick[at] <= tick && kinds[events.kind[at]]?.plan,
  );
  if (row === undefined) return [];
  const made = events.tick[row];
  const same = (/** @type {"state" | "node"} */ column) =>
    agent.activity(column, made) === agent.activity(column, tick);
  if (!same("state") || !same("node") || !agent.moving(tick)) return [];
  const fields = JSON.parse(events.data[row] ?? "{}");
  /** @type {number[][]} */
  const listed = fields.corners ?? (fields.point ? [fields.point] : []);
  const corners = listed.map(([x, y]) => ({ x, y }));
  const here = agent.position(tick);
  const starts = [agent.position(Math.max(made, agent.data.first)), ...corners];
  const distances = corners.map((corner, i) => distanceToLeg(here, starts[i], corner));
  return corners.slice(distances.lastIndexOf(Math.min(...distances)));
}

/**
 * @param {Scene} scene
 * @param {Agent} agent
 */
function drawPath(scene, agent) {
  const { context, projection } = scene;
  const corners = wayAhead(agent, scene.tick).map((at) => projection.toScreen({ ...at, z: 0 }));
  addLine(context, [scene.locate(agent), ...corners]);
  paint(context, { stroke: fade(COLORS.text, 0.8), width: 1.5, dash: [5, 4] });
  corners.forEach((corner, i) => addCircle(context, corner, i === corners.length - 1 ? 4 : 2));
  paint(context, { fill: COLORS.void, stroke: COLORS.text, width: 1.5 });
}

/**
 * @param {Scene} scene
 * @param {Agent} agent
 * @param {Ring} ring
 * @param {number} row of the table of rings
 */
function drawRing(scene, agent, ring, row) {
  const { context, run, tick } = scene;
  const centre = scene.locate(agent);
  const radius = run.data.rings.radius[row] * scene.projection.scale;
  const spread = (Math.min(run.data.rings.angle[row], 360) / 2) * RADIANS;
  const heading = agent.heading(tick) * RADIANS;
  const found = ring.key === null ? null : agent.value(ring.key, tick);
  const alertness = found === null ? COLORS.bad : COLORS.good;
  const color = { detect: alertness, attack: COLORS.warning, threshold: COLORS.faint }[ring.kind];
  if (!(radius > 0)) return;

  if (spread < Math.PI) context.moveTo(centre.x, centre.y);
  context.arc(centre.x, centre.y, radius, heading - spread, heading + spread);
  context.closePath();
  const tint = Math.min(1 - radius / FILLED_UP_TO, 0.5) / 6;
  const fill = tint > 0 && ring.kind !== "threshold" ? fade(color, tint) : undefined;
  paint(context, { fill, stroke: color, width: ring.kind === "threshold" ? 0.6 : 1.25 });

  const target = run.byName.get(String(found));
  if (found !== null && target?.placed && target.present(tick)) {
    addLine(context, [centre, scene.locate(target)]);
    paint(context, { stroke: COLORS.good, width: 1.5 });
  }
  if (radius < LABELLED_FROM) return;
  const toward = spread < Math.PI ? heading : -Math.PI / 2;
  const at = {
    x: centre.x + Math.cos(toward) * (radius + 9),
    y: centre.y + Math.sin(toward) * (radius + 9),
  };
  const size = formatNumber(run.data.rings.radius[row], 2);
  const literal = Number(ring.label) === run.data.rings.radius[row];
  write(context, literal ? size : `${ring.label} ${size}`, at, color, "center");
}

/** @param {Scene} scene */
export function drawFocus(scene) {
  const { chosen: agent, run, tick } = scene;
  if (!agent?.placed || !agent.present(tick) || agent.dead(tick)) return;
  const drawn = new Set();
  const last = (/** @type {[number, Ring]} */ [, ring]) => Number(ring.kind === "threshold");
  const rings = [...agent.type.rings.entries()].sort((a, b) => last(a) - last(b));
  rings.forEach(([index, ring]) => {
    const row = agent.rings.get(index)?.at(tick);
    if (row === undefined) return;
    const radius = run.data.rings.radius[row];
    if (ring.kind !== "threshold" || !drawn.has(radius)) drawRing(scene, agent, ring, row);
    drawn.add(radius);
  });
  drawPath(scene, agent);
}
