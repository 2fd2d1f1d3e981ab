// Keyboard shortcuts. Tab and Enter reach everything without them, except a lane's marks.

import { all } from "./dom.js";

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
  const row = from.closest(".lane, .card, [data-row]");
  const lane = from.closest(".lane");
  const [searchBox] = all("#search input");
  if (key === "/") return searchBox;
  if (key in markKeys && lane) {
    const stops = all("a", lane);
    return stops.at((stops.indexOf(from) + markKeys[key]) % stops.length);
  }
  // Outside a row, the arrows still scroll.
  if (!(key in rowKeys) || (!row && key.startsWith("Arrow"))) return undefined;
  const pane = from.closest(".pane, dialog") ?? all(".pane").findLast((each) => each.checkVisibility());
  const rows = pane ? all("[data-row]", pane) : [];
  const at = row ? rows.findIndex((each) => row.contains(each)) + rowKeys[key] : 0;
  return at < 0 && key === "ArrowUp" && pane?.matches(".notes") ? searchBox : rows[at];
}
