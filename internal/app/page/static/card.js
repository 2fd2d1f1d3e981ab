// A note or a final answer in a list.

import { h, memo } from "./dom.js";
import { clock, dotted, findings, folder, known, model, moment, name, opens, said, tags, verdicts, words } from "./parts.js";

/** @import {Entry} from "./api.js" */

/**
 * @param {Entry} entry
 * @param {string} list which makes its element ids unique
 * @param {{project?: string, time?: (at: string) => string, review?: boolean}} [options]
 */
export const card = (entry, list, { project = entry.destination?.project ?? entry.project, time = clock, review = false } = {}) =>
  memo(entry.id, [entry, project], () =>
    h(`li.card.${known(entry.verification?.status)}.claim-${entry.claim ?? "none"}.is-${entry.status ?? "answer"}`, { "data-act": "open", "data-id": entry.id },
      h("div.top", {},
        h("a.byline", { ...opens(entry.id), "data-row": "", "aria-describedby": `${list}-${entry.id}` }, name(entry)),
        !review && tags(entry),
        h("span.where", {}, words(dotted(folder(project), entry.branch))),
        h("time", { datetime: entry.created_at, title: moment(entry.created_at) }, time(entry.created_at))),
      h(`p.text${entry.kind === "answer" && !entry.marks ? ".clamped" : ""}`, { id: `${list}-${entry.id}` }, said(entry)),
      h("div.facts", {}, findings(entry), h("span.model", {}, words(model(entry)))),
      review && verdicts(entry)));
