// The pages of `tickfray serve --web`: the list of worlds, and with ?world=N, a replay of that one
// which grows as it goes on, under a bar that steers it.
import { banner, headline } from "viewer/common/banner.js";
import { button, element, keepChildren, menu, setText } from "viewer/common/dom.js";
import { formatCount, plural } from "viewer/common/format.js";
import { showReplay } from "viewer/replay.js";
import { SPEEDS } from "viewer/run/player.js";
import { Run } from "viewer/run/run.js";
import { MapEditor } from "viewer/served/map_editor.js";
import { ask, poll } from "viewer/served/request.js";
import { describeBreakpoint, steeringSection } from "viewer/served/steering.js";
import { whySection } from "viewer/served/why.js";
import { World, call } from "viewer/served/world.js";

/** @import { Stage } from "viewer/map/stage.js" */
/** @import { RunData, RunRows } from "viewer/run/data.js" */

/**
 * What src/web/live.c tells of a world: the rows of its later ticks if it has any, or else, as after
 * a reset, all the data afresh.
 * @typedef {{resets: number, behind: number, data?: RunData, rows?: RunRows}} Ticks
 */

/**
 * @typedef {object} Listing
 * @property {number} world
 * @property {string} scenario
 * @property {number | string} seed
 * @property {number} tick
 * @property {boolean} playing
 * @property {string | null} record
 */

const POLL_MS = { list: 500, world: 150 };
const MOST_LISTED = 500;
const MOST_ROWS = 6e6; // past which the page starts again with the recent past
const QUIET_MS = 700; // after which a world that a client was stepping counts as paused

function showWorlds() {
  const heads = ["world", "scenario", "seed", "tick", "", "recording"];
  const head = element("tr", {}, ...heads.map((text) => element("th", {}, text)));
  const [table, note] = [element("table"), element("p", { class: "hint", role: "status" })];
  /** @type {Map<number, HTMLTableRowElement>} */
  let rows = new Map();
  const rowOf = (/** @type {Listing} */ { world, scenario }) => {
    const link = element("a", { href: `?world=${world}` }, scenario);
    const cells = [String(world), link, "", "", "", ""].map((cell) => element("td", {}, cell));
    return element("tr", {}, ...cells);
  };
  const look = async () => {
    /** @type {Listing[]} */
    const worlds = (await call("world.list", {})).worlds;
    const listed = worlds.slice(0, MOST_LISTED);
    rows = new Map(listed.map((one) => [one.world, rows.get(one.world) ?? rowOf(one)]));
    for (const { world, seed, tick, playing, record } of listed) {
      const cells = [...(rows.get(world)?.cells ?? [])].slice(2);
      [seed, tick, playing ? "playing" : "", record ?? ""].forEach((text, i) =>
        setText(cells[i], String(text)),
      );
    }
    keepChildren(table, [head, ...rows.values()]);
    table.hidden = !worlds.length;
    const more = `These are the first of ${formatCount(worlds.length)}. Add ?world=N to the address for another.`;
    const none = "There are no worlds. Each appears here as a client creates it.";
    setText(note, worlds.length > listed.length ? more : worlds.length ? "" : none);
    return POLL_MS.list;
  };
  poll(look, (reason) => setText(note, reason));
  document.title = "Worlds · tickfray";
  document.body.replaceChildren(
    banner(...headline({ name: "Worlds", facts: [], warnings: [] })),
    element("main", "worlds", table, note),
  );
}

/** The bar that steers a world, and says how it stands. */
class WorldBar {
  status = element("span", { class: "state-light", role: "status" });
  #breakpoints = element("div", "results");
  #listed = "";
  #moved = { tick: NaN, at: -Infinity };
  /** @type {Stage | undefined} */
  #stage;

