// Lays out the page for a recording.
import { banner } from "viewer/common/banner.js";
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
function facts({ data, agents }) {
  const missiles = agents.filter((agent) => agent.body === "missile").length;
  return [
    `seed ${data.seed}`,
    `${formatNumber(data.tickRate)} Hz`,
    `ticks ${data.first} to ${data.last}`,
    plural(agents.length - missiles, "agent"),
    ...(missiles ? [plural(missiles, "missile")] : []),
  ];
}

/** @param {RunData} data */
export function showReplay(data) {
  const run = new Run(data);
  const player = new Player(run);
  const stage = new Stage(player);
  const commands = commandsFor(player, stage);
  const warnings = data.status === "complete" ? [] : [`${data.status} recording`];
  const map = element("div", "map", stage.surface.canvas, ...mapTools(stage, commands));
  document.body.className = "replay";
  document.body.replaceChildren(
    banner(data.name, facts(run), warnings, helpButton(commands)),
    roster(player),
    element("main", "views", map, run.airborne && sideView(stage)),
    element("footer", "time", transport(player, commands), new Timeline(player).element),
    inspector(player),
  );
  player.choose(leadingAgent(run));
  bindKeys(commands);
  bindFragment(player);
  player.redraw();
}
