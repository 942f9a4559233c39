// Keeps what is being looked at in the URL's fragment, as #tick=120&agent=guard_1. Once the reader
// has moved them, the camera follows as zoom, x, y and follow, and the timeline as from and to.
import { notify } from "viewer/common/notice.js";

/** @import { Stage } from "viewer/map/stage.js" */
/** @import { Timeline } from "viewer/timeline/timeline.js" */

// Browsers refuse a page that rewrites its address in every frame, and each time costs them work.
const WRITE_EVERY_MS = { paused: 120, playing: 500 };

/**
 * @param {Stage} stage
 * @param {Timeline} timeline
 */
function restore(stage, timeline) {
  const { player } = stage;
  const fields = new URLSearchParams(location.hash.slice(1));
  const [tick, zoom, x, y, from, to] = ["tick", "zoom", "x", "y", "from", "to"].map((name) =>
    Number(fields.get(name) || NaN),
  );
  const name = fields.get("agent");
  if (!Number.isNaN(tick)) player.pauseAt(tick);
  player.choose(player.run.byName.get(name) ?? null);
  if (name && !player.agent) notify(`This run has no agent “${name}”.`);
  if (zoom > 0) stage.look(zoom, Number.isFinite(x + y) ? { x, y } : null);
  if (fields.has("follow") !== stage.following) stage.toggleFollow();
  if (from < to) timeline.show(from, to - from);
}

/**
 * @param {Stage} stage
 * @param {Timeline} timeline
 */
function describe({ player, camera, fitting, following }, timeline) {
  const decimals = Math.max(Math.ceil(Math.log10(camera.scale)) + 1, 0); // to a part of a pixel
  const place = (/** @type {number} */ units) => Number(units.toFixed(decimals));
  const { from, length } = timeline;
  return Object.entries({
    ...(!player.live && { tick: player.tick }),
    ...(player.agent && { agent: player.agent.name }),
    ...(!fitting && { zoom: Number(camera.scale.toPrecision(5)) }),
    ...(!fitting && { x: place(camera.centre.x), y: place(camera.centre.y) }),
    ...(following && { follow: 1 }),
    ...(timeline.zoomed && { from: Math.round(from), to: Math.round(from + length) }),
  })
    .map(([name, value]) => `${name}=${encodeURIComponent(value)}`)
    .join("&");
}

/**
 * @param {Stage} stage
 * @param {Timeline} timeline
 */
export function bindFragment(stage, timeline) {
  const { player } = stage;
  let timer = 0;
  let known = location.hash;
  const write = () => {
    timer = 0;
    if (location.hash !== known) return; // the reader's edit is about to be heard of
    history.replaceState(null, "", `#${describe(stage, timeline)}`);
    known = location.hash;
  };
  if (location.hash) restore(stage, timeline);
  addEventListener("hashchange", () => {
    known = location.hash;
    restore(stage, timeline);
  });
  player.watch(() => {
    const moving = player.playing || player.live;
    timer ||= setTimeout(write, WRITE_EVERY_MS[moving ? "playing" : "paused"]);
  });
}
