// The server's calls, and the shapes that they answer with.

import { call } from "./connection.js";

/**
 * @typedef {{status: string, kind?: string, scope?: string, command?: string, own?: boolean, was?: string, prose_only?: boolean,
 *   weakened?: boolean}} Verification
 * @typedef {{path: string, test?: string, how: string, from?: number, to?: number, accepted?: boolean}} Weakening
 * @typedef {{team?: boolean, operator?: string, operator_unconfirmed?: boolean}} Owner
 * @typedef {Owner & {id: string, kind: "note"|"answer"|"verdict", author?: string, did?: string, uri?: string, text: string, marks?: string[],
 *   emoji?: string, model?: string, effort?: string, agent_type?: string, parent?: string, created_at: string, status?: string,
 *   failure?: string, branch?: string, project?: string, tree?: string, claim?: string, claim_reason?: string, imported?: boolean,
 *   review?: {resolution: string, via: string, at: string}, verification?: Verification, weakened?: Weakening[],
 *   destination?: {project: string, server: string}}} Entry
 * @typedef {Owner & {did?: string, handle?: string, session_id: string, agent_id?: string, agent_type?: string, harness?: string,
 *   parent?: string, server?: string, project?: string, status: string, task?: string, started_at: string}} Account
 * @typedef {Account & {id: string, began_in: string, started_by?: string, working: boolean}} Agent
 * @typedef {{id: string, project: string, started_at: string, title?: string, branch?: string}} Session
 * @typedef {{entries: Entry[], older: boolean, agents: Agent[], projects: string[], sessions: Session[]}} Board
 *
 * @typedef {{need: string, entry?: Entry, reason?: string, since: string}} Doubt
 * @typedef {Owner & {session_id: string, did?: string, project: string, branch?: string, title?: string, activity?: string,
 *   detail?: string, asks?: string, needs?: string[], items?: string[], since: string, attention: string[], claim?: string, runs?: {source: string, run: string}[],
 *   shares_no_verdicts?: boolean, resume: string, needs_person: boolean, doubts?: Doubt[], more_doubts?: number,
 *   summary?: {status: string, text: string}}} Status
 * @typedef {{id: string, need: string, project?: string, branch?: string}} Notice
 * @typedef {{revision: string, needy: number, working: number, sessions: Status[], teammates: Status[], held: number, drafts: Entry[],
 *   notices: Notice[]}} Overview
 * @typedef {{total: number} & Record<"evidence"|"claim"|"project"|"branch"|"agent"|"operator", Record<string, number>>} Counts
 * @typedef {{id: string, created_at: string, status?: string, evidence?: string, claim?: string, text: string}} Mark
 * @typedef {Agent & {said: number, marks?: Mark[]}} Lane
 * @typedef {Session & {agents: number, lanes: Lane[]}} Laned
 *
 * @typedef {{agent: Account, parents?: Account[], transcript?: string, transcript_gone?: boolean, resume?: string, dir_gone?: boolean}} Profile
 * @typedef {{kind: string, scope: string, command?: string, result: string, reason?: string, began: string, basis?: string,
 *   freshness?: string, own: boolean, did?: string, agent_id?: string, agent_type?: string}} Check
 * @typedef {{tag?: string, text?: string, href?: string, start?: number, align?: string, children?: Rich[]}} Rich
 * @typedef {{server?: string, warning?: string, beyond_recall: string}} Retraction
 * @typedef {Entry & Profile & {git?: {worktree?: string, branch?: string, head?: string}, checks?: Check[], edited?: string[],
 *   left_failing?: string, sequel?: string, uncommitted?: string[], unseen?: string, signature: {status: string, detail: string}, body?: Rich[], retraction?: Retraction}} Claim
 * @typedef {Profile & {session?: Status, entries: Entry[], older: boolean}} Timeline
 * @typedef {Record<string, string>} Query
 */

/** @param {string} method @param {string} path */
const json = async (method, path) => JSON.parse((await call(method, path)).body);

/** @param {string} tag of the overview in hand @returns {Promise<{overview: Overview, tag: string} | null>} null if nothing has changed */
export async function fetchOverview(tag) {
  const reply = await call("GET", "overview", tag ? { "If-None-Match": tag } : {});
  if (reply.status === 304) return null;
  return { overview: { sessions: [], teammates: [], drafts: [], notices: [], ...JSON.parse(reply.body) }, tag: reply.tag };
}

/** @returns {Board} */
export const emptyBoard = () => ({ entries: [], older: false, agents: [], projects: [], sessions: [] });

/** @param {Query} query @returns {Promise<Board>} */
export const fetchBoard = async (query) => ({ ...emptyBoard(), ...(await json("GET", `board?${new URLSearchParams(query)}`)) });

/** @param {Query} query @returns {Promise<Counts>} */
export const fetchCounts = (query) => json("GET", `counts?${new URLSearchParams(query)}`);

/** @param {string[]} sessions @returns {Promise<Laned[]>} */
export const fetchLanes = (sessions) => json("GET", `lanes?${new URLSearchParams(sessions.map((id) => ["session", id]))}`);

/** @param {string} id @returns {Promise<Claim | Timeline>} */
export const fetchSheet = (id) => json("GET", `sheet/${encodeURIComponent(id)}`);

/** @param {string} id @param {"approve" | "discard"} verdict @returns {Promise<Entry>} */
export const review = (id, verdict) => json("POST", `review/${encodeURIComponent(id)}/${verdict}`);

/** @param {string} id @returns {Promise<{owed?: string}>} */
export const retract = (id) => json("POST", `retract/${encodeURIComponent(id)}`);

/** @param {"ack" | "unack"} change @param {string[]} items */
export const changeItems = (change, items) => json("POST", `${change}?${new URLSearchParams(items.map((item) => ["item", item]))}`);
