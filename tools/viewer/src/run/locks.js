// Who fired what at whom: the locks of missiles, and the weapons behind them and behind deaths.

/** @import { Agent } from "viewer/run/agent.js" */
/** @import { RunEvent } from "viewer/run/events.js" */
/** @import { Run } from "viewer/run/run.js" */

/**
 * @typedef {object} Lock
 * @property {Agent} target
 * @property {number} began
 * @property {number} warned The tick of the warning, or Infinity.
 * @property {number} ended The tick of the unlock, or Infinity.
 */

/**
 * A missile locks at its launch, and again each time that it is decoyed.
 * @param {Run} run
 * @param {RunEvent[]} events its newest
 */
export function followLocks({ byName, locks }, events) {
  for (const { kind, tick, agent, other } of events) {
    const [target, missile] = [byName.get(agent), byName.get(other)];
    if (!target || !missile) continue;
    const earlier = locks.get(missile) ?? [];
    const lock = earlier.at(-1);
    if (kind === "lock")
      locks.set(missile, [...earlier, { target, began: tick, warned: Infinity, ended: Infinity }]);
    if (lock && kind === "missile_warning") lock.warned = tick;
    if (lock && kind === "unlock") lock.ended = tick;
  }
}

/**
 * Whether a hit came before its victim's hp ran out. Those after it, in the same tick, did nothing.
 * @param {Run} run
 * @param {RunEvent} hit
 */
function foundAlive({ byName, data: { values } }, { tick, seq, other }) {
  const row = byName.get(other)?.variables.get("hp")?.at(tick) ?? NaN;
  return values.tick[row] === tick && (values.seq?.[row] ?? 0) > seq;
}

/**
 * Adds the shooter to each event of a lock, and to each death the means of the hit that caused it.
 * @param {Run} run
 * @param {RunEvent[]} events its newest
 */
export function creditAttackers(run, events) {
  /** @type {Map<string | null, RunEvent>} By the victim. */
  const hits = new Map();
  for (const event of events) if (event.kind === "launch") run.launches.set(event.other, event);
  for (const event of events) {
    const [launch, hit] = [run.launches.get(event.other), hits.get(event.agent)];
    if (event.about?.lock && launch) event.fields = { "fired by": launch.agent, ...event.fields };
    if (event.kind === "hit" && foundAlive(run, event)) hits.set(event.other, event);
    if (event.kind !== "death" || hit?.tick !== event.tick || hit.agent !== event.other) continue;
    const { missile, weapon = run.launches.get(String(missile))?.fields.weapon } = hit.fields;
    if (weapon) event.fields.weapon = weapon;
    if (missile) event.fields.missile = missile;
  }
}
