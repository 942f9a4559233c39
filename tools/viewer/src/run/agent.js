// One agent, and how it stood at any tick.
import { FINE_STEPS } from "viewer/run/data.js";
import { Series } from "viewer/run/series.js";

/** @import { AgentTable, AgentType, RunData, Value } from "viewer/run/data.js" */
/** @typedef {{x: number, y: number, z: number}} Position */

export const AGENT_TABLES = /** @type {const} */ ([
  "motions",
  "climbs",
  "headings",
  "attitudes",
  "activities",
  "values",
  "rings",
  "nodeEvents",
  "transitions",
  "events",
]);

/** @typedef {Record<(typeof AGENT_TABLES)[number], Series>} History */

const FULL_TURN = 360 * FINE_STEPS;

export class Agent {
  despawn = Infinity;
  color = "";

  /**
   * @param {RunData} data
   * @param {AgentTable} agents
   * @param {number} row of those
   * @param {AgentType} type
   */
  constructor(data, agents, row, type) {
    this.data = data;
    this.name = agents.name[row];
    this.team = agents.team[row];
    this.body = agents.body[row];
    this.spawn = agents.spawn[row];
    this.placed = this.body !== "none";
    this.flies = this.body === "aircraft" || this.body === "missile";
    this.type = type;
    const series = AGENT_TABLES.map((name) => [name, new Series(data[name])]);
    this.history = /** @type {History} */ (Object.fromEntries(series));
    this.variables = this.history.values.split(data.values.name);
    this.rings = this.history.rings.split(data.rings.ring);
    this.machines = this.history.transitions.split(data.transitions.machine);
  }

  /** @param {number} tick */
  present(tick) {
    return this.spawn <= tick && tick <= this.despawn;
  }

  /**
   * Whole numbers are added before the one division, so this is what SQL gives, to the last bit.
   * @param {number} tick
   * @returns {Position}
   */
  position(tick) {
    const { motions, climbs } = this.data;
    const flat = this.history.motions.at(tick);
    const up = this.history.climbs.at(tick);
    if (flat === undefined || up === undefined) return { x: 0, y: 0, z: 0 };
    const since = tick - motions.tick[flat];
    return {
      x: (motions.x[flat] + motions.vx[flat] * since) / FINE_STEPS,
      y: (motions.y[flat] + motions.vy[flat] * since) / FINE_STEPS,
      z: (climbs.z[up] + climbs.vz[up] * (tick - climbs.tick[up])) / FINE_STEPS,
    };
  }

  /** @param {number} tick */
  moving(tick) {
    const { vx, vy } = this.data.motions;
    const row = this.history.motions.at(tick);
    return row !== undefined && (vx[row] !== 0 || vy[row] !== 0);
  }

  /**
   * In degrees, from 0 to 360.
   * @param {number} tick
   */
  heading(tick) {
    const { headings } = this.data;
    const row = this.history.headings.at(tick);
    if (row === undefined) return 0;
    const most = headings.rate[row] * (tick - headings.tick[row]);
    const angle = headings.angle[row] + Math.max(-most, Math.min(headings.turn[row], most));
    return (((angle % FULL_TURN) + FULL_TURN) % FULL_TURN) / FINE_STEPS;
  }

  /**
   * In degrees.
   * @param {"pitch" | "bank"} angle
   * @param {number} tick
   */
  attitude(angle, tick) {
    const row = this.history.attitudes.at(tick);
    return row === undefined ? 0 : this.data.attitudes[angle][row] / FINE_STEPS;
  }

  /**
   * @param {"state" | "node"} column
   * @param {number} tick
   */
  activity(column, tick) {
    const row = this.history.activities.at(tick);
    return row === undefined ? null : this.data.activities[column][row];
  }

  /**
   * What it is doing, in a word.
   * @param {number} tick
   */
  doing(tick) {
    if (!this.present(tick)) return tick < this.spawn ? "not yet here" : "gone";
    const fallback = this.dead(tick) ? "dead" : "";
    return this.activity("state", tick) ?? this.activity("node", tick) ?? fallback;
  }

  /**
   * A key, a stat, hp or mp.
   * @param {string} name
   * @param {number} tick
   * @returns {Value}
   */
  value(name, tick) {
    const row = this.variables.get(name)?.at(tick);
    if (row !== undefined) return this.data.values.value[row];
    return this.type.stats.find((stat) => stat.name === name)?.value ?? null;
  }

  /**
   * A stat, hp or mp; 0 if it is unset.
   * @param {string} name
   * @param {number} tick
   */
  number(name, tick) {
    return Number(this.value(name, tick));
  }

  /**
   * The share that is left of hp or mp. Without a known maximum, the first value stands in.
   * @param {"hp" | "mp"} vital
   * @param {number} tick
   */
  share(vital, tick) {
    const first = Math.max(this.spawn, this.data.first);
    const most = this.number(`max_${vital}`, tick) || this.number(vital, first);
    return most > 0 ? Math.min(this.number(vital, tick) / most, 1) : 0;
  }

  /** @param {number} tick */
  dead(tick) {
    return this.body !== "missile" && this.value("hp", tick) === 0;
  }
}
