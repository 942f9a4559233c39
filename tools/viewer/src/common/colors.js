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
  link: "#9aa8c4",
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

// Dull enough for agents to stand out on.
/** @type {[RegExp, string][]} */
const GROUNDS = [
  [/mud|swamp|bog|dirt|marsh/i, "#5a4330"],
  [/grass|forest|tree|bush|hedge|wood/i, "#2c5a38"],
  [/water|river|sea|lake|shallow|moat/i, "#24507d"],
  [/door|gate|sand|bridge/i, "#85692a"],
  [/window|glass|ice|snow/i, "#3f7d88"],
  [/lava|fire|trap/i, "#82382f"],
  [/ridge|rock|hill|mountain|cliff/i, "#645a78"],
  [/road|path|street/i, "#565c66"],
];

/**
 * A colour for each kind of terrain, of which wall and floor come first. One whose name suggests a
 * colour gets it, unless an earlier one has. Past those, the same colours come again, darker.
 * @param {{name: string}[]} kinds
 */
export function terrainColors(kinds) {
  const free = new Set(GROUNDS.map(([, color]) => color));
  const named = kinds.map(({ name }, i) => {
    if (i < 2) return [COLORS.wall, COLORS.floor][i];
    const color = GROUNDS.find(([words, each]) => words.test(name) && free.has(each))?.[1];
    free.delete(color ?? "");
    return color;
  });
  const spare = [...free];
  let used = 0;
  return named.map((color) => color ?? spare.shift() ?? darkerGround(used++));
}

/** @param {number} index */
function darkerGround(index) {
  const [, color] = GROUNDS[index % GROUNDS.length];
  const share = 0.7 * 0.9 ** Math.floor(index / GROUNDS.length);
  const darken = (/** @type {string} */ pair) => Math.round(parseInt(pair, 16) * share);
  return color.replace(/\w\w/g, (pair) => darken(pair).toString(16).padStart(2, "0"));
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
