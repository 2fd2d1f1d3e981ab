// The address holds the whole view, so that reload, Back, Forward and a copied link all work.

import { ifAllowed } from "./connection.js";

export const filterNames = /** @type {const} */ (["text", "evidence", "claim", "project", "branch", "session", "agent", "model", "harness", "only", "since", "until"]);
const names = /** @type {const} */ ([...filterNames, "view", "by", "open"]);

/** @typedef {Record<typeof names[number], string>} Address `view` is "stats" or the pane of a narrow window, `by` what the stats tell apart, and `open` the id in the sheet */

/** @typedef {{window: import("./feed.js").Span, top: number}} Place how far the history had been unfolded and scrolled */

const keptName = "byline.view";

/** @type {() => void} */
let changed = () => {};
/** The browser goes back in its own time, and a step that is taken meanwhile waits here. @type {(() => void)[] | undefined} */
let afterBack;

/** @returns {Address} */
export function address() {
  const query = new URLSearchParams(location.search);
  return /** @type {Address} */ (Object.fromEntries(names.map((name) => [name, query.get(name) ?? ""])));
}

/** @param {Partial<Address>} view */
export function hrefOf(view) {
  const query = new URLSearchParams(Object.entries(view).filter(([, value]) => value));
  return query.size > 0 ? `/?${String(query).replaceAll("%2C", ",")}` : "/";
}

/** @param {Address} view */
export const isFiltered = (view) => filterNames.some((name) => view[name]);

/** How many sheets the history has on top of the list. @returns {number} */
const sheets = () => history.state?.sheets ?? 0;

/** @returns {Place | undefined} */
export const keptPlace = () => history.state?.place;

/** Keeps a place with this step of the history, for Back and reload. @param {Place | undefined} place */
export const keepPlace = (place) => history.replaceState({ ...history.state, place }, "");

/** Takes the token out of the address, and returns it. @param {() => void} onChange */
export function watchAddress(onChange) {
  changed = onChange;
  const token = new URLSearchParams(location.search).get("token");
  const kept = ifAllowed(() => sessionStorage.getItem(keptName));
  if (token && kept && hrefOf(address()) === "/") history.replaceState(null, "", `/${kept}`);
  const view = address();
  if (view.open && sheets() === 0) {
    // A link to a note gets the list under it, for Back to return to.
    history.replaceState(null, "", hrefOf({ ...view, open: "" }));
    history.pushState({ sheets: 1 }, "", hrefOf(view));
  } else {
    history.replaceState(history.state, "", hrefOf(view));
  }
  addEventListener("popstate", () => {
    const waiting = afterBack ?? [];
    afterBack = undefined;
    changed();
    for (const step of waiting) step();
  });
  return token;
}

/** While the page is locked, its view is kept for a new link that is opened in this tab. @param {boolean} locked */
export const keepView = (locked) => ifAllowed(() => (locked ? sessionStorage.setItem(keptName, location.search) : sessionStorage.removeItem(keptName)));

/** @param {Partial<Address>} change @param {boolean} [typed] letters typed in a row make one step of the history */
export function go(change, typed = false) {
  if (afterBack) {
    afterBack.push(() => go(change, typed));
    return;
  }
  const view = { ...address(), ...change };
  if (hrefOf(view) !== hrefOf(address())) {
    const sameList = filterNames.every((name) => view[name] === address()[name]);
    const state = { typed, sheets: view.open ? sheets() + 1 : 0, place: sameList ? keptPlace() : undefined };
    if (typed && history.state?.typed) history.replaceState(state, "", hrefOf(view));
    else history.pushState(state, "", hrefOf(view));
  } else if (!typed) {
    history.replaceState({ ...history.state, typed }, "");
  }
  changed();
}

/** Goes back to the list under the sheets. */
export function leaveSheets() {
  if (afterBack || !address().open) return;
  // A browser keeps only so many steps, and ignores a jump past them.
  if (sheets() === 0 || sheets() >= history.length) return go({ open: "" });
  afterBack = [];
  history.go(-sheets());
}

export const isGoingBack = () => afterBack !== undefined;

/** @type {Record<string, number>} */
const minutesIn = { m: 1, h: 60, d: 1440 };

/** @param {string} text an age such as "90m" or "7d", a date, "today", "yesterday" or a time @param {number} days to add to a date */
function timeOf(text, days) {
  const [, amount, unit] = /^(\d{1,4})([mhd])$/.exec(text) ?? [];
  if (unit) return new Date((Math.floor(Date.now() / 60_000) - Number(amount) * minutesIn[unit]) * 60_000).toISOString();
  const daysAgo = ["today", "yesterday"].indexOf(text.toLowerCase());
  if (daysAgo < 0 && text.includes("T")) return new Date(text).toJSON() ?? text;
  const midnight = daysAgo < 0 ? new Date(`${text}T00:00`) : new Date(new Date().toDateString());
  midnight.setDate(midnight.getDate() + days - Math.max(daysAgo, 0));
  return midnight.toJSON() ?? text; // the server says what is wrong with anything else
}

/** What the API is asked for a view. @param {Address} view @returns {import("./api.js").Query} */
export function queryOf({ text, evidence, claim, project, branch, session, agent, model, harness, only, since, until }) {
  const query = { text, evidence, claim, project, branch, session, agent, model, harness, only, from: since && timeOf(since, 0), until: until && timeOf(until, 1), team: "true" };
  return Object.fromEntries(Object.entries(query).filter(([, value]) => value));
}
