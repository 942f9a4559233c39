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
/** @import { Drag } from "viewer/map/gestures.js" */
/** @import { Terrain } from "viewer/map/terrain.js" */
/** @import { Player } from "viewer/run/player.js" */
/** @import { Run } from "viewer/run/run.js" */

const LEAST_CELLS_SHOWN = 14;
// Open ground has no edges, so the camera keeps to where the agents are within this time of now.
const NEAR_SECONDS = 4;
const GLIDE = 0.08; // of the way there, in each frame of play

/**
 * What the pointer does on the map besides looking. Each returns whether it took the gesture.
 * @typedef {object} Editor
 * @property {(at: Point) => boolean} tap
 * @property {(drag: Drag) => boolean} drag
 * @property {(drag: Drag, cancelled: boolean) => void} release
 * @property {(scene: Scene) => void} draw
 */

export class Stage {
  following = false;
  /** Until the reader moves the camera, it shows everything at any size of window. */
  fitting = true;
  /** @type {Editor | null} */
  editor = null;
  /** @type {Scene | null} The latest frame. */
  scene = null;
  /** @type {Terrain | null} */
  terrain = null;
  /** Of the map, and of all the ways that agents go. */
  bounds = { x: new Extent(), y: new Extent(), z: new Extent() };
  /** @type {{run: Run, tick: number, events: number} | null} How much of what is in those two. */
  #surveyed = null;

  /** @param {Player} player */
  constructor(player) {
    this.player = player;
    this.surface = new Surface("The map", () => this.#draw());
    this.camera = new Camera(this.surface);
    this.#survey();
    player.watch(() => this.#draw());
    bindGestures(this.surface.canvas, {
      pan: (pixels, drag) => this.editor?.drag(drag) || this.pan(pixels),
      zoom: (factor, about) => this.zoom(factor, about),
      tap: (at) => this.editor?.tap(at) || player.choose(this.scene?.pick(at) ?? null),
      release: (drag, cancelled) => this.editor?.release(drag, cancelled),
    });
  }

  fit() {
    this.fitting = true;
    this.following = false;
    this.player.redraw();
  }

  /**
   * @param {number} scale pixels to a unit
   * @param {Point | null} centre or null for the middle of everything
   */
  look(scale, centre) {
    this.camera.centre = centre ?? { x: this.bounds.x.middle, y: this.bounds.y.middle };
    this.zoom(scale / this.camera.scale);
  }

  toggleFollow() {
    // An address can ask for this before the first frame, which then chooses the scale.
    this.fitting &&= !this.surface.width;
    this.following = !this.following;
    this.player.redraw();
  }

  /** @param {Point} pixels */
  pan(pixels) {
    this.fitting = this.following = false;
    this.camera.pan(pixels);
    this.player.redraw();
  }

  /** @param {number} factor */
  zoom(factor, about = { x: this.surface.width / 2, y: this.surface.height / 2 }) {
    this.fitting = false;
    this.camera.zoom(factor, about);
    this.player.redraw();
  }

  /** Takes in a new run, or only the new ticks of one that has grown. */
  #survey() {
    const { run } = this.player;
    const before = this.#surveyed?.run === run ? this.#surveyed : null;
    if (before?.tick === run.data.last) return;
    const news = run.events.slice(before?.events);
    if (!before || news.some(({ kind }) => kind === "map_changed")) this.terrain = terrainOf(run);
    const roamed = roamedBounds(run, before?.tick ?? 0, Infinity, before ? 1 : 100);
    for (const axis of /** @type {const} */ (["x", "y", "z"])) {
      const old = this.bounds[axis];
      const { low, high } = (axis !== "z" && this.terrain?.whole[axis]) || new Extent();
      if (before && old.low <= old.high) roamed[axis].add(old.low, old.high);
      if (low < high) roamed[axis].add(low * run.data.cellSize, high * run.data.cellSize);
    }
    this.bounds = roamed;
    this.#surveyed = { run, tick: run.data.last, events: run.events.length };
  }

  #showAll() {
    const { run, tick, speed } = this.player;
    const playing = this.player.playing || this.player.advancing;
    const near = run.ticks(NEAR_SECONDS);
    const bounds = this.terrain ? this.bounds : roamedBounds(run, tick - near, tick + near, 4);
    const haste = playing && !this.terrain ? Math.min(GLIDE * speed, 1) : 1;
    this.camera.fit(bounds, LEAST_CELLS_SHOWN * run.data.cellSize, haste);
  }

  #draw() {
    const { camera, player } = this;
    this.#survey();
    if (this.fitting) this.#showAll();
    if (this.following && this.surface.width) this.fitting = false;
    if (this.following && player.agent?.placed && player.agent.present(player.tick))
      camera.centre = player.agent.position(player.tick);
    const scene = new Scene(this.surface, player, {
      toScreen: (position) => camera.toScreen(position),
      scale: camera.scale,
      fromAbove: true,
    });
    drawGround(scene, camera, this.terrain);
    drawFocus(scene);
    scene.drawAgents();
    this.editor?.draw(scene);
    drawScaleBar(scene.context, camera);
    this.scene = scene;
  }
}
