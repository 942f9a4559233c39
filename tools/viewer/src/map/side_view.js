// The view from the side: altitude against x, lined up under the map.
import { COLORS } from "viewer/common/colors.js";
import { element } from "viewer/common/dom.js";
import { Extent, clamp, multiples, roundStep } from "viewer/common/scale.js";
import { Surface, write } from "viewer/common/surface.js";
import { bindGestures } from "viewer/map/gestures.js";
import { drawHeights } from "viewer/map/ground.js";
import { Scene } from "viewer/map/scene.js";

/** @import { Stage } from "viewer/map/stage.js" */

const LEAST_ALTITUDES_SHOWN = 100;
const HALF_LINE = 7; // pixels; a number any nearer to the edge would be cut
const MARGIN = 1.35;
const NEAR_SECONDS = 3;

/**
 * The altitudes of the terrain, of all that ever flies, and of the missiles that are about at this
 * time. One that strays far counts only while it does, or it would flatten the whole run.
 * @param {Stage} stage
 */
function fittedAltitudes({ bounds, terrain, player: { run, tick } }) {
  const all = new Extent().add(
    bounds.z.middle - bounds.z.size / 2,
    bounds.z.middle + bounds.z.size / 2,
  );
  for (const { height } of terrain?.kinds ?? []) if (height !== undefined) all.add(0, height);
  const near = run.ticks(NEAR_SECONDS);
  for (const missile of run.agents.filter(({ body }) => body === "missile")) {
    const [start, end] = [
      Math.max(missile.spawn, run.data.first),
      Math.min(missile.despawn, run.data.last),
    ];
    // Its pull fades in and out, so that the scale never jumps.
    const pull = 1 - Math.max(start - tick, tick - end, 0) / near;
    if (pull <= 0) continue;
    const { z } = missile.position(clamp(tick, start, end));
    all.add(bounds.z.middle + (z - bounds.z.middle) * pull);
  }
  const range = Math.max(all.size, LEAST_ALTITUDES_SHOWN) * MARGIN;
  return { top: all.middle + range / 2, range };
}

/** @param {Stage} stage */
export function sideView(stage) {
  const { player, camera } = stage;
  const surface = new Surface("Altitude, from the side", () => draw());
  const panel = element("div", "side", surface.canvas, element("h2", {}, "Altitude"));
  let [top, range] = [0, 1];
  /** Whether the reader has chosen those, since the map last showed everything. */
  let chosen = false;
  const screenY = (/** @type {number} */ z) => ((top - z) / range) * surface.height;
  /** @type {Scene | null} */
  let scene = null;

  const draw = () => {
    panel.hidden = !player.run.airborne;
    if (panel.hidden) return;
    chosen &&= !stage.fitting;
    if (!chosen) ({ top, range } = fittedAltitudes(stage));
    scene = new Scene(surface, player, {
      toScreen: (position) => ({ x: camera.toScreen(position).x, y: screenY(position.z) }),
      scale: 0,
      fromAbove: false,
    });
    const { context } = scene;
    if (stage.terrain) drawHeights(scene, camera, stage.terrain, screenY);
    for (const z of multiples(top - range, top, roundStep(range / 5))) {
      context.fillStyle = z === 0 ? COLORS.wallEdge : COLORS.grid;
      context.fillRect(52, Math.round(screenY(z)), surface.width, 1);
      if (Math.min(screenY(z), surface.height - screenY(z)) >= HALF_LINE)
        write(context, String(z), { x: 46, y: screenY(z) }, COLORS.faint, "right");
    }
    scene.drawAgents();
  };
  player.watch(draw);
  bindGestures(surface.canvas, {
    pan: ({ x, y }) => {
      chosen = true;
      top += (y / surface.height) * range;
      stage.pan({ x, y: 0 });
    },
    zoom: (factor, { x, y }) => {
      const narrowed = clamp(range / factor, 1, 1e9);
      chosen = true;
      top -= (y / surface.height) * (range - narrowed);
      range = narrowed;
      stage.zoom(factor, { x, y: stage.surface.height / 2 });
    },
    tap: (at) => player.choose(scene?.pick(at) ?? null),
  });
  panel.hidden = !player.run.airborne;
  return panel;
}
