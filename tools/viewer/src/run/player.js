// What the reader has chosen: the tick, the agent, and whether time runs. Every part of the page
// changes these through here, and draws itself when it is told to. The run itself may grow, or be
// replaced by another, so a part keeps what it works out from that in a `derived`.
import { clamp } from "viewer/common/scale.js";
import { eventsOf } from "viewer/run/events.js";
import { Progress } from "viewer/run/progress.js";
import { matching } from "viewer/run/search.js";

/** @import { Agent } from "viewer/run/agent.js" */
/** @import { RunRows } from "viewer/run/data.js" */
/** @import { RunEvent } from "viewer/run/events.js" */
/** @import { Run } from "viewer/run/run.js" */

export const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 64];

// After a stall, as in a hidden tab, play goes on from where it was.
const LONGEST_FRAME_MS = 250;
const LATELY_MS = 1000;
const LONGEST_GLIDE_MS = 3000;
const GLIDE_SLACK = 1.5; // so that motion does not halt when the next batch is a little late
const GLIDE_MEMORY = 0.85; // of the slack that a late batch called for, at each one after it

export class Player {
  /** @type {Agent | null} */
  agent = null;
  /** @type {Progress | null} The agent's. */
  progress = null;
  playing = false;
  speed = 1;
  /** What the list of agents is narrowed by. */
  search = "";
  /** Whether the tick keeps up with the end of a run that grows. */
  live = false;
  /** Whether more ticks are known to be on their way. */
  expecting = false;
  /** @type {{tick: number, label: string} | null} A tick to point out on the timeline. */
  flag = null;
  /** @type {RunEvent[]} The agent's, or with none chosen, everyone's. */
  events = [];
  /** Rises whenever the run changes. */
  revision = 0;
  /** The agents that the search finds. */
  listed = this.derived(
    () => matching(this.run.agents, this.search),
    () => this.search,
  );
  #glide = { tick: 0, began: -Infinity, lasts: 0 };
  /** @type {(() => void)[]} */
  #painters = [];
  #requested = false;
  #partOfTick = 0;
  #lastFrame = 0;

  /** @param {Run} run */
  constructor(run) {
    this.run = run;
    this.tick = run.data.first;
    this.events = eventsOf(run, null);
  }

  /**
   * Gives a function that calls `compute` only when the run, or what `also` returns, has changed.
   * @template Result
   * @param {() => Result} compute
   * @param {() => unknown} also
   * @returns {() => Result}
   */
  derived(compute, also = () => null) {
    /** @type {{revision: number, key: unknown, result: Result} | undefined} */
    let kept;
    return () => {
      if (kept?.revision !== this.revision || kept.key !== also())
        kept = { revision: this.revision, key: also(), result: compute() };
      return kept.result;
    };
  }

  /**
   * Shows another run, at the same tick and agent as far as it has them.
   * @param {Run} run
   */
  load(run) {
    const namesake = run.byName.get(this.agent?.name ?? null) ?? null;
    this.run = run;
    this.revision++;
    this.#select(namesake);
    this.#glide = { tick: 0, began: performance.now(), lasts: 0 };
    this.seek(this.live ? run.data.last : this.tick);
  }

  /**
   * Ticks come in batches. So that they are seen as steady motion, each batch is spread over the
   * time for which it was awaited.
   * @param {RunRows} rows
   * @param {boolean} flowing whether they follow another batch, and not a pause
   */
  extend(rows, flowing) {
    const now = performance.now();
    const awaited = Math.min(now - this.#glide.began, LONGEST_GLIDE_MS);
    const lasts = flowing ? Math.max(awaited * GLIDE_SLACK, this.#glide.lasts * GLIDE_MEMORY) : 0;
    this.#glide = { tick: this.#glided(now), began: now, lasts };
    this.run.extend(rows);
    this.revision++;
    this.progress?.catchUp();
    this.events = eventsOf(this.run, this.agent);
    this.redraw();
  }

  /** Whether it is keeping up with a run that has lately grown. */
  get advancing() {
    return this.live && (this.expecting || performance.now() - this.#glide.began < LATELY_MS);
  }

  goLive() {
    this.pauseAt(this.run.data.last);
    this.live = true;
    this.#glide.lasts = 0;
  }

  /** @param {() => void} painter is called at most once a frame, after any change */
  watch(painter) {
    this.#painters.push(painter);
  }

  redraw() {
    if (!this.#requested) requestAnimationFrame((now) => this.#frame(now));
    this.#requested = true;
  }

  /** @param {number} tick */
  seek(tick) {
    this.tick = clamp(Math.round(tick), this.run.data.first, this.run.data.last);
    this.redraw();
  }

  /** @param {number} tick */
  pauseAt(tick) {
    this.playing = this.live = false;
    this.seek(tick);
  }

  /** @param {Agent | null} agent */
  choose(agent) {
    if (agent !== this.agent) this.#select(agent);
  }

  /** @param {Agent | null} agent */
  #select(agent) {
    this.agent = agent;
    this.progress = agent && new Progress(agent);
    this.events = eventsOf(this.run, agent);
    this.redraw();
  }

  togglePlay() {
    const { advancing } = this;
    this.live = false;
    this.redraw();
    if (advancing) return;
    if (!this.playing && this.tick === this.run.data.last) this.tick = this.run.data.first;
    this.playing = !this.playing;
    this.#lastFrame = performance.now();
  }

  /** @param {number} index into SPEEDS */
  setSpeed(index) {
    this.speed = SPEEDS[clamp(index, 0, SPEEDS.length - 1)];
    this.redraw();
  }

  nextEvent() {
    this.pauseAt(this.events.find(({ tick }) => tick > this.tick)?.tick ?? this.tick);
  }

  previousEvent() {
    this.pauseAt(this.events.findLast(({ tick }) => tick < this.tick)?.tick ?? this.tick);
  }

  /**
   * How far it has come toward the run's end.
   * @param {number} now
   */
  #glided(now) {
    const { tick, began, lasts } = this.#glide;
    const share = lasts ? clamp((now - began) / lasts, 0, 1) : 1;
    return tick + (this.run.data.last - tick) * share;
  }

  /** @param {number} now */
  #frame(now) {
    this.#requested = false;
    if (this.playing) {
      const elapsed = clamp(now - this.#lastFrame, 0, LONGEST_FRAME_MS) / 1000;
      const ticks = this.#partOfTick + elapsed * this.speed * this.run.data.tickRate;
      this.#lastFrame = now;
      this.#partOfTick = ticks % 1;
      this.seek(this.tick + Math.floor(ticks));
      this.playing = this.tick < this.run.data.last;
    }
    if (this.live && this.tick < this.run.data.last) this.seek(this.#glided(now));
    for (const painter of this.#painters) painter();
  }
}
