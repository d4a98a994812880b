// Talks to the daemon.

/** The daemon has answered, but with an error. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {string} route
 * @param {number} seconds
 * @param {{method?: string, body?: string, headers?: Record<string, string>}} options
 */
async function request(route, seconds, options) {
  // A relative address would inherit a password from the page's own, which fetch() refuses.
  const reply = await fetch(new URL(`api/v1/${route}`, location.origin + location.pathname), {
    ...options,
    headers: { "X-Requested-With": "page", ...options.headers },
    signal: AbortSignal.timeout(1000 * seconds),
  });
  if (reply.ok) return reply.json();
  const body = await reply.json().catch(() => ({ error: `the reply has the status ${reply.status}` }));
  throw new Refusal(reply.status, body.error);
}

/** @typedef {{state: State, nodes: Nodes, overview: Overview, history: Journal, series: Trends, details: Details, ask: Answer}} Documents */

/**
 * @template {keyof Documents} Route
 * @param {Route} route
 * @param {Record<string, string>} parameters
 * @returns {Promise<Documents[Route]>}
 */
export function read(route, parameters = {}) {
  return request(`${route}?${new URLSearchParams(parameters)}`, route === "state" ? 10 : 120, {});
}

/**
 * @param {"approve" | "reject" | "pause" | "resume"} route
 * @param {string} token
 * @param {Record<string, string>} body
 * @returns {Promise<unknown>}
 */
export function post(route, token, body) {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  return request(route, 120, { method: "POST", headers, body: JSON.stringify(body) });
}

/**
 * Says what went wrong with a request, as a sentence.
 * @param {unknown} error
 */
export function inWords(error) {
  if (!(error instanceof Refusal)) return "evenkeel does not answer.";
  if (error.status === 401) return "The token is wrong, or has changed. Reload the page to log in again.";
  return error.message.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, ".");
}
