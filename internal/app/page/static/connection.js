// The connection to `byline serve`. Its token dies with the server, so after a restart only a fresh link gets in.

const patience = 15_000;
const tokenName = "byline.token";

/** The server answered, and said no. */
export class Refusal extends Error {}

/** There is no connection: nothing answers, or what answers accepts no token that this tab has. */
export class Offline extends Error {
  /** @param {"lost" | "locked"} why */
  constructor(why) {
    super("byline serve cannot be reached");
    this.why = why;
  }
}

/** @typedef {{token: string, mark: string}} Pass the server puts its mark on each answer, and is never sent it */

/** Set while the server is known to be byline. @type {Pass | undefined} */
let pass;
let version = "";
/** The tokens that the person has brought, and that are yet to be tried. @type {Set<string>} */
const offered = new Set();
/** The tokens that are out of date, and so are not sent again. @type {Set<string>} */
const refused = new Set();
/** The mark of the server that first took each token. @type {Map<string, string>} */
const marks = new Map();

/** A browser may refuse storage, and the page then works until it is reloaded. @template T @param {() => T} use */
export function ifAllowed(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/** @param {string | null | undefined} token */
export function offer(token) {
  if (token) offered.add(token);
}

/** @param {() => void} changed is called when another tab has opened a fresh link */
export const watchOtherTabs = (changed) => addEventListener("storage", (event) => event.key === tokenName && changed());

/** @param {string} method @param {string} path @param {Record<string, string>} [headers] */
async function send(method, path, headers) {
  try {
    const response = await fetch(`/api/${path}`, {
      method,
      headers,
      cache: "no-store",
      redirect: "error",
      referrerPolicy: "strict-origin", // under no-referrer, a POST may say "Origin: null"
      signal: AbortSignal.timeout(patience),
    });
    const header = (/** @type {string} */ name) => response.headers.get(name) ?? "";
    return { status: response.status, mark: header("Byline-Mark"), tag: header("ETag"), body: await response.text() };
  } catch {
    throw new Offline("lost");
  }
}

/** Calls the API. Once a call has failed, none is sent until connect has worked. @param {string} method @param {string} path @param {Record<string, string>} [headers] */
export async function call(method, path, headers) {
  const used = pass;
  if (!used) throw new Offline("lost");
  const reply = await send(method, path, { ...headers, Authorization: `Bearer ${used.token}` }).catch(() => undefined);
  if (reply?.mark !== used.mark) {
    if (pass === used) pass = undefined;
    throw new Offline("lost");
  }
  if (reply.status >= 400) throw new Refusal(reply.body.trim());
  return reply;
}

/** Makes sure that there is a connection, or throws Offline. */
export async function connect() {
  if (pass) return;
  const stored = ifAllowed(() => [sessionStorage.getItem(tokenName), localStorage.getItem(tokenName)]) ?? [];
  for (const token of [...offered, ...marks.keys(), ...stored]) {
    if (!token || refused.has(token) || !/^[\w-]+$/.test(token)) continue;
    if (await signIn(token)) return;
    refused.add(token);
  }
  throw new Offline("locked");
}

/** @param {string} token */
async function signIn(token) {
  const reply = await send("GET", "version", { Authorization: `Bearer ${token}` });
  if (reply.status >= 500) throw new Offline("lost"); // a proxy, with nothing behind it
  if (reply.status !== 200 || !reply.mark) return false;
  // Another program on the port may take any token, but it does not know the mark.
  if (marks.has(token) && marks.get(token) !== reply.mark) return false;
  marks.set(token, reply.mark);
  offered.clear();
  ifAllowed(() => {
    sessionStorage.setItem(tokenName, token);
    localStorage.setItem(tokenName, token); // which revives the other tabs
  });
  if (version && reply.body !== version) location.reload();
  version = reply.body;
  pass = { token, mark: reply.mark };
  return true;
}
