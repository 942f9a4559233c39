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
  /**
   * @param {Changes} table
   * @param {number[]} rows
   */
  constructor(table, rows = []) {
    const { tick, seq } = table;
    this.table = table;
    this.rows = rows.sort((a, b) => tick[a] - tick[b] || (seq ? seq[a] - seq[b] : 0));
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
   * A series for each value of a column.
   * @template Key
   * @param {Key[]} column
   */
  split(column) {
    const groups = groupBy(this.rows, (row) => column[row]);
    return new Map([...groups].map(([key, rows]) => [key, new Series(this.table, rows)]));
  }
}
