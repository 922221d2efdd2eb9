// The server's answers, and the addresses of the explorer's own views.

/**
 * @typedef {{community: number, weight: number, member: boolean}} Membership
 * @typedef {{id: string, degree: number, memberships: Membership[], bridgeness: number, popularity?: number}} Node
 * @typedef {{community: number, size: number, links: number, density: number, leaders: string[], remainder?: boolean}} Community
 * @typedef {{a: number, b: number, shared: number, links: number}} Tie
 * @typedef {{communities: Community[], ties: Tie[], sampled: boolean, counted: boolean}} CommunityMap
 * @typedef {{pass: number, objective: number, change: number}} Pass
 * @typedef {{from: number, to: number, rate: number, links: number}} Block
 * @typedef {{name: string, model: string, published: boolean, k: number, numbers: number, passes: number,
 *   converged: boolean, seconds: number, nodes: number, edges: number, memberships: number, covered_nodes: number,
 *   blocks: boolean, form?: string, older_graph: boolean, notes?: string[], heldout?: {auc: number, pairs: string}}} Fit
 * @typedef {{store: string, nodes: number, edges: number, fits: Fit[]}} Info
 * @typedef {Record<string, string | number>} Params
 * @typedef {{info: Info, fit: Fit, params: URLSearchParams}} Context
 */

/**
 * @template T
 * @typedef {{items: T[], next: number | null}} Page
 */

/** @param {Params} params */
function encode(params) {
  return new URLSearchParams(Object.entries(params).map(([name, value]) => [name, String(value)])).toString();
}

/**
 * Asks the API. Ids go in the query, because a browser would rewrite one such as ".." in a path.
 * @param {string} path
 * @param {Params} [params]
 * @returns {Promise<any>}
 */
export async function ask(path, params = {}) {
  const response = await fetch(`api/${path}?${encode(params)}`).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

/** @returns {{view: string, params: URLSearchParams}} */
export function here() {
  const [view, query] = location.hash.replace(/^#\/?/, "").split("?");
  return { view, params: new URLSearchParams(query) };
}

/**
 * Returns the address of a view, which stays with the fit that the present one names.
 * @param {string} view
 * @param {Params} [params]
 */
export function address(view, params = {}) {
  const fit = here().params.get("fit");
  const query = encode(fit ? { fit, ...params } : params);
  return `#/${view}${query && "?"}${query}`;
}
