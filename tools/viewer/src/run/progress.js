// Matches an agent's node events to the nodes of its diagram, and tells which ran when.
import { groupBy, latest } from "viewer/run/series.js";

/** @import { Agent } from "viewer/run/agent.js" */
/** @import { Machine, TreeNode } from "viewer/run/data.js" */

/**
 * One try of a node.
 * @typedef {object} Visit
 * @property {Place} place
 * @property {number} tick
 * @property {number} ended A tick, or Infinity.
 * @property {string} result "success", "failure", "abort" or "blocked", once it has ended.
 * @property {string | null} reason
 * @property {number} lastRow The row of node events that ended it.
 */

/**
 * A node, and where it hangs. One that the diagram lacks, such as an `act`, has a depth of -1.
 * @typedef {object} Place
 * @property {string} name
 * @property {string} tree
 * @property {Place | null} parent
 * @property {string | null} state The state whose `update` it is.
 * @property {number} depth
 * @property {number} order In pre-order.
 * @property {Visit[]} visits
 */

/** @param {{tree: string, name: string}} node */
function fullName({ tree, name }) {
  return JSON.stringify([tree, name]);
}

/** @param {Place} place */
function isOpen(place) {
  return place.visits.at(-1)?.ended === Infinity;
}

export class Progress {
  /** @type {Map<TreeNode, Place>} */
  places = new Map();
  /** @type {Place[]} */
  strays = [];
  /** @type {Visit[]} All of them, as they began. */
  visits = [];
  #followed = 0;

  /** @param {Agent} agent */
  constructor(agent) {
    this.agent = agent;
    if (agent.type.tree) this.#addNode(agent.type.tree, null, null);
    if (agent.type.machine) this.#addMachine(agent.type.machine, null);
    this.namesakes = groupBy(this.places.values(), fullName);
    this.catchUp();
  }

  /** Takes in the node events that its agent has gained. */
  catchUp() {
    const { rows } = this.agent.history.nodeEvents;
    while (this.#followed < rows.length) this.#follow(rows[this.#followed++]);
  }

  /**
   * The node's latest try, if it has had one by `tick`.
   * @param {TreeNode} node
   * @param {number} tick
   */
  visit(node, tick) {
    return latest(this.places.get(node)?.visits ?? [], tick);
  }

  /**
   * @param {TreeNode} node
   * @param {Place | null} parent
   * @param {string | null} state
   */
  #addNode(node, parent, state) {
    const { name, tree } = node;
    const depth = parent ? parent.depth + 1 : 0;
    const place = { name, tree, parent, state, depth, order: this.places.size, visits: [] };
    this.places.set(node, place);
    for (const child of node.children) this.#addNode(child, place, null);
    if (node.machine) this.#addMachine(node.machine, place);
  }

  /**
   * @param {Machine} machine
   * @param {Place | null} parent
   */
  #addMachine(machine, parent) {
    for (const { name, update } of machine.states) if (update) this.#addNode(update, parent, name);
  }

  /** @param {number} row */
  #follow(row) {
    const table = this.agent.data.nodeEvents;
    const [tick, result, reason] = [table.tick[row], table.event[row], table.reason[row]];
    const namesakes = this.#namesakes(table.tree[row], table.node[row]);
    if (result === "enter" || result === "blocked") {
      const place = this.#tried(namesakes, tick);
      const ended = result === "enter" ? Infinity : tick;
      const visit = { place, tick, ended, result, reason, lastRow: row };
      place.visits.push(visit);
      this.visits.push(visit);
    } else {
      const open = namesakes.filter(isOpen).map((place) => place.visits[place.visits.length - 1]);
      const ending = open.find((visit) => visit.tick === tick) ?? open[0];
      if (ending) Object.assign(ending, { ended: tick, result, reason, lastRow: row });
    }
  }

  /**
   * @param {string} tree
   * @param {string} name
   */
  #namesakes(tree, name) {
    const known = this.namesakes.get(fullName({ tree, name }));
    if (known) return known;
    const stray = { name, tree, parent: null, state: null, depth: -1, order: 0, visits: [] };
    this.strays.push(stray);
    this.namesakes.set(fullName(stray), [stray]);
    return [stray];
  }

  /**
   * Which of several nodes of one name is being tried: one whose parent is running, in the active
   * state if there is such a one, and the first of those that its parent has not yet tried.
   * @param {Place[]} namesakes
   * @param {number} tick
   */
  #tried(namesakes, tick) {
    if (namesakes.length === 1) return namesakes[0];
    const { transitions } = this.agent.data;
    const state = transitions.to[this.agent.history.transitions.at(tick) ?? NaN];
    /** @type {((place: Place) => boolean)[]} */
    const preferences = [
      (place) => !isOpen(place) && (!place.parent || isOpen(place.parent)),
      (place) => place.state === state,
      (place) => (place.visits.at(-1)?.lastRow ?? -1) < (place.parent?.visits.at(-1)?.lastRow ?? 0),
    ];
    let left = namesakes;
    for (const prefers of preferences) if (left.some(prefers)) left = left.filter(prefers);
    return left[0];
  }
}
