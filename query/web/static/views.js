// One function for each view. Each fills a place that is not yet on the page.

import { address, ask } from "./api.js";
import { drawBlocks, drawByPass } from "./charts.js";
import { colours, drawMap, drawNeighborhood } from "./network.js";
import { brief, columns, figures, notice, offsetOf, pager, percent, section, table, toCommunity, toNode, whole } from "./page.js";

/**
 * @typedef {import("./page.js").Place} Place
 * @typedef {import("./api.js").Context} Context
 * @typedef {import("./api.js").Community} Community
 * @typedef {import("./api.js").CommunityMap} CommunityMap
 * @typedef {(place: Place, context: Context) => Promise<void>} View
 */

/**
 * @template T
 * @typedef {import("./api.js").Page<T>} Page
 */

/** @param {Place} place @param {Community[]} list @param {number} leaders how many to name */
function communityTable(place, list, leaders) {
  const rows = list.map((c) => [
    [{ ...toCommunity(c.community), text: `${c.community}${c.remainder ? " (remainder)" : ""}` }], whole(c.size), percent(c.density), c.leaders.slice(0, leaders).map(toNode),
  ]);
  table(place, ["Community", "Size", "Density", "Leading members"], rows, "There are no more communities.");
}

/** @param {CommunityMap} map */
function mapNote(map) {
  const estimate = map.counted ? " Links are exact, and shared members are estimated from a sample." : " They are estimated from a sample of its members.";
  return `Each one's strongest ties are drawn.${map.sampled ? estimate : ""}`;
}

/** @type {View} */
async function overview(place, { info, fit }) {
  /** @type {[CommunityMap, Page<{id: string, score: number}>]} */
  const [map, bridges] = await Promise.all([ask("map", { fit: fit.name }), ask("bridges", { fit: fit.name, limit: 5 })]);
  place.append("h1").text(info.store);
  figures(place, {
    Nodes: whole(fit.nodes), Edges: whole(fit.edges), [fit.blocks ? "Blocks" : "Communities"]: whole(fit.k),
    "Further memberships": whole(fit.memberships - fit.covered_nodes), Model: fit.model, "Held-out AUC": fit.heldout?.auc.toFixed(3),
  });
  fit.notes?.forEach((note) => notice(place, `Note: ${note}.`));
  const [left, right] = columns(place);
  const part = map.communities.length < fit.k ? `The largest ${map.communities.length} of ${whole(fit.k)}. ` : "";
  drawMap(section(left, "Map of the communities", part + mapNote(map)), map);
  communityTable(section(right, "Largest communities"), map.communities.slice(0, 10), 2);
  const rows = bridges.items.map((b) => [[toNode(b.id)], b.score.toFixed(1)]);
  table(section(right, "Bridges"), ["Node", "Bridgeness"], rows, "No node has a share in two communities.");
}

/** @type {View} */
async function communities(place, { fit, params }) {
  const stretch = { offset: offsetOf(params), size: 50, total: fit.numbers };
  /** @type {Page<Community>} */
  const page = await ask("communities", { fit: fit.name, offset: stretch.offset, limit: stretch.size });
  place.append("h1").text("Communities");
  const box = place.append("section");
  communityTable(box, page.items, 5);
  pager(box, stretch, (offset) => address("communities", { offset }));
}

/** @type {View} */
async function community(place, { fit, params }) {
  const n = Number(params.get("n"));
  if (!Number.isInteger(n) || n < 0 || n >= fit.numbers) {
    throw new Error(`Fit ${fit.name} numbers its communities from 0 to ${fit.numbers - 1}.`);
  }
  const [offset, size] = [offsetOf(params), 20];
  /** @type {[Community, CommunityMap, Page<{id: string, weight: number}>]} */
  const [c, map, members] = await Promise.all([
    ask(`communities/${n}`, { fit: fit.name }), ask(`communities/${n}/map`, { fit: fit.name }),
    ask(`communities/${n}/members`, { fit: fit.name, offset, limit: size }),
  ]);
  place.append("h1").text(`Community ${n}`);
  if (c.remainder) notice(place, "This is the remainder: the small components that the ceiling on K left over.");
  figures(place, { Members: whole(c.size), "Links inside": whole(c.links), Density: percent(c.density) });
  const [left, right] = columns(place);
  drawMap(section(left, "The communities that it touches most", mapNote(map)), map, n);
  table(section(left, "Leading members"), ["Most links times weight"], c.size ? [[c.leaders.map(toNode)]] : [], "It has none.");
  const box = section(right, "Members");
  table(box, ["Node", "Weight"], members.items.map((m) => [[toNode(m.id)], percent(m.weight)]), "There are no more members.");
  pager(box, { offset, size, total: c.size }, (at) => address("community", { n, offset: at }));
}

