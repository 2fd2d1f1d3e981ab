// What a click does, by the data-act of its element.

import { address, filterNames, go, leaveSheets } from "./address.js";
import { changeItems } from "./api.js";
import { all, byId, h } from "./dom.js";
import { toggled } from "./filters.js";
import { toggleNotices } from "./notices.js";
import { askToApprove, askToDiscard, askToRetract, explain, toast } from "./question.js";

/** @import {Address} from "./address.js" */
/** @import {Entry} from "./api.js" */
/** @import {Store} from "./store.js" */

const narrow = matchMedia("(width < 60rem)");
const noFilter = Object.fromEntries(filterNames.map((name) => [name, ""]));

/** Changes the filter, and brings the history into view. @param {Partial<Address>} change @param {boolean} [typed] */
export const filter = (change, typed) => go({ ...change, open: "", view: narrow.matches ? "notes" : "" }, typed);

/** Puts focus on the first candidate that is there, if what had it is gone. @param {...(HTMLElement | undefined)} candidates */
export function keepFocus(...candidates) {
  if (document.activeElement === document.body) candidates.find((each) => each?.isConnected && each.checkVisibility())?.focus({ preventScroll: true });
}

/** @param {Store} store @returns {Record<string, (id: string, source: HTMLElement) => unknown>} */
function actsOn(store) {
  const inSheet = () => (store.sheet.value && "id" in store.sheet.value ? store.sheet.value : undefined);

  /** @param {(entry: Entry) => Promise<boolean>} ask */
  const resolving = (ask) => async (/** @type {string} */ id) => {
    const draft = [inSheet(), ...(store.overview?.drafts ?? [])].find((each) => each?.id === id);
    const rows = all(".drafts [data-row]");
    const at = rows.findIndex((row) => row.dataset.id === id);
    if (!draft || !(await ask(draft))) return;
    // Focus goes to the neighbour's text and not its button, so that one key too many approves nothing.
    (address().open ? byId("sheet-title") : (rows[at + 1] ?? rows[at - 1] ?? byId("needs-title"))).focus({ preventScroll: true });
    await store.refresh();
  };

  /** Acknowledges the items that a button names, or undoes that. @param {"ack" | "unack"} change @param {HTMLElement} button */
  async function changeList(change, button) {
    const { id, items = "[]" } = button.dataset;
    const at = all(".need").findIndex((row) => row.contains(button));
    try {
      await changeItems(change, JSON.parse(items));
    } catch (error) {
      return toast(`Nothing was changed: ${explain(error)}`);
    }
    if (change === "ack") toast("Taken off the list.", h("button.undo", { "data-act": "undo", "data-id": id, "data-items": items }, "Undo"));
    else toast("Put back on the list.");
    await store.refresh();
    keepFocus(all(".need .title")[at], byId("needs-title"));
  }

  return {
    done: (_, source) => changeList("ack", source),
    undo: (_, source) => changeList("unack", source),
    async notify() {
      toast(await toggleNotices());
      store.update();
    },
    open: (id) => go({ open: id }),
    close: leaveSheets,
    view: (id) => go({ view: id }),
    by: (id) => go({ by: id }),
    age: (id) => go({ since: id, until: "" }),
    visit: (_, source) => filter({ ...noFilter, ...Object.fromEntries(new URL(/** @type {HTMLAnchorElement} */ (source).href).searchParams) }),
    session: (id) => filter({ session: id }),
    claim: (id) => filter({ claim: toggled(address().claim, id) }),
    evidence: (id) => filter({ evidence: toggled(address().evidence, id) }),
    approve: resolving(askToApprove),
    discard: resolving(askToDiscard),
    sessions: () => store.showMoreSessions(),
    skip() {
      if (narrow.matches) go({ view: "notes" });
      byId("notes-pane")?.focus();
    },
    clear() {
      filter(noFilter);
      keepFocus(byId("notes-pane"));
    },
    newest() {
      byId("notes-pane").focus({ preventScroll: true });
      store.showNewest();
    },
    unfold(id) {
      const shown = all(`.${id} [data-row]`).length;
      store.unfolded.add(id);
      store.update();
      keepFocus(all(`.${id} [data-row]`)[shown]);
    },
    async older(_, source) {
      const last = all(".notes [data-row]").at(-1);
      await store.feed.value?.older().catch((error) => toast(`Could not show older entries: ${error.message}.`));
      source.blur(); // or the view would follow the button down
      store.update();
      keepFocus(last);
    },
    async retract() {
      const entry = inSheet();
      if (!entry || !(await askToRetract(entry))) return;
      byId("sheet-title")?.focus();
      await store.refresh();
    },
    async copy(text) {
      try {
        await navigator.clipboard.writeText(text);
        toast("Copied.");
      } catch {
        toast(`The browser would not copy this: ${text}`);
      }
    },
  };
}

/** @param {Element} target */
const sourceOf = (target) => /** @type {HTMLElement | null} */ (target.closest("[data-act]"));

/** What the pointer was on when it last moved. @type {{x: number, y: number, id?: string} | undefined} */
let aim;

/** @param {PointerEvent} event */
function takeAim(event) {
  if (event.pointerType === "touch" || isAt(event)) return;
  aim = { x: event.clientX, y: event.clientY, id: sourceOf(/** @type {Element} */ (event.target))?.dataset.id };
}

/** A resting hand trembles by a few pixels. @param {MouseEvent} event */
const isAt = (event) => aim !== undefined && Math.hypot(event.clientX - aim.x, event.clientY - aim.y) < 3;

/** Whether one row's button has slid under a pointer that rests on another's. @param {MouseEvent} event @param {HTMLElement} source */
function slidUnder(event, source) {
  const slid = source.matches(".drafts .verdicts *, .done") && event.detail > 0 && isAt(event) && aim?.id !== undefined && aim.id !== source.dataset.id;
  aim = undefined;
  return slid;
}

/** @param {Store} store */
export function watchClicks(store) {
  const acts = actsOn(store);
  document.addEventListener("pointermove", takeAim);
  document.addEventListener("wheel", () => (aim = undefined), { passive: true });
  document.addEventListener("click", (event) => {
    const target = /** @type {Element} */ (event.target);
    if (target === byId("sheet")) return leaveSheets(); // its backdrop
    const source = sourceOf(target);
    const inNewTab = target.closest("a") && (event.ctrlKey || event.metaKey || event.shiftKey);
    if (!source || inNewTab) return;
    event.preventDefault();
    const selecting = !target.closest("button, a") && !getSelection()?.isCollapsed;
    // The second click of a double would land on whatever the first had moved there.
    if (selecting || (event.detail > 1 && !source.matches(".chip"))) return;
    if (slidUnder(event, source)) return toast("The list moved, and another row is under the pointer. Nothing was done.");
    all("[data-row]", source)[0]?.focus({ preventScroll: true });
    acts[source.dataset.act ?? ""](source.dataset.id ?? "", source);
  });
}
