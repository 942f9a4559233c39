// The page of `tickfray watch`: a replay whose run is replaced at each save, under a bar with the
// seed and params, the expectations, and what went wrong.
import { banner } from "viewer/common/banner.js";
import { button, element, keepChildren, present, setText } from "viewer/common/dom.js";
import { notify } from "viewer/common/notice.js";
import { showReplay } from "viewer/replay.js";
import { Run } from "viewer/run/run.js";
import { ask, poll, reasonOf } from "viewer/served/request.js";
import { whySection } from "viewer/served/why.js";

/** @import { RunData } from "viewer/run/data.js" */
/** @import { Player } from "viewer/run/player.js" */

/**
 * What src/web/watch.c tells. The optional parts come only if they are new.
 * @typedef {object} News
 * @property {string} file
 * @property {number} attempt
 * @property {boolean} running
 * @property {Settings} settings
 * @property {{text: string, fatal: boolean}[]} [problems]
 * @property {Report} [report]
 * @property {RunData} [data]
 */

/** @typedef {{seed: string | null, params: Record<string, string>}} Settings Over the file's. */

/**
 * @typedef {object} Report
 * @property {Record<string, number | boolean | string>} params
 * @property {Verdict[]} verdicts
 * @property {{lastBefore: number, tick?: number, agent?: string, text?: string}} [parting]
 */

/**
 * @typedef {object} Verdict
 * @property {"passed" | "failed" | "not judged"} result
 * @property {string | null} name
 * @property {string} kind
 * @property {string} source
 * @property {string | null} excuse
 * @property {number} tick At which it was settled.
 * @property {string | null} agent
 * @property {string} message
 */

const POLL_MS = 100;
const SIGNS = { passed: "✓", failed: "✗", "not judged": "–" };

/**
 * @param {Player} player
 * @param {number} tick
 * @param {string | null | undefined} name of an agent, to choose if there is such a one
 */
function visit(player, tick, name) {
  player.pauseAt(tick);
  player.choose(player.run.byName.get(name ?? null) ?? player.agent);
}

/**
 * @param {Player} player
 * @param {Verdict} verdict
 */
function verdictButton(player, { result, name, kind, source, excuse, tick, agent, message }) {
  const settled = kind === "sql" && result === "passed" ? player.run.data.last : tick;
  const outcome = excuse ?? [`tick ${settled}`, agent, message].filter(Boolean).join(" · ");
  const title = element("span", {}, `${SIGNS[result]} ${name ?? `${kind} ${source}`}`);
  const made = button(`${result}: ${kind} ${source}\n${outcome}`, title, () =>
    visit(player, settled, agent),
  );
  made.append(element("small", {}, outcome));
  made.className = result.replace(" ", "-");
  made.disabled = excuse !== null;
  return made;
}

/**
 * Where the run first differs from the one before, in a word and in full.
 * @param {Player} player
 * @param {NonNullable<Report["parting"]>} parting
 */
function partingNote(player, { lastBefore, tick, agent, text }) {
  const { last } = player.run.data;
  if (tick === undefined && last === lastBefore)
    return element("span", "hint", "same as the run before");
  const at = tick ?? Math.min(last, lastBefore);
  const label = tick === undefined ? "same as before, up to here" : "parts from the run before";
  const detail = text?.trim() ?? `the run before ended at tick ${lastBefore}`;
  player.flag = { tick: at, label };
  const made = button(detail, element("span", {}, `Parts at tick ${at}`), () =>
    visit(player, at, agent),
  );
  made.append(element("small", {}, detail));
  made.className = "parting";
  return made;
}

