// What src/export/page_run.c writes about a recording. A table is an object of equally long
// columns, whose `agent` holds rows of the table of agents. Each agent's rows begin early enough to
// tell how it stood at the page's first tick.

/** @typedef {RunFacts & RunRows} RunData */

/**
 * @typedef {object} RunFacts
 * @property {"run"} kind
 * @property {string} name
 * @property {number | string} seed
 * @property {string} status
 * @property {number} tickRate
 * @property {number} first
 * @property {number} cellSize
 * @property {Record<string, EventKind | undefined>} kinds From the manifest.
 * @property {AgentType[]} types Empty if the scenario could not be loaded.
 * @property {(Cells & Legend) | null} map Before any edit.
 */

/**
 * A live world's later ticks come as these alone, with a table of agents of their own.
 * @typedef {object} RunRows
 * @property {number} last
 * @property {AgentTable} agents
 * @property {Changes & Record<"x" | "y" | "vx" | "vy", number[]>} motions
 * @property {Changes & Record<"z" | "vz", number[]>} climbs
 * @property {Changes & Record<"angle" | "turn" | "rate", number[]>} headings
 * @property {Changes & Record<"pitch" | "bank", number[]>} attitudes
 * @property {Changes & Record<"state" | "node", Texts>} activities
 * @property {Changes & {name: string[], value: Value[], writer: Texts}} values
 * @property {Changes & Record<"ring" | "radius" | "angle", number[]>} rings
 * @property {Decisions & Record<"tree" | "node" | "event", string[]>} nodeEvents
 * @property {Decisions & Record<"machine" | "to", string[]> & {from: Texts}} transitions
 * @property {Changes & EventColumns} events Their `agent` is null if it is not on the page.
 * @property {{tick: number[], seq: number[], command: string[]}} commands
 * @property {Record<"type" | "key", string[]>} keys
 * @property {Record<"type" | "tree" | "node" | "kind", string[]> & NodePlaces} nodes
 */

/** @typedef {(string | null)[]} Texts */
/** @typedef {string | number | null} Value As in SQL: a bool is 0 or 1, and a point is text. */
/** @typedef {{agent: number[], tick: number[], seq?: number[]}} Changes */
/** @typedef {Changes & {seq: number[], reason: Texts, inputs: Texts}} Decisions */
/** @typedef {{seq: number[], kind: string[]} & EventParts} EventColumns */
/** @typedef {Record<"actor" | "other" | "data", Texts>} EventParts */
/** @typedef {Record<"parent" | "state", Texts>} NodePlaces */

/**
 * @typedef {object} EventKind
 * @property {string} label Short enough for the timeline's gutter.
 * @property {boolean} suffered Whether the `other` acts on the agent, as a killer or a missile does.
 * @property {boolean} lock Whether the `other` is a missile that is locked on to the agent.
 * @property {boolean} plan Whether it says where the agent means to go.
 */

/**
 * @typedef {object} AgentTable
 * @property {string[]} name
 * @property {string[]} type
 * @property {Texts} team
 * @property {("walker" | "aircraft" | "fixed" | "missile" | "none")[]} body
 * @property {number[]} spawn
 * @property {(number | null)[]} despawn
 */

/**
 * The map, or the `data` of an edit: a stage has rows, and any other edit fills its rectangle.
 * @typedef {object} Cells
 * @property {number[]} at
 * @property {number[]} size
 * @property {string[]} [rows] Of the kinds' symbols.
 * @property {boolean} [walkable]
 * @property {string} [terrain] The name of a kind, on a map that has its own.
 */

/**
 * @typedef {object} Legend
 * @property {TerrainKind[]} kinds Wall, floor, and then the scenario's own.
 * @property {number[][]} links The x and y of where each starts and of where it ends, in cells.
 */

/**
 * @typedef {object} TerrainKind
 * @property {string} name
 * @property {string} symbol
 * @property {boolean} walk
 * @property {boolean} see
 * @property {number} speed
 * @property {number} cost
 * @property {number} [height] If it was given.
 */

/**
 * @typedef {object} AgentType
 * @property {string} name
 * @property {{name: string, type: string}[]} keys
 * @property {{name: string, value: number | null}[]} stats What they are until a row says more.
 * @property {Ring[]} rings
 * @property {boolean} [moreRings] Whether it has more than those.
 * @property {TreeNode} [served] A node with nothing but the type's own services.
 * @property {TreeNode} [tree]
 * @property {Machine} [machine]
 */

/**
 * A distance that matters to a brain. The table of rings has its size for each agent over time.
 * @typedef {object} Ring
 * @property {"detect" | "attack" | "threshold"} kind
 * @property {string} label
 * @property {string | null} key Where a detection is written.
 */

/**
 * @typedef {object} TreeNode
 * @property {string} name
 * @property {string} tree
 * @property {string} type
 * @property {string} detail
 * @property {string[]} decorators
 * @property {string[]} services
 * @property {TreeNode[]} children
 * @property {Machine} [machine]
 */

/**
 * @typedef {object} Machine
 * @property {string} name
 * @property {State[]} states In pre-order.
 * @property {{from: number[], to: number, when: string}[]} transitions An empty `from` is any.
 */

/**
 * @typedef {object} State
 * @property {string} name
 * @property {number | null} parent
 * @property {boolean} initial
 * @property {boolean} final
 * @property {string[]} actions
 * @property {TreeNode} [update]
 */

/** Positions are whole multiples of one part in this of a unit, and angles of a degree. */
export const FINE_STEPS = 65536;
