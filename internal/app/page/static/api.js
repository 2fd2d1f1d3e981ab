// The server's three calls, and the shapes that they answer with.

/**
 * @typedef {{status: string, kind?: string, scope?: string, command?: string, own?: boolean,
 *   was?: string, prose_only?: boolean}} Verification
 * @typedef {{id: string, kind: "note"|"answer", author: string, did?: string, uri?: string, text: string,
 *   emoji?: string, model?: string, effort?: string, created_at: string, status?: string, failure?: string,
 *   review?: {resolution: string, via: string, at: string}, verification?: Verification}} Entry
 * @typedef {{did?: string, handle?: string, session_id: string, agent_id?: string, agent_type?: string,
 *   parent?: string, server?: string, project?: string, status: string, task?: string, started_at: string}} Account
 * @typedef {Account & {id: string, began_in: string, started_by?: string, working: boolean}} Agent
 * @typedef {{id: string, project: string, started_at: string}} Session
 * @typedef {{entries: Entry[], older: boolean, drafts: Entry[], held: number, agents: Agent[],
 *   projects: string[], sessions: Session[]}} Board
 * @typedef {{text: string, project: string, session: string}} Filter
 * @typedef {{agent: Account, parents?: Account[], transcript?: string, transcript_gone?: boolean, resume?: string}} Profile
 * @typedef {{kind: string, scope: string, command?: string, result: string, reason?: string, began: string,
 *   own: boolean, did?: string, agent_id?: string, agent_type?: string}} Check
 * @typedef {Entry & Profile & {git?: {worktree?: string, branch?: string, head?: string}, checks?: Check[],
 *   edited?: string[], uncommitted?: string[], signature: {status: string, detail: string}}} Claim
 * @typedef {Profile & {entries: Entry[]}} Timeline
 */

const token = new URLSearchParams(location.search).get("token");
const patience = 15_000;

/** The server answered, and said no. */
export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message.trim());
    this.status = status;
  }
}

/** @param {string} method @param {string} path @param {Record<string, string>} [headers] */
async function call(method, path, headers) {
  const response = await fetch(`/api/${path}`, {
    method,
    headers: { ...headers, Authorization: `Bearer ${token}` },
    referrerPolicy: "strict-origin", // under no-referrer, a POST may say "Origin: null"
    signal: AbortSignal.timeout(patience),
  });
  if (response.status >= 400) throw new Refusal(response.status, await response.text());
  return response;
}

/** @returns {Board} */
export const emptyBoard = () => ({ entries: [], older: false, drafts: [], held: 0, agents: [], projects: [], sessions: [] });

/**
 * @param {Filter & {since?: string, until?: string}} filter
 * @param {string} [tag] of the board in hand
 * @returns {Promise<{board: Board, tag: string} | null>} null if nothing has changed
 */
export async function fetchBoard(filter, tag) {
  const response = await call("GET", `board?${new URLSearchParams(filter)}`, tag ? { "If-None-Match": tag } : {});
  if (response.status === 304) return null;
  return { board: { ...emptyBoard(), ...(await response.json()) }, tag: response.headers.get("ETag") ?? "" };
}

/** @param {string} id @returns {Promise<Claim | Timeline>} */
export const show = async (id) => (await call("GET", `show/${encodeURIComponent(id)}`)).json();

/** @param {string} id @param {string} verdict "approve" or "discard" @returns {Promise<Entry>} */
export const review = async (id, verdict) => (await call("POST", `review/${encodeURIComponent(id)}/${verdict}`)).json();
