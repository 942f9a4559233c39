// Keeps the tick and the agent in the URL's fragment, as #tick=120&agent=guard_1.

/** @import { Player } from "viewer/run/player.js" */

// Browsers refuse a page that rewrites its address in every frame, and each time costs them work.
const WRITE_EVERY_MS = { paused: 120, playing: 500 };

/** @param {Player} player */
export function bindFragment(player) {
  const read = () => {
    const fields = new URLSearchParams(location.hash.slice(1));
    player.pauseAt(Number(fields.get("tick")) || 0);
    player.choose(player.run.byName.get(fields.get("agent")) ?? null);
  };
  let timer = 0;
  let known = location.hash;
  const write = () => {
    timer = 0;
    if (location.hash !== known) return; // the reader's edit is about to be heard of
    const agent = player.agent ? `&agent=${encodeURIComponent(player.agent.name)}` : "";
    history.replaceState(null, "", `#tick=${player.tick}${agent}`);
    known = location.hash;
  };
  if (location.hash) read();
  addEventListener("hashchange", () => {
    known = location.hash;
    read();
  });
  player.watch(
    () => (timer ||= setTimeout(write, WRITE_EVERY_MS[player.playing ? "playing" : "paused"])),
  );
}
