// A recording, indexed for drawing any tick at once. That of a live world grows at its end.
import { COLORS, teamColors } from "viewer/common/colors.js";
import { AGENT_TABLES, Agent } from "viewer/run/agent.js";
import { readEvents } from "viewer/run/events.js";
import { creditAttackers, followLocks } from "viewer/run/locks.js";
import { groupBy } from "viewer/run/series.js";
import { sketchType } from "viewer/run/sketch.js";

/** @import { RunData, RunRows } from "viewer/run/data.js" */
/** @import { RunEvent } from "viewer/run/events.js" */
/** @import { Lock } from "viewer/run/locks.js" */

/**
 * @param {Record<string, unknown>} table
 * @param {Record<string, unknown>} more of the same columns
 */
function append(table, more) {
  for (const [name, values] of Object.entries(more)) {
    const column = /** @type {unknown[]} */ (table[name]);
    for (const value of /** @type {unknown[]} */ (values)) column.push(value);
  }
}

export class Run {
  /** @type {Agent[]} */
  agents = [];
  /** @type {Map<string | null, Agent>} */
  byName = new Map();
  /** @type {Map<string | null, string>} Their colours. */
  teams = new Map();
  /** @type {RunEvent[]} */
  events = [];
  /** @type {Map<string | null, RunEvent>} By the missile's name. */
  launches = new Map();
  /** @type {Map<Agent, Lock[]>} By the missile. */
  locks = new Map();
  airborne = false;

  /** @param {RunData} data */
  constructor(data) {
    this.data = data;
    this.types = new Map(data.types.map((type) => [type.name, type]));
    this.#take(data);
  }

  /** @param {RunRows} more the rows of the ticks after its last */
  extend(more) {
    this.data.last = more.last;
    this.#take(more);
  }

  /** A measure of the memory that it takes. */
  get rowCount() {
    return AGENT_TABLES.reduce((sum, name) => sum + this.data[name].tick.length, 0);
  }

  /**
   * How many ticks last about this long; at least one.
   * @param {number} seconds
   */
  ticks(seconds) {
    return Math.max(Math.round(seconds * this.data.tickRate), 1);
  }

  /** @param {number} tick */
  present(tick) {
    return this.agents.filter((agent) => agent.present(tick));
  }

  /** @param {RunRows} rows */
  #take(rows) {
    const agents = this.#meet(rows);
    for (const name of AGENT_TABLES) {
      const [table, { agent }] = [this.data[name], rows[name]];
      if (rows !== this.data) append(table, rows[name]);
      const first = table.tick.length - agent.length;
      const places = agent.map((_, i) => first + i);
      for (const [index, own] of groupBy(places, (row) => agent[row - first]))
        agents[index]?.history[name].add(own);
    }
    const events = readEvents(rows, this.data.kinds);
    for (const event of events) this.events.push(event);
    creditAttackers(this, events);
    followLocks(this, events);
    // Arrows and grenades that keep to the ground need no view from the side.
    this.airborne ||= rows.climbs.z.some((z, row) => z !== 0 || rows.climbs.vz[row] !== 0);
  }

  /**
   * The agent for each row of the table of agents.
   * @param {RunRows} rows
   */
  #meet({ agents: table }) {
    this.teams = teamColors([...new Set([...this.teams.keys(), ...table.team])]);
    return table.name.map((name, row) => {
      const agent =
        this.byName.get(name) ?? new Agent(this.data, table, row, this.#type(table.type[row]));
      if (!this.byName.has(name)) this.agents.push(agent);
      this.byName.set(name, agent);
      agent.despawn = table.despawn[row] ?? Infinity;
      agent.color = this.teams.get(agent.team) ?? COLORS.faint;
      this.airborne ||= agent.body === "aircraft";
      return agent;
    });
  }

  /** @param {string} name */
  #type(name) {
    const type = this.types.get(name) ?? sketchType(this.data, name);
    this.types.set(name, type);
    return type;
  }
}
