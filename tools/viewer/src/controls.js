// One table of what the reader can do, from which come the keys, the buttons and the help.
import { button, element } from "viewer/common/dom.js";
import { icon } from "viewer/common/icons.js";
import { SPEEDS } from "viewer/run/player.js";

/** @import { IconName } from "viewer/common/icons.js" */
/** @import { Stage } from "viewer/map/stage.js" */
/** @import { Player } from "viewer/run/player.js" */
/** @typedef {{label: string, keys: string[], run: () => void}} Command */
/** @typedef {ReturnType<typeof commandsFor>} Commands */

const KEY_NAMES = new Map([
  [" ", "Space"],
  ["ArrowLeft", "←"],
  ["ArrowRight", "→"],
  ["Escape", "Esc"],
]);

/**
 * @param {Player} player
 * @param {Stage} stage
 */
export function commandsFor(player, stage) {
  /** @type {(label: string, keys: string[], run: () => void) => Command} */
  const command = (label, keys, run) => ({ label, keys, run });
  const step = (/** @type {number} */ ticks) => () => player.pauseAt(player.tick + ticks);
  const gear = (/** @type {number} */ by) => () =>
    player.setSpeed(SPEEDS.indexOf(player.speed) + by);
  const turn = (/** @type {number} */ by) => () => {
    const here = player.listed().filter((agent) => agent.present(player.tick));
    const agents = here.length ? here : player.listed();
    const now = player.agent ? agents.indexOf(player.agent) : -1;
    const index = now < 0 ? Math.min(by, 0) : now + by;
    player.choose(agents.at(index % agents.length) ?? player.agent);
  };
  const leap = (/** @type {number} */ way) => () => step(way * player.run.ticks(1))();
  return {
    play: command("Play or pause", ["Space"], () => player.togglePlay()),
    back: command("One tick back", ["←", ","], step(-1)),
    forward: command("One tick forward", ["→", "."], step(1)),
    leapBack: command("One second back", ["Shift+←"], leap(-1)),
    leap: command("One second forward", ["Shift+→"], leap(1)),
    start: command("First tick", ["Home"], step(-Infinity)),
    end: command("Last tick", ["End"], step(Infinity)),
    earlier: command("Previous event", ["P"], () => player.previousEvent()),
    later: command("Next event", ["N"], () => player.nextEvent()),
    slower: command("Slower", ["["], gear(-1)),
    faster: command("Faster", ["]"], gear(1)),
    nextAgent: command("Next agent", ["J"], turn(1)),
    previousAgent: command("Previous agent", ["K"], turn(-1)),
    nobody: command("Choose no agent", ["Esc"], () => player.choose(null)),
    plus: command("Zoom in", ["+", "="], () => stage.zoom(1.5)),
    minus: command("Zoom out", ["-"], () => stage.zoom(1 / 1.5)),
    fit: command("Show everything", ["0"], () => stage.fit()),
    follow: command("Follow the agent", ["F"], () => stage.toggleFollow()),
  };
}

/**
 * @param {Commands} commands
 * @param {keyof Commands & IconName} name
 */
export function commandButton(commands, name) {
  const { label, keys, run } = commands[name];
  const made = button(label, icon(name), run);
  made.title += ` (${keys[0]})`;
  return made;
}

/** @param {KeyboardEvent} event */
function keyName({ key, shiftKey }) {
  const name = KEY_NAMES.get(key) ?? (key.length === 1 ? key.toUpperCase() : key);
  return shiftKey && key.startsWith("Arrow") ? `Shift+${name}` : name;
}

/** @param {Commands} commands */
export function bindKeys(commands) {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (document.querySelector("dialog[open]")) return;
    const typing = "input, select";
    const own = event.key === " " ? `${typing}, :is(button, summary):focus-visible` : typing;
    if (event.target instanceof Element && event.target.matches(own)) return;
    const command = Object.values(commands).find(({ keys }) => keys.includes(keyName(event)));
    if (!command) return;
    event.preventDefault();
    command.run();
  });
  // A control that was used with the mouse lets go of the keyboard, so that Space still plays.
  addEventListener("click", ({ target, detail }) => {
    if (detail > 0 && target instanceof Element) target.closest("button")?.blur();
  });
  let pointed = false;
  addEventListener("pointerdown", () => (pointed = true), true);
  addEventListener("keydown", () => (pointed = false), true);
  addEventListener("change", ({ target }) => {
    if (pointed && target instanceof HTMLSelectElement) target.blur();
  });
}

/** @param {Commands} commands */
export function helpButton(commands) {
  const rows = Object.values(commands).map(({ label, keys }) =>
    element("li", {}, label, element("span", {}, ...keys.map((key) => element("kbd", {}, key)))),
  );
  const mouse = "Drag the map to pan it. The wheel zooms the map, and the timeline too.";
  const close = button("Close", icon("close"), () => dialog.close());
  const heading = element("h2", {}, "Keys", close);
  /** @type {HTMLDialogElement} */
  const dialog = element("dialog", "help", heading, element("ul", {}, ...rows), mouse);
  const open = button("Keys", icon("help"), () => dialog.showModal());
  return element("div", {}, open, dialog);
}
