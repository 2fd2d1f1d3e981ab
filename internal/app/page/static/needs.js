// What needs the person, as `byline status` tells it, and the drafts. No filter changes it.

import { card } from "./card.js";
import { h, icon } from "./dom.js";
import { canNotify, isNotifying } from "./notices.js";
import { ago, badge, command, count, dayAndClock, dotted, folder, heading, moment, number, opens, operator, role, said, sentence, short, words } from "./parts.js";

/** @import {Doubt, Overview, Status} from "./api.js" */

/** How many of each list are shown until it is unfolded. */
const folded = { needs: 5, drafts: 3, teammates: 4 };

/** @param {Overview} overview */
export const needCount = (overview) => overview.needy + overview.held;

/** @param {Overview} overview @param {Set<string>} unfolded */
export function needs(overview, unfolded) {
  const needy = [...overview.sessions, ...overview.teammates].filter((s) => s.needs_person);
  const what = [overview.needy > 0 && count(overview.needy, "session"), overview.held > 0 && count(overview.held, "draft")].filter(Boolean);
  const total = needCount(overview);
  return [
    h("header.lead", {},
      h("h2", { id: "needs-title", tabindex: "-1" }, total > 0 ? `${what.join(" and ")} ${total === 1 ? "needs" : "need"} you` : "Nothing needs you"),
      canNotify() && h("button.quiet", { "data-act": "notify" }, isNotifying() ? "Stop notifying" : "Notify me")),
    total === 0 && h("p.calm", {}, icon("passed"), "No session is waiting, cut short or stuck, and no alarm still stands."),
    needy.length > 0 && h("section.needs", {}, list("needs", needy, overview.needy, unfolded, session, "byline status --all lists the rest.")),
    overview.held > 0 && h("section.drafts", {},
      heading("Held for review", h("span", {}, `${count(overview.held, "draft")}, not yet on any server`)),
      list("drafts", overview.drafts, overview.held, unfolded, (draft) => card(draft, "draft", { review: true, time: dayAndClock }), "The rest move up as you resolve these.")),
  ];
}

/** @param {Overview} overview @param {Set<string>} unfolded */
export function teammates(overview, unfolded) {
  const quiet = overview.teammates.filter((s) => !s.needs_person);
  return quiet.length > 0 && h("section.teammates", {},
    heading("Teammates", h("span", {}, "their other sessions of the last day")),
    list("teammates", quiet, quiet.length, unfolded, session, ""));
}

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
  const halted = s.needs?.includes(s.activity ?? "") && halt(s);
  const id = s.session_id || (s.did ?? "");
  const first = s.doubts?.[0];
  const state = halted ? (s.activity ?? "") : first ? toneOf(first) : "idle";
  const since = halted || !first ? s.since : first.since;
  return h(`li.need.${state}`, { "data-key": id },
    icon(state === "failing" ? "failed" : state),
    h("div.top", {},
      h("a.title", { ...opens(id), "data-row": "" }, words(s.team ? operator(s) : (s.title ?? `Session ${short(id)}`))),
      h("span.where", {}, words(dotted(folder(s.project), s.branch))),
      h("time", { datetime: since, title: moment(since) }, ago(since)),
      s.items && h("button.done.quiet", { "data-act": "done", "data-id": id, "data-items": JSON.stringify(s.items), title: "Take this off the list" }, "Done")),
    halted,
    halted && s.activity !== "waiting" && command(s.resume),
    s.doubts?.map(doubt),
    s.more_doubts !== undefined && h("a.link", opens(id), `and ${number(s.more_doubts)} more`),
    s.summary && h("p.now", {}, "Now: ", summary(s)),
    s.shares_no_verdicts && h("p.why", {}, "It shares no verdicts, so a false final answer would not show."),
    awaited(s));
}

/** Says why a session cannot go on by itself, if it cannot. @param {Status} s */
export function halt({ activity = "", detail, asks }) {
  const reason = {
    waiting: ["Waiting", `for your ${detail ?? "answer"}, in its terminal${asks ? ": " : "."}`],
    errored: ["Errored:", `an API error (${detail ?? "unknown"}) ended its turn.`],
    died: ["Died:", "its process is gone, and the session did not end."],
  }[activity];
  return reason && h(`p.why.${activity}`, {}, h("b", {}, reason[0]), " ", words(reason[1]), asks && h("code", {}, words(asks)));
}

/** @param {Status | undefined} s */
export const awaited = (s) =>
  s?.runs && h("p.runs", {}, icon("run"), words(`Waits for ${s.runs.map((r) => `${r.source} run ${r.run}`).join(", ")}`));

/** What the runs prove of a session's code as it is now. @param {Status | undefined} s */
export const summary = (s) => s?.summary && badge(s.summary.status, s.summary.text);

/** The word for a finding, which also names its colour. @param {Doubt} doubt */
const toneOf = ({ need, entry }) => (need === "claim" ? (entry?.claim ?? "") : need);

/** @param {Doubt} finding */
function doubt(finding) {
  const { entry, reason } = finding;
  const tone = toneOf(finding);
  const why = h("span.why", {}, h("b.finding", {}, `${tone}:`), " ", sentence(reason ?? `a claim by ${role(entry ?? {})} ${short(entry?.did)}`));
  if (!entry) return h(`p.doubt.${tone}`, {}, why);
  return h(`a.doubt.${tone}`, { ...opens(entry.id), "data-key": entry.id, "data-row": "" }, h("span.text", {}, said(entry)), why);
}
