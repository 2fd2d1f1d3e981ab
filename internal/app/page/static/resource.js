// Something that the page asks the server for, and keeps up to date.

import { Offline, Refusal } from "./connection.js";

/** @template T */
export class Resource {
  /** The last answer, which stays in view until the next has come. @type {T | undefined} */
  value;
  /** What the value or the refusal is about. */
  subject = "";
  refusal = "";
  /** @type {{subject: string, version: string, done: boolean, retryAt: number} | undefined} */
  #asked;
  #changed;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
  }

  /**
   * Asks at once about a new subject. A new version of the same one waits for the answer that is on its way.
   * @param {string} subject @param {string} version @param {() => Promise<T>} load
   */
  async want(subject, version, load) {
    const last = this.#asked;
    if (last?.subject === subject && (!last.done || (last.version === version && performance.now() < last.retryAt))) return;
    this.#asked = { subject, version, done: false, retryAt: Infinity };
    const asked = this.#asked;
    try {
      const value = await load();
      if (asked === this.#asked) Object.assign(this, { value, subject, refusal: "" });
    } catch (error) {
      if (!(error instanceof Refusal || error instanceof Offline)) throw error;
      asked.retryAt = performance.now() + (error instanceof Refusal ? 5000 : 300);
      if (asked === this.#asked && error instanceof Refusal) Object.assign(this, { value: undefined, subject, refusal: error.message });
    } finally {
      asked.done = true;
    }
    if (asked === this.#asked) this.#changed();
  }
}
