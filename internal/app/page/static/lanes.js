// The agents: a card for each session, and in it a lane for each agent, under the one that started it.

import { h, icon } from "./dom.js";
import { clock, count, day, dayAndClock, folder, name, role, short, standing, visible, words } from "./parts.js";

/** @import {Agent, Board, Entry} from "./api.js" */

/** @param {Board} board @param {string} search */
export function lanes(board, search) {
  const entries = new Map([...board.entries, ...board.drafts].map((entry) => [entry.id, entry]));
  const byAuthor = Map.groupBy([...entries.values()].sort((a, b) => Date.parse(a.created_at) - Date.parse(b.created_at)), (e) => e.author);
  const sessions = [...Map.groupBy(board.agents, (agent) => agent.began_in).values()].reverse();
  const working = (/** @type {Agent[]} */ agents) => Number(agents.some((agent) => agent.working));
  return sessions.sort((a, b) => working(b) - working(a)).map((agents) => session(agents, byAuthor, search));
}

/** @param {Agent[]} agents oldest first @param {Map<string, Entry[]>} byAuthor @param {string} search */
function session(agents, byAuthor, search) {
  const [first] = agents;
  const times = agents.flatMap((agent) => [agent.started_at, ...(byAuthor.get(agent.id) ?? []).map((entry) => entry.created_at)]);
  times.sort((a, b) => Date.parse(a) - Date.parse(b));
  const working = agents.filter((agent) => agent.working).length;
  const place = axis(times, working > 0);
  const last = times[times.length - 1];
  const ids = new Set(agents.map((agent) => agent.id));
  const children = Map.groupBy(agents, (agent) => (ids.has(agent.started_by ?? "") ? agent.started_by : ""));
  /** @param {string} parent @returns {HTMLElement | undefined} */
  const tree = (parent) =>
    children.get(parent) &&
    h("ul.tree", {}, children.get(parent)?.map((agent) =>
      h("li", { "data-key": agent.id }, lane(agent, byAuthor.get(agent.id) ?? [], place, search), tree(agent.id))));

  return h("section.session", { "data-key": first.began_in, "aria-label": `Session ${short(first.began_in)}` },
    h("header", {},
      h("h3", { title: first.project }, words(folder(first.project))),
      h("button.id", { "data-act": "session", "data-id": first.began_in, title: "Show only this session" }, short(first.began_in)),
      working > 0 ? h("span.state.on", {}, `${working} of ${count(agents.length, "agent")} working`) : h("span.state", {}, "ended")),
    tree(""),
    h("footer.axis", { title: "Time runs left to right. Long pauses are drawn shorter." },
      h("span", {}, dayAndClock(times[0])),
      h("span", {}, working > 0 ? "now" : day(last) === day(times[0]) ? clock(last) : dayAndClock(last))));
}

/**
 * Gives each time a percentage. Gaps shrink to their logarithm, or one pause
 * for lunch would crush the rest of a session into a point.
 * @param {string[]} times sorted @param {boolean} open whether to leave room for now
 * @returns {(time: string) => number}
 */
function axis(times, open) {
  let length = 0;
  const offsets = new Map(times.map((time, i) => {
    if (i > 0) length += 1 + Math.log1p((Date.parse(time) - Date.parse(times[i - 1])) / 10_000);
    return [time, length];
  }));
  return (time) => ((offsets.get(time) ?? 0) / (length || 1)) * (open ? 92 : 100);
}

/** @param {Agent} agent @param {Entry[]} entries oldest first @param {(time: string) => number} place @param {string} search */
function lane(agent, entries, place, search) {
  const latest = entries.findLast((entry) => entry.status !== "discarded");
  const from = place(agent.started_at);
  const to = agent.working ? 100 : place(entries.at(-1)?.created_at ?? agent.started_at);
  const about = agent.task ?? latest?.model;
  return h(`div.lane${agent.working ? ".working" : ""}`, {},
    h("button.who", { "data-act": "agent", "data-id": agent.id, "data-row": "" },
      h("span.dot", { role: "img", "aria-label": agent.working ? "working" : "stopped" }),
      h("span.name", {}, name(agent)),
      about && h("span.about", { title: visible(about) }, words(about))),
    h("div.track", {},
      h("span.life", { style: `left: ${from}%; width: ${Math.max(0, to - from)}%` }),
      entries.map((entry) => mark(entry, agent, place(entry.created_at)))),
    h("p.latest", {}, latest ? words(latest.text, search) : agent.working && !search && "No recent note"));
}

/** @param {Entry} entry @param {Agent} agent @param {number} at */
function mark(entry, agent, at) {
  const label = visible([clock(entry.created_at), role(agent), entry.verification?.status, entry.text].filter(Boolean).join(" · "));
  return h(`button.mark.${standing(entry)}`,
    { "data-key": entry.id, "data-act": "open", "data-id": entry.id, tabindex: "-1", title: label, "aria-label": label, style: `left: ${at}%` },
    icon(standing(entry)));
}
