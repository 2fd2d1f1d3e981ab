// The filters. Each choice says how many entries it would select, with the other filters as they are.

import { h, icon, memo } from "./dom.js";
import { dayAndClock, dotted, folder, number, short, visible } from "./parts.js";

/** @import {Address} from "./address.js" */
/** @import {Store} from "./store.js" */
/** @typedef {[value: string, label: string]} Choice */

const legends = {
  claim: {
    contradicted: "It says that checks pass, and one had failed",
    unbacked: "It says that checks pass, and the runs fall short of that",
    unclear: "It says that checks pass, and byline could not tell",
    backed: "It says that checks pass, and they had",
  },
  evidence: {
    failed: "A check had failed",
    stale: "The code changed after the last check",
    inconclusive: "A check ran, and its result could not be told",
    unverified: "No check had been run",
    passed: "The checks passed on this code",
  },
};

/** @type {Choice[]} */
const ages = [["1h", "Past hour"], ["24h", "Past 24 hours"], ["7d", "Past 7 days"], ["30d", "Past 30 days"]];
const maxChoices = 500;

/** @param {Store} store @param {Address} view */
export function filters(store, view) {
  const counts = store.counts.value;
  const { projects = [], sessions = [] } = store.feed.value?.board ?? {};
  const titles = new Map(store.overview?.sessions.map((s) => [s.session_id, s.title]));
  const namesakes = Map.groupBy(projects, (path) => folder(path));
  const projectName = (/** @type {string} */ path) => (namesakes.get(folder(path))?.length === 1 ? folder(path) : path);
  const byDate = view.until !== "" || /^\d{4}-/.test(view.since);
  const current = store.counts.subject === store.listSubject;
  return h("section.filters", { "aria-label": "Filters", "aria-busy": String(!current) },
    h("div.menus", {},
      menu("project", "Project", "All projects", view.project, counted({ ...zeroes(projects), ...counts?.project }, projectName)),
      menu("branch", "Branch", "All branches", view.branch, counted(counts?.branch)),
      menu("session", "Session", "All sessions", view.session,
        sessions.map((s) => [s.id, dotted(titles.get(s.id) ?? s.title ?? short(s.id), folder(s.project), dayAndClock(s.started_at))])),
      menu("agent", "Agent", "All agents", view.agent, [...counted(counts?.agent), ...counted(counts?.operator, (who) => `Agents of ${who}`)]),
      // These are reached from the stats.
      view.model && menu("model", "Model", "All models", view.model, []),
      view.harness && menu("harness", "Harness", "All harnesses", view.harness, []),
      view.only && menu("only", "Kind", "Notes and answers", view.only, [["answers", "Final answers"], ["weakened", "On weakened tests"]]),
      menu("time", "Time", "Any time", byDate ? "dates" : view.since, [...ages, ["dates", "Between dates"]])),
    byDate && h("div.dates", {}, date("since", "From", view.since), date("until", "to", view.until)),
    legend("claim", "Claim", view.claim, counts?.claim),
    legend("evidence", "Evidence", view.evidence, counts?.evidence));
}

/** @param {string[]} values */
const zeroes = (values) => Object.fromEntries(values.map((value) => [value, 0]));

/** @param {Record<string, number>} [counts] @param {(value: string) => string} [label] @returns {Choice[]} */
function counted(counts = {}, label = (value) => value) {
  const largest = Object.entries(counts).sort(([, a], [, b]) => b - a).slice(0, maxChoices);
  return largest.sort(([a], [b]) => label(a).localeCompare(label(b))).map(([value, n]) => [value, `${label(value)} (${number(n)})`]);
}

/** @param {string} name @param {string} label @param {string} any @param {string} chosen @param {Choice[]} choices */
function menu(name, label, any, chosen, choices) {
  const options = new Map([["", any], ...choices]);
  if (!options.has(chosen)) options.set(chosen, chosen.startsWith("did:") ? short(chosen) : chosen);
  return memo(name, [chosen, [...options]], () =>
    h(`select${chosen ? ".chosen" : ""}`, { name, "aria-label": label, value: chosen },
      [...options].map(([value, text]) => h("option", { "data-key": value, value }, visible(text)))));
}

/** @param {string} name @param {string} label @param {string} value */
const date = (name, label, value) => h("label", { "data-key": name }, label, h("input", { type: "date", name, value, max: "9999-12-31" }));

/** @param {"claim" | "evidence"} name @param {string} label @param {string} chosen @param {Record<string, number>} [counts] */
const legend = (name, label, chosen, counts) =>
  h("div.legend", { "data-key": name, role: "group", "aria-label": label },
    h("span.label", { "aria-hidden": "true" }, label),
    h("div.chips", {}, Object.entries(legends[name]).map(([value, meaning]) =>
      h(`button.chip.${value}`, { "data-key": value, "data-act": name, "data-id": value, title: meaning, "aria-pressed": String(chosen.split(",").includes(value)) },
        icon(value), value, " ", h("span.n", {}, counts && number(counts[value] ?? 0))))));

/** What a change to one of the menus or dates does to the address. @param {string} name @param {string} value @returns {Partial<Address>} */
export function changeOf(name, value) {
  if (name === "project") return { project: value, branch: "", session: "" };
  if (name !== "time") return { [name]: value };
  const now = new Date();
  const today = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
  return value === "dates" ? { since: today, until: today } : { since: value, until: "" };
}

/** Adds a value to a list with commas, or takes it out. @param {string} list @param {string} value */
export function toggled(list, value) {
  const values = new Set(list.split(",").filter(Boolean));
  if (!values.delete(value)) values.add(value);
  return [...values].join(",");
}
