// The timeline: scrubbing, zooming, and the playhead. Its rows are drawn again only when they move.
import { COLORS } from "viewer/common/colors.js";
import { element } from "viewer/common/dom.js";
import { clamp } from "viewer/common/scale.js";
import { Surface, write } from "viewer/common/surface.js";
import { bindGestures } from "viewer/map/gestures.js";
import { describeEvent, eventRank } from "viewer/run/events.js";
import { between, latest } from "viewer/run/series.js";
import { END_MARGIN, GUTTER, ROW, drawFlag, drawRuler, rowsOf } from "viewer/timeline/chart.js";
import { lanesOf } from "viewer/timeline/lanes.js";

/** @import { Point } from "viewer/common/surface.js" */
/** @import { Drag } from "viewer/map/gestures.js" */
/** @import { Player } from "viewer/run/player.js" */
/** @import { Row } from "viewer/timeline/chart.js" */

const FEWEST_TICKS = 20;
const SNAP = 5; // pixels within which a click lands on an event's mark

export class Timeline {
  from = 0;
  length = 1;
  /** Otherwise it shows all of the run, however long that becomes. */
  zoomed = false;
  #stale = true;
  /** @type {Row[]} */
  #rows = [];
  #tick = 0;
  #playhead = element("div", "playhead");
  /** @type {WeakSet<Drag>} */
  #scrubs = new WeakSet();
  #refresh;

  /** @param {Player} player */
  constructor(player) {
    this.player = player;
    this.surface = new Surface("The timeline", () => {
      this.#stale = true;
      this.#draw();
    });
    this.element = element("div", "timeline", this.surface.canvas, this.#playhead);
    this.#refresh = player.derived(
      () => {
        this.#rows = rowsOf(player, lanesOf(player));
        this.show(this.from, this.zoomed ? this.length : Infinity);
      },
      () => player.agent,
    );
    player.watch(() => this.#draw());

    const { canvas } = this.surface;
    bindGestures(canvas, {
      tap: (at) => {
        if (at.x >= GUTTER - SNAP) player.pauseAt(this.#markAt(at)?.tick ?? this.#tickAt(at.x));
      },
      pan: (_, drag) => this.#scrub(drag),
      zoom: (factor, { x }, wheel) => {
        const about = this.#tickAt(x);
        const length = Math.max(this.length / factor, FEWEST_TICKS);
        const slide = ((wheel?.deltaX ?? 0) / this.#width) * length;
        this.show(about - ((about - this.from) * length) / this.length + slide, length);
      },
    });
    canvas.addEventListener("pointermove", ({ offsetX: x, offsetY: y, buttons }) => {
      if (!buttons) canvas.title = x < GUTTER - SNAP ? "" : this.#describe({ x, y });
    });
  }

  /**
   * @param {number} from
   * @param {number} length
   */
  show(from, length) {
    const { first, last } = this.player.run.data;
    this.zoomed = length < last - first;
    this.length = Math.max(Math.min(length, last - first), 1);
    this.from = Math.max(Math.min(from, last - this.length), first);
    this.#stale = true;
    this.player.redraw();
  }

  /**
   * A finger that sets off up or down is scrolling the page.
   * @param {Drag} drag
   */
  #scrub(drag) {
    const { from, at, finger, kind } = drag;
    if (!finger || Math.abs(at.x - from.x) > Math.abs(at.y - from.y)) this.#scrubs.add(drag);
    if (this.#scrubs.has(drag) && kind === "drag" && from.x >= GUTTER - SNAP)
      this.player.pauseAt(this.#tickAt(at.x));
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
   * @param {Point} pointer
   * @returns {Row | undefined}
   */
  #rowAt({ y }) {
    return this.#rows[Math.floor(y / ROW) - 1];
  }

  /**
   * The nearest within reach, and of several at one tick the weightiest.
   * @param {Point} pointer
   */
  #markAt(pointer) {
    const [after, here, until] = [-SNAP, 0, SNAP].map((by) => this.#tickAt(pointer.x + by));
    const near = between(this.#rowAt(pointer)?.events ?? [], after - 1e-6, until);
    const off = (/** @type {{tick: number}} */ { tick }) => Math.abs(tick - here);
    return near.sort((a, b) => off(a) - off(b) || eventRank(a) - eventRank(b)).at(0);
  }

  /** @param {Point} pointer */
  #describe(pointer) {
    const tick = Math.round(this.#tickAt(pointer.x));
    const mark = this.#markAt(pointer);
    if (mark) return `tick ${mark.tick}: ${mark.kind} ${describeEvent(mark, null)}`;
    const span = latest(this.#rowAt(pointer)?.lane?.spans ?? [], tick);
    if (span && tick < span.ended) return `${span.name}: ticks ${span.tick} to ${span.ended - 1}`;
    return `tick ${tick}`;
  }

  #draw() {
    const { tick } = this.player;
    this.#refresh();
    const inSight = () => this.from <= tick && tick <= this.from + this.length;
    if (tick !== this.#tick && !inSight()) this.show(tick - this.length / 10, this.length);
    this.#tick = tick;
    if (this.#stale) this.#drawRows();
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
    context.translate(0, -ROW * this.#rows.length);
    if (this.player.flag) drawFlag(context, axis, this.player.flag, this.surface.height);
  }
}
