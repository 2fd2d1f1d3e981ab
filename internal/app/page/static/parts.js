// The small pieces that the panes and the sheet share.

import { hrefOf } from "./address.js";
import { h, icon } from "./dom.js";

/** @import {Entry, Owner, Verification} from "./api.js" */

/** @param {Intl.DateTimeFormatOptions} options @returns {(at: string | number) => string} */
function formatter(options) {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (at) => format.format(new Date(at));
}

export const clock = formatter({ timeStyle: "short" });
export const day = formatter({ dateStyle: "full" });
export const moment = formatter({ dateStyle: "medium", timeStyle: "medium" });
export const dayAndClock = formatter({ month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
export const number = new Intl.NumberFormat().format;

/** @param {string} at */
export function ago(at) {
  const minutes = Math.floor((Date.now() - Date.parse(at)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / 1440)} days ago`;
}

/** @param {number} n @param {string} noun @param {string} [nouns] */
export const count = (n, noun, nouns = `${noun}s`) => `${number(n)} ${n === 1 ? noun : nouns}`;

/** @param {(string | false | undefined)[]} parts */
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/**
 * A UUID of version 7 begins with its time, so it is shown up to the millisecond.
 * @param {string} [id]
 */
export const short = (id = "") => id.match(/^[0-9a-f]{8}-[0-9a-f]{4}(?=-7)/)?.[0] ?? id.replace("did:plc:", "").slice(0, 8);

/** @param {string} [path] */
export const folder = (path = "") => path.split(/[/\\]/).findLast(Boolean) ?? "";

/** @typedef {Owner & {agent_type?: string, agent_id?: string, author?: string, parent?: string, did?: string}} Someone an agent, or its entry */

/** @param {Someone} who */
export const role = (who) => who.agent_type ?? (who.agent_id || who.parent || who.author?.includes("+") ? "subagent" : "main");

/** Whose a teammate's agent is. @param {Owner} who */
export const operator = (who) => who.operator ?? (who.operator_unconfirmed ? "an unconfirmed operator" : "a teammate");

// Controls, direction overrides and tag characters. The first branch spares the flags that are made of tags.
const unseen = /(\u{1F3F4}[\u{E0061}-\u{E007A}]{5}\u{E007F})|(?![\t\n\r])[\p{Cc}\u202A-\u202E\u2066-\u2069\u{E0000}-\u{E007F}]/gu;

/** Spells out what would hide or reorder text, so that a reviewer reads all that is published. @param {string} text */
export const visible = (text) =>
  text.replace(unseen, (char, flag) => flag ?? `<U+${char.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}>`);

/** @param {string} text @param {string[]} [marks] what a search found in it */
export function marked(text, marks = []) {
  const pattern = marks.toSorted((a, b) => b.length - a.length).map((mark) => visible(mark).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
  const pieces = pattern ? visible(text).split(new RegExp(`(${pattern})`)) : [visible(text)];
  return pieces.map((piece, i) => (i % 2 ? h("mark", {}, piece) : piece));
}

/** Text that byline did not write, isolated from its neighbours. @param {string} text @param {string[]} [marks] */
export const words = (text, marks) => h("bdi", {}, marked(text, marks));

/** Drops the commonest marks of Markdown, which are noise in an excerpt. @param {string} text */
export const flattened = (text) =>
  text
    .replace(/^#{1,6} (.*?):?$/gm, "$1:")
    .replace(/^(```.*| *[-*] +|[|: -]+$)/gm, "")
    .replace(/\*\*(.+?)\*\*|`([^`\n]+)`|!?\[([^\]\n]+)\]\([^)\s]+\)/g, "$1$2$3");

/** One of byline's own sentences, which name a command between backticks. @param {string} text */
export const sentence = (text) => text.split("`").map((piece, i) => (i % 2 ? h("code", {}, words(piece)) : visible(piece)));

/** @param {Entry} entry */
export function said(entry) {
  if (entry.status === "retracted") return [h("span.gone", {}, "Its words were retracted.")];
  if (entry.kind === "verdict") return [h("span.gone", {}, "Only its verdict was shared.")];
  const flat = entry.kind === "answer" ? flattened(entry.text) : entry.text;
  const text = (entry.marks ?? []).every((mark) => flat.includes(mark)) ? flat : entry.text;
  return [entry.emoji && h("span.emoji", {}, words(entry.emoji)), words(text, entry.marks)];
}

/** @param {Someone} who */
export const name = (who) => [h("b", {}, words(role(who))), " ", h("span.id", {}, short(who.did))];

/** The attributes of a link that opens the sheet. @param {string} id */
export const opens = (id) => ({ href: hrefOf({ open: id }), "data-act": "open", "data-id": id });

/** @param {string} status @param {string} [label] */
export const badge = (status, label = status) => h(`span.badge.${known(status)}`, {}, icon(known(status)), visible(label));

/** A teammate's record can hold any status, and a status names a class and a symbol. @param {string} [status] */
export const known = (status = "") => (/^[a-z]+$/.test(status) && document.querySelector(`symbol#${status}`) ? status : "none");

/** @param {Verification} v */
export const checkOf = (v) =>
  [v.command ?? v.kind, v.scope === "targeted" && "targeted", v.own === false && "by another agent", v.was && `was ${v.was}`, v.prose_only && "only prose changed",
    v.weakened && "after tests were removed or skipped"]
    .filter(Boolean).join(", ");

/** @param {Entry} entry */
export const findings = ({ claim, verification: v }) => [
  claim && h("span.claim", {}, badge(claim, `claim ${claim}`)),
  v && h("span.evidence", {}, badge(v.status), words(checkOf(v))),
];

/** @param {Entry} entry */
export const model = (entry) => dotted(entry.model, entry.effort && `${entry.effort} effort`);

/** @type {Record<string, string>} */
const statusLabels = { held: "held for review", failed: "not published" };

/** What sets an entry apart from a published note of one's own. @param {Entry} entry */
export function tags(entry) {
  const { status = "" } = entry;
  const usual = status === (entry.kind === "answer" ? "" : "published");
  return [
    entry.team && h("span.tag.team", {}, words(operator(entry))),
    entry.kind !== "note" && h("span.tag", {}, "final answer"),
    entry.imported && h("span.tag", { "data-key": "imported" }, "imported"),
    !usual && h(`span.tag.is-${status}`, {}, statusLabels[status] ?? status),
  ];
}

/** @param {Entry} entry */
export const verdicts = (entry) =>
  entry.status === "held" &&
  h("div.verdicts", {},
    h("button.primary", { "data-act": "approve", "data-id": entry.id }, "Approve"),
    h("button.plain", { "data-act": "discard", "data-id": entry.id }, "Discard"));

/** A line to paste into a terminal. @param {string} line */
export const command = (line) =>
  h("div.command", {}, h("code", {}, words(line)), h("button.quiet", { "data-act": "copy", "data-id": line, "aria-label": "Copy the command" }, "Copy"));

/** @param {string} title @param {...import("./dom.js").Child} rest */
export const heading = (title, ...rest) => h("header.heading", {}, h("h2", {}, title), rest);
