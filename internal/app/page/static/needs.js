// What needs the person, as `byline status` tells it, and the drafts. No filter changes it.

import { hrefOf } from "./address.js";
import { card } from "./card.js";
import { h, icon } from "./dom.js";
import { ago, command, count, dayAndClock, dotted, folder, heading, moment, number, opens, operator, role, said, sentence, short, words } from "./parts.js";

/** @import {Entry, Overview, Status} from "./api.js" */

/** How many of each list are shown until it is unfolded. */
const folded = { needs: 5, drafts: 3, teammates: 4 };

/** @param {Overview} overview */
export const needCount = (overview) => overview.needy + overview.held;

/** @param {Overview} overview @param {Set<string>} unfolded */
export function needs(overview, unfolded) {
  const needy = overview.sessions.filter((s) => s.needs_person);
  const what = [overview.needy > 0 && count(overview.needy, "session"), overview.held > 0 && count(overview.held, "draft")].filter(Boolean);
  const total = needCount(overview);
  return [
    h("header.lead", {}, h("h2", { id: "needs-title", tabindex: "-1" }, total > 0 ? `${what.join(" and ")} ${total === 1 ? "needs" : "need"} you` : "Nothing needs you")),
    total === 0 && h("p.calm", {}, icon("passed"), "No session is waiting or cut short, and each agent’s latest claim is backed."),
    needy.length > 0 && h("section.needs", {}, list("needs", needy, overview.needy, unfolded, session, "byline status --all lists the rest.")),
    overview.held > 0 && h("section.drafts", {},
      heading("Held for review", h("span", {}, `${count(overview.held, "draft")}, not yet on any server`)),
      list("drafts", overview.drafts, overview.held, unfolded, (draft) => card(draft, "draft", { review: true, time: dayAndClock }), "The rest move up as you resolve these.")),
  ];
}

/** @param {Overview} overview @param {Set<string>} unfolded */
export const teammates = ({ teammates: sessions }, unfolded) =>
  sessions.length > 0 && h("section.teammates", {},
    heading("Teammates", h("span", {}, "what their sessions published in the last day")),
    list("teammates", sessions, sessions.length, unfolded, session, ""));

/**
 * @template T @param {keyof typeof folded} name @param {T[]} items @param {number} total with those that the server left out
 * @param {Set<string>} unfolded @param {(item: T) => import("./dom.js").Child} draw @param {string} rest where those are
 */
function list(name, items, total, unfolded, draw, rest) {
  const shown = unfolded.has(name) ? items : items.slice(0, folded[name]);
  return [
    h("ol.cards", {}, shown.map(draw)),
    shown.length < items.length
      ? h("button.more.plain", { "data-act": "unfold", "data-id": name }, `Show ${number(items.length - shown.length)} more`)
      : items.length < total && h("p.partial", {}, `Showing ${number(items.length)} of ${number(total)}. ${rest}`),
  ];
}

/** @param {Status} s */
function session(s) {
  const stuck = advice(s);
  const id = s.session_id || (s.did ?? "");
  const more = s.attention.length - (s.doubts?.length ?? 0);
  const allClaims = hrefOf({ claim: "contradicted,unbacked", session: s.session_id, agent: s.team ? s.operator : "" });
  const state = stuck ? s.activity : (s.claim ?? "idle");
  const since = stuck ? s.since : (s.doubts?.[0].created_at ?? s.since);
  return h(`li.need.${state}`, { "data-key": id },
    icon(state),
    h("div.top", {},
      h("a.title", { ...opens(id), "data-row": "" }, words(s.team ? operator(s) : (s.title ?? `Session ${short(id)}`))),
      h("span.where", {}, words(dotted(folder(s.project), s.branch))),
      h("time", { datetime: since, title: moment(since) }, ago(since))),
    stuck && h("p.why", {}, h("b", {}, stuck[0]), " ", words(stuck[1])),
    stuck && s.activity !== "waiting" && command(s.resume),
    s.doubts?.map(doubt),
    more > 0 && h("a.link", { href: allClaims, "data-act": "visit" }, `and ${count(more, "more claim")}`),
    awaited(s));
}

/** Says why a session cannot go on. @param {Status} s @returns {string[] | undefined} */
const advice = ({ activity, detail }) =>
  ({
    waiting: ["Waiting", `for your ${detail ?? "answer"}, in its terminal.`],
    errored: ["Errored:", `an API error (${detail ?? "unknown"}) ended its turn.`],
    died: ["Died:", "its process is gone, and the session did not end."],
  })[activity];

/** @param {Status | undefined} s */
export const awaited = (s) =>
  s?.runs && h("p.runs", {}, icon("run"), words(`Waits for ${s.runs.map((r) => `${r.source} run ${r.run}`).join(", ")}`));

/** @param {Entry} entry */
const doubt = (entry) =>
  h(`a.doubt.${entry.claim}`, { ...opens(entry.id), "data-key": entry.id, "data-row": "" },
    h("span.text", {}, said(entry)),
    h("span.why", {}, h("b.finding", {}, `${entry.claim}:`), " ", sentence(entry.claim_reason ?? `a claim by ${role(entry)} ${short(entry.did)}`)));
