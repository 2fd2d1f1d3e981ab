// Keyboard shortcuts. Tab and Enter reach everything without them, except a lane's marks.

import { searchBox } from "./filters.js";

/** @type {Record<string, number>} */
const rowKeys = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };
/** @type {Record<string, number>} */
const markKeys = { ArrowRight: 1, ArrowLeft: -1 };

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const from = /** @type {HTMLElement} */ (event.target);
  if (event.ctrlKey || event.metaKey || event.altKey || from.matches("input, select")) return;
  const next = destination(event.key, from);
  if (!next) return;
  event.preventDefault();
  next.focus();
}

/** @param {string} key @param {HTMLElement} from @returns {HTMLElement | undefined} */
function destination(key, from) {
  const row = from.closest(".lane, .card");
  if (key === "/") return searchBox;
  if (key in markKeys && row?.matches(".lane")) {
    const stops = all(row, "button");
    return stops.at((stops.indexOf(from) + markKeys[key]) % stops.length);
  }
  // Outside a row, the arrows still scroll.
  if (!(key in rowKeys) || (!row && key.startsWith("Arrow"))) return undefined;
  const pane = from.closest(".pane, dialog") ?? all(document, ".pane").findLast((each) => each.checkVisibility());
  const rows = pane ? all(pane, "[data-row]") : [];
  return rows[row ? rows.findIndex((each) => row.contains(each)) + rowKeys[key] : 0];
}

/** @param {ParentNode} within @param {string} selector */
const all = (within, selector) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
