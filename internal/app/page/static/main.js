// Wires the page together: the poll, the clicks, and what is said when something fails.

import { Refusal, review, show } from "./api.js";
import { view } from "./board.js";
import { byId, patch } from "./dom.js";
import { Feed } from "./feed.js";
import { offerChoices, readFilter, watchFilters, writeFilter } from "./filters.js";
import { onKey } from "./keys.js";
import { sheet } from "./sheet.js";

/** @import {Filter} from "./api.js" */

const pollEvery = 400;
const pollHiddenEvery = 5000;
const toastFor = 5000;

const dialog = /** @type {HTMLDialogElement} */ (byId("sheet"));
let feed = new Feed(readFilter());
/** The id of what the sheet was last asked to show. */
let opened = "";
/** Whether the sheet shows a note that is yet to be published or discarded. */
let unsettled = false;
let toastTimer = 0;

function render() {
  if (!feed.loaded) return;
  patch(byId("board"), view(feed, document.body.dataset.pane ?? ""));
  offerChoices(feed.board, feed.filter);
  document.title = feed.board.held ? `(${feed.board.held}) byline` : "byline";
}

/** @param {unknown} error */
function explain(error) {
  if (!(error instanceof Refusal)) return "The connection to byline serve is lost, so this page may be out of date. Trying again…";
  return error.status === 401 ? "byline serve has restarted. Open the new link that it printed." : error.message;
}

async function refresh() {
  let trouble = "";
  try {
    if (await feed.refresh()) render();
    if (dialog.open && unsettled) void open(opened);
  } catch (error) {
    trouble = explain(error);
  }
  patch(byId("trouble"), [trouble]);
  patch(byId("live"), [trouble ? "Not live" : "Live"]);
  byId("live").classList.toggle("on", !trouble);
}

async function poll() {
  await refresh();
  setTimeout(poll, document.hidden ? pollHiddenEvery : pollEvery);
}

/** @param {Partial<Filter>} change */
async function filter(change) {
  writeFilter(change);
  feed = new Feed(readFilter());
  await refresh();
  for (const pane of document.querySelectorAll(".pane")) pane.scrollTo(0, 0);
}

/** @param {string} message */
function toast(message) {
  patch(byId("toast"), [message]);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => patch(byId("toast"), []), toastFor);
}

/** @param {string} id @param {Parameters<typeof sheet>[0]} [known] */
async function open(id, known) {
  const wasOpen = dialog.open;
  const fresh = id !== opened || !wasOpen;
  opened = id;
  unsettled &&= !fresh;
  const shown = known ?? (await show(id).catch((error) => new Error(explain(error))));
  if (opened !== id || (wasOpen && !dialog.open)) return;
  if (!(shown instanceof Error)) unsettled = shown.status === "held" || shown.status === "queued";
  if (fresh) dialog.replaceChildren();
  patch(dialog, sheet(shown));
  if (!dialog.open) dialog.showModal();
  if (!dialog.contains(document.activeElement)) dialog.querySelector("button")?.focus();
}

/** @param {string} id @param {string} verdict */
async function resolve(id, verdict) {
  try {
    const note = await review(id, verdict);
    toast({ published: "Approved and published.", discarded: "Discarded.", queued: "Approved, and queued for its server." }[note.status ?? ""] ?? `Approved, but ${note.failure}.`);
  } catch (error) {
    toast(explain(error));
  }
  await refresh();
  keepFocus(".notes [data-row]");
}

/** Puts focus somewhere useful if what had it is gone. @param {string} selector */
function keepFocus(selector) {
  if (document.activeElement === document.body) /** @type {HTMLElement | null} */ (document.querySelector(selector))?.focus({ preventScroll: true });
}

/** What a click does, by the data-act of its element. @type {Record<string, (id: string) => unknown>} */
const acts = {
  open: (id) => open(id),
  close: () => dialog.close(),
  approve: (id) => resolve(id, "approve"),
  discard: (id) => resolve(id, "discard"),
  session: (id) => filter({ session: id }),
  clear: () => filter({ text: "", project: "", session: "" }).then(() => keepFocus("input")),
  newest: () => filter({}).then(() => keepFocus(".notes [data-row]")),
  agent(id) {
    const agent = feed.board.agents.find((each) => each.id === id);
    return agent && (agent.did ? open(agent.did) : open(id, { agent, entries: [] }));
  },
  pane(id) {
    document.body.dataset.pane = id;
    render();
  },
  async older() {
    const last = feed.board.entries.at(-1)?.id;
    await feed.older().catch((error) => toast(explain(error)));
    /** @type {HTMLElement} */ (document.activeElement).blur(); // or the view would follow the button down
    render();
    keepFocus(`.card[data-id="${last}"] [data-row]`);
  },
};

document.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  if (target === dialog) return dialog.close(); // its backdrop
  const source = /** @type {HTMLElement | null} */ (target.closest("[data-act]"));
  const selecting = !target.closest("button") && !getSelection()?.isCollapsed;
  // The second click of a double would land on the next draft, as it moves up.
  if (!source || selecting || event.detail > 1) return;
  /** @type {HTMLElement | null} */ (source.querySelector("[data-row]"))?.focus({ preventScroll: true });
  acts[source.dataset.act ?? ""](source.dataset.id ?? "");
});
document.addEventListener("keydown", onKey);
document.addEventListener("visibilitychange", refresh);
dialog.addEventListener("close", () => {
  if (dialog.open) return; // this event comes late, and the sheet was opened again
  dialog.replaceChildren();
  keepFocus(".notes [data-row]");
});
watchFilters(filter);
offerChoices(feed.board, feed.filter);
void poll();
