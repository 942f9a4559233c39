// What the timeline's lanes hold for an agent: stretches of time, each with a name.

/** @import { Agent } from "viewer/run/agent.js" */
/** @import { Player } from "viewer/run/player.js" */
/** @import { Progress } from "viewer/run/progress.js" */

/** @typedef {{name: string, tick: number, ended: number}} Span It does not include `ended`. */
/** @typedef {{label: string, spans: Span[]}} Lane */

/**
 * @param {Agent} agent
 * @param {"state" | "node"} column
 * @returns {Span[]}
 */
function activitySpans({ data: { activities }, history }, column) {
  return history.activities.rows.map((row, i, rows) => ({
    name: activities[column][row] ?? "",
    tick: activities.tick[row],
    ended: activities.tick[rows[i + 1]] ?? Infinity,
  }));
}

/**
 * The children of a tree's root, unless they are all leaves, which have a lane already.
 * @param {Progress} progress
 * @returns {Span[]}
 */
function branchSpans({ agent, visits }) {
  if (!agent.type.tree?.children.some((child) => child.children.length)) return [];
  const branches = visits.filter(({ place }) => place.depth === 1);
  return branches.map(({ place, tick, ended }) => ({ name: place.name, tick, ended }));
}

/**
 * Joins neighbours of one name, also over the tick in which a tree that ended starts again. Of
 * those that overlap, as a parallel's branches do, the first is kept.
 * @param {Span[]} spans
 * @param {number} end
 */
function joined(spans, end) {
  /** @type {Span[]} */
  const kept = [];
  for (const { name, tick, ended } of spans) {
    const before = kept.at(-1);
    if (!name || ended === tick || (before && before.ended > tick)) continue;
    if (before?.name === name && before.ended + 1 >= tick) before.ended = Math.min(ended, end);
    else kept.push({ name, tick, ended: Math.min(ended, end) });
  }
  return kept;
}

/**
 * @param {Player} player
 * @returns {Lane[]}
 */
export function lanesOf({ agent, progress }) {
  if (!agent || !progress) return [];
  const end = Math.min(agent.despawn, agent.data.last) + 1;
  const lanes = [
    { label: "state", spans: joined(activitySpans(agent, "state"), end) },
    { label: "branch", spans: joined(branchSpans(progress), end) },
    { label: "node", spans: joined(activitySpans(agent, "node"), end) },
  ];
  return lanes.filter(({ spans }) => spans.length);
}
