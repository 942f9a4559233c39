// One of the server's worlds, as the page steers it. Each change is an ordinary request.
import { notify } from "viewer/common/notice.js";
import { ask, reasonOf } from "viewer/served/request.js";

/**
 * A condition, as docs/protocol.md has them.
 * @typedef {string | {event?: unknown, agent?: unknown, where?: Record<string, unknown>}} Breakpoint
 */

/** @typedef {{command: string} & Record<string, any>} WorldCommand */

/**
 * @param {string} method
 * @param {object} params
 */
export function call(method, params) {
  return ask("call", { method, params });
}

export class World {
  /** What world.describe last said. */
  facts = {
    tick: 0,
    resets: 0,
    playing: false,
    queued: 0,
    breakpoints: /** @type {Breakpoint[]} */ ([]),
  };
  /** @type {{tick: number, command: WorldCommand}[]} The page's own, with the tick they apply in. */
  sent = [];
  /** Is called after each request. */
  changed = () => {};
  /** Requests go one at a time, so that they arrive in order. */
  #latest = Promise.resolve();

  /** @param {number} id */
  constructor(id) {
    this.id = id;
  }

  async refresh() {
    this.facts = await call("world.describe", { world: this.id });
  }

  /**
   * A refusal is shown to the reader.
   * @param {string} method
   */
  request(method, params = {}) {
    this.#inTurn(() => call(method, { world: this.id, ...params }));
  }

  /** It does not wait its turn, since it is what ends the wait for another client's long step. */
  async pause() {
    notify(await call("world.pause", { world: this.id }).then(() => "", reasonOf));
    this.changed();
  }

  /** @param {WorldCommand} command */
  command(command) {
    this.#inTurn(async () => {
      const { tick } = await call("world.command", { world: this.id, command });
      this.sent.push({ tick: tick + 1, command });
    });
  }

  /**
   * Adds or removes one, and leaves the others, which may be a script's.
   * @param {Breakpoint} breakpoint
   */
  toggleBreakpoint(breakpoint) {
    this.#inTurn(async () => {
      await this.refresh();
      const all = this.facts.breakpoints;
      const others = all.filter((one) => JSON.stringify(one) !== JSON.stringify(breakpoint));
      const breakpoints = others.length < all.length ? others : [...all, breakpoint];
      await call("world.set_breakpoints", { world: this.id, breakpoints });
    });
  }

  /** @param {() => Promise<unknown>} work */
  #inTurn(work) {
    this.#latest = this.#latest.then(async () => {
      // The reader never wrote the request, so the place in it means nothing to them.
      notify((await work().then(() => "", reasonOf)).replace(/^params\S*: /, ""));
      this.changed();
    });
  }
}
