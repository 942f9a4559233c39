// Unpacks the page's data, and shows it as a replay or as a sweep. A page that the program serves
// has only its kind, and asks for the rest.
import { element } from "viewer/common/dom.js";
import { showReplay } from "viewer/replay.js";
import { showLive } from "viewer/served/live.js";
import { showWatch } from "viewer/served/watch.js";
import { showSweep } from "viewer/sweep/page.js";

/** @import { RunData } from "viewer/run/data.js" */
/** @import { SweepData } from "viewer/sweep/data.js" */

/**
 * The data is JSON, compressed with zlib and then spelled in base64.
 * @returns {Promise<RunData | SweepData | {kind: "watch"} | {kind: "live"}>}
 */
async function unpack() {
  const letters = atob(document.getElementById("data")?.textContent ?? "");
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < letters.length; i++) bytes[i] = letters.charCodeAt(i);
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(json).json();
}

const data = await unpack().catch(() => null);
if (data?.kind === "watch") {
  showWatch();
} else if (data?.kind === "live") {
  showLive();
} else if (data) {
  document.title = `${data.name} · tickfray`;
  if (data.kind === "sweep") showSweep(data);
  else showReplay(data);
} else {
  const text = "This page cannot be read: it was cut short, or the browser is from before 2023.";
  document.body.replaceChildren(element("p", "message", text));
}
