// Changes a live world from the map: a dragged agent is teleported, and a tapped cell is opened or
// closed. A command applies in the world's next tick, and until then is drawn as an outline.
import { COLORS } from "viewer/common/colors.js";
import { addCircle, addLine, paint } from "viewer/common/surface.js";

/** @import { Point } from "viewer/common/surface.js" */
/** @import { Drag } from "viewer/map/gestures.js" */
/** @import { Scene } from "viewer/map/scene.js" */
/** @import { Stage } from "viewer/map/stage.js" */
/** @import { Agent } from "viewer/run/agent.js" */
/** @import { World } from "viewer/served/world.js" */

// Pixels of radius. A smaller agent must be chosen first, or a crowd could not be panned over.
const LEAST_TO_GRAB = 5;
const GRAB_SLACK = 4;

export class MapEditor {
  /** Whether a tap is for a cell, and not for choosing an agent. */
  editsCells = false;
  /** @type {{drag: Drag, agent: Agent | undefined} | undefined} */
  #held;

  /**
   * @param {World} world
   * @param {Stage} stage
   */
  constructor(world, stage) {
    this.world = world;
    this.stage = stage;
  }

  /** @param {Point} pixel */
  tap(pixel) {
    const { camera, terrain, player } = this.stage;
    if (!this.editsCells || !terrain) return false;
    const { x, y } = camera.toWorld(pixel);
    const at = [x, y].map((units) => Math.floor(units / player.run.data.cellSize));
    const waiting = this.world.sent.findLast(({ command }) => String(command.at) === String(at));
    const open = waiting?.command.walkable ?? terrain.walkable(at[0], at[1]);
    this.world.command({ command: "set_cells", at, walkable: !open });
    player.goLive();
    return true;
  }

  /** @param {Drag} drag */
  drag(drag) {
    if (this.#held?.drag !== drag) this.#held = { drag, agent: this.#grab(drag) };
    this.stage.player.redraw();
    return Boolean(this.#held.agent);
  }

  /**
   * @param {Drag} drag
   * @param {boolean} cancelled
   */
  release(drag, cancelled) {
    const { camera, player } = this.stage;
    const agent = this.#held?.drag === drag && this.#held.agent;
    this.#held = undefined;
    player.redraw();
    if (!agent || cancelled || drag.kind !== "drag") return;
    const { x, y } = camera.toWorld(drag.at);
    const to = [x, y, agent.position(player.tick).z].map((units) => Number(units.toFixed(3)));
    this.world.command({ command: "teleport", agent: agent.name, to });
    player.goLive();
  }

  /** @param {Scene} scene */
  draw(scene) {
    const { context, run } = scene;
    const { camera } = this.stage;
    /** @type {(agent: Agent | undefined, to: Point) => void} */
    const addMove = (agent, to) => {
      if (!agent) return;
      addLine(context, [scene.locate(agent), to]);
      addCircle(context, to, 8);
    };
    if (this.#held) addMove(this.#held.agent, this.#held.drag.at);
    for (const {
      command: { agent, to, at },
    } of this.world.sent) {
      if (to) addMove(run.byName.get(agent), camera.toScreen({ x: to[0], y: to[1] }));
      if (!at) continue;
      const { cellSize } = run.data;
      const { x, y } = camera.toScreen({ x: at[0] * cellSize, y: at[1] * cellSize });
      context.rect(x, y, cellSize * camera.scale, cellSize * camera.scale);
    }
    paint(context, { stroke: COLORS.change, width: 2, dash: [4, 3] });
  }

  /**
   * The agent under the start of a drag, unless the past is being shown.
   * @param {Drag} drag
   */
  #grab({ from, kind }) {
    const { scene, player } = this.stage;
    if (kind !== "drag" || (!player.live && player.tick < player.run.data.last)) return undefined;
    const off = (/** @type {Point} */ { x, y }) => Math.hypot(x - from.x, y - from.y);
    const under = scene?.figures.filter(
      (figure) =>
        off(figure) <= figure.radius + GRAB_SLACK &&
        (figure.radius >= LEAST_TO_GRAB || figure.agent === player.agent),
    );
    return under?.sort((a, b) => off(a) - off(b))[0]?.agent;
  }
}
