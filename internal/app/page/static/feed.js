// Keeps the board for one filter. Its window of entries grows as notes arrive
// and as older ones are asked for, so that nothing vanishes while it is read.

import { emptyBoard, fetchBoard } from "./api.js";

/** @import {Filter} from "./api.js" */

/** Less than the server's limit on a window, so that it is never the oldest that are cut. */
const room = 800;

export class Feed {
  board = emptyBoard();
  loaded = false;
  #tag = "";
  /** The times of the oldest entry to keep in view, and of the one to stop short of. */
  #window = { since: "", until: "" };
  /** Calls take turns, so that a late answer never overwrites a newer one. @type {Promise<unknown>} */
  #turn = Promise.resolve();

  /** @param {Filter} filter */
  constructor(filter) {
    this.filter = filter;
  }

  /** Whether newer entries are out of view. */
  get behind() {
    return this.#window.until !== "";
  }

  /** @param {() => Promise<boolean>} work */
  #inTurn(work) {
    return (this.#turn = this.#turn.then(work, work));
  }

  async #load() {
    const answer = await fetchBoard({ ...this.filter, ...this.#window }, this.#tag);
    if (!answer) return false;
    [this.board, this.#tag, this.loaded] = [answer.board, answer.tag, true];
    this.#window.since = this.board.entries.at(-1)?.created_at ?? "";
    return true;
  }

  /** Fetches the window again, and reports whether anything changed. */
  refresh() {
    return this.#inTurn(() => this.#load());
  }

  /** Extends the window by a page. When it is full, the newest give way. */
  older() {
    return this.#inTurn(async () => {
      const { entries } = this.board;
      const page = await fetchBoard({ ...this.filter, until: entries.at(-1)?.created_at ?? "" });
      const all = [...entries, ...(page?.board.entries ?? [])];
      this.#tag = "";
      this.#window.since = all.at(-1)?.created_at ?? "";
      if (all.length > room) this.#window.until = all[all.length - room].created_at;
      return this.#load();
    });
  }
}
