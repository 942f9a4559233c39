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
  const names = /** @type {const} */ (["start", "back", "play", "forward", "end"]);
  const [start, back, play, forward, end] = names.map((name) => commandButton(commands, name));
  play.className = "play";
  play.append(icon("pause"));

  const speeds = SPEEDS.map((speed) => `${speed}×`);
  const speed = menu("Speed", speeds, (index) => player.setSpeed(index));
  const tick = element("input", { type: "number", id: "tick" });
  tick.addEventListener("change", () => player.pauseAt(tick.valueAsNumber || 0));
  tick.addEventListener("keyup", ({ key }) => key === "Enter" && tick.blur());
  tick.addEventListener("blur", () => player.redraw());
  const [clock, length] = [element("b"), element("span")];
  const fitToRun = player.derived(() => {
    const { first, last, tickRate } = player.run.data;
    Object.assign(tick, { min: first, max: last });
    tick.style.width = `${String(last).length + 3}ch`;
    setText(length, ` / ${formatClock(last / tickRate)}`);
  });

  player.watch(() => {
    fitToRun();
    play.setAttribute("aria-pressed", String(player.playing || player.advancing));
    const gear = SPEEDS.indexOf(player.speed);
    if (speed.selectedIndex !== gear) speed.selectedIndex = gear;
    if (document.activeElement !== tick) tick.valueAsNumber = player.tick;
    setText(clock, formatClock(player.tick / player.run.data.tickRate));
  });
  const jumps = [commandButton(commands, "earlier"), commandButton(commands, "later")];
  return element(
    "div",
    "transport",
    element("div", "group", start, back, play, forward, end),
    element("div", "group", jumps[0], element("span", {}, "event"), jumps[1]),
    speed,
    element("label", {}, "tick", tick),
    element("span", "clock", clock, length),
  );
}
