// One node: its communities, its neighbours and the nodes that are like it.

import { changed, offsetOf } from "../address.js";
import { Refusal } from "../api.js";
import { brief, count, fixed, percent, whole } from "../format.js";
import { aboutOf, isNamed, nameOf, titleOf, toCommunity } from "../names.js";
import { choice, columns, figures, heading, levelChoice, note, section } from "../page.js";
import { colours, drawNodes } from "../pictures/nodes.js";
import { nodeKey } from "../pictures/zoom.js";
import { nodeColumn, pager, table } from "../tables.js";
import { matchesSection } from "./find.js";
import { trail } from "./levels.js";

/** @import {Community, Context, Named, Neighborhood, Node, Page, Place, Scored, View, Weighted} from "../types.js" */

const pageSize = 20;
const ranked = 8;

/** @param {Place} place @param {Record<string, string>} properties */
function propertiesSection(place, properties) {
  const list = section(place, "Properties").append("dl").attr("class", "properties");
  for (const [name, value] of Object.entries(properties)) {
    list.append("dt").attr("title", name).text(name);
    list.append("dd").append("bdi").text(value);
  }
}

/** @param {Place} place @param {Context} context @param {Node} own @param {Community[]} groups @param {Map<number, string>} colour */
function membershipsSection(place, context, own, groups, colour) {
  const box = section(place, "Its communities");
  levelChoice(box, context);
  const title = (/** @type {Community} */ c) => (isNamed(c) ? `${c.community}: ${titleOf(c, 2)}` : titleOf(c, 0));
  table(box, own.memberships, [
    { name: "Community", kind: "text", cell: (m, i) => [{ ...toCommunity(context.level, m), text: title(groups[i]), colour: colour.get(m.community) }] },
    { name: "About", kind: "text extra", cell: (_, i) => aboutOf(groups[i], 1) },
    { name: "Share", kind: "number", cell: (m) => (m.member ? percent(m.weight) : `(${percent(m.weight)})`) },
  ], "It has none, because the fit saw no link of it.");
  if (own.memberships.some((m) => !m.member)) note(box, "A share in brackets is too small to make it a member.");
}

/** @param {Place} place @param {Context} context @param {Node} own @param {Page<Weighted>} page @param {string} direction */
function neighborsSection(place, { info }, own, page, direction) {
  const box = section(place, "Neighbours");
  pager(box, "neighbours", page, pageSize, direction === "both" ? own.degree : undefined);
  if (info.directed) {
    choice(box, "Links", ["both", "out", "in"].map((text) => ({
      text,
      href: changed({ direction: text, neighbours: undefined }),
      current: text === direction,
    })));
  }
  table(box, page.items, [
    nodeColumn,
    { name: "Id", kind: "text extra", cell: (n) => (n.name ? n.id : "") },
    { name: "Weight", kind: "number", cell: (n) => (info.weighted ? brief(n.weight) : "") },
  ], "There are none.");
}

/** @param {Place} place @param {string} id @param {Refusal} refusal */
function noSuchNode(place, id, { body }) {
  if (body.ambiguous) heading(place, "Which node?", [`Several nodes have the name “${id}”.`]);
  else heading(place, "No such node", [`No node has the id or name “${id}”.`]);
  if (body.candidates?.length) matchesSection(place, body.ambiguous ? "Nodes of that name" : "Near matches", body.candidates);
}

/** @param {Place} place @param {Context} context @param {Neighborhood} around */
async function show(place, context, around) {
  const { fit, level, params, ask } = context;
  const own = around.nodes[0];
  const { id } = own;
  const direction = params.get("direction") ?? "both";
  /** @type {[Page<Weighted>, Page<Scored>, Page<Named & {probability: number}> | undefined, Community[], Community[]]} */
  const [neighbors, similar, missing, groups, path] = await Promise.all([
    ask("nodes/-/neighbors", { id, direction, offset: offsetOf("neighbours"), limit: pageSize }),
    ask("nodes/-/similar", { id, level: 0, limit: ranked }),
    fit.form ? ask("nodes/-/recommend", { id, limit: ranked }) : undefined,
    Promise.all(own.memberships.map((m) => ask(`communities/${m.community}`))),
    Promise.all(own.path.map((n, on) => ask(`communities/${n}`, { level: on }))),
  ]);
  const colour = colours(around.nodes, own.memberships.map((m) => m.community));
  heading(place, nameOf(own), [nameOf(own) === id ? "Node" : `Node ${id}`, count(own.degree, "neighbour")], trail(context, path));
  const [left, right] = columns(place);
  const drawn = around.nodes.length - 1;
  const picture = section(left, drawn < own.degree ? `${drawn} of its ${whole(own.degree)} neighbours` : "Its neighbours and their links");
  drawNodes(picture, around, { shows: nodeKey(id), level, colour, centred: true });
  note(picture, `Each node is a pie of its communities on level ${level}, sized by its links.`);
  if (own.properties) propertiesSection(right, own.properties);
  membershipsSection(right, context, own, groups, colour);
  figures(right.append("section"), [
    ["Bridgeness", fixed(own.bridgeness, 1), "Its number of links, times how evenly it is shared among communities. Within one community it is 0."],
    ["Popularity", fixed(own.popularity, 2), "How much likelier its links are than its communities alone explain. At the mean degree it is about 1."],
  ]);
  neighborsSection(left, context, own, neighbors, direction);
  table(section(right, "Similar nodes", "By the cosine of their shares in the finest communities."), similar.items,
    [nodeColumn, { name: "Similarity", kind: "number", cell: (s) => fixed(s.score, 3) }], "No node shares a community with it.");
  if (missing) {
    table(section(right, "Likeliest missing links"), missing.items,
      [nodeColumn, { name: "Probability", kind: "number", cell: (r) => percent(r.probability) }], "There are none.");
  }
}

/** @type {View} */
export async function node(place, context) {
  const id = context.params.get("id") ?? "";
  let around;
  try {
    around = await context.ask("nodes/-/neighborhood", { id });
  } catch (error) {
    if (!(error instanceof Refusal && error.status === 404)) throw error;
    noSuchNode(place, id, error);
    return;
  }
  await show(place, context, around);
}
