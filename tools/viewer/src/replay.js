// Lays out the page for a recording.
import { banner, headline } from "viewer/common/banner.js";
import { element } from "viewer/common/dom.js";
import { formatNumber, plural } from "viewer/common/format.js";
import { bindKeys, commandsFor, helpButton } from "viewer/controls.js";
import { inspector } from "viewer/inspector/inspector.js";
import { sideView } from "viewer/map/side_view.js";
import { Stage } from "viewer/map/stage.js";
import { mapTools } from "viewer/map/tools.js";
import { roster } from "viewer/roster.js";
import { bindFragment } from "viewer/run/fragment.js";
import { Player } from "viewer/run/player.js";
import { Run } from "viewer/run/run.js";
import { Timeline } from "viewer/timeline/timeline.js";
import { transport } from "viewer/timeline/transport.js";

/** @import { Extras } from "viewer/inspector/inspector.js" */
/** @import { Agent } from "viewer/run/agent.js" */
/** @import { RunData } from "viewer/run/data.js" */

/**
 * The agent to start with: of those there at first, the one whose brain has the most to show.
 * @param {Run} run
 */
function leadingAgent(run) {
  const weight = (/** @type {Agent} */ { history }) =>
    history.nodeEvents.rows.length + history.transitions.rows.length;
  return run.present(run.data.first).sort((a, b) => weight(b) - weight(a))[0] ?? null;
}

/** @param {Run} run */
function heading({ data, agents }) {
  const missiles = agents.filter((agent) => agent.body === "missile").length;
  const facts = [
    `seed ${data.seed}`,
    `${formatNumber(data.tickRate)} Hz`,
    `ticks ${data.first} to ${data.last}`,
    plural(agents.length - missiles, "agent"),
    ...(missiles ? [plural(missiles, "missile")] : []),
  ];
  const whole = ["complete", "live"].includes(data.status);
  return { name: data.name, facts, warnings: whole ? [] : [`${data.status} recording`] };
}

/**
 * Tells the styles where the map is, which a diagram that is spread out covers.
 * @param {HTMLElement} views
 */
function publishPlace(views) {
  new ResizeObserver(() => {
    const { top, bottom } = views.getBoundingClientRect();
    document.body.style.setProperty("--views-top", `${top}px`);
    document.body.style.setProperty("--views-height", `${bottom - top}px`);
  }).observe(views);
}

/**
 * @param {RunData} data
 * @param {{bar?: HTMLElement, extras?: Extras, live?: boolean}} served what the program adds, if
 * it is serving the page
 */
export function showReplay(data, { bar, extras = {}, live = false } = {}) {
  const player = new Player(new Run(data));
  const stage = new Stage(player);
  const timeline = new Timeline(player);
  const commands = commandsFor(player, stage);
  const title = element("div", "headline");
  const map = element("div", "map", stage.surface.canvas, ...mapTools(stage, commands));
  const views = element("main", "views", map, sideView(stage));
  document.body.className = "replay";
  document.body.replaceChildren(
    element("div", "top", banner(title, helpButton(commands)), bar),
    roster(player),
    views,
    element("footer", "time", transport(player, commands), timeline.element),
    inspector(player, extras),
  );
  player.watch(
    player.derived(() => {
      document.title = `${player.run.data.name} · tickfray`;
      title.replaceChildren(...headline(heading(player.run)));
    }),
  );
  player.choose(leadingAgent(player.run));
  if (live) player.goLive();
  publishPlace(views);
  bindKeys(commands);
  bindFragment(stage, timeline);
  player.redraw();
  return stage;
}
