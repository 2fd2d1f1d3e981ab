// Tells the person of each new thing that needs them, through the browser, once they have turned that on.

import { ifAllowed } from "./connection.js";
import { dotted, folder, visible } from "./parts.js";

/** @import {Notice} from "./api.js" */

const settingName = "byline.notify";
/** The notices that any tab has shown lately, so that several tabs show each once. */
const shownName = "byline.notified";
const maxShown = 200;

/** @type {Record<string, string>} */
const titles = {
  waiting: "A session waits for you",
  errored: "An API error ended a turn",
  died: "A session has died",
  claim: "A claim is not backed",
  failing: "A turn left a check failing",
  stuck: "An agent is stuck on a failing check",
  draft: "A note is held for review",
};

/** All that this tab has seen on the list. It is unset until the first list has come. @type {Set<string> | undefined} */
let seen;

export const canNotify = () => isSecureContext && "Notification" in window;

export const isNotifying = () => canNotify() && Notification.permission === "granted" && ifAllowed(() => localStorage.getItem(settingName)) === "on";

/** @returns {Promise<string>} what to tell the person */
export async function toggleNotices() {
  if (isNotifying()) {
    localStorage.removeItem(settingName);
    return "Notifications are off.";
  }
  if ((await Notification.requestPermission()) === "granted") ifAllowed(() => localStorage.setItem(settingName, "on"));
  return isNotifying() ? "Notifications are on, while this page is open." : "The browser refuses notifications. Allow them in its settings for this address.";
}

/** @param {Notice[]} notices one for each thing that is on the list now */
export function announce(notices) {
  const isFirstList = !seen;
  seen ??= new Set();
  for (const notice of notices) {
    if (seen.has(notice.id)) continue;
    seen.add(notice.id);
    // Some browsers on phones throw here.
    if (!isFirstList && isNotifying()) ifAllowed(() => show(notice));
  }
}

/** @param {Notice} notice */
function show({ id, need, project, branch }) {
  /** @type {string[]} */
  const shown = JSON.parse(localStorage.getItem(shownName) ?? "[]");
  if (shown.includes(id)) return;
  localStorage.setItem(shownName, JSON.stringify([...shown, id].slice(-maxShown)));
  const notification = new Notification(titles[need], { body: visible(dotted(folder(project), branch)), tag: id });
  notification.onclick = () => window.focus();
}
