// The shapes of the server's answers, and of what the views are given. Only the type checker reads this file.

/**
 * @typedef {{id: string, name?: string, properties?: Record<string, string>}} Named
 * @typedef {Named & {weight: number}} Weighted
 * @typedef {Named & {score: number}} Scored
 * @typedef {{community: number, weight: number, member: boolean, remainder?: boolean}} Membership
 * @typedef {Named & {degree: number, memberships: Membership[], path: number[], bridgeness: number, popularity?: number}} Node
 * @typedef {{nodes: Node[], links: [number, number][]}} Neighborhood
 * @typedef {{property: string, value: string, share: number, lift: number, sampled?: boolean}} Trait
 * @typedef {{community: number, size: number, links: number, density: number, conductance: number | null, parent: number | null,
 *   leaders: string[], leader_names?: string[], about?: Trait[], remainder?: boolean}} Community
 * @typedef {Page<Community> & {level: number, total: number, rest: number}} Stretch
 * @typedef {{path: Community[], parts: Stretch | null, inner: (Stretch | null)[]}} Tree
 * @typedef {{a: number, b: number, shared: number, links: number}} Tie
 * @typedef {{communities: Community[], ties: Tie[], sampled: boolean, counted: boolean}} CommunityMap
 * @typedef {{pass: number, objective: number, change: number}} Pass
 * @typedef {{from: number, to: number, rate: number, links: number}} Block
 * @typedef {{step: number, cells: Block[]}} Matrix
 * @typedef {{level: number, k: number, numbers: number, largest?: number, modularity: number | null, default: boolean}} Level
 * @typedef {{name: string, model: string, created: string, k: number, level: number, levels: number, hierarchy: Level[],
 *   modularity: number | null, passes: number, converged: boolean, seconds: number, nodes: number, edges: number, blocks: boolean,
 *   form?: string, older_graph: boolean, notes?: string[], heldout?: {auc: number}}} Fit
 * @typedef {{store: string, directed: boolean, weighted: boolean, fits: Fit[]}} Info
 */

/**
 * @template T
 * @typedef {{items: T[], next: number | null}} Page
 */

/**
 * @typedef {d3.Selection<any, any, any, any>} Place
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 * @typedef {Record<string, string | number | undefined>} Params
 * @typedef {{text: string, href: string, colour?: string, badge?: string}} Link
 *
 * @typedef {object} Context
 * @property {Info} info
 * @property {Fit} fit
 * @property {number} level
 * @property {URLSearchParams} params of the address
 * @property {(path: string, params?: Params) => Promise<any>} ask asks the API about this fit and level
 *
 * @typedef {(place: Place, context: Context) => Promise<void>} View fills a place that is not yet on the page
 */

export {};
