// The events around the playhead: the last few, and dimmed, the next.
import { element } from "viewer/common/dom.js";
import { rebuilt } from "viewer/inspector/part.js";
import { describeEvent, eventColor } from "viewer/run/events.js";
import { countUpTo } from "viewer/run/series.js";

/** @import { Player } from "viewer/run/player.js" */

const BEFORE = 8;
const AFTER = 3;

/** @param {Player} player */
export function eventLog(player) {
  const { events, agent } = player;
  const passed = (/** @type {number} */ tick) =>
    countUpTo(events.length, (i) => events[i].tick, tick);
  return rebuilt(element("div", "log"), passed, (count) => {
    const first = Math.max(count - BEFORE, 0);
    return events.slice(first, count + AFTER).map((event, i) => {
      const line = element(
        "button",
        first + i < count ? "past" : "coming",
        element("span", "tick", String(event.tick)),
        element("b", { style: `color: ${eventColor(event)}` }, event.kind),
        element("span", "text", describeEvent(event, agent)),
      );
      line.addEventListener("click", () => player.pauseAt(event.tick));
      return line;
    });
  });
}
