// Which missile was locked on to whom, and when.

/** @import { Agent } from "viewer/run/agent.js" */
/** @import { RunEvent } from "viewer/run/events.js" */

/**
 * @typedef {object} Lock
 * @property {Agent} target
 * @property {number} warned The tick of the warning, or Infinity.
 * @property {number} ended The tick of the unlock, or Infinity.
 */

/**
 * A missile locks once, at its launch, so it has at most one.
 * @param {RunEvent[]} events
 * @param {Map<string | null, Agent>} byName
 */
export function findLocks(events, byName) {
  /** @type {Map<Agent, Lock>} */
  const locks = new Map();
  for (const { kind, tick, agent, other } of events) {
    const [target, missile] = [byName.get(agent), byName.get(other)];
    if (!target || !missile) continue;
    const lock = locks.get(missile);
    if (kind === "lock") locks.set(missile, { target, warned: Infinity, ended: Infinity });
    if (lock && kind === "missile_warning") lock.warned = tick;
    if (lock && kind === "unlock") lock.ended = tick;
  }
  return locks;
}
