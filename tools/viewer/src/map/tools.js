// What floats over the map: the teams' colours, and the camera's buttons.
import { element } from "viewer/common/dom.js";
import { commandButton } from "viewer/controls.js";

/** @import { Commands } from "viewer/controls.js" */
/** @import { Stage } from "viewer/map/stage.js" */

const MOST_TEAMS_LISTED = 8;

/**
 * @param {Stage} stage
 * @param {Commands} commands
 */
export function mapTools(stage, commands) {
  const { player } = stage;
  const legend = element("ul", "legend");
  const listTeams = player.derived(() => {
    const teams = [...player.run.teams].slice(0, MOST_TEAMS_LISTED);
    legend.replaceChildren(
      ...teams.map(([team, color]) =>
        element("li", { style: `--team: ${color}` }, team ?? "no team"),
      ),
    );
  });
  const names = /** @type {const} */ (["plus", "minus", "fit"]);
  const follow = commandButton(commands, "follow");
  player.watch(() => {
    listTeams();
    follow.setAttribute("aria-pressed", String(stage.following));
  });
  return [
    legend,
    element("div", "tools", ...names.map((name) => commandButton(commands, name)), follow),
  ];
}
