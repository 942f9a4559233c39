// One frame of the agents, seen from above or from the side.
import { drawBodies } from "viewer/map/bodies.js";
import { drawBlows, drawLocks, drawTrails } from "viewer/map/effects.js";
import { drawLabels } from "viewer/map/labels.js";

/** @import { Point, Surface } from "viewer/common/surface.js" */
/** @import { Agent, Position } from "viewer/run/agent.js" */
/** @import { Player } from "viewer/run/player.js" */

/**
 * @typedef {object} Projection
 * @property {(position: Position) => Point} toScreen
 * @property {number} scale Pixels to a unit.
 * @property {boolean} fromAbove
 */

/**
 * An agent in sight, in pixels; `angle` is in radians.
 * @typedef {Point & {agent: Agent, radius: number, angle: number, dead: boolean}} Figure
 */

const RADIANS = Math.PI / 180;
const LEAST_RADIUS = { walker: 2.5, fixed: 5, aircraft: 9, missile: 5, none: 0 };
const REACH = 12; // pixels beyond an agent's edge at which a click still finds it

export class Scene {
  /**
   * @param {Surface} surface is wiped
   * @param {Player} player
   * @param {Projection} projection
   */
  constructor(surface, player, projection) {
    this.context = surface.begin();
    this.screen = { width: surface.width, height: surface.height };
    this.run = player.run;
    this.tick = player.tick;
    this.chosen = player.agent;
    this.projection = projection;
    this.present = this.run.present(this.tick).filter((agent) => agent.placed);
    this.figures = this.present
      .map((agent) => this.#figure(agent))
      .filter(({ x, y, radius }) => {
        const beyond = Math.max(-x, -y, x - surface.width, y - surface.height);
        return beyond < 2 * radius;
      });
  }

  /**
   * Where an agent is on the screen.
   * @param {Agent} agent
   */
  locate(agent, tick = this.tick) {
    return this.projection.toScreen(agent.position(tick));
  }

  drawAgents() {
    drawTrails(this);
    drawLocks(this);
    drawBodies(this);
    drawBlows(this);
    drawLabels(this);
  }

  /**
   * The agent nearest to a pixel, if any is near.
   * @param {Point} pixel
   */
  pick(pixel) {
    let nearest = null;
    let least = Infinity;
    for (const { agent, x, y, radius } of this.figures) {
      const distance = Math.hypot(x - pixel.x, y - pixel.y);
      if (distance < Math.min(least, radius + REACH)) [nearest, least] = [agent, distance];
    }
    return nearest;
  }

  /**
   * @param {Agent} agent
   * @returns {Figure}
   */
  #figure(agent) {
    const { tick, projection } = this;
    const { x, y } = this.locate(agent);
    const size = (agent.number("radius", tick) || 0.4) * projection.scale;
    const radius = Math.max(size, LEAST_RADIUS[agent.body]);
    let angle = agent.heading(tick) * RADIANS;
    if (!projection.fromAbove) {
      const pitch = agent.attitude("pitch", tick) * RADIANS;
      angle = Math.atan2(-Math.sin(pitch), Math.cos(pitch) * Math.cos(angle));
    }
    return { agent, x, y, radius, angle, dead: agent.dead(tick) };
  }
}
