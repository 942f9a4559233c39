// Which part of the world the map shows.
import { Extent, clamp } from "viewer/common/scale.js";

/** @import { Point } from "viewer/common/surface.js" */
/** @import { Run } from "viewer/run/run.js" */

const FILL = 0.93; // of the screen, when all of the world is shown

/**
 * The room that the agents take up over some ticks. Missiles that fly astray do not count.
 * @param {Run} run
 * @param {number} from
 * @param {number} to
 * @param {number} samples of each agent's way
 */
export function roamedBounds(run, from, to, samples) {
  const bounds = { x: new Extent(), y: new Extent(), z: new Extent() };
  const placed = run.agents.filter((agent) => agent.placed);
  const bodies = placed.filter((agent) => agent.body !== "missile");
  for (const agent of bodies.length ? bodies : placed) {
    const start = Math.max(from, agent.spawn, run.data.first);
    const span = Math.min(to, agent.despawn, run.data.last) - start;
    for (let i = 0; i <= samples && span >= 0; i++) {
      const { x, y, z } = agent.position(start + Math.round((span * i) / samples));
      bounds.x.add(x);
      bounds.y.add(y);
      bounds.z.add(z);
    }
  }
  return bounds;
}

export class Camera {
  /** @type {Point} The place in the world that is in the middle. */
  centre = { x: 0, y: 0 };
  /** Pixels to a unit. */
  scale = 1;

  /** @param {{width: number, height: number}} screen */
  constructor(screen) {
    this.screen = screen;
  }

  /** @param {Point} place */
  toScreen({ x, y }) {
    return {
      x: (x - this.centre.x) * this.scale + this.screen.width / 2,
      y: (y - this.centre.y) * this.scale + this.screen.height / 2,
    };
  }

  /** @param {Point} pixel */
  toWorld({ x, y }) {
    return {
      x: (x - this.screen.width / 2) / this.scale + this.centre.x,
      y: (y - this.screen.height / 2) / this.scale + this.centre.y,
    };
  }

  /** The corners of what is in sight, in the world. */
  corners() {
    const { width, height } = this.screen;
    return [this.toWorld({ x: 0, y: 0 }), this.toWorld({ x: width, y: height })];
  }

  /**
   * @param {{x: Extent, y: Extent}} bounds
   * @param {number} least units to show, however small the bounds are
   * @param {number} haste how much of the way there to go, from 0 to 1
   */
  fit({ x, y }, least, haste) {
    const across = Math.max(this.screen.width, 1) / Math.max(x.size, least);
    const down = Math.max(this.screen.height, 1) / Math.max(y.size, least);
    const toward = (/** @type {number} */ now, /** @type {number} */ goal) =>
      now * (1 - haste) + goal * haste;
    this.centre = { x: toward(this.centre.x, x.middle), y: toward(this.centre.y, y.middle) };
    this.scale = toward(this.scale, Math.min(across, down) * FILL);
  }

  /** @param {Point} pixels */
  pan({ x, y }) {
    this.centre = { x: this.centre.x - x / this.scale, y: this.centre.y - y / this.scale };
  }

  /**
   * @param {number} factor
   * @param {Point} pixel stays where it is
   */
  zoom(factor, pixel) {
    const place = this.toWorld(pixel);
    this.scale = clamp(this.scale * factor, 1e-7, 1e4);
    const moved = this.toScreen(place);
    this.pan({ x: pixel.x - moved.x, y: pixel.y - moved.y });
  }
}