/** @type {View} */
async function node(place, { fit, params }) {
  const about = { fit: fit.name, id: params.get("id") ?? "" };
  /** @type {Page<string>} */
  const matches = await ask("nodes", { fit: fit.name, prefix: about.id, limit: 20 });
  if (matches.items[0] !== about.id) {
    place.append("h1").text("No such node");
    notice(place, `The graph has no node with the id “${about.id}”. Ids must match exactly, letter case included.`);
    table(section(place, "Ids that start that way"), ["Node"], matches.items.map((id) => [[toNode(id)]]), "There are none.");
    return;
  }
  /** @type {[{nodes: import("./api.js").Node[], links: [number, number][]}, Page<{id: string, score: number}>, Page<{id: string, probability: number}>?]} */
  const [around, similar, missing] = await Promise.all([
    ask("nodes/-/neighborhood", about), ask("nodes/-/similar", { ...about, limit: 5 }), fit.form && ask("nodes/-/recommend", { ...about, limit: 5 }),
  ]);
  const [own, drawn, colour] = [around.nodes[0], around.nodes.length - 1, colours(around.nodes)];
  place.append("h1").text(own.id);
  figures(place, { Neighbours: whole(own.degree), Bridgeness: own.bridgeness.toFixed(1), Popularity: own.popularity?.toFixed(2) });
  const [left, right] = columns(place);
  const part = drawn < own.degree ? `A sample of ${drawn} of its ${whole(own.degree)} neighbours. ` : "";
  drawNeighborhood(section(left, "Neighbourhood", `${part}Each node is a pie of its communities, sized by its links.`), around, colour);
  const shares = own.memberships.map((m) => [[{ ...toCommunity(m.community), colour: colour.get(m.community) }], percent(m.weight), m.member ? "yes" : "no"]);
  table(section(right, "Memberships"), ["Community", "Weight", "Counts as member"], shares, "It has no community, because the fit saw no link of it.");
  table(section(right, "Similar nodes"), ["Node", "Cosine"], similar.items.map((s) => [[toNode(s.id)], s.score.toFixed(3)]), "No node shares a community with it.");
  if (missing) {
    const rows = missing.items.map((r) => [[toNode(r.id)], brief(r.probability)]);
    table(section(right, "Likeliest missing links"), ["Node", "Probability"], rows, "It is linked to every other node.");
  }
}

/** @type {View} */
async function blocks(place, { info, fit }) {
  place.append("h1").text("Block matrix");
  if (!fit.blocks) {
    notice(place, `Only a block model has one, and ${fit.name} is a fit of ${fit.model}. Make one with: kithdb fit ${info.store} --model vem`);
    return;
  }
  const k = Math.min(fit.numbers, 30);
  /** @type {[Page<import("./api.js").Block>, Page<Community>]} */
  const [cells, list] = await Promise.all([ask("blocks", { fit: fit.name, first: k, limit: k * k }), ask("communities", { fit: fit.name, limit: k })]);
  const [left, right] = columns(place);
  const part = k < fit.numbers ? `The first ${k} of ${fit.numbers} blocks. ` : "";
  drawBlocks(section(left, "Rates of links", `${part}From the block of a row to that of a column.`), cells.items, k);
  communityTable(section(right, "Blocks"), list.items, 2);
}

/** @type {View} */
async function progress(place, { info, fit }) {
  /** @type {Page<import("./api.js").Pass>} */
  const { items } = await ask("trace", { fit: fit.name });
  place.append("h1").text(`Progress of ${fit.name}`);
  figures(place, { Passes: whole(fit.passes), Converged: fit.converged ? "yes" : "no", Seconds: brief(fit.seconds) });
  const [left, right] = columns(place);
  const note = "Higher is better. Each model has its own, and it need not rise in every pass.";
  drawByPass(section(left, "Objective", note), items.map((p) => [p.pass, p.objective]), "The objective by pass", ",~g");
  if (items.some((p) => p.change > 0)) {
    drawByPass(section(left, "Change", "The share of the memberships that moved."), items.map((p) => [p.pass, p.change]), "The change by pass", "~%");
  }
  const rows = info.fits.map((f) => [[{ text: f.name, href: address("progress", { fit: f.name }) }], f.model, whole(f.k), whole(f.passes), brief(f.seconds)]);
  table(section(right, "All fits"), ["Fit", "Model", "K", "Passes", "Seconds"], rows, "");
}

/** @type {Map<string, View>} */
export const views = new Map(Object.entries({ "": overview, communities, community, node, blocks, progress }));
