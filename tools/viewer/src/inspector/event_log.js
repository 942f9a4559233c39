// The events around the playhead: the last few, and dimmed, the next.
import { element, keepChildren } from "viewer/common/dom.js";
import { describeEvent, eventColor } from "viewer/run/events.js";
import { countUpTo } from "viewer/run/series.js";

/** @import { Part } from "viewer/inspector/part.js" */
/** @import { RunEvent } from "viewer/run/events.js" */
/** @import { Player } from "viewer/run/player.js" */

const BEFORE = 8;
const AFTER = 3;

/**
 * @param {Player} player
 * @returns {Part}
 */
export function eventLog(player) {
  const log = element("div", "log");
  /** @type {Map<number, HTMLElement>} By their places among the events. */
  let lines = new Map();
  /** The one that was last gone to, which stays in sight however many share its tick. */
  let visited = NaN;
  /** @type {(event: RunEvent, index: number) => HTMLElement} */
  const lineOf = (event, index) => {
    const line = element(
      "button",
      {},
      element("span", "tick", String(event.tick)),
      element("b", { style: `color: ${eventColor(event)}` }, event.kind),
      element("span", "text", describeEvent(event, player.agent)),
    );
    line.addEventListener("click", () => {
      visited = index;
      player.pauseAt(event.tick);
    });
    return line;
  };
  const show = (/** @type {number} */ tick) => {
    const { events } = player;
    const passed = countUpTo(events.length, (i) => events[i].tick, tick);
    const end = events[visited]?.tick === tick ? visited + 1 : passed;
    const first = Math.max(end - BEFORE, 0);
    const near = events.slice(first, end + AFTER);
    lines = new Map(
      near.map((event, i) => [first + i, lines.get(first + i) ?? lineOf(event, first + i)]),
    );
    for (const [index, line] of lines) line.classList.toggle("coming", index >= passed);
    keepChildren(log, [...lines.values()]);
  };
  return { element: log, show };
}
