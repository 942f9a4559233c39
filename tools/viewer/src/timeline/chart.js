// Draws the timeline's rows: a ruler, marks for events, the lanes, and hp.
import { COLORS, fade, seriesColor } from "viewer/common/colors.js";
import { multiples, roundStep } from "viewer/common/scale.js";
import { addLine, paint, write } from "viewer/common/surface.js";
import { eventColor, eventRank, eventsOf } from "viewer/run/events.js";
import { between, groupBy } from "viewer/run/series.js";

/** @import { Agent } from "viewer/run/agent.js" */
/** @import { RunEvent } from "viewer/run/events.js" */
/** @import { Player } from "viewer/run/player.js" */
/** @import { Lane } from "viewer/timeline/lanes.js" */

export const ROW = 20; // pixels
export const GUTTER = 72; // pixels, for the rows' labels
export const END_MARGIN = 14;
const MOST_KINDS = 4;

/**
 * The ticks in sight, and where they are.
 * @typedef {{from: number, to: number, x: (tick: number) => number}} Axis
 */

/**
 * One row under the ruler.
 * @typedef {object} Row
 * @property {string} label
 * @property {(context: CanvasRenderingContext2D, axis: Axis) => void} draw From y = 0.
 * @property {RunEvent[]} [events]
 * @property {Lane} [lane]
 */

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Axis} axis
 * @param {number} height
 */
export function drawRuler(context, { from, to, x }, height) {
  const step = Math.max(roundStep((70 * (to - from)) / Math.max(x(to) - x(from), 1)), 1);
  write(context, "tick", { x: 14, y: ROW / 2 }, COLORS.faint);
  for (const tick of multiples(from, to, step)) {
    context.fillStyle = COLORS.grid;
    context.fillRect(Math.round(x(tick)), 4, 1, height);
    if (x(to) - x(tick) > context.measureText(String(tick)).width)
      write(context, String(tick), { x: x(tick) + 4, y: ROW / 2 }, COLORS.faint);
  }
}

/**
 * Over all the rows, with its label on the side that has more room.
 * @param {CanvasRenderingContext2D} context
 * @param {Axis} axis
 * @param {{tick: number, label: string}} flag
 * @param {number} height
 */
export function drawFlag(context, { from, to, x }, { tick, label }, height) {
  if (tick < from || tick > to) return;
  const at = Math.round(x(tick));
  const width = context.measureText(label).width + 12;
  const left = tick - from > to - tick ? at - width : at;
  context.rect(at - 1, 2, 2, height);
  context.roundRect(left, 2, width, ROW - 4, 3);
  paint(context, { fill: COLORS.change });
  write(context, label, { x: left + 6, y: ROW / 2 + 0.5 }, COLORS.void);
}

/**
 * @param {string} label
 * @param {RunEvent[]} events
 * @returns {Row}
 */
function eventRow(label, events) {
  /** @type {Row["draw"]} */
  const draw = (context, { from, to, x }) => {
    /** @type {Map<number, RunEvent>} */
    const marks = new Map();
    for (const event of between(events, from - 1, to)) {
      const column = Math.round(x(event.tick) / 3);
      const rival = marks.get(column);
      if (!rival || eventRank(event) < eventRank(rival)) marks.set(column, event);
    }
    for (const event of marks.values()) {
      context.fillStyle = eventColor(event);
      context.fillRect(Math.round(x(event.tick)) - 1, 5, 2, ROW - 10);
    }
  };
  return { label, draw, events };
}

/**
 * A row for each of the weightiest kinds of event.
 * @param {RunEvent[]} events
 */
function kindRows(events) {
  const kinds = [...groupBy(events, ({ kind }) => kind)];
  kinds.sort(([, a], [, b]) => eventRank(a[0]) - eventRank(b[0]));
  return kinds
    .slice(0, MOST_KINDS)
    .map(([kind, some]) => eventRow(some[0].about?.label ?? kind, some));
}

/**
 * @param {Lane} lane
 * @returns {Row}
 */
function laneRow(lane) {
  const names = [...new Set(lane.spans.map(({ name }) => name))];
  const colors = new Map(names.map((name, i) => [name, seriesColor(i)]));
  /** @type {Row["draw"]} */
  const draw = (context, { from, to, x }) => {
    let reached = -Infinity;
    for (const { name, tick, ended } of lane.spans) {
      const [left, right] = [x(Math.max(tick, from)), x(Math.min(ended, to))];
      if (ended <= from || tick > to || right < reached + 0.5) continue;
      reached = right;
      const color = colors.get(name) ?? COLORS.faint;
      context.roundRect(left, 2, Math.max(right - left - 1, 1), ROW - 4, 3);
      paint(context, { fill: fade(color, 0.3) });
      if (right - left > 20 && right - left > context.measureText(name).width + 9)
        write(context, name, { x: left + 4, y: ROW / 2 + 0.5 }, color);
    }
  };
  return { label: lane.label, draw, lane };
}

/**
 * @param {Agent} agent
 * @returns {Row}
 */
function healthRow(agent) {
  /** @type {Row["draw"]} */
  const draw = (context, { from, to, x }) => {
    const [start, end] = [Math.max(from, agent.spawn), Math.min(to, agent.despawn)];
    const floor = ROW - 2;
    const points = [];
    for (let at = x(start); at <= x(end); at++) {
      const tick = Math.floor(from + ((at - x(from)) / (x(to) - x(from))) * (to - from) + 1e-6);
      points.push({ x: at, y: floor - agent.share("hp", tick) * (ROW - 6) });
    }
    addLine(context, [{ x: x(start), y: floor }, ...points, { x: x(end), y: floor }]);
    paint(context, { fill: fade(COLORS.good, 0.12) });
    addLine(context, points);
    paint(context, { stroke: fade(COLORS.good, 0.8) });
  };
  return { label: "hp", draw };
}

/**
 * @param {Player} player
 * @param {Lane[]} lanes
 */
export function rowsOf({ run, agent, events }, lanes) {
  const all = eventsOf(run, null);
  const world = eventRow("world", all);
  if (!agent) return [world, ...kindRows(events)];
  const health = agent.body === "missile" ? [] : [healthRow(agent)];
  const deaths = kindRows(all.filter(({ kind }) => kind === "death"));
  return [world, ...deaths, eventRow("events", events), ...lanes.map(laneRow), ...health];
}
