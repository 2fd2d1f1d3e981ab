// The filter controls. Their values live in the address, so that a reload keeps them.

import { byId, h, patch } from "./dom.js";
import { dayAndClock, folder, short, visible } from "./parts.js";

/** @import {Board, Filter} from "./api.js" */

const typingPause = 150;
const form = /** @type {HTMLFormElement} */ (byId("filters"));
const control = (/** @type {string} */ name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));

export const searchBox = control("text");

/** @returns {Filter} */
export function readFilter() {
  const query = new URLSearchParams(location.search);
  return { text: query.get("text") ?? "", project: query.get("project") ?? "", session: query.get("session") ?? "" };
}

/** @param {Partial<Filter>} change */
export function writeFilter(change) {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(change)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  history.replaceState(null, "", url);
  if (change.text !== undefined && searchBox.value !== change.text) searchBox.value = change.text;
}

/** @param {(change: Partial<Filter>) => void} changed */
export function watchFilters(changed) {
  let timer = 0;
  searchBox.value = readFilter().text;
  searchBox.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => changed({ text: searchBox.value }), typingPause);
  });
  control("project").addEventListener("change", () => changed({ project: control("project").value, session: "" }));
  control("session").addEventListener("change", () => changed({ session: control("session").value }));
  form.addEventListener("submit", (event) => event.preventDefault());
}

/** @param {Board} board @param {Filter} filter */
export function offerChoices(board, filter) {
  const namesakes = Map.groupBy(board.projects, (path) => folder(path));
  offer("project", filter.project, board.projects.map((path) => [path, namesakes.get(folder(path))?.length === 1 ? folder(path) : path]));
  offer("session", filter.session, board.sessions.map((s) => [s.id, `${short(s.id)} · ${folder(s.project)} · ${dayAndClock(s.started_at)}`]));
}

/** @param {string} name @param {string} chosen @param {[string, string][]} choices values and labels */
function offer(name, chosen, choices) {
  const options = new Map([["", `All ${name}s`], ...choices]);
  if (!options.has(chosen)) options.set(chosen, chosen);
  const select = control(name);
  patch(select, [...options].map(([value, label]) => h("option", { "data-key": value, value }, visible(label))));
  if (select.value !== chosen) select.value = chosen;
}
