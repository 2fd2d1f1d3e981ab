// The sheet that opens on an entry or an agent: what `byline show` knows, with the verdict first.

import { hrefOf } from "./address.js";
import { card } from "./card.js";
import { h, memo } from "./dom.js";
import { awaited, halt, summary } from "./needs.js";
import { badge, checkOf, command, dayAndClock, dotted, known, marked, model, moment, name, number, opens, operator, role, said, sentence, short, tags, verdicts, visible, words } from "./parts.js";

/** @import {Account, Check, Claim, Profile, Rich, Timeline} from "./api.js" */
/** @import {Child} from "./dom.js" */

/** How many paths are listed before the rest are folded away. */
const maxPaths = 4;

/** @type {Record<string, string>} */
const meanings = {
  passed: "The checks passed on this code.",
  failed: "A check had failed when this was written.",
  stale: "The code changed after the last check.",
  inconclusive: "A check ran, and its result could not be told.",
  unverified: "No check had been run.",
};

/** @type {Record<string, string>} */
const signatureIcons = { verified: "passed", invalid: "failed", unchecked: "inconclusive", unsigned: "unverified" };

/**
 * @param {string} id @param {Claim | Timeline | undefined} shown
 * @param {string} problem why there is nothing to show, or why it may be out of date @param {string[]} [marks] what a search found
 */
export function sheet(id, shown, problem, marks) {
  const title = !shown ? "" : "entries" in shown ? (shown.session ? "Session" : "Agent") : shown.kind === "note" ? "Note" : "Final answer";
  return [
    h("header", {},
      h("h2", { id: "sheet-title", tabindex: "-1", autofocus: "" }, title || (problem ? "Cannot show this" : "Loading…")),
      h("button.plain", { "data-act": "copy", "data-id": location.origin + hrefOf({ open: shown && "id" in shown ? shown.id : id }) }, "Copy link"),
      h("button.plain", { "data-act": "close" }, "Close", h("kbd", { "aria-hidden": "true" }, "esc"))),
    problem && h("p.trouble", {}, words(problem)),
    shown && memo(id, [shown, marks], () => h("div.body", {}, "entries" in shown ? timeline(shown) : claim(shown, marks))),
  ];
}

/** Rows, less those with no value. @param {Record<string, Child | Child[]>} rows */
const facts = (rows) =>
  h("dl", {}, Object.entries(rows).filter(([, value]) => [value].flat().some(Boolean))
    .flatMap(([label, value]) => [h("dt", { "data-key": label }, label), h("dd", { "data-key": label }, value)]));

/** @param {string} title @param {...(Child | Child[])} content */
const section = (title, ...content) => h("section", { "data-key": title }, h("h3", {}, title), ...content);

/** @param {string} [text] */
const code = (text) => text && h("code", {}, words(text));

/** @param {string | false} [text] */
const aside = (text) => text && h("p.dim", {}, words(text));

/** An agent that has no DID yet goes by its harness's id. @param {Account} agent */
const idOf = (agent) => agent.did ?? agent.agent_id ?? agent.session_id;

/** @param {Account} agent */
const link = (agent) => h("a.link", opens(idOf(agent)), name(agent));

/** @param {Check} c */
const check = (c) =>
  h("div.check", {}, badge(c.result), " ", code(c.command ?? c.kind),
    aside(dotted(c.scope, c.reason, `run by ${c.own ? "this agent" : `${role(c)} ${short(c.did)}`}`, dayAndClock(c.began),
      c.basis === "output" && "read from its output", c.freshness === "stale" && "not on this code")));

/** @param {import("./api.js").Weakening} w */
function weakeningFact(w) {
  if (w.test) return ["Passed after ", code(w.test), `, which had failed, was ${w.how}`];
  if (w.from) return [`Passed after ${number(w.from)} tests became ${number(w.to ?? 0)}`];
  return [w.how === "changed" ? "Passed after a snapshot was changed" : `Failed, and passed after tests were ${w.how}`];
}

/** @param {import("./api.js").Weakening} w */
const weakening = (w) => h("div.check", {}, weakeningFact(w), aside(dotted(w.path, w.accepted && "a person has accepted that")));

/** @param {string[]} list */
function paths(list) {
  const lines = list.map((path) => h("p", {}, code(path)));
  if (lines.length <= maxPaths + 1) return lines;
  return [...lines.slice(0, maxPaths), h("details", {}, h("summary", {}, `${number(lines.length - maxPaths)} more`), lines.slice(maxPaths))];
}

/** @param {Profile} p */
const lineage = (p) => ({
  Task: p.agent.task && words(p.agent.task),
  "Started by": p.parents?.map((parent) => h("p", {}, link(parent))) ?? (code(p.agent.parent) || (p.agent.agent_id && "unknown")),
});

/** @param {Profile} p */
const resume = (p) => p.resume && [command(p.resume), p.dir_gone && aside("The folder in which the session began is gone.")];

/** @param {Profile} p */
const whereabouts = (p) => ({
  Operator: (p.agent.team || p.agent.operator) && words(operator(p.agent)),
  Project: code(p.agent.project),
  Session: p.agent.session_id && h("a.link", { href: hrefOf({ session: p.agent.session_id }), "data-act": "visit" }, code(p.agent.session_id)),
  Transcript: [code(p.transcript), p.transcript_gone && aside("no longer on disk")],
});

