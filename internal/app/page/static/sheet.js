// The sheet that opens on a note or an agent: what `byline show` knows.

import { h } from "./dom.js";
import { badge, dayAndClock, evidence, model, moment, name, role, said, short, tag, verdicts, words } from "./parts.js";

/** @import {Account, Check, Claim, Profile, Timeline} from "./api.js" */
/** @import {Child} from "./dom.js" */

const maxTimeline = 200;

/** @type {Record<string, string>} */
const meanings = {
  passed: "The checks passed, and no edit was seen after them.",
  failed: "A check had failed when this was written.",
  stale: "The code changed after the last check.",
  inconclusive: "A check ran, and its result could not be told.",
  unverified: "No check had been run.",
};

/** @type {Record<string, string>} */
const signatureIcons = { verified: "passed", invalid: "failed", unchecked: "inconclusive", unsigned: "unverified" };

/** @param {Claim | Timeline | Error} shown */
export function sheet(shown) {
  if (shown instanceof Error) return frame("Cannot show this", [h("p", {}, words(shown.message))]);
  return "entries" in shown ? frame("Agent", timeline(shown)) : frame(shown.kind === "note" ? "Note" : "Final answer", claim(shown));
}

/** @param {string} title @param {Child[]} body */
const frame = (title, body) => [
  h("header", {}, h("h2", { id: "sheet-title" }, title), h("button.plain", { "data-act": "close" }, "Close", h("kbd", { "aria-hidden": "true" }, "esc"))),
  h("div.body", {}, body),
];

/** A heading and its rows, less those with no value. @param {string} title @param {Record<string, Child | Child[]>} rows */
function group(title, rows) {
  const known = Object.entries(rows).filter(([, value]) => [value].flat().some(Boolean));
  return known.length > 0 && h("section", { "data-key": title }, h("h3", {}, title),
    h("dl", {}, known.flatMap(([label, value]) => [h("dt", {}, label), h("dd", {}, value)])));
}

/** @param {string} [text] */
const code = (text) => text && h("code", {}, words(text));

/** @param {string} [text] */
const prose = (text) => text && words(text);

/** @param {Account} agent */
const link = (agent) => h("p", {}, agent.did ? h("button.link", { "data-act": "open", "data-id": agent.did }, name(agent)) : name(agent));

/** @param {Check} c */
const check = (c) =>
  h("div.check", {}, badge(c.result), " ", code(c.command ?? c.kind),
    h("p.dim", {}, words([c.scope, c.reason, `run by ${c.own ? "this agent" : `${role(c)} ${short(c.did)}`}`, dayAndClock(c.began)].filter(Boolean).join(" · "))));

/** @param {Profile} p */
const lineage = (p) => ({ Task: prose(p.agent.task), "Started by": p.parents?.map(link) ?? (p.agent.agent_id && (code(p.agent.parent) ?? "unknown")) });

/** @param {Profile} p */
const wayBack = (p) =>
  group("Session", { Project: code(p.agent.project), Transcript: [code(p.transcript), p.transcript_gone && h("p.dim", {}, "no longer on disk")], Resume: code(p.resume) });

/** @param {Claim} c */
function claim(c) {
  const status = c.verification?.status;
  return [
    h("blockquote", {}, said(c)),
    h("p.dim", {}, moment(c.created_at), " ", tag(c)),
    verdicts(c),
    status && h(`p.summary.${status}`, {}, badge(status), meanings[status]),
    group("Evidence", {
      Checks: c.checks?.map(check) ?? (c.verification?.kind && evidence(c.verification)),
      Was: c.verification?.was && [badge(c.verification.was), c.verification.prose_only && " Only prose has changed since."],
      "Edited since": c.edited?.map((path) => h("p", {}, code(path))),
      "Not committed": c.uncommitted?.map((path) => h("p", {}, code(path))),
      Code: c.git?.worktree && [code([c.git.branch, c.git.head?.slice(0, 12)].filter(Boolean).join(" at ")), h("p.dim", {}, words(c.git.worktree))],
    }),
    group("Author", { Agent: link(c.agent), Model: prose(model(c)), ...lineage(c) }),
    group("Record", {
      Signature: [badge(signatureIcons[c.signature.status], c.signature.status), h("p.dim", {}, words(c.signature.detail))],
      Failure: prose(c.failure),
      Review: c.review && `${c.review.resolution} ${c.review.via === "cli" ? "in the terminal" : "on the page"}, ${moment(c.review.at)}`,
      ID: code(c.id),
      URI: code(c.uri),
    }),
    wayBack(c),
  ];
}

/** @param {Timeline} t */
function timeline(t) {
  const { agent, entries } = t;
  return [
    h("p.title", {}, name(agent)),
    group("Identity", {
      ...lineage(t),
      Started: moment(agent.started_at),
      DID: code(agent.did) ?? "none yet",
      Handle: code(agent.handle),
      Account: agent.server && words(`${agent.status} on ${agent.server}`),
    }),
    wayBack(t),
    entries.length > 0 && h("section", { "data-key": "said" },
      h("h3", {}, entries.length > maxTimeline ? `The last ${maxTimeline} of ${entries.length} things it said` : "What it said"),
      h("ol.cards", {}, entries.slice(-maxTimeline).map((entry) =>
        h(`li.card.${entry.verification?.status ?? "none"}`, { "data-key": entry.id, "data-act": "open", "data-id": entry.id },
          h("div.top", {}, h("button.byline.dim", { "data-row": "" }, dayAndClock(entry.created_at)), tag(entry)),
          h("p.text.clamped", {}, said(entry)),
          h("div.facts", {}, evidence(entry.verification)))))),
  ];
}
