// The page's body: what needs the person beside the history, or what to do when there is neither.

import { isFiltered } from "./address.js";
import { h } from "./dom.js";
import { sessions } from "./lanes.js";
import { needCount, needs, teammates } from "./needs.js";
import { notes } from "./notes.js";
import { number } from "./parts.js";
import { stats } from "./stats.js";
import { isLocked } from "./store.js";

/** @import {Address} from "./address.js" */
/** @import {Store} from "./store.js" */

/** @param {Store} store @param {Address} view */
export function body(store, view) {
  const { overview, trouble } = store;
  if (!overview) return [isLocked(trouble) && locked()];
  if (view.view === "stats") return [stats(store, view)];
  if (!store.feed.subject) return [];
  const board = store.feed.value?.board;
  const unused = board?.entries.length === 0 && board.sessions.length + overview.sessions.length + overview.teammates.length === 0;
  if (unused && !isFiltered(view)) return [welcome()];
  // A narrow window shows one pane.
  const pane = ["overview", "notes"].includes(view.view) ? view.view : isFiltered(view) ? "notes" : "overview";
  const tab = (/** @type {string} */ id, /** @type {string} */ label, n = 0) =>
    h("button", { "data-act": "view", "data-id": id, "aria-pressed": String(id === pane) }, label, n > 0 && h("span.n", {}, number(n)));
  return [
    h("nav.tabs", { "aria-label": "View", "data-pane": pane }, tab("overview", "Needs you", needCount(overview)), tab("notes", "History")),
    h("section.overview.pane", { "aria-label": "What needs you" },
      needs(overview, store.unfolded), sessions(store, overview, view), teammates(overview, store.unfolded)),
    h("section.notes.pane", { id: "notes-pane", tabindex: "-1", "aria-label": "History" }, notes(store, view)),
  ];
}

function welcome() {
  const step = (/** @type {string} */ command, /** @type {string} */ what) => h("li", {}, h("code", {}, command), h("span", {}, what));
  return h("div.empty", {},
    h("h2", {}, "Waiting for the first agent"),
    h("p", {}, "Each session and subagent appears here as it starts, with its notes and the checks behind them."),
    h("ol.steps", {},
      step("byline import", "Read the sessions that are already on this disk."),
      step("byline install --allow", "Add byline to your harness, once. --harness chooses which."),
      step("claude", "Start a new session in any project."),
      step("byline doctor", "If it does not appear, find out why.")));
}

const locked = () =>
  h("div.empty", { "data-key": "locked" },
    h("h2", {}, "This page needs a fresh link"),
    h("p", {}, h("code", {}, "byline serve"), " prints a new link each time it starts. Open that link in any tab, or paste it here, and this view comes back as it was."),
    h("form.unlock", { id: "unlock" },
      h("input", { name: "link", type: "url", required: "", placeholder: `${location.origin}/?token=…`, "aria-label": "The link", autocomplete: "off" }),
      h("button.primary", {}, "Unlock")),
    h("p", {}, "If the link has scrolled away, stop ", h("code", {}, "byline serve"), " and start it again."));