  /** @param {World} world */
  constructor(world) {
    this.world = world;
    /** @type {(work: () => void) => () => void} */
    const andFollow = (work) => () => {
      work();
      this.#stage?.player.goLive();
    };
    const play = andFollow(() =>
      world.request("world.play", { speed: SPEEDS[speed.selectedIndex] }),
    );
    const speeds = SPEEDS.map((factor) => `${factor}×`);
    /** @type {HTMLSelectElement} */
    const speed = menu("The world's speed", speeds, () => world.facts.playing && play());
    speed.selectedIndex = SPEEDS.indexOf(1);
    this.play = button("Play the world", "Play", play);
    this.step = button(
      "Step the world",
      "Step",
      andFollow(() => world.request("world.step")),
    );
    const pause = button("Pause the world", "Pause", () => world.pause());
    this.live = button(
      "Keep to the world's latest tick",
      "Live",
      andFollow(() => {}),
    );
    this.cells = button("Open or close cells by clicking them", "Edit cells", () => {
      const editor = /** @type {MapEditor} */ (this.#stage?.editor);
      editor.editsCells = !editor.editsCells;
      this.cells.setAttribute("aria-pressed", String(editor.editsCells));
    });
    this.controls = element(
      "div",
      "controls",
      this.play,
      pause,
      this.step,
      speed,
      this.cells,
      this.live,
    );
    this.controls.hidden = true;
    const back = element("a", { href: "./" }, "Worlds");
    const row = element("div", "row", back, this.status, this.controls);
    this.element = element("div", "bar-served", row, this.#breakpoints);
  }

  /** @param {Stage} stage */
  attach(stage) {
    this.#stage = stage;
    stage.editor = new MapEditor(this.world, stage);
    stage.player.watch(() => {
      this.live.setAttribute("aria-pressed", String(stage.player.live));
      this.cells.hidden = !stage.terrain;
    });
  }

  /** @param {string} gap between the world and the page, or "" */
  show(gap) {
    const { id, facts } = this.world;
    if (facts.tick !== this.#moved.tick)
      this.#moved = {
        tick: facts.tick,
        at: Number.isNaN(this.#moved.tick) ? -Infinity : performance.now(),
      };
    const moving = facts.playing || performance.now() - this.#moved.at < QUIET_MS;
    const parts = [
      `World ${id} ${facts.playing ? "is playing" : moving ? "is being stepped" : `stands at tick ${facts.tick}`}`,
      gap,
      !moving && facts.queued > 0 && `${plural(facts.queued, "command")} for the next tick`,
    ];
    this.say(parts.filter(Boolean).join(" · "), moving ? "good" : "busy");
    this.controls.hidden = false;
    this.play.disabled = this.step.disabled = facts.playing;
    if (this.#listed === JSON.stringify(facts.breakpoints)) return;
    this.#listed = JSON.stringify(facts.breakpoints);
    const chips = facts.breakpoints.map((one) => {
      const text = `Break when ${describeBreakpoint(one)}`;
      const chip = button(`${text}; click to remove`, element("span", {}, text), () =>
        this.world.toggleBreakpoint(one),
      );
      chip.append(element("small", {}, "✕"));
      chip.className = "breakpoint";
      return chip;
    });
    this.#breakpoints.replaceChildren(...chips);
  }

  /**
   * @param {string} text
   * @param {string} tone
   */
  say(text, tone) {
    setText(this.status, text);
    this.status.dataset.tone = tone;
  }
}

/** @param {World} world */
function showWorld(world) {
  const bar = new WorldBar(world);
  const extras = { steering: steeringSection(world), why: whySection({ world: world.id }) };
  /** @type {Stage | undefined} */
  let stage;
  let [resets, flowing] = [0, false];
  const look = async () => {
    const run = stage?.player.run;
    const had = run && run.rowCount < MOST_ROWS ? { resets, last: run.data.last } : null;
    // A learner resets many times a second. One who looks at the past keeps the run that they have.
    const stay = stage?.player.live === false;
    /** @type {[Ticks, void]} */
    const [ticks] = await Promise.all([
      ask("ticks", { world: world.id, had, stay }),
      world.refresh(),
    ]);
    if (ticks.resets !== resets) world.sent = [];
    resets = ticks.resets;
    if (ticks.rows) stage?.player.extend(ticks.rows, flowing);
    flowing = Boolean(ticks.rows ?? ticks.data) && (Boolean(had) || world.facts.playing);
    if (ticks.data) {
      const data = { ...ticks.data, status: "live" };
      stage?.player.load(new Run(data));
      if (!stage) bar.attach((stage = showReplay(data, { bar: bar.element, extras, live: true })));
    }
    world.sent = world.sent.filter(({ tick }) => tick > (stage?.player.run.data.last ?? 0));
    const lag = ticks.behind > 0 ? `${plural(ticks.behind, "tick")} to catch up` : "";
    bar.show(stay && world.facts.resets > resets ? "reset since the run that is shown" : lag);
    if (stage) stage.player.expecting = world.facts.playing || ticks.behind > 0;
    stage?.player.redraw();
    return ticks.behind > 0 ? 0 : POLL_MS.world;
  };
  world.changed = poll(look, (reason) => {
    bar.say(reason, "bad");
    bar.controls.hidden = true;
  });
  bar.say(`Opening world ${world.id}…`, "busy");
  document.body.replaceChildren(banner(), bar.element);
}

export function showLive() {
  const id = new URLSearchParams(location.search).get("world");
  if (id) showWorld(new World(Number(id)));
  else showWorlds();
}
