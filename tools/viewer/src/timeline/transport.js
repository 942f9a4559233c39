// The buttons that move through time, and the clock.
import { element, menu, setText } from "viewer/common/dom.js";
import { formatClock } from "viewer/common/format.js";
import { icon } from "viewer/common/icons.js";
import { commandButton } from "viewer/controls.js";
import { SPEEDS } from "viewer/run/player.js";

/** @import { Commands } from "viewer/controls.js" */
/** @import { Player } from "viewer/run/player.js" */

/**
 * @param {Player} player
 * @param {Commands} commands
 */
export function transport(player, commands) {
  const { first, last, tickRate } = player.run.data;
  const names = /** @type {const} */ (["start", "back", "play", "forward", "end"]);
  const [start, back, play, forward, end] = names.map((name) => commandButton(commands, name));
  play.className = "play";
  play.append(icon("pause"));

  const speeds = SPEEDS.map((speed) => `${speed}×`);
  const speed = menu("Speed", speeds, (index) => {
    player.setSpeed(index);
    speed.blur();
  });
  const limits = { min: String(first), max: String(last) };
  const tick = element("input", { type: "number", id: "tick", ...limits });
  tick.style.width = `${String(last).length + 3}ch`;
  tick.addEventListener("change", () => player.pauseAt(tick.valueAsNumber || 0));
  tick.addEventListener("keyup", ({ key }) => key === "Enter" && tick.blur());
  tick.addEventListener("blur", () => player.redraw());
  const clock = element("b");

  player.watch(() => {
    play.setAttribute("aria-pressed", String(player.playing));
    speed.selectedIndex = SPEEDS.indexOf(player.speed);
    if (document.activeElement !== tick) tick.valueAsNumber = player.tick;
    setText(clock, formatClock(player.tick / tickRate));
  });
  const jumps = [commandButton(commands, "earlier"), commandButton(commands, "later")];
  return element(
    "div",
    "transport",
    element("div", "group", start, back, play, forward, end),
    element("div", "group", jumps[0], element("span", {}, "event"), jumps[1]),
    speed,
    element("label", {}, "tick", tick),
    element("span", "clock", clock, ` / ${formatClock(last / tickRate)}`),
  );
}
