// The page's body: the agents beside their notes, or what to do when there are none.

import { h } from "./dom.js";
import { lanes } from "./lanes.js";
import { badge, clock, count, day, evidence, model, moment, name, said, standing, tag, verdicts, words } from "./parts.js";

/** @import {Agent, Board, Entry, Filter} from "./api.js" */

/** @param {{board: Board, filter: Filter, behind: boolean}} feed @param {string} pane the one that a narrow window shows */
export function view({ board, filter, behind }, pane) {
  if (board.agents.length === 0) return [Object.values(filter).some(Boolean) ? noMatch() : welcome()];
  const working = board.agents.filter((agent) => agent.working).length;
  const tab = (/** @type {string} */ id, /** @type {string} */ label) =>
    h("button", { "data-act": "pane", "data-id": id, "aria-pressed": String(id === pane) }, label);
  return [
    h("nav.tabs", { "aria-label": "View" }, tab("notes", board.held ? `Notes · ${board.held} to review` : "Notes"), tab("agents", `Agents · ${working} working`)),
    h("section.agents.pane", { "aria-label": "Agents" },
      h("header.heading", {}, h("h2", {}, "Agents"), h("span", {}, working ? `${working} working now` : "none working now"),
        h("span.legend", { "aria-hidden": "true" }, ["passed", "failed", "stale", "inconclusive", "unverified"].map((status) => badge(status)))),
      lanes(board, filter.text)),
    h("section.notes.pane", { id: "notes-pane", tabindex: "-1", "aria-label": "Notes" },
      behind && h("button.newest.plain", { "data-act": "newest" }, "Back to the newest"),
      notes(board, filter.text)),
  ];
}

/** @param {Board} board @param {string} search */
function notes(board, search) {
  const agents = new Map(board.agents.map((agent) => [agent.id, agent]));
  const drafts = new Set(board.drafts.map((draft) => draft.id));
  const cards = (/** @type {Entry[]} */ entries) => h("ol.cards", {}, entries.map((entry) => card(entry, agents.get(entry.author), search)));
  const days = Map.groupBy(board.entries.filter((entry) => !drafts.has(entry.id)), (entry) => day(entry.created_at));
  const today = day(new Date().toISOString());
  return [
    board.held > 0 && h("section.drafts", {},
      h("header.heading", {}, h("h2", {}, "Held for review"),
        h("span", {}, drafts.size < board.held ? `showing ${drafts.size} of ${board.held}` : `${count(board.held, "draft")}, not yet on any server`)),
      drafts.size > 0 && cards(board.drafts)),
    ...[...days].map(([date, entries]) =>
      h("section.day", { "data-key": date },
        h("header.heading", {}, h("h2", {}, date === today ? "Today" : date), date === today && h("span", {}, date)),
        cards(entries))),
    board.entries.length === 0 && h("div.empty", {}, h("h2", {}, "No notes yet"),
      h("p", {}, "An agent posts one when its plan changes and when it has a result. To see one now, ask it to “scrobble what you are doing”.")),
    board.older && h("button.older.plain", { "data-act": "older" }, "Show older"),
  ];
}

/** @param {Entry} entry @param {Agent | undefined} agent @param {string} search */
function card(entry, agent, search) {
  return h(`li.card.${standing(entry)}.${entry.status ? `is-${entry.status}` : "is-answer"}`, { "data-key": entry.id, "data-act": "open", "data-id": entry.id },
    h("div.top", {},
      h("button.byline", { "data-row": "", "aria-describedby": `text-${entry.id}` }, name(agent && { ...agent, did: entry.did })),
      entry.status !== "held" && tag(entry),
      h("time", { datetime: entry.created_at, title: moment(entry.created_at) }, clock(entry.created_at))),
    h("p.text", { id: `text-${entry.id}` }, said(entry, search)),
    h("div.facts", {}, evidence(entry.verification), h("span.model", {}, words(model(entry)))),
    verdicts(entry));
}

const noMatch = () =>
  h("div.empty", { "data-key": "no match" },
    h("h2", {}, "Nothing matches"),
    h("p", {}, "A search finds the notes and final answers that have every one of its words."),
    h("button.plain", { "data-act": "clear" }, "Clear the filters"));

function welcome() {
  const step = (/** @type {string} */ command, /** @type {string} */ what) => h("li", {}, h("code", {}, command), h("span", {}, what));
  return h("div.empty", {},
    h("h2", {}, "Waiting for the first agent"),
    h("p", {}, "Each session and subagent appears here as it starts, with its notes and the checks behind them."),
    h("ol.steps", {},
      step("byline install --allow", "Add byline to your harness, once. --harness chooses which."),
      step("claude", "Start a new session in any project."),
      step("byline doctor", "If it does not appear, find out why.")));
}
