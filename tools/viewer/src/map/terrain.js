// The map's cells as they stood at any tick, kept as an image with a pixel for each.
import { terrainColors } from "viewer/common/colors.js";
import { element } from "viewer/common/dom.js";
import { Extent } from "viewer/common/scale.js";
import { countUpTo } from "viewer/run/series.js";

/** @import { Cells, Legend } from "viewer/run/data.js" */
/** @import { Run } from "viewer/run/run.js" */
/** @typedef {ReturnType<typeof patchOf>} Patch */

/**
 * @param {number} tick
 * @param {Cells} cells
 */
function patchOf(tick, { at: [x, y], size: [width, height], rows, walkable, terrain }) {
  const fill = terrain ?? (walkable ? "floor" : "wall");
  return { tick, x, y, width, height, rows, fill, grows: rows !== undefined };
}

/**
 * Null if the ground is open throughout.
 * @param {Run} run
 */
export function terrainOf({ data, events }) {
  const edits = events.filter(({ kind }) => kind === "map_changed");
  const patches = edits.map(({ tick, fields }) => patchOf(tick, /** @type {Cells} */ (fields)));
  if (data.map) patches.unshift(patchOf(0, data.map));
  return patches.some((patch) => patch.grows) ? new Terrain(patches, data.map ?? PLAIN) : null;
}

/**
 * The colour as a pixel of an ImageData holds it.
 * @param {string} color as #rrggbb
 */
function pixelOf(color) {
  const channels = [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
  return new Uint32Array(Uint8Array.of(...channels, 255).buffer)[0];
}

/** @type {Legend} */
const PLAIN = {
  kinds: [
    { name: "wall", symbol: "#", walk: false, see: false, speed: 1, cost: 1 },
    { name: "floor", symbol: ".", walk: true, see: true, speed: 1, cost: 1 },
  ],
  links: [],
};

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
  /** @type {Uint8Array | null} */
  #skyline = null;

  /**
   * @param {Patch[]} patches
   * @param {Legend} legend
   */
  constructor(patches, { kinds, links }) {
    this.patches = patches;
    this.links = links;
    const colors = terrainColors(kinds);
    this.kinds = kinds.map((kind, i) => ({ ...kind, color: colors[i], pixel: pixelOf(colors[i]) }));
    /** The index of a kind, by the code of its symbol. */
    this.bySymbol = new Uint8Array(128);
    kinds.forEach(({ symbol }, i) => (this.bySymbol[symbol.charCodeAt(0)] = i));
    /** In cells, at its largest. */
    this.whole = boundsOf(patches);
    /** In cells, at the tick shown. */
    this.bounds = boundsOf([]);
    const [width, height] = [this.whole.x.size, this.whole.y.size];
    this.image = new ImageData(width, height);
    this.pixels = new Uint32Array(this.image.data.buffer);
    /** The index of each cell's kind. */
    this.cells = new Uint8Array(width * height);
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
      this.cells.fill(0);
    }
    this.#skyline = null;
    while (this.#applied < wanted) this.#stamp(patches[this.#applied++]);
    this.canvas.getContext("2d")?.putImageData(this.image, 0, 0);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  walkable(x, y) {
    const inside = x >= this.whole.x.low && x < this.whole.x.high;
    const index = this.#index(x, y);
    return inside && this.pixels[index] > 0 && this.kinds[this.cells[index]].walk;
  }

  /**
   * The tallest kind in a column, if any there has a height.
   * @param {number} x inside `bounds`
   */
  tallestAt(x) {
    this.#skyline ??= this.#surveyHeights();
    return this.kinds.at(this.#skyline[x - this.whole.x.low]);
  }

  #surveyHeights() {
    const heights = [...this.kinds.map(({ height }) => height ?? -1), -1];
    const { width } = this.image;
    const tallest = new Uint8Array(width).fill(this.kinds.length);
    this.cells.forEach((kind, i) => {
      if (this.pixels[i] && heights[kind] > heights[tallest[i % width]]) tallest[i % width] = kind;
    });
    return tallest;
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
    const fill = this.kinds.findIndex(({ name }) => name === patch.fill);
    for (let y = top; y < bottom; y++) {
      const row = patch.rows?.[y - patch.y];
      for (let x = left; x < right; x++) {
        const kind = row ? this.bySymbol[row.charCodeAt(x - patch.x)] : Math.max(fill, 0);
        this.cells[this.#index(x, y)] = kind;
        this.pixels[this.#index(x, y)] = this.kinds[kind].pixel;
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
    const wall = this.kinds[0].pixel;
    for (let y = down.low; y < down.high; y++)
      for (let x = across.low; x < across.high; x++) this.pixels[this.#index(x, y)] ||= wall;
  }
}
