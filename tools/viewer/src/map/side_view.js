// The view from the side: altitude against x, lined up under the map.
import { COLORS } from "viewer/common/colors.js";
import { element } from "viewer/common/dom.js";
import { multiples, roundStep } from "viewer/common/scale.js";
import { Surface, write } from "viewer/common/surface.js";
import { bindGestures } from "viewer/map/gestures.js";
import { Scene } from "viewer/map/scene.js";

/** @import { Stage } from "viewer/map/stage.js" */

const LEAST_ALTITUDES_SHOWN = 100;
const HALF_LINE = 7; // pixels; a number any nearer to the edge would be cut

/** @param {Stage} stage */
export function sideView(stage) {
  const { player, camera } = stage;
  const surface = new Surface("Altitude, from the side", () => draw());
  const range = Math.max(stage.bounds.z.size, LEAST_ALTITUDES_SHOWN) * 1.35;
  const top = stage.bounds.z.middle + range / 2;
  const screenY = (/** @type {number} */ z) => ((top - z) / range) * surface.height;
  /** @type {Scene | null} */
  let scene = null;

  const draw = () => {
    scene = new Scene(surface, player, {
      toScreen: (position) => ({ x: camera.toScreen(position).x, y: screenY(position.z) }),
      scale: 0,
      fromAbove: false,
    });
    const { context } = scene;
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
    pan: ({ x }) => stage.pan({ x, y: 0 }),
    zoom: (factor, { x }) => stage.zoom(factor, { x, y: stage.surface.height / 2 }),
    tap: (at) => player.choose(scene?.pick(at) ?? null),
  });
  return element("div", "side", surface.canvas, element("h2", {}, "Altitude"));
}
