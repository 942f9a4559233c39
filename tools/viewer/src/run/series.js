// Finds the rows of a table that hold at a tick.

/** @import { Changes } from "viewer/run/data.js" */

/**
 * How many of `length` items, in order of time, are at `tick` or before it.
 * @param {number} length
 * @param {(index: number) => number} tickOf
 * @param {number} tick
 */
export function countUpTo(length, tickOf, tick) {
  let low = 0;
  let high = length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (tickOf(middle) <= tick) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The last of `items`, which are in order of time, at `tick` or before it.
 * @template {{tick: number}} Item
 * @param {Item[]} items
 * @param {number} tick
 * @returns {Item | undefined}
 */
export function latest(items, tick) {
  return items[countUpTo(items.length, (i) => items[i].tick, tick) - 1];
}

/**
 * Those of `items`, which are in order of time, after tick `after` and up to tick `until`.
 * @template {{tick: number}} Item
 * @param {Item[]} items
 * @param {number} after
 * @param {number} until
 */
export function between(items, after, until) {
  const place = (/** @type {number} */ tick) => countUpTo(items.length, (i) => items[i].tick, tick);
  return items.slice(place(after), place(until));
}

/**
 * @template Item, Key
 * @param {Iterable<Item>} items
 * @param {(item: Item) => Key} keyOf
 */
export function groupBy(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Some rows of one table, in order of time. */
export class Series {
  /** @type {number[]} */
  rows = [];
  /** @type {((row: number) => void)[]} */
  #followers = [];

  /**
   * @param {Changes} table
   * @param {number[]} rows
   */
  constructor(table, rows = []) {
    this.table = table;
    this.add(rows);
  }

  /** @param {number[]} rows in any order, but later than those that it has */
  add(rows) {
    const { tick, seq } = this.table;
    rows.sort((a, b) => tick[a] - tick[b] || (seq ? seq[a] - seq[b] : 0));
    for (const row of rows) {
      this.rows.push(row);
      for (const follow of this.#followers) follow(row);
    }
  }

  /**
   * The last row at `tick` or before it.
   * @param {number} tick
   * @returns {number | undefined}
   */
  at(tick) {
    const { rows, table } = this;
    return rows[countUpTo(rows.length, (i) => table.tick[rows[i]], tick) - 1];
  }

  /**
   * A series for each value of a column, into which the rows that are added from now on go.
   * @template Key
   * @param {Key[]} column
   */
  split(column) {
    /** @type {Map<Key, Series>} */
    const parts = new Map();
    this.#followers.push((row) => {
      const part = parts.get(column[row]);
      if (part) part.rows.push(row);
      else parts.set(column[row], new Series(this.table, [row]));
    });
    return parts;
  }
}
