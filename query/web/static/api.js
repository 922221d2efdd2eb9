// Questions to the server.

import { encode } from "./address.js";

/** @import {Named, Params} from "./types.js" */

const patience = 20_000; // milliseconds; the server gives a request 15 seconds

/** A Refusal is the server's answer that a question is wrong, so that asking again would not help. */
export class Refusal extends Error {
  /** @param {number} status @param {{error: string, candidates?: Named[], ambiguous?: boolean}} body */
  constructor(status, body) {
    super(body.error);
    this.status = status;
    this.body = body;
  }
}

/** @param {Error} error @returns {never} */
function unreachable(error) {
  if (error.name === "TimeoutError") throw new Error(`The server gave no answer in ${patience / 1000} seconds.`);
  throw new Error("The server cannot be reached. Is it still running?");
}

/**
 * Asks the API. Ids go in the query, because a browser would rewrite one such as ".." in a path.
 * @param {string} path
 * @param {Params} [params]
 * @returns {Promise<any>}
 */
export async function ask(path, params = {}) {
  const response = await fetch(`api/${path}?${encode(params)}`, { signal: AbortSignal.timeout(patience) }).catch(unreachable);
  const text = await response.text().catch(unreachable);
  if (!response.headers.get("Content-Type")?.includes("json")) {
    throw new Error(`Something other than kithdb answered, with the status ${response.status}.`);
  }
  const body = JSON.parse(text);
  if (response.ok) return body;
  throw [400, 404].includes(response.status) ? new Refusal(response.status, body) : new Error(body.error);
}

/**
 * Returns an ask that has some parameters already, and that asks no question twice.
 * @param {Params} given
 * @param {Map<string, unknown>} answers
 * @returns {typeof ask}
 */
export function asker(given, answers) {
  return async (path, params = {}) => {
    const question = `${path}?${encode({ ...given, ...params })}`;
    if (!answers.has(question)) answers.set(question, await ask(path, { ...given, ...params }));
    return answers.get(question);
  };
}
