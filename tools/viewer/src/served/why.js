// The inspector's section for `why`. The program words the answer, as it does for a terminal: in
// paragraphs with a heading each, whose lines are indented, and may end in an aside.
import { button, element } from "viewer/common/dom.js";
import { ask, reasonOf } from "viewer/served/request.js";

/** @import { Extra } from "viewer/inspector/inspector.js" */
/** @import { Player } from "viewer/run/player.js" */

const REST_MS = 120; // for which the tick must stand still, since asking simulates again
const SHOWN_ELSEWHERE = ["Blackboard"];
const SHOWN_FIRST = "Not taken";

/**
 * With its quoted expressions as code, and its ticks as buttons.
 * @param {Player} player
 * @param {string} text
 */
function phrase(player, text) {
  return text.split(/(`[^`]*`|\btick \d+)/).map((part, i) => {
    if (i % 2 === 0) return part;
    if (part.startsWith("`")) return element("code", {}, part.slice(1, -1));
    return button("Go to this tick", part, () => player.pauseAt(Number(part.split(" ")[1])));
  });
}

/**
 * @param {Player} player
 * @param {string} line
 */
function lineOf(player, line) {
  const depth = Math.max((line.length - line.trimStart().length) / 2 - 1, 0);
  const [main, ...aside] = line.trim().split(/ {2,}/);
  return element(
    "p",
    { style: `--depth: ${depth}` },
    element("span", {}, ...phrase(player, main)),
    aside.length > 0 && element("small", {}, ...phrase(player, aside.join(" "))),
  );
}

/**
 * The first paragraph says who and where, as the inspector has already.
 * @param {Player} player
 * @param {string} answer
 */
function paragraphs(player, answer) {
  const all = answer
    .trimEnd()
    .split("\n\n")
    .slice(1)
    .map((text) => text.split("\n"));
  const first = (/** @type {string[]} */ [heading]) => Number(heading.startsWith(SHOWN_FIRST));
  return all
    .filter(([heading]) => !SHOWN_ELSEWHERE.includes(heading))
    .sort((a, b) => first(b) - first(a))
    .flatMap(([heading, ...lines]) => [
      element("h5", {}, heading),
      ...lines.map((line) => lineOf(player, line)),
    ]);
}

/**
 * @param {object} about what the program needs besides the agent and the tick
 * @returns {Extra}
 */
export function whySection(about) {
  let open = true;
  return (player, agent) => {
    const [body, when] = [element("div", "answer"), element("span", "when")];
    const section = element(
      "details",
      "why",
      element("summary", {}, element("h2", {}, "Why", when)),
      body,
    );
    section.open = open;
    /** The tick that is wanted; NaN for none. */
    let wanted = NaN;
    let timer = 0;
    const hint = (/** @type {string} */ text) => [element("p", "hint", text)];
    const answer = async (/** @type {number} */ tick) => {
      const asked = agent.present(tick) && section.isConnected;
      const lines = await (
        asked ? ask("why", { ...about, agent: agent.name, tick }) : Promise.resolve("")
      ).then(
        (text) => paragraphs(player, text),
        (failure) => hint(reasonOf(failure)),
      );
      if (tick !== wanted) return;
      body.replaceChildren(...(lines.length ? lines : hint("There is nothing to explain.")));
      body.classList.remove("stale");
      when.textContent = `at tick ${tick}`;
    };
    const show = (/** @type {number} */ tick) => {
      if (tick === wanted || !section.open) return;
      wanted = tick;
      body.classList.add("stale");
      clearTimeout(timer);
      timer = setTimeout(() => player.playing || answer(tick), REST_MS);
      if (player.playing) wanted = NaN;
    };
    section.addEventListener("toggle", () => {
      open = section.open;
      player.redraw();
    });
    body.append(...hint("Pause to see why."));
    return { element: section, show };
  };
}
