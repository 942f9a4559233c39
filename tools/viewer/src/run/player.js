// What the reader has chosen: the tick, the agent, and whether time runs. Every part of the page
// changes these through here, and draws itself when it is told to.
import { clamp } from "viewer/common/scale.js";
import { eventsOf } from "viewer/run/events.js";
import { Progress } from "viewer/run/progress.js";

/** @import { Agent } from "viewer/run/agent.js" */
/** @import { Run } from "viewer/run/run.js" */

export const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 64];

// After a stall, as in a hidden tab, play goes on from where it was.
const LONGEST_FRAME_MS = 250;

export class Player {
  /** @type {Agent | null} */
  agent = null;
  /** @type {Progress | null} The agent's. */
  progress = null;
  playing = false;
  speed = 1;
  /** @type {(() => void)[]} */
  #painters = [];
  #requested = false;
  #partOfTick = 0;
  #lastFrame = 0;

  /** @param {Run} run */
  constructor(run) {
    this.run = run;
    this.tick = run.data.first;
    /** The agent's, or with none chosen, everyone's. */
    this.events = eventsOf(run, null);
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
    this.playing = false;
    this.seek(tick);
  }

  /** @param {Agent | null} agent */
  choose(agent) {
    if (agent === this.agent) return;
    this.agent = agent;
    this.progress = agent && new Progress(agent);
    this.events = eventsOf(this.run, agent);
    this.redraw();
  }

  togglePlay() {
    if (!this.playing && this.tick === this.run.data.last) this.tick = this.run.data.first;
    this.playing = !this.playing;
    this.#lastFrame = performance.now();
    this.redraw();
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
    for (const painter of this.#painters) painter();
  }
}
