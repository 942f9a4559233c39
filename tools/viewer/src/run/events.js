// All that is worth a mark on the timeline: events, commands, transitions and aborts.
import { COLORS } from "viewer/common/colors.js";
import { formatFields, formatValue } from "viewer/common/format.js";

/** @import { Agent } from "viewer/run/agent.js" */
/** @import { EventKind, RunData, RunRows } from "viewer/run/data.js" */
/** @import { Run } from "viewer/run/run.js" */

/**
 * @typedef {object} RunEvent
 * @property {number} tick
 * @property {number} seq
 * @property {string} kind
 * @property {EventKind} [about] What the manifest says of its kind.
 * @property {string | null} agent A name, which may be of one that is not on the page.
 * @property {string | null} other
 * @property {Record<string, unknown>} fields
 */

// Where marks crowd together, the colour of the earlier kind shows.
const KINDS = new Map([
  ["death", COLORS.bad],
  ["refused", COLORS.bad],
  ["missile_warning", COLORS.warning],
  ["evade", COLORS.good],
  ["map_changed", COLORS.change],
  ["command", COLORS.change],
  ["transition", COLORS.accent],
  ["abort", COLORS.warning],
  ["launch", COLORS.accent],
  ["hit", "#ff9d66"],
]);
const RANKS = new Map([...KINDS.keys()].map((kind, rank) => [kind, rank]));

/** @param {RunEvent} event */
export function eventColor(event) {
  return KINDS.get(event.kind) ?? COLORS.faint;
}

/** @param {RunEvent} event */
export function eventRank(event) {
  return RANKS.get(event.kind) ?? RANKS.size;
}

/**
 * @param {RunEvent} a
 * @param {RunEvent} b
 */
function inOrder(a, b) {
  return a.tick - b.tick || a.seq - b.seq;
}

/**
 * The events, but for paths, and the commands.
 * @param {RunRows} rows
 * @param {RunData["kinds"]} kinds
 */
export function readEvents({ events, commands }, kinds) {
  /** @type {RunEvent[]} */
  const all = [];
  events.kind.forEach((kind, row) => {
    if (kind === "path") return;
    const when = { tick: events.tick[row], seq: events.seq[row] };
    const fields = JSON.parse(events.data[row] ?? "{}");
    const who = { agent: events.actor[row], other: events.other[row] };
    all.push({ ...when, ...who, kind, about: kinds[kind], fields });
  });
  commands.command.forEach((json, row) => {
    const when = { tick: commands.tick[row], seq: commands.seq[row] };
    const { agent = null, ...fields } = JSON.parse(json);
    all.push({ ...when, kind: "command", agent, other: null, fields });
  });
  return all.sort(inOrder);
}

/**
 * What an agent did or had done to it, with its transitions and the aborts that have a cause.
 * @param {Run} run
 * @param {Agent | null} agent or null for the whole run's events
 */
export function eventsOf(run, agent) {
  if (!agent) return run.events.filter((event) => event.tick >= run.data.first);
  const { transitions, nodeEvents } = run.data;
  /**
   * @param {typeof transitions | typeof nodeEvents} table
   * @param {number} row
   * @param {string} kind
   * @param {string} text
   * @returns {RunEvent}
   */
  const decision = (table, row, kind, text) => {
    const when = { tick: table.tick[row], seq: table.seq[row] };
    return { ...when, kind, agent: agent.name, other: null, fields: { text } };
  };
  const moves = agent.history.transitions.rows.map((row) => {
    const text = `${transitions.from[row] ?? "start"} → ${transitions.to[row]}`;
    return decision(transitions, row, "transition", text);
  });
  const aborts = abortOrigins(agent).map((row) =>
    decision(nodeEvents, row, "abort", nodeEvents.node[row]),
  );
  const own = run.events.filter((event) => [event.agent, event.other].includes(agent.name));
  return [...own, ...moves, ...aborts].filter(({ tick }) => tick >= run.data.first).sort(inOrder);
}

/**
 * The rows of the nodes that aborts started from. An abort ends a node's descendants first, for
 * the same reason, so its origin is the last of such a run of rows. A parallel that stops its other
 * branches as it ends is routine, and would hide the aborts that matter.
 * @param {Agent} agent
 */
export function abortOrigins(agent) {
  const { tick, event, reason, inputs } = agent.data.nodeEvents;
  const { rows } = agent.history.nodeEvents;
  return rows.filter((row, i) => {
    if (event[row] !== "abort" || reason[row] === "the parallel ended") return false;
    const next = rows[i + 1];
    const goesOn = event[next] === "abort" && tick[next] === tick[row];
    return (
      inputs[row] !== null || !goesOn || (reason[row] !== null && reason[row] !== reason[next])
    );
  });
}

/**
 * Who and what, in a line. The name of `subject` goes without saying.
 * @param {RunEvent} event
 * @param {Agent | null} subject
 */
export function describeEvent({ about, agent, other, fields }, subject) {
  const { text, command, ...rest } = fields;
  delete rest.rows; // of a stage, which the map shows
  const actor = agent === subject?.name ? "" : agent;
  const arrow = about?.suffered ? "←" : "→";
  const names = other ? `${actor ?? ""} ${arrow} ${other}`.trim() : actor;
  const said = text === undefined ? "" : formatValue(text);
  return [names, command, said, formatFields(rest)].filter(Boolean).join(" · ");
}
