// The connection to `byline serve`: the token, and the way back after a restart.
//
// Storage only ever holds a token, which dies with its server. The ticket that
// outlives a restart stays in this module's memory. ticket.go has its protocol.

const patience = 15_000;
const renewTicketAfter = 24 * 3600_000;
const tokenName = "byline.token";

/** The server answered, and said no. */
export class Refusal extends Error {}

/** There is no connection: nothing answers, no token is accepted, or what answers cannot prove that it is byline. */
export class Offline extends Error {
  /** @param {"lost" | "locked" | "stranger"} why */
  constructor(why) {
    super("byline serve cannot be reached");
    this.why = why;
  }
}

/** @typedef {{token: string, mark: string}} Pass the server puts its mark on each answer, and is never sent it */

/** Set while the server is known to be byline. @type {Pass | undefined} */
let pass;
/** @type {Pass | undefined} */
let lastPass;
/** @type {{id: string, key: CryptoKey, at: number} | undefined} */
let ticket;
let version = "";
/** The tokens that are yet to be tried. @type {string[]} */
const offered = [];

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
  if (token && /^[\w-]+$/.test(token) && !offered.includes(token)) offered.push(token);
}

/** Offers the tokens that this tab and others have kept, now and whenever another opens a new link. @param {() => void} changed */
export function offerStoredTokens(changed) {
  offer(ifAllowed(() => sessionStorage.getItem(tokenName)));
  offer(ifAllowed(() => localStorage.getItem(tokenName)));
  addEventListener("storage", (event) => {
    if (event.key !== tokenName || pass) return;
    offer(event.newValue);
    changed();
  });
}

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
  if (pass && ticket && Date.now() - ticket.at > renewTicketAfter) await keepTicket((await call("GET", "ticket")).body);
  while (!pass && offered.length > 0) {
    // Other tabs get only a token that the person brought, and never one that a ticket won.
    if (await signIn(offered[0])) ifAllowed(() => localStorage.setItem(tokenName, offered[0]));
    offered.shift();
  }
  if (pass) {
    offered.length = 0;
    return;
  }
  // Over plain HTTP to another machine a browser has no cryptography, and so only the same server will do.
  const again = ticket ? await redeem(ticket) : lastPass;
  if (!again || !(await signIn(again.token, again.mark))) throw new Offline(lastPass ? "stranger" : "locked");
}

/** @param {string} token @param {string} [mark] the one that the server must show */
async function signIn(token, mark) {
  const reply = await send("GET", "ticket", { Authorization: `Bearer ${token}` });
  if (reply.status !== 200 || !reply.mark || (mark && reply.mark !== mark)) return false;
  ifAllowed(() => sessionStorage.setItem(tokenName, token));
  await keepTicket(reply.body);
  pass = lastPass = { token, mark: reply.mark };
  return true;
}

/** @param {string} base64 */
const bytes = (base64) => Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));

/** @param {string} json */
async function keepTicket(json) {
  /** @type {{id: string, secret: string, version: string}} */
  const issued = JSON.parse(json);
  if (version && issued.version !== version) location.reload();
  version = issued.version;
  if (!isSecureContext) return;
  ticket = { id: issued.id, at: Date.now(), key: await crypto.subtle.importKey("raw", bytes(issued.secret), "AES-GCM", false, ["decrypt"]) };
}

/** @param {{id: string, key: CryptoKey}} held @returns {Promise<Pass | undefined>} nothing unless the server proves itself */
async function redeem({ id, key }) {
  const challenge = crypto.randomUUID();
  const reply = await send("POST", `reconnect?${new URLSearchParams({ ticket: id, challenge })}`);
  if (reply.status >= 500) throw new Offline("lost"); // a proxy, with nothing behind it
  try {
    const sealed = bytes(JSON.parse(reply.body));
    const how = { name: "AES-GCM", iv: sealed.slice(0, 12), additionalData: new TextEncoder().encode(challenge) };
    return JSON.parse(new TextDecoder().decode(await crypto.subtle.decrypt(how, key, sealed.slice(12))));
  } catch {
    return undefined;
  }
}
