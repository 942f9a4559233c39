// Finds agents by what the reader types.

/** @import { Agent } from "viewer/run/agent.js" */

/**
 * Whether a text holds the pattern, in which `*` is any letters and `?` is any one. Each piece
 * between stars is taken at its first place, which is never wrong and needs no backtracking.
 * @param {string} pattern
 * @returns {(text: string | null) => boolean}
 */
function finder(pattern) {
  const literal = (/** @type {string} */ piece) =>
    piece.replace(/[\\^$.+()[\]{}|/]/g, "\\$&").replaceAll("?", ".");
  const pieces = pattern.split("*").map((piece) => new RegExp(literal(piece), "gisu"));
  return (text) => {
    let from = 0;
    return pieces.every((piece) => {
      piece.lastIndex = from;
      const found = text !== null && piece.test(text);
      from = piece.lastIndex;
      return found;
    });
  };
}

/**
 * Missiles are many and brief, so they are listed only when they are searched for.
 * @param {Agent[]} agents
 * @param {string} search part of a name, a type or a team
 */
export function matching(agents, search) {
  if (!search.trim()) return agents.filter((agent) => agent.body !== "missile");
  const holds = finder(search.trim());
  return agents.filter(({ name, type, team }) => holds(name) || holds(type.name) || holds(team));
}
