// The timeline: scrubbing, zooming, and the playhead. Its rows are drawn again only when they move.
import { COLORS } from "viewer/common/colors.js";
import { element } from "viewer/common/dom.js";
import { clamp } from "viewer/common/scale.js";
import { Surface, write } from "viewer/common/surface.js";
import { wheelFactor } from "viewer/map/gestures.js";
import { describeEvent, eventRank } from "viewer/run/events.js";
import { between, latest } from "viewer/run/series.js";
import { END_MARGIN, GUTTER, ROW, drawRuler, rowsOf } from "viewer/timeline/chart.js";
import { lanesOf } from "viewer/timeline/lanes.js";

/** @import { Agent } from "viewer/run/agent.js" */
/** @import { Player } from "viewer/run/player.js" */
/** @import { Row } from "viewer/timeline/chart.js" */

const FEWEST_TICKS = 20;
const SNAP = 4; // pixels within which a click lands on an event's mark

export class Timeline {
  #stale = true;
  /** @type {Agent | null | undefined} */
  #agent;
  /** @type {Row[]} */
  #rows = [];
  #tick = 0;
  #playhead = element("div", "playhead");

  /** @param {Player} player */
  constructor(player) {
    const { first, last } = player.run.data;
    this.player = player;
    this.from = first;
    this.length = Math.max(last - first, 1);
    this.surface = new Surface("The timeline", () => {
      this.#stale = true;
      this.#draw();
    });
    this.element = element("div", "timeline", this.surface.canvas, this.#playhead);
    player.watch(() => this.#draw());

    const { canvas } = this.surface;
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      player.pauseAt(this.#markAt(event)?.tick ?? this.#tickAt(event.offsetX));
    });
    canvas.addEventListener("pointermove", (event) => {
      if (canvas.hasPointerCapture(event.pointerId)) player.pauseAt(this.#tickAt(event.offsetX));
      else canvas.title = this.#describe(event);
    });
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const about = this.#tickAt(event.offsetX);
      const length = Math.max(this.length / wheelFactor(event), FEWEST_TICKS);
      const slide = (event.deltaX / this.#width) * length;
      this.#show(about - ((about - this.from) * length) / this.length + slide, length);
    });
  }

  get #width() {
    return Math.max(this.surface.width - GUTTER - END_MARGIN, 1);
  }

  /** @param {number} tick */
  #x(tick) {
    return GUTTER + ((tick - this.from) / this.length) * this.#width;
  }

  /** @param {number} x */
  #tickAt(x) {
    return this.from + clamp((x - GUTTER) / this.#width, 0, 1) * this.length;
  }

  /**
   * @param {number} from
   * @param {number} length
   */
  #show(from, length) {
    const { first, last } = this.player.run.data;
    this.length = Math.max(Math.min(length, last - first), 1);
    this.from = Math.max(Math.min(from, last - this.length), first);
    this.#stale = true;
    this.player.redraw();
  }

  /**
   * @param {MouseEvent} pointer
   * @returns {Row | undefined}
   */
  #rowAt({ offsetY }) {
    return this.#rows[Math.floor(offsetY / ROW) - 1];
  }

  /** @param {MouseEvent} pointer */
  #markAt(pointer) {
    const [after, until] = [-SNAP, SNAP].map((by) => this.#tickAt(pointer.offsetX + by));
    const near = between(this.#rowAt(pointer)?.events ?? [], after - 1e-6, until);
    return near.sort((a, b) => eventRank(a) - eventRank(b)).at(0);
  }

  /** @param {MouseEvent} pointer */
  #describe(pointer) {
    const tick = Math.round(this.#tickAt(pointer.offsetX));
    const mark = this.#markAt(pointer);
    if (mark) return `tick ${mark.tick}: ${mark.kind} ${describeEvent(mark, null)}`;
    const span = latest(this.#rowAt(pointer)?.lane?.spans ?? [], tick);
    if (span && tick < span.ended) return `${span.name}: ticks ${span.tick} to ${span.ended - 1}`;
    return `tick ${tick}`;
  }

  #draw() {
    const { tick, agent } = this.player;
    const inSight = () => this.from <= tick && tick <= this.from + this.length;
    if (tick !== this.#tick && !inSight()) this.#show(tick - this.length / 10, this.length);
    this.#tick = tick;
    if (agent !== this.#agent) this.#rows = rowsOf(this.player, lanesOf(this.player));
    if (agent !== this.#agent || this.#stale) this.#drawRows();
    this.#agent = agent;
    this.#stale = false;
    this.#playhead.hidden = !inSight();
    this.#playhead.style.translate = `${this.#x(tick)}px`;
  }

  #drawRows() {
    this.element.style.height = `${(this.#rows.length + 1) * ROW}px`;
    const context = this.surface.begin();
    const x = (/** @type {number} */ tick) => this.#x(tick);
    const axis = { from: this.from, to: this.from + this.length, x };
    drawRuler(context, axis, this.surface.height);
    for (const { label, draw } of this.#rows) {
      context.translate(0, ROW);
      write(context, label, { x: 14, y: ROW / 2 }, COLORS.faint);
      draw(context, axis);
    }
  }
}
