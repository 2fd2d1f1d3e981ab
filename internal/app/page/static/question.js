// Asks before what cannot be undone, names what it is about, and says how it went.

import { retract, review } from "./api.js";
import { Offline, Refusal } from "./connection.js";
import { all, byId, h, patch } from "./dom.js";
import { findings, name, said, visible, words } from "./parts.js";

/** @import {Claim, Entry} from "./api.js" */
/** @typedef {{title: string, entry: Entry, notes: (string | undefined)[], verb: string, risky: boolean, failure: string, act: () => Promise<string>}} Question */

const toastFor = 6000;
const offerFor = 30_000;
const dialog = /** @type {HTMLDialogElement} */ (byId("question"));
let toastTimer = 0;

/** @param {string} message @param {import("./dom.js").Child} [offer] a button */
export function toast(message, offer) {
  const element = byId("toast");
  element.togglePopover(false); // showing it again puts it above any sheet
  element.togglePopover(true);
  patch(element, [message, offer]);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.togglePopover(false), offer ? offerFor : toastFor);
}

/** @param {Entry} entry */
function quotation({ text }) {
  const letters = [...text];
  return `“${visible(letters.slice(0, 60).join(""))}${letters.length > 60 ? "…" : ""}”`;
}

/** @param {string} server */
const serverName = (server) => (server === "embedded" ? "the embedded server" : server);

/** @param {Entry} draft */
const destination = ({ destination: to }) => to && `It is from ${to.project || "an unknown project"}, and goes to ${serverName(to.server) || "its server"}.`;

/** @param {Entry} entry */
export const askToApprove = (entry) =>
  ask({
    title: "Publish this note?", entry, notes: [destination(entry)], verb: "Approve", risky: false, failure: "Not approved",
    async act() {
      const { status, failure } = await review(entry.id, "approve");
      if (status === "published") return `Approved and published ${quotation(entry)}`;
      return status === "queued" ? `Approved ${quotation(entry)}, which is queued for its server.` : `Approved ${quotation(entry)}, but ${failure}.`;
    },
  });

/** @param {Entry} entry */
export const askToDiscard = (entry) =>
  ask({
    title: "Discard this draft?", entry, notes: ["It stays in your history, and is never published."], verb: "Discard", risky: true, failure: "Not discarded",
    act: () => review(entry.id, "discard").then(() => `Discarded ${quotation(entry)}`),
  });

/** @param {Claim} entry */
export function askToRetract(entry) {
  const { server, warning, beyond_recall } = entry.retraction ?? {};
  const effect = `Its words are erased from this machine${server ? `, and its record is deleted from ${serverName(server)}` : ""}. This cannot be undone.`;
  return ask({
    title: `Retract this ${entry.kind}?`, entry, notes: [effect, warning, beyond_recall], verb: "Retract", risky: true, failure: "Not retracted",
    act: () => retract(entry.id).then(({ owed }) => (owed ? `Retracted here, but ${owed}` : "Retracted.")),
  });
}

/** @param {Question} q @returns {Promise<boolean>} whether it was done */
function ask(q) {
  if (dialog.open) return Promise.resolve(false);
  let busy = false;
  /** @param {string} [problem] */
  const draw = (problem) =>
    patch(dialog, [
      h("h2", { id: "question-title" }, q.title),
      h("div.about", { id: "question-about" }, h("p", {}, name(q.entry)), h("p.text", {}, said(q.entry)), h("div.facts", {}, findings(q.entry))),
      ...q.notes.map((note) => note && h("p.dim", {}, words(note))),
      problem && h("p.problem", { role: "alert" }, words(problem)),
      h("div.verdicts", {},
        h("button.plain", { value: "no", autofocus: q.risky && "" }, "Cancel"),
        h(`button.primary${q.risky ? ".risky" : ""}`, { value: "yes", autofocus: !q.risky && "", "aria-busy": String(busy) }, q.verb)),
    ]);
  dialog.replaceChildren();
  draw();
  dialog.showModal();
  const [no, yes] = all("button", dialog);
  return new Promise((resolve) => {
    dialog.onclose = () => dialog.open || busy || resolve(false);
    // A key that is held down, or the second click of a double, has not read the question.
    dialog.onkeydown = (event) => void (event.repeat && event.preventDefault());
    no.onclick = () => dialog.close();
    yes.onclick = async (event) => {
      if (busy || event.detail > 1) return;
      busy = true;
      draw();
      const outcome = await q.act().then((message) => ({ done: true, message }), (error) => ({ done: false, message: `${q.failure}: ${explain(error)}` }));
      busy = false;
      const stillAsking = dialog.open && yes.isConnected;
      if (stillAsking && !outcome.done) return draw(outcome.message);
      resolve(outcome.done);
      if (stillAsking) dialog.close();
      toast(outcome.message);
    };
  });
}

/** @param {unknown} error */
export function explain(error) {
  if (error instanceof Refusal) return error.message;
  if (error instanceof Offline) return "byline serve did not answer. The page does not try again by itself.";
  throw error;
}

export const dropQuestion = () => dialog.close();
