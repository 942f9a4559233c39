// The colours of all that is drawn. Those of the frame around it are in styles/base.css.

export const COLORS = {
  void: "#0b0e14",
  floor: "#2a3242",
  wall: "#12161f",
  wallEdge: "#4d5a73",
  grid: "#ffffff0b",
  text: "#e4e9f2",
  faint: "#8692a8",
  accent: "#6cb2ff",
  good: "#4ade80",
  warning: "#fbbf24",
  bad: "#f87171",
  change: "#c79bff",
  dead: "#667085",
};

// Red and green come late, since they tell whether an agent has a target.
const SERIES = ["#5aa9ff", "#ffa24d", "#c79bff", "#3fd4c8", "#ff8ac2", "#e6d75a", "#9fd868"];

const NAMED_TEAMS = new Map([
  ["blue", SERIES[0]],
  ["orange", SERIES[1]],
  ["purple", SERIES[2]],
  ["yellow", SERIES[5]],
  ["green", SERIES[6]],
  ["red", "#ff6b6b"],
]);

/** @param {number} index */
export function seriesColor(index) {
  return SERIES[index % SERIES.length];
}

/**
 * A colour for each team. One that is named for a colour gets it, and having no team is grey.
 * @param {(string | null)[]} teams
 */
export function teamColors(teams) {
  const named = teams.map((team) => (team ? NAMED_TEAMS.get(team.toLowerCase()) : "#aab4c5"));
  const free = SERIES.filter((color) => !named.includes(color));
  let used = 0;
  return new Map(teams.map((team, i) => [team, named[i] ?? free[used++ % free.length]]));
}

/**
 * @param {string} color as #rrggbb
 * @param {number} opacity from 0 to 1
 */
export function fade(color, opacity) {
  const alpha = Math.round(opacity * 255);
  return color + alpha.toString(16).padStart(2, "0");
}

/** @param {number} share of full hp */
export function healthColor(share) {
  if (share > 0.5) return COLORS.good;
  return share > 0.25 ? COLORS.warning : COLORS.bad;
}
