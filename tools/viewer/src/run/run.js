// A recording, indexed for drawing any tick at once.
import { COLORS, teamColors } from "viewer/common/colors.js";
import { AGENT_TABLES, Agent } from "viewer/run/agent.js";
import { readEvents } from "viewer/run/events.js";
import { findLocks } from "viewer/run/locks.js";
import { Series, groupBy } from "viewer/run/series.js";
import { sketchType } from "viewer/run/sketch.js";

/** @import { History } from "viewer/run/agent.js" */
/** @import { AgentType, RunData } from "viewer/run/data.js" */

export class Run {
  /** @param {RunData} data */
  constructor(data) {
    this.data = data;
    this.teams = teamColors([...new Set(data.agents.team)]);
    this.agents = readAgents(data, this.teams);
    /** @type {Map<string | null, Agent>} */
    this.byName = new Map(this.agents.map((agent) => [agent.name, agent]));
    this.events = readEvents(data);
    this.locks = findLocks(this.events, this.byName);
    this.airborne = this.agents.some((agent) => agent.flies);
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
}

/**
 * @param {RunData} data
 * @param {Map<string | null, string>} teams
 */
function readAgents(data, teams) {
  const types = new Map(data.types.map((type) => [type.name, type]));
  for (const name of data.agents.type)
    if (!types.has(name)) types.set(name, sketchType(data, name));
  const rowsByAgent = AGENT_TABLES.map((name) => {
    const { agent } = data[name];
    return groupBy(agent.keys(), (row) => agent[row]);
  });
  return data.agents.name.map((_, row) => {
    const series = AGENT_TABLES.map((name, i) => [
      name,
      new Series(data[name], rowsByAgent[i].get(row)),
    ]);
    const history = /** @type {History} */ (Object.fromEntries(series));
    const type = /** @type {AgentType} */ (types.get(data.agents.type[row]));
    return new Agent(data, row, type, teams.get(data.agents.team[row]) ?? COLORS.faint, history);
  });
}
