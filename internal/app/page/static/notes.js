// The history: its filters, and the notes and answers that they select, by day.

import { isFiltered } from "./address.js";
import { card } from "./card.js";
import { h } from "./dom.js";
import { filters } from "./filters.js";
import { count, day, heading, words } from "./parts.js";

/** @import {Address} from "./address.js" */
/** @import {Board} from "./api.js" */
/** @import {Store} from "./store.js" */

/** @param {Store} store @param {Address} view */
export function notes(store, view) {
  const { value: feed, refusal } = store.feed;
  const total = store.counts.subject === store.listSubject ? store.counts.value?.total : undefined;
  const filtered = isFiltered(view);
  const matches = total !== undefined && (filtered ? count(total, "match", "matches") : count(total, "note or answer", "notes and answers"));
  return [
    h("header.lead", {},
      h("h2", {}, "History"),
      h("span", { id: "total", role: "status" }, matches),
      filtered && h("button.quiet", { "data-act": "clear" }, "Clear filters")),
    filters(store, view),
    refusal && h("div.empty", { "data-key": "refused" }, h("h2", {}, "Cannot show this view"), h("p", {}, words(refusal))),
    feed?.behind && h("button.newest.plain", { "data-act": "newest" }, "Back to the newest"),
    ...(feed ? days(feed.board) : []),
    feed?.board.entries.length === 0 && (filtered ? noMatch() : noNotes()),
    feed?.board.older && h("button.older.plain", { "data-act": "older" }, "Show older"),
  ];
}

/** @param {Board} board */
function days(board) {
  const projects = new Map(board.agents.map((agent) => [agent.id, agent.project]));
  const yesterday = new Date();
  yesterday.setDate(yesterday.getDate() - 1);
  const names = { [new Date().toDateString()]: "Today", [yesterday.toDateString()]: "Yesterday" };
  return [...Map.groupBy(board.entries, (entry) => new Date(entry.created_at).toDateString())].map(([date, entries]) => {
    const full = day(entries[0].created_at);
    return h("section.day", { "data-key": date },
      heading(names[date] ?? full, names[date] && h("span", {}, full)),
      h("ol.cards", {}, entries.map((entry) => card(entry, "note", { project: projects.get(entry.author ?? "") }))));
  });
}

const noMatch = () =>
  h("div.empty", { "data-key": "no match" },
    h("h2", {}, "Nothing matches"),
    h("p", {}, "The whole history was searched. An entry must have every word, and pass every filter."));

const noNotes = () =>
  h("div.empty", { "data-key": "no notes" },
    h("h2", {}, "No notes yet"),
    h("p", {}, "An agent posts one when its plan changes and when it has a result. To see one now, ask it to “scrobble what you are doing”."));
