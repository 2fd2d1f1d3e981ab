// Wires the page together: the address, the store, the controls and the drawing.

import { filter, keepFocus, watchClicks } from "./acts.js";
import { address, isGoingBack, keepPlace, keptPlace, leaveSheets, watchAddress } from "./address.js";
import { offer, watchOtherTabs } from "./connection.js";
import { all, byId, patch } from "./dom.js";
import { changeOf } from "./filters.js";
import { onKey } from "./keys.js";
import { needCount } from "./needs.js";
import { dropQuestion, toast } from "./question.js";
import { sheet } from "./sheet.js";
import { describe, isLocked, Store } from "./store.js";
import { body } from "./view.js";

const typingPause = 150;

const dialog = /** @type {HTMLDialogElement} */ (byId("sheet"));
const searchBox = /** @type {HTMLInputElement} */ (all("#search input")[0]);
const store = new Store(render);
/** What the list and the sheet were last drawn for, and the sheet that has been scrolled to a search's hit. */
const drawn = { list: "", sheet: "", hit: "" };
let typingTimer = 0;
/** Set from Enter in the search box until its results are there. */
let toResults = false;

function render() {
  const { overview, trouble } = store;
  patch(byId("board"), body(store, address()));
  patch(byId("trouble"), [(overview || !isLocked(trouble)) && describe(trouble)]);
  patch(byId("live"), [trouble ? "Not live" : overview ? "Live" : "Connecting"]);
  byId("live").classList.toggle("on", overview !== undefined && !trouble);
  document.title = overview && needCount(overview) > 0 ? `(${needCount(overview)}) byline` : "byline";
  if (drawn.list !== store.feed.subject) byId("notes-pane")?.scrollTo(0, keptPlace()?.top ?? 0);
  drawn.list = store.feed.subject;
  if (toResults && drawn.list === store.listSubject) {
    toResults = false;
    all(".notes [data-row]")[0]?.focus();
  }
  renderSheet();
}

function renderSheet() {
  const { open } = address();
  if (isGoingBack()) return;
  if (!open || !store.overview) {
    if (!drawn.sheet) return;
    const closed = drawn.sheet;
    drawn.sheet = "";
    drawn.hit = "";
    dialog.close();
    dialog.replaceChildren();
    keepFocus(...all("main [data-row]").filter((row) => row.dataset.id === closed));
    return;
  }
  const { value, refusal } = store.sheet.subject === open ? store.sheet : { value: undefined, refusal: "" };
  const marks = store.feed.value?.board.entries.find((entry) => entry.id === open)?.marks;
  patch(dialog, sheet(open, value, refusal || describe(store.trouble), marks));
  if (drawn.sheet !== open) {
    drawn.sheet = open;
    if (!dialog.open) dialog.showModal();
    dialog.scrollTo(0, 0);
    byId("sheet-title").focus();
  }
  const [hit] = all(".said mark", dialog);
  if (hit && drawn.hit !== open) {
    drawn.hit = open;
    hit.scrollIntoView({ block: "nearest" });
  }
}

function rememberPlace() {
  const pane = byId("notes-pane");
  const feed = store.feed.value;
  if (feed && pane?.checkVisibility() && drawn.list === store.listSubject) keepPlace({ window: feed.window, top: pane.scrollTop });
}

function onAddress() {
  dropQuestion();
  if (!typingTimer && searchBox.value !== address().text) searchBox.value = address().text;
  store.update();
}

/** @param {boolean} typed false once the person has finished */
function search(typed) {
  clearTimeout(typingTimer);
  typingTimer = 0;
  toResults = !typed;
  filter({ text: searchBox.value }, typed);
}

/** @param {string} link */
async function unlock(link) {
  const url = new URL(link);
  if (url.origin !== location.origin) return toast("That link is for another address. Paste it into the address bar.");
  offer(url.searchParams.get("token"));
  await store.refresh();
  if (store.trouble) toast("That link is out of date. Use the last one that byline serve printed.");
}

searchBox.addEventListener("input", () => {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => search(true), typingPause);
});
searchBox.addEventListener("keydown", (event) => {
  if (event.key !== "ArrowDown" || event.isComposing) return;
  event.preventDefault();
  search(false);
});
document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.id === "unlock") void unlock(String(new FormData(form).get("link")));
  else search(false);
});
document.addEventListener("change", (event) => {
  const control = /** @type {HTMLInputElement} */ (event.target);
  if (control.closest(".filters")) filter(changeOf(control.name, control.value), control.type === "date");
});
document.addEventListener("keydown", onKey);
// These capture, so that they come before whatever leaves the list.
for (const name of ["scrollend", "click", "change", "focusin"]) document.addEventListener(name, rememberPlace, true);
document.addEventListener("visibilitychange", () => store.refresh());
dialog.addEventListener("cancel", leaveSheets);
// A browser may close it with no cancel. This event comes late, and by then the sheet may have been opened again.
dialog.addEventListener("close", () => dialog.open || leaveSheets());
watchClicks(store);
offer(watchAddress(onAddress));
watchOtherTabs(() => store.refresh());
onAddress();
void store.run();