/** The seed and the params. A field that is emptied goes back to the file's value. */
class SettingsForm {
  element = element("div", "settings-form");
  /** @type {Settings} */
  settings = { seed: null, params: {} };
  /** @type {Map<string | null, HTMLLabelElement>} By the param, and under null, the seed's. */
  #fields = new Map();
  #reset = button("Go back to the file's seed and params", "Reset", () =>
    this.#send({ seed: null, params: {} }),
  );
  #sending = 0;

  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
  }

  /**
   * @param {Settings} settings
   * @param {number | string} seed of the run that is shown
   * @param {Report["params"]} params likewise
   */
  show(settings, seed, params) {
    if (this.#sending) return;
    this.settings = settings;
    const overrides = new Map([
      [/** @type {string | null} */ (null), settings.seed],
      ...Object.entries(settings.params),
    ]);
    const values = new Map([
      [/** @type {string | null} */ (null), seed],
      ...Object.entries(params),
    ]);
    const labels = [...new Set([...values.keys(), ...overrides.keys()])].map((name) => {
      const label = this.#fields.get(name) ?? this.#field(name);
      const input = /** @type {HTMLInputElement} */ (label.control);
      const text = overrides.get(name) ?? String(values.get(name));
      // What is being typed is left alone.
      if (input.value === input.defaultValue) input.value = input.defaultValue = text;
      input.style.width = `${Math.min(text.length, 24) + 4}ch`;
      label.classList.toggle("changed", typeof overrides.get(name) === "string");
      this.#fields.set(name, label);
      return label;
    });
    this.#reset.hidden = !labels.some((label) => label.classList.contains("changed"));
    keepChildren(this.element, [...labels, this.#reset]);
  }

  /** @param {string | null} name */
  #field(name) {
    const input = element("input", {
      name: name ?? "seed",
      autocomplete: "off",
      spellcheck: "false",
    });
    input.addEventListener("change", () => {
      const text = input.value.trim();
      const others = Object.entries(this.settings.params).filter(([other]) => other !== name);
      const params = Object.fromEntries(name !== null && text ? [...others, [name, text]] : others);
      input.defaultValue = input.value;
      this.#send({ seed: name === null ? text || null : this.settings.seed, params });
    });
    return element("label", {}, name ?? "seed", input);
  }

  /** @param {Settings} settings */
  async #send(settings) {
    this.settings = settings;
    this.#sending++;
    notify(await ask("settings", settings).then(() => "", reasonOf));
    this.#sending--;
    this.changed();
  }
}

export function showWatch() {
  const status = element("span", { class: "state-light", role: "status" });
  const [results, problems] = [element("div", "results"), element("ul", "problems")];
  const form = new SettingsForm(() => hurry());
  const bar = element(
    "div",
    "bar-served",
    element("div", "row", status, form.element),
    problems,
    results,
  );
  /** @type {Player | undefined} */
  let player;
  /** @type {Report["params"]} */
  let params = {};
  let [seen, broken] = [0, false];
  const say = (/** @type {string} */ text, /** @type {string} */ tone) => {
    setText(status, text);
    status.dataset.tone = tone;
  };
  /** @type {(data: RunData, report: Report) => void} */
  const showRun = (data, { verdicts, parting, params: own }) => {
    player?.load(new Run(data));
    const shown = (player ??= showReplay(data, { bar, extras: { why: whySection({}) } }).player);
    params = own;
    shown.flag = null;
    const buttons = verdicts.map((verdict) => verdictButton(shown, verdict));
    results.replaceChildren(...present([parting && partingNote(shown, parting), ...buttons]));
  };
  const look = async () => {
    /** @type {News} */
    const news = await ask("news", { seen });
    seen = news.attempt;
    if (news.data && news.report) showRun(news.data, news.report);
    if (news.problems) {
      const lines = news.problems.map(({ text, fatal }) =>
        element("li", fatal ? "fatal" : "", text),
      );
      problems.replaceChildren(...lines);
      broken = news.problems.some(({ fatal }) => fatal);
    }
    form.show(news.settings, player?.run.data.seed ?? "", params);
    if (news.running) say(`Running ${news.file}…`, "busy");
    else if (!broken) say(`Watching ${news.file}`, "good");
    else say(`${news.file} has an error${player ? "; this is the last good run" : ""}`, "bad");
    return POLL_MS;
  };
  const hurry = poll(look, (reason) => say(reason, "bad"));
  document.body.replaceChildren(banner(), bar);
}