/** @param {Claim} c */
function verdict(c) {
  const status = c.verification?.status;
  const reasons = [c.claim_reason?.replace(/^says/, "said"), c.left_failing].map((reason) => reason && h("p", {}, sentence(`It ${reason}.`)));
  const sequel = c.sequel && h("p.sequel", {}, c.sequel);
  if (c.claim) return h(`div.verdict.${c.claim}`, {}, badge(c.claim, `Claim ${c.claim}`), reasons, sequel);
  if (c.left_failing) return h("div.verdict.failed", {}, badge("failed", "Left failing"), reasons, sequel);
  if (!status) return h("div.verdict.none", {}, badge("none", "No evidence"), h("p", {}, "None was recorded with it."));
  return h(`div.verdict.${known(status)}`, {}, badge(status, `Evidence: ${status}`), h("p", {}, meanings[known(status)]));
}

/** @param {Claim} c */
function changedSince(c) {
  if (c.edited) return paths(c.edited);
  if (c.unseen) return aside(`byline could not compare the code: ${c.unseen}`);
  return c.checks && c.checks[0].freshness !== "stale" && "No file";
}

/** @param {Claim} c @param {string[]} [marks] */
function claim(c, marks) {
  const v = c.verification;
  return [
    h("p.byline", {}, link(c.agent), tags(c), h("span.dim", {}, moment(c.created_at))),
    verdict(c),
    facts({
      Evidence: v && (c.claim || v.kind) && c.checks?.[0].result !== v.status && [badge(v.status), " ", h("span.dim", {}, words(checkOf(v)))],
      Checks: c.checks?.map(check),
      Tests: c.weakened?.map(weakening),
      "Changed since": changedSince(c),
      Commit: c.git?.worktree && [
        code([c.git.branch, c.git.head?.slice(0, 12)].filter(Boolean).join(" at ")),
        c.uncommitted && h("details", {}, h("summary", {}, `with uncommitted changes (${number(c.uncommitted.length)})`), c.uncommitted.map((path) => h("p", {}, code(path)))),
      ],
      ...lineage(c),
      Resume: resume(c),
      "Goes to": code(c.destination?.server),
    }),
    section(c.status === "held" ? "What would be published" : "What it said", text(c, marks), verdicts(c)),
    section("Record", facts({
      Model: model(c) && words(model(c)),
      Signature: [badge(signatureIcons[c.signature.status], c.signature.status), aside(c.signature.detail)],
      Failure: c.failure && words(c.failure),
      Review: c.review && `${c.review.resolution} ${c.review.via === "cli" ? "in the terminal" : "on the page"}, ${moment(c.review.at)}`,
      ID: code(c.id),
      URI: code(c.uri),
      Tree: code(c.tree),
      Worktree: c.git?.worktree !== c.agent.project && code(c.git?.worktree),
      ...whereabouts(c),
    })),
    c.retraction && h("section", { "data-key": "retract" }, h("button.plain.risky", { "data-act": "retract", "data-id": c.id }, `Retract this ${c.kind}…`)),
  ];
}

/** @param {Claim} c @param {string[]} [marks] */
function text(c, marks) {
  if (!c.body) return [h("div.said.exact", {}, said({ ...c, marks }))];
  const plain = c.body.length === 1 && c.body[0].children?.length === 1 && c.body[0].children[0].text === c.text;
  return [
    h("div.said", {}, c.emoji && h("span.emoji", {}, words(c.emoji)), c.body.flatMap((node) => rich(node, marks))),
    !plain && h("details.source", {}, h("summary", {}, "As it was written"), h("pre", {}, visible(c.text))),
  ];
}

const richTags = new Set("p h3 h4 h5 h6 blockquote hr ul ol li code pre em strong del table tr th td a".split(" "));

/** Draws Markdown that the server has parsed. @param {Rich} node @param {string[]} [marks] @returns {Child[]} */
function rich({ tag = "", text = "", href, start, align, children = [] }, marks) {
  if (!richTags.has(tag)) return marked(text, marks);
  const attributes = href ? { href, title: href, target: "_blank", rel: "noreferrer" } : { start: start?.toString(), "data-align": align, dir: tag === "p" && "auto" };
  return [h(tag, attributes, children.flatMap((child) => rich(child, marks)))];
}

/** @param {Timeline} t */
function timeline(t) {
  const { agent, entries, session } = t;
  const everything = hrefOf(agent.did || agent.agent_id ? { agent: idOf(agent) } : { agent: "main", session: agent.session_id });
  return [
    h("p.title", {}, session?.title ? h("b", {}, words(session.title)) : name(agent)),
    facts({
      State: session && [badge(session.activity ?? ""), h("span.dim", {}, ` since ${moment(session.since)}`), halt(session), awaited(session)],
      "Checks now": summary(session),
      Branch: code(session?.branch),
      ...lineage(t),
      Started: moment(agent.started_at),
      Resume: resume(t),
    }),
    section(t.older ? `The last ${entries.length} things it said` : "What it said",
      entries.length === 0 ? aside("Nothing yet.") : [
        h("ol.cards", {}, entries.map((entry) => card(entry, "said", { time: dayAndClock }))),
        h("a.more.plain", { href: everything, "data-act": "visit" }, "Filter the history by this agent"),
      ]),
    section("Identity", facts({
      DID: code(agent.did) ?? "none yet",
      Handle: code(agent.handle),
      Account: agent.server && words(`${agent.status} on ${agent.server}`),
      Harness: agent.harness && words(agent.harness),
      ...whereabouts(t),
    })),
  ];
}
