// Draws what passes between agents, and where they have been: trails, locks, warnings and blows.
import { COLORS, fade } from "viewer/common/colors.js";
import { addCircle, addLine, paint } from "viewer/common/surface.js";
import { eventColor } from "viewer/run/events.js";
import { between } from "viewer/run/series.js";

/** @import { Scene } from "viewer/map/scene.js" */
/** @import { Agent } from "viewer/run/agent.js" */

const TRAIL_SECONDS = { aircraft: 10, missile: 3, walker: 5, fixed: 0, none: 0 };
const TRAIL_PIECES = 6; // each fainter than the one after it
const STEPS_IN_PIECE = 10;
const BLOW_SECONDS = { hit: 0.3, miss: 0.08, death: 0.8 };

/**
 * @param {Scene} scene
 * @param {Agent} agent
 */
function drawTrail(scene, agent) {
  const { context, run, tick } = scene;
  // Samples are at fixed ticks, or the trail would shimmer as it slides along.
  const step = Math.ceil(run.ticks(TRAIL_SECONDS[agent.body]) / TRAIL_PIECES / STEPS_IN_PIECE);
  const oldest = Math.max(agent.spawn, run.data.first);
  let at = tick;
  for (let piece = 0; piece < TRAIL_PIECES && at > oldest; piece++) {
    const points = [scene.locate(agent, at)];
    while (points.length <= STEPS_IN_PIECE && at > oldest) {
      at = Math.max(Math.floor((at - 1) / step) * step, oldest);
      points.push(scene.locate(agent, at));
    }
    addLine(context, points);
    const stroke = fade(agent.color, 0.75 * (1 - piece / TRAIL_PIECES));
    paint(context, { stroke, width: agent.body === "missile" ? 1 : 2 });
  }
}

/**
 * Of all that fly, and of the chosen agent.
 * @param {Scene} scene
 */
export function drawTrails(scene) {
  for (const agent of scene.present)
    if (agent.flies || agent === scene.chosen) drawTrail(scene, agent);
}

/**
 * A line from each locked missile to its target, and a ring at each warning distance, which is
 * amber while a missile is on its way and red once one has come inside.
 * @param {Scene} scene
 */
export function drawLocks(scene) {
  const { context, run, tick, projection } = scene;
  /** @type {Map<Agent, string>} */
  const alarms = new Map();
  for (const missile of scene.present) {
    const lock = run.locks.get(missile)?.find(({ began, ended }) => began <= tick && tick < ended);
    if (!lock?.target.placed || !lock.target.present(tick)) continue;
    const color = lock.warned <= tick ? COLORS.bad : COLORS.warning;
    if (alarms.get(lock.target) !== COLORS.bad) alarms.set(lock.target, color);
    addLine(context, [scene.locate(missile), scene.locate(lock.target)]);
    paint(context, { stroke: color, width: 1.5, dash: [4, 4] });
  }
  if (!run.airborne || !projection.fromAbove) return;
  for (const figure of scene.figures) {
    const radius = figure.agent.number("warning_distance", tick) * projection.scale;
    if (figure.dead || !(radius > 0)) continue;
    const alarm = alarms.get(figure.agent);
    addCircle(context, figure, radius);
    if (alarm) paint(context, { fill: fade(alarm, 0.14), stroke: alarm, width: 1.5 });
    else paint(context, { stroke: fade(figure.agent.color, 0.3) });
  }
}

/**
 * Hits, misses and deaths of the last moments, fading.
 * @param {Scene} scene
 */
export function drawBlows(scene) {
  const { context, run, tick } = scene;
  for (const event of between(run.events, tick - run.ticks(BLOW_SECONDS.death), tick)) {
    const { kind } = event;
    const [agent, other] = [run.byName.get(event.agent), run.byName.get(event.other)];
    if (kind !== "hit" && kind !== "miss" && kind !== "death") continue;
    const age = (tick - event.tick) / run.ticks(BLOW_SECONDS[kind]);
    const victim = kind === "death" ? agent : other;
    if (age >= 1 || !victim?.placed || event.tick < run.data.first) continue;
    const place = scene.locate(victim, event.tick);
    if (kind !== "death" && agent?.placed && !event.fields.missile)
      addLine(context, [scene.locate(agent, event.tick), place]);
    if (kind !== "miss") addCircle(context, place, 6 + age * (kind === "death" ? 28 : 12));
    paint(context, { stroke: fade(eventColor(event), 1 - age), width: 1.5 });
  }
}
