// The stats: a bar of verdicts for each model, agent type, harness or project. Each count links to its entries.

import { hrefOf } from "./address.js";
import { call } from "./connection.js";
import { h, icon } from "./dom.js";
import { count, dotted, number, words } from "./parts.js";

/** @import {Address} from "./address.js" */
/** @import {Store} from "./store.js" */

/**
 * @typedef {Record<typeof verdicts[number] | "sessions" | "answers" | "weakened", number> & {key: string,
 *   tokens: {input: number, cached: number, output: number}, cost_usd?: number, cost_sessions?: number}} Group
 * @typedef {{by: string, groups: Group[], enough_claims: number}} Stats
 */

const verdicts = /** @type {const} */ (["backed", "unclear", "unbacked", "contradicted"]);
const groupings = { model: "Model", agent: "Agent type", harness: "Harness", project: "Project" };
const ages = { "": "All time", "30d": "30 days", "7d": "7 days" };
const compact = new Intl.NumberFormat(undefined, { notation: "compact", maximumFractionDigits: 1 }).format;
const dollars = new Intl.NumberFormat(undefined, { style: "currency", currency: "USD" }).format;

/** @param {string} by @param {string} [from] @returns {Promise<Stats>} */
export const fetchStats = async (by, from = "") => JSON.parse((await call("GET", `stats?${new URLSearchParams({ by, from })}`)).body);

/** @param {Group} group */
const claimsOf = (group) => verdicts.reduce((sum, verdict) => sum + group[verdict], 0);

/** @param {Store} store @param {Address} view */
export function stats(store, view) {
  const { value, refusal } = store.stats;
  const most = Math.max(1, ...(value?.groups.map(claimsOf) ?? []));
  return h("section.stats.pane", { "aria-label": "Stats" },
    h("header.lead", {}, h("h2", {}, "Claims and tokens"), h("button.quiet", { "data-act": "view", "data-id": "" }, "Back to the history")),
    h("div.choices", {}, choices("by", "Group by", groupings, view.by || "model"), choices("age", "Time", ages, view.since)),
    refusal && h("p.dim", { role: "alert" }, words(refusal)),
    value?.groups.length === 0 && h("p.dim", {}, "There is nothing to count. ", h("code", {}, "byline import"), " reads your past sessions."),
    value && h("ol.groups", {}, value.groups.map((group) => row(group, value, most, view.since))));
}

/** @param {string} act @param {string} label @param {Record<string, string>} names @param {string} chosen */
const choices = (act, label, names, chosen) =>
  h("div.chips", { "data-key": act, role: "group", "aria-label": label }, Object.entries(names).map(([id, name]) =>
    h("button.chip.working", { "data-key": id, "data-act": act, "data-id": id, "aria-pressed": String(id === chosen) }, name)));

/** @param {Group} group @param {Stats} all @param {number} most claims in any group @param {string} since */
function row(group, all, most, since) {
  /** No filter selects what is unknown. @param {Partial<Address>} narrower @returns {import("./dom.js").Attributes} */
  const to = (narrower) => (group.key === "unknown" ? {} : { href: hrefOf({ [all.by]: group.key, since, only: "answers", ...narrower }), "data-act": "visit" });
  const present = verdicts.filter((verdict) => group[verdict] > 0);
  const { input, cached, output } = group.tokens;
  return h("li", { "data-key": group.key },
    h("div.who", {},
      h("h3", {}, words(group.key)),
      h("p.dim", {}, h("a.link", to({}), count(group.answers, "answer")), ` in ${count(group.sessions, "session")}`)),
    h("div.claims", {},
      h("p", {}, share(group, all.enough_claims)),
      h("div.segments", { "aria-hidden": "true", style: `width: ${(100 * claimsOf(group)) / most}%` }, present.map((verdict) =>
        h(`a.${verdict}`, { ...to({ claim: verdict }), tabindex: "-1", title: `${number(group[verdict])} ${verdict}`, style: `flex-grow: ${group[verdict]}` }))),
      h("p.counts", {},
        present.map((verdict) => h(`a.badge.${verdict}`, { ...to({ claim: verdict }), "data-key": verdict }, icon(verdict), `${number(group[verdict])} ${verdict}`)),
        group.weakened > 0 && h("a.link", to({ only: "weakened" }), `${number(group.weakened)} on weakened tests`))),
    h("div.used", {},
      h("p", {}, dotted(`${compact(input + cached + output)} tokens`, cost(group))),
      h("p.dim", {}, dotted(`${compact(input)} input`, `${compact(cached)} cached`, `${compact(output)} output`))));
}

/** @param {Group} group @param {number} enough claims for a percentage to mean anything */
function share(group, enough) {
  const claims = claimsOf(group);
  const alarms = group.unbacked + group.contradicted;
  if (claims === 0) return "No claims";
  const counted = `${count(alarms, "alarm")} in ${count(claims, "claim")}`;
  return claims < enough ? `${counted}: too few to compare` : `${counted} (${Math.round((100 * alarms) / claims)}%)`;
}

/** @param {Group} group */
function cost({ cost_usd, cost_sessions = 0, sessions }) {
  if (cost_usd === undefined) return "";
  return cost_sessions < sessions ? `${dollars(cost_usd)} in ${count(cost_sessions, "session")}` : dollars(cost_usd);
}
