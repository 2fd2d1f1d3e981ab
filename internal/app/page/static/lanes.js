// The sessions: a card for each, and in it a lane for each agent, under the one that started it.

import { isFiltered } from "./address.js";
import { h, icon, memo } from "./dom.js";
import { awaited, summary } from "./needs.js";
import { badge, clock, count, day, dayAndClock, dotted, flattened, folder, heading, known, name, number, opens, role, short, visible, words } from "./parts.js";

/** @import {Address} from "./address.js" */
/** @import {Lane, Laned, Mark, Overview, Status} from "./api.js" */
/** @import {Shape} from "./dom.js" */
/** @import {Store} from "./store.js" */

/** @param {Store} store @param {Overview} overview @param {Address} view */
export function sessions(store, overview, view) {
  const statuses = new Map(overview.sessions.map((s) => [s.session_id, s]));
  return h("section.sessions", {},
    heading("Sessions",
      h("span", { id: "workload" }, overview.working ? `${number(overview.working)} working now` : "none working now"),
      isFiltered(view) && h("span.aside", {}, "only those with a match")),
    store.lanes.value?.map((s) => memo(s.id, [s, statuses.get(s.id)], () => session(s, statuses.get(s.id)))),
    store.hasMoreSessions && h("button.more.plain", { "data-act": "sessions" }, "Show more sessions"));
}

/** @param {Laned} s @param {Status} [status] which a session that has long been over does not have */
function session(s, status) {
  const times = s.lanes.flatMap((agent) => [agent.started_at, ...(agent.marks ?? []).map((each) => each.created_at)]);
  times.sort((a, b) => Date.parse(a) - Date.parse(b));
  const working = status?.activity === "working";
  const place = axis(times, working);
  const last = times[times.length - 1];
  const ids = new Set(s.lanes.map((agent) => agent.id));
  const children = Map.groupBy(s.lanes, (agent) => (ids.has(agent.started_by ?? "") ? agent.started_by : ""));
  /** @param {string} parent @returns {Shape | undefined} */
  const tree = (parent) =>
    children.get(parent) &&
    h("ul.tree", {}, children.get(parent)?.map((agent) => h("li", { "data-key": agent.id }, lane(agent, working && agent.working, place), tree(agent.id))));
  const title = status?.title ?? s.title;
  const said = s.lanes.reduce((sum, agent) => sum + agent.said, 0);
  const marks = s.lanes.reduce((sum, agent) => sum + (agent.marks?.length ?? 0), 0);
  const size = s.lanes.length < s.agents
    ? `Showing ${s.lanes.length} of ${count(s.agents, "agent")}`
    : dotted(count(s.agents, "agent"), marks < said ? `showing ${number(marks)} of ${count(said, "entry", "entries")}` : count(said, "entry", "entries"));

  return h("section.session", { "aria-label": `Session ${short(s.id)}` },
    h("header", {},
      h("h3", { title: title && visible(title) }, words(title ?? (folder(s.project) || "Session"))),
      h("span.state", {}, status?.activity && (status.activity === "ended" ? "ended" : badge(status.activity))),
      h("p.where", {},
        h("span", { title: visible(s.project) }, words(dotted(title && folder(s.project), status?.branch ?? s.branch))), " ",
        h("button.id", { "data-act": "session", "data-id": s.id, title: "Show only this session" }, short(s.id))),
      status?.summary && h("p.now", {}, summary(status)),
      awaited(status)),
    tree(""),
    h("footer", {},
      h("span.size", {}, size),
      h("span.axis", { title: "Time runs left to right. Long pauses are drawn shorter." },
        h("span", {}, dayAndClock(times[0])),
        h("span", {}, working ? "now" : day(last) === day(times[0]) ? clock(last) : dayAndClock(last)))));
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

/** @param {Lane} agent @param {boolean} working @param {(time: string) => number} place */
function lane(agent, working, place) {
  const { marks = [] } = agent;
  const latest = marks.findLast((each) => each.status !== "discarded" && each.text);
  const from = place(agent.started_at);
  const to = working ? 100 : place(marks.at(-1)?.created_at ?? agent.started_at);
  const earlier = agent.said - marks.length;
  return h(`div.lane${working ? ".at-work" : ""}`, {},
    h("a.who", { ...opens(agent.id), "data-row": "" },
      h("span.dot", { role: "img", "aria-label": working ? "working" : "not working" }),
      h("span.name", {}, name(agent)),
      agent.task && h("span.about", { title: visible(agent.task) }, words(agent.task))),
    h("div.track", {},
      h("span.life", { style: `left: ${from}%; width: ${Math.max(0, to - from)}%` }),
      marks.map((each) => mark(each, agent, place(each.created_at)))),
    h("p.latest", {}, earlier > 0 && h("span.earlier", {}, `${number(earlier)} earlier not drawn · `), latest && words(flattened(latest.text))));
}

/** @param {Mark} entry @param {Lane} agent @param {number} at */
function mark(entry, agent, at) {
  const label = visible(dotted(clock(entry.created_at), role(agent), entry.evidence, entry.claim && `claim ${entry.claim}`, entry.text));
  const shape = known(entry.evidence);
  return h(`a.mark.${shape}`, { ...opens(entry.id), "data-key": entry.id, tabindex: "-1", title: label, "aria-label": label, style: `left: ${at}%` }, icon(shape));
}
