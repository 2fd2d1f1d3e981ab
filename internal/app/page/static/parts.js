// The small pieces that the lanes, the notes and the sheet share.

import { h, icon } from "./dom.js";

/** @import {Account, Entry, Verification} from "./api.js" */

/** @param {Intl.DateTimeFormatOptions} options @returns {(at: string) => string} */
function formatter(options) {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (at) => format.format(new Date(at));
}

export const clock = formatter({ timeStyle: "short" });
export const day = formatter({ dateStyle: "full" });
export const moment = formatter({ dateStyle: "medium", timeStyle: "medium" });
export const dayAndClock = formatter({ month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

/** @param {string} [id] */
export const short = (id = "") => id.replace("did:plc:", "").slice(0, 8);

/** @param {string} [path] */
export const folder = (path = "") => path.split(/[/\\]/).findLast(Boolean) ?? "no project";

/** @param {{agent_type?: string, agent_id?: string}} [agent] */
export const role = (agent) => agent?.agent_type ?? (agent?.agent_id ? "subagent" : "main");

// Controls, direction overrides and tag characters. The first branch spares the flags that are made of tags.
const unseen = /(\u{1F3F4}[\u{E0061}-\u{E007A}]{5}\u{E007F})|(?![\t\n\r])[\p{Cc}\u202A-\u202E\u2066-\u2069\u{E0000}-\u{E007F}]/gu;

/** Spells out what would hide or reorder text, so that a reviewer reads all that is published. @param {string} text */
export const visible = (text) =>
  text.replace(unseen, (char, flag) => flag ?? `<U+${char.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}>`);

/**
 * Text that byline did not write, isolated from its neighbours.
 * @param {string} text @param {string} [search] its words are marked
 */
export function words(text, search = "") {
  const pattern = search.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").split(/\s+/).join("|");
  const pieces = pattern ? visible(text).split(new RegExp(`(${pattern})`, "iu")) : [visible(text)];
  return h("bdi", {}, pieces.map((piece, i) => (i % 2 ? h("mark", {}, piece) : piece)));
}

/** @param {Entry} entry @param {string} [search] */
export const said = (entry, search) => [entry.emoji && h("span.emoji", {}, words(entry.emoji)), words(entry.text, search)];

/** @param {Account} [agent] */
export const name = (agent) => [h("b", {}, words(role(agent))), " ", h("span.id", {}, short(agent?.did))];

/** @param {Entry} entry */
export const standing = (entry) => entry.verification?.status ?? "none";

/** @param {string} status @param {string} [label] */
export const badge = (status, label = status) => h(`span.badge.${status}`, {}, icon(status), label);

/** @param {Verification} [v] */
export function evidence(v) {
  const check = [v?.command ?? v?.kind, v?.scope === "targeted" && "targeted", v?.own === false && "by another agent",
    v?.was && `was ${v.was}`, v?.prose_only && "only prose changed"].filter(Boolean);
  return v && h("span.evidence", {}, badge(v.status), check.length > 0 && words(check.join(", ")));
}

/** @param {Entry} entry */
export const model = (entry) => [entry.model, entry.effort && `${entry.effort} effort`].filter(Boolean).join(" · ");

/** What sets an entry apart from a published note. @param {Entry} entry */
export function tag(entry) {
  if (entry.kind === "answer") return h("span.tag", {}, "final answer");
  if (entry.status === "failed") return h("span.tag.alarm", {}, "not published");
  return entry.status !== "published" && h("span.tag", {}, entry.status);
}

/** @param {Entry} entry */
export const verdicts = (entry) =>
  entry.status === "held" &&
  h("div.verdicts", {},
    h("button.primary", { "data-act": "approve", "data-id": entry.id }, "Approve"),
    h("button.plain", { "data-act": "discard", "data-id": entry.id }, "Discard"));
