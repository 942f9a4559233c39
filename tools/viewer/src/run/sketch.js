// What the recorded rows alone tell of a type, for a scenario that could not be loaded: its keys,
// and its tree, or the states and transitions of its machine that came up in the run.

/** @import { AgentType, Machine, RunData, TreeNode } from "viewer/run/data.js" */

/**
 * The trees of a type, each with the state whose `update` it is. The rows are in pre-order, so a
 * node's parent is the nearest of that name on the way down to it.
 * @param {RunData} data
 * @param {string} type
 */
function sketchTrees({ nodes }, type) {
  /** @type {Map<string | null, TreeNode>} */
  const roots = new Map();
  /** @type {TreeNode[]} */
  const way = [];
  nodes.node.forEach((name, row) => {
    if (nodes.type[row] !== type) return;
    const bare = { detail: "", decorators: [], services: [], children: [] };
    const node = { name, tree: nodes.tree[row], type: nodes.kind[row], ...bare };
    way.length = way.findLastIndex((above) => above.name === nodes.parent[row]) + 1;
    if (way.length) way[way.length - 1].children.push(node);
    else roots.set(nodes.state[row], node);
    way.push(node);
  });
  return roots;
}

/**
 * @param {RunData} data
 * @param {string} type
 * @param {Map<string | null, TreeNode>} updates by state
 * @returns {Machine | undefined}
 */
function sketchMachine({ agents, transitions }, type, updates) {
  const { agent, from, to, reason, machine } = transitions;
  const rows = [...agent.keys()].filter((row) => agents.type[agent[row]] === type);
  if (!rows.length) return undefined;
  const seen = [...rows.flatMap((row) => [from[row], to[row]]), ...updates.keys()];
  const names = [...new Set(seen)].filter((name) => name !== null);
  const moves = rows.flatMap((row) => {
    const [source, when] = [from[row], reason[row] ?? ""];
    return source ? [{ from: [names.indexOf(source)], to: names.indexOf(to[row]), when }] : [];
  });
  const bare = { parent: null, initial: false, final: false, actions: [] };
  return {
    name: machine[rows[0]],
    states: names.map((name) => ({ name, update: updates.get(name), ...bare })),
    transitions: [...new Map(moves.map((move) => [JSON.stringify(move), move])).values()],
  };
}

/**
 * @param {RunData} data
 * @param {string} name
 * @returns {AgentType}
 */
export function sketchType(data, name) {
  const roots = sketchTrees(data, name);
  const tree = roots.get(null);
  const machine = tree ? undefined : sketchMachine(data, name, roots);
  const own = data.keys.key.filter((_, row) => data.keys.type[row] === name);
  const keys = own.map((key) => ({ name: key, type: "" }));
  return { name, keys, stats: [], rings: [], tree, machine };
}
