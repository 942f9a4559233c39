// The inspector's section for `why`. The program words the answer, as it does for a terminal: in
// paragraphs with a heading each, whose lines are indented, and may end in an aside.
import { button, element } from "viewer/common/dom.js";
import { latestDecision } from "viewer/inspector/decision.js";
import { ask, reasonOf } from "viewer/served/request.js";

/** @import { Extra } from "viewer/inspector/inspector.js" */
/** @import { Player } from "viewer/run/player.js" */

const REST_MS = 120; // for which the tick must stand still, since asking simulates again
const STALE_MS = 400; // after which an old answer gives way to the latest decision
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
 * @param {Player} player
 * @param {object} question
 */
async function answerTo(player, question) {
  const lines = await ask("why", question).then(
    (text) => paragraphs(player, text),
    (failure) => [element("p", "hint", reasonOf(failure))],
  );
  return lines.length ? lines : [element("p", "hint", "There is nothing to explain.")];
}

/**
 * @param {object} about what the program needs besides the agent and the tick
 * @returns {Extra}
 */
export function whySection(about) {
  let open = true;
  return (player, agent) => {
    const decision = latestDecision(player, agent);
    const [answer, when] = [element("div", "answer"), element("span", "when")];
    const heading = element("summary", {}, element("h2", {}, "Why", when));
    const body = element("div", "body", answer, decision.element);
    const section = element("details", "why stale", heading, body);
    /** The tick that has been asked about, or is about to be. */
    let wanted = NaN;
    let [asking, ageing] = [0, 0];
    const refresh = async (/** @type {number} */ tick) => {
      if (!section.isConnected) return;
      const lines = agent.present(tick)
        ? await answerTo(player, { ...about, agent: agent.name, tick })
        : [element("p", "hint", `It is ${agent.doing(tick)}.`)];
      if (tick !== wanted) return;
      clearTimeout(ageing);
      ageing = 0;
      answer.replaceChildren(...lines);
      section.classList.remove("stale");
      when.textContent = `at tick ${tick}`;
    };
    const age = () => {
      section.classList.add("stale");
      when.textContent = "pause for the branches not taken";
    };
    const show = (/** @type {number} */ tick) => {
      if (!section.open) return;
      decision.show(tick);
      if (tick === wanted) return;
      const fleeting = player.playing || (player.live && player.expecting);
      wanted = fleeting ? NaN : tick;
      ageing ||= setTimeout(age, STALE_MS);
      clearTimeout(asking);
      if (!fleeting) asking = setTimeout(refresh, player.advancing ? STALE_MS : REST_MS, tick);
    };
    section.open = open;
    section.addEventListener("toggle", () => {
      open = section.open;
      player.redraw();
    });
    return { element: section, show };
  };
}
