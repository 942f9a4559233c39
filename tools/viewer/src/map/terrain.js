// The map's cells as they stood at any tick, kept as an image with a pixel for each.
import { COLORS } from "viewer/common/colors.js";
import { element } from "viewer/common/dom.js";
import { Extent } from "viewer/common/scale.js";
import { countUpTo } from "viewer/run/series.js";

/** @import { Cells } from "viewer/run/data.js" */
/** @import { Run } from "viewer/run/run.js" */
/** @typedef {ReturnType<typeof patchOf>} Patch */

/**
 * @param {number} tick
 * @param {Cells} cells
 */
function patchOf(tick, { at: [x, y], size: [width, height], rows, walkable }) {
  return { tick, x, y, width, height, rows, walkable, grows: rows !== undefined };
}

/**
 * Null if the ground is open throughout.
 * @param {Run} run
 */
export function terrainOf({ data, events }) {
  const edits = events.filter(({ kind }) => kind === "map_changed");
  const patches = edits.map(({ tick, fields }) => patchOf(tick, /** @type {Cells} */ (fields)));
  if (data.map) patches.unshift(patchOf(0, data.map));
  return patches.some((patch) => patch.grows) ? new Terrain(patches) : null;
}

/**
 * The colour as a pixel of an ImageData holds it.
 * @param {string} color as #rrggbb
 */
function pixelOf(color) {
  const channels = [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
  return new Uint32Array(Uint8Array.of(...channels, 255).buffer)[0];
}

const FLOOR = pixelOf(COLORS.floor);
const WALL = pixelOf(COLORS.wall);

/** @param {Patch[]} patches */
function boundsOf(patches) {
  const bounds = { x: new Extent(), y: new Extent() };
  for (const { x, y, width, height } of patches.filter((patch) => patch.grows)) {
    bounds.x.add(x, x + width);
    bounds.y.add(y, y + height);
  }
  return bounds;
}

export class Terrain {
  #applied = 0;

  /** @param {Patch[]} patches */
  constructor(patches) {
    this.patches = patches;
    /** In cells, at its largest. */
    this.whole = boundsOf(patches);
    /** In cells, at the tick shown. */
    this.bounds = boundsOf([]);
    const [width, height] = [this.whole.x.size, this.whole.y.size];
    this.image = new ImageData(width, height);
    this.pixels = new Uint32Array(this.image.data.buffer);
    this.canvas = element("canvas", { width: String(width), height: String(height) });
  }

  /** @param {number} tick */
  show(tick) {
    const { patches } = this;
    const wanted = countUpTo(patches.length, (i) => patches[i].tick, tick);
    if (wanted === this.#applied) return;
    if (wanted < this.#applied) {
      this.#applied = 0;
      this.bounds = boundsOf([]);
      this.pixels.fill(0);
    }
    while (this.#applied < wanted) this.#stamp(patches[this.#applied++]);
    this.canvas.getContext("2d")?.putImageData(this.image, 0, 0);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  walkable(x, y) {
    const inside = x >= this.whole.x.low && x < this.whole.x.high;
    return inside && this.pixels[this.#index(x, y)] === FLOOR;
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #index(x, y) {
    return (y - this.whole.y.low) * this.image.width + x - this.whole.x.low;
  }

  /** @param {Patch} patch */
  #stamp(patch) {
    const { x: across, y: down } = this.bounds;
    if (patch.grows) this.#grow(patch);
    const [left, right] = [
      Math.max(patch.x, across.low),
      Math.min(patch.x + patch.width, across.high),
    ];
    const [top, bottom] = [
      Math.max(patch.y, down.low),
      Math.min(patch.y + patch.height, down.high),
    ];
    for (let y = top; y < bottom; y++) {
      for (let x = left; x < right; x++) {
        const open = patch.rows ? patch.rows[y - patch.y][x - patch.x] === "." : patch.walkable;
        this.pixels[this.#index(x, y)] = open ? FLOOR : WALL;
      }
    }
  }

  /**
   * Widens the map to hold the patch, with walls in any gap.
   * @param {Patch} patch
   */
  #grow(patch) {
    const across = this.bounds.x.add(patch.x, patch.x + patch.width);
    const down = this.bounds.y.add(patch.y, patch.y + patch.height);
    for (let y = down.low; y < down.high; y++)
      for (let x = across.low; x < across.high; x++) this.pixels[this.#index(x, y)] ||= WALL;
  }
}
