// Keeps the board for one filter. Its window of entries grows as notes arrive
// and as older ones are asked for, so that nothing vanishes while it is read.

import { emptyBoard, fetchBoard } from "./api.js";

/** @import {Query} from "./api.js" */

/** @typedef {{since?: string, until?: string}} Span the times of the oldest entry to keep in view, and of the one to stop short of */

/** Less than the server's limit on a window, so that it is never the oldest that are cut. */
const room = 800;

export class Feed {
  board = emptyBoard();
  /** @type {Query} */
  #query = {};
  /** @type {Span} */
  #window;
  /** Calls take turns, so that a late answer never overwrites a newer one. @type {Promise<unknown>} */
  #turn = Promise.resolve();

  /** @param {Span} [window] */
  constructor(window = {}) {
    this.#window = window;
  }

  get window() {
    return this.#window;
  }

  /** Whether newer entries are out of view. */
  get behind() {
    return this.#window.until !== undefined;
  }

  /** @param {() => Promise<Feed>} work */
  #inTurn(work) {
    return (this.#turn = this.#turn.then(work, work));
  }

  async #load() {
    this.board = await fetchBoard({ ...this.#query, ...this.#window });
    this.#window.since = this.board.entries.at(-1)?.created_at ?? "";
    return this;
  }

  /** Fetches the window again. @param {Query} query */
  refresh(query) {
    this.#query = query;
    return this.#inTurn(() => this.#load());
  }

  /** Extends the window by a page. When it is full, the newest give way. */
  older() {
    return this.#inTurn(async () => {
      const { entries } = this.board;
      const page = await fetchBoard({ ...this.#query, until: entries.at(-1)?.created_at ?? "" });
      const all = [...entries, ...page.entries];
      this.#window.since = all.at(-1)?.created_at ?? "";
      if (all.length > room) this.#window.until = all[all.length - room].created_at;
      return this.#load();
    });
  }
}
