// What floats over the map: the colours of the teams and of the terrain, and the camera's buttons.
import { element } from "viewer/common/dom.js";
import { commandButton } from "viewer/controls.js";

/** @import { Commands } from "viewer/controls.js" */
/** @import { Stage } from "viewer/map/stage.js" */
/** @import { Terrain } from "viewer/map/terrain.js" */
/** @import { TerrainKind } from "viewer/run/data.js" */

const MOST_TEAMS_LISTED = 8;

/** @param {TerrainKind} kind */
function traitsOf({ walk, see, speed, cost, height }) {
  const traits = [
    !walk && "blocks",
    !see && "hides",
    walk && speed !== 1 && `speed ${speed}`,
    walk && cost !== 1 / speed && `cost ${cost}`,
    height !== undefined && `height ${height}`,
  ];
  return traits.filter(Boolean).join(", ");
}

/**
 * Wall and floor are listed only if the scenario has redefined them.
 * @param {Terrain | null} terrain
 */
function terrainItems(terrain) {
  const usual = ["blocks, hides", ""];
  return (terrain?.kinds ?? [])
    .filter((kind, i) => traitsOf(kind) !== usual[i])
    .map((kind) =>
      element(
        "li",
        { class: "terrain", style: `--team: ${kind.color}` },
        kind.name,
        element("small", {}, traitsOf(kind)),
      ),
    );
}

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
      ...terrainItems(stage.terrain),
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
