// The view from above.
import { Extent } from "viewer/common/scale.js";
import { Surface } from "viewer/common/surface.js";
import { Camera, roamedBounds } from "viewer/map/camera.js";
import { drawFocus } from "viewer/map/focus.js";
import { bindGestures } from "viewer/map/gestures.js";
import { drawGround, drawScaleBar } from "viewer/map/ground.js";
import { Scene } from "viewer/map/scene.js";
import { terrainOf } from "viewer/map/terrain.js";

/** @import { Point } from "viewer/common/surface.js" */
/** @import { Player } from "viewer/run/player.js" */

const LEAST_CELLS_SHOWN = 14;
// Open ground has no edges, so the camera keeps to where the agents are within this time of now.
const NEAR_SECONDS = 4;
const GLIDE = 0.08; // of the way there, in each frame of play

export class Stage {
  following = false;
  /** Until the reader moves the camera, it shows everything at any size of window. */
  #fitting = true;
  /** @type {Scene | null} */
  #scene = null;

  /** @param {Player} player */
  constructor(player) {
    this.player = player;
    this.surface = new Surface("The map", () => this.#draw());
    this.camera = new Camera(this.surface);
    this.terrain = terrainOf(player.run);
    this.bounds = this.#findBounds();
    player.watch(() => this.#draw());
    bindGestures(this.surface.canvas, {
      pan: (pixels) => this.pan(pixels),
      zoom: (factor, about) => this.zoom(factor, about),
      tap: (at) => player.choose(this.#scene?.pick(at) ?? null),
    });
  }

  fit() {
    this.#fitting = true;
    this.following = false;
    this.player.redraw();
  }

  toggleFollow() {
    this.#fitting = false;
    this.following = !this.following;
    this.player.redraw();
  }

  /** @param {Point} pixels */
  pan(pixels) {
    this.#fitting = this.following = false;
    this.camera.pan(pixels);
    this.player.redraw();
  }

  /** @param {number} factor */
  zoom(factor, about = { x: this.surface.width / 2, y: this.surface.height / 2 }) {
    this.#fitting = false;
    this.camera.zoom(factor, about);
    this.player.redraw();
  }

  #findBounds() {
    const { run } = this.player;
    const bounds = roamedBounds(run, 0, Infinity, 100);
    for (const axis of /** @type {const} */ (["x", "y"])) {
      const { low, high } = this.terrain?.whole[axis] ?? new Extent();
      if (low < high) bounds[axis].add(low * run.data.cellSize, high * run.data.cellSize);
    }
    return bounds;
  }

  #showAll() {
    const { run, tick, playing, speed } = this.player;
    const near = run.ticks(NEAR_SECONDS);
    const bounds = this.terrain ? this.bounds : roamedBounds(run, tick - near, tick + near, 4);
    const haste = playing && !this.terrain ? Math.min(GLIDE * speed, 1) : 1;
    this.camera.fit(bounds, LEAST_CELLS_SHOWN * run.data.cellSize, haste);
  }

  #draw() {
    const { camera, player } = this;
    if (this.#fitting) this.#showAll();
    if (this.following && player.agent?.present(player.tick))
      camera.centre = player.agent.position(player.tick);
    const scene = new Scene(this.surface, player, {
      toScreen: (position) => camera.toScreen(position),
      scale: camera.scale,
      fromAbove: true,
    });
    drawGround(scene, camera, this.terrain);
    drawFocus(scene);
    scene.drawAgents();
    drawScaleBar(scene.context, camera);
    this.#scene = scene;
  }
}
