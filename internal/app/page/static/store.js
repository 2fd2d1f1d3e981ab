// What the page knows, and the poll that keeps it true.

import { address, filterNames, isFiltered, keepPlace, keepView, keptPlace, queryOf } from "./address.js";
import { fetchCounts, fetchLanes, fetchOverview, fetchSheet } from "./api.js";
import { connect, Offline, Refusal } from "./connection.js";
import { Feed } from "./feed.js";
import { announce } from "./notices.js";
import { Resource } from "./resource.js";
import { fetchStats } from "./stats.js";

/** @import {Claim, Counts, Laned, Overview, Timeline} from "./api.js" */

const pollEvery = 400;
const pollHiddenEvery = 5000;
/** How long an answer may take before the page stops calling itself live. */
const slowAfter = 2000;
const maxLaned = 60;
const moreLaned = 6;

export class Store {
  /** @type {Overview | undefined} */
  overview;
  /** Why the page is not live. @type {Offline | Refusal | "slow" | undefined} */
  trouble;
  /** The lists that the person has unfolded. @type {Set<string>} */
  unfolded = new Set();
  /** @type {Resource<Feed>} */
  feed = new Resource(() => this.update());
  /** @type {Resource<Counts>} */
  counts = new Resource(() => this.update());
  /** @type {Resource<Laned[]>} */
  lanes = new Resource(() => this.update());
  /** @type {Resource<Claim | Timeline>} */
  sheet = new Resource(() => this.update());
  /** @type {Resource<import("./stats.js").Stats>} */
  stats = new Resource(() => this.update());

  #render;
  #tag = "";
  #laned = moreLaned;
  #restarts = 0;
  #list = { subject: "", feed: new Feed() };
  /** @type {Promise<void> | undefined} */
  #polling;
  #minute = 0;

  /** @param {() => void} render */
  constructor(render) {
    this.#render = render;
  }

  /** Names the list that the address asks for. */
  get listSubject() {
    const view = address();
    return JSON.stringify([this.#restarts, ...filterNames.map((name) => view[name])]);
  }

  /** The sessions to draw lanes for: those of the entries in view and, with no filter, those of the last day. */
  get sessionIds() {
    const { entries = [], agents = [], sessions = [] } = this.feed.value?.board ?? {};
    const sessionOf = new Map(agents.map((agent) => [agent.id, agent.began_in]));
    const inView = entries.flatMap((entry) => sessionOf.get(entry.author ?? "") ?? []);
    const view = address();
    const recent = (this.overview?.sessions ?? []).toSorted((a, b) => Number(b.activity === "working") - Number(a.activity === "working"));
    if (!isFiltered(view)) return [...new Set([...recent.map((s) => s.session_id), ...inView, ...sessions.map((s) => s.id)])];
    // A session that has said nothing yet has no entry for a search to find.
    const words = view.text.toLowerCase().match(/[^\s"]+/g) ?? [];
    const chosen = recent.filter((s) => {
      if (view.session) return s.session_id.startsWith(view.session);
      if (view.project) return s.project === view.project;
      return words.length > 0 && words.every((word) => `${s.title ?? ""} ${s.branch ?? ""}`.toLowerCase().includes(word));
    });
    return [...new Set([...inView, ...chosen.map((s) => s.session_id)])];
  }

  get hasMoreSessions() {
    return this.#laned < Math.min(maxLaned, this.sessionIds.length);
  }

  showMoreSessions() {
    this.#laned += moreLaned;
    this.update();
  }

  /** Lets go of the older entries that were asked for. */
  showNewest() {
    this.#restarts++;
    keepPlace(undefined);
    this.update();
  }

  /** Asks for what is out of date, and draws what there is. */
  update() {
    this.#fetch();
    this.#render();
  }

  #fetch() {
    if (!this.overview || this.trouble instanceof Offline) return;
    const { revision } = this.overview;
    const view = address();
    const query = queryOf(view);
    // The stats read the transcripts of live sessions, so they follow the clock and not each change.
    if (view.view === "stats") void this.stats.want(`${view.by} ${view.since}`, String(this.#minute), () => fetchStats(view.by, query.from));
    const subject = this.listSubject;
    const version = `${revision} ${query.from} ${query.until}`;
    if (this.#list.subject !== subject) this.#list = { subject, feed: new Feed(keptPlace()?.window) };
    const { feed } = this.#list;
    if (view.open) void this.sheet.want(view.open, revision, () => fetchSheet(view.open));
    void this.feed.want(subject, version, () => feed.refresh(query));
    if (this.feed.subject !== subject) return; // the list comes first
    const ids = this.sessionIds.slice(0, this.#laned);
    void this.lanes.want(ids.join(" "), revision, () => fetchLanes(ids));
    void this.counts.want(subject, version, () => fetchCounts(query));
  }

  /** Asks once what has changed. */
  refresh() {
    return (this.#polling ??= this.#poll().finally(() => (this.#polling = undefined)));
  }

  async #poll() {
    const slow = setTimeout(() => {
      this.trouble ??= "slow";
      this.#render();
    }, slowAfter);
    let changed = false;
    /** @type {Offline | Refusal | undefined} */
    let trouble;
    try {
      await connect();
      const answer = await fetchOverview(this.#tag);
      if (answer) {
        this.overview = answer.overview;
        this.#tag = answer.tag;
        changed = true;
        announce(answer.overview.notices);
      }
    } catch (error) {
      if (!(error instanceof Offline || error instanceof Refusal)) throw error;
      trouble = error;
    } finally {
      clearTimeout(slow);
    }
    keepView(trouble instanceof Offline);
    // Ages and "Today" follow the clock.
    const minute = Math.floor(Date.now() / 60_000);
    changed ||= minute !== this.#minute || describe(trouble) !== describe(this.trouble);
    [this.trouble, this.#minute] = [trouble, minute];
    this.#fetch();
    if (changed) this.#render();
  }

  /** Polls for as long as the page is open. */
  async run() {
    try {
      await this.refresh();
    } finally {
      setTimeout(() => this.run(), document.hidden ? pollHiddenEvery : pollEvery);
    }
  }
}

/** @param {Store["trouble"]} trouble */
export function describe(trouble) {
  if (trouble === "slow") return "byline serve is not answering, so this page may be out of date.";
  if (!(trouble instanceof Offline)) return trouble?.message ?? "";
  return {
    lost: "The connection to byline serve is lost, so this page may be out of date.",
    locked: "This page needs a fresh link, since byline serve has restarted. Open the link that it printed in any tab, and this view carries on.",
  }[trouble.why];
}

/** @param {Store["trouble"]} trouble */
export const isLocked = (trouble) => trouble instanceof Offline && trouble.why === "locked";
