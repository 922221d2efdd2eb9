// One community: what is inside it, what sets it apart, and what it is linked to.

import { offsetOf } from "../address.js";
import { Refusal } from "../api.js";
import { brief, count, fixed, percent, whole } from "../format.js";
import { isNamed, leadersOf, numberOf, titleOf, toCommunity, toNode } from "../names.js";
import { anchor, columns, figures, heading, note, section } from "../page.js";
import { drawMap } from "../pictures/map.js";
import { colours, drawNodes } from "../pictures/nodes.js";
import { hue } from "../pictures/palette.js";
import { communityKey } from "../pictures/zoom.js";
import { communityTable, nodeColumn, pager, table } from "../tables.js";
import { askTree, partsSection, trail } from "./levels.js";

/** @import {Community, CommunityMap, Neighborhood, Page, Place, Trait, Tree, View, Weighted} from "../types.js" */

const pageSize = 20;

/** @param {Place} place @param {Trait[]} traits */
function aboutSection(place, traits) {
  const box = section(place, "What sets it apart");
  for (const { property, value, share, lift, sampled } of traits) {
    const item = box.append("div").attr("class", "trait");
    item.append("bdi").attr("title", value).text(value);
    item.append("b").text(`${sampled ? "about " : ""}${percent(share)}`);
    item.append("div").attr("class", "meter").style("--share", `${100 * share}%`);
    note(item, `${property}, ${brief(Number(lift.toPrecision(2)))} times as common as in the whole graph`);
  }
}

/** @param {Place} place @param {Community} c */
function summary(place, c) {
  const leaders = section(place, "Led by").append("ol").attr("class", "leaders");
  leadersOf(c).forEach((leader) => anchor(leaders.append("li"), toNode(leader)));
  if (c.about?.length) aboutSection(place, c.about);
  figures(place.append("section"), [
    ["Density", percent(c.density), "The share of its pairs of members that are linked."],
    ["Conductance", fixed(c.conductance, 2), "The share of its members' links that leave it."],
  ]);
}

/** @param {Place} place @param {number} level @param {Community} c @param {Neighborhood} core */
function coreSection(place, level, c, core) {
  const box = section(place, core.nodes.length < c.size ? `${core.nodes.length} of its best-linked members` : "Its members and their links");
  drawNodes(box, core, { shows: communityKey(level, c.community), level, colour: colours(core.nodes, [c.community]), centred: false });
}

/** @param {Place} place @param {number} level @param {number} n @param {CommunityMap} map */
function linksSection(place, level, n, map) {
  const box = section(place, "The communities that it is linked to most");
  const rows = map.ties.filter((t) => t.a === n || t.b === n)
    .map((t) => ({ ...t, other: /** @type {Community} */ (map.communities.find((c) => c.community === t.a + t.b - n)) }));
  const roughly = (/** @type {boolean} */ estimated, /** @type {number} */ value) => `${estimated ? "≈ " : ""}${whole(value)}`;
  if (rows.length > 0) drawMap(box, level, map, n);
  table(box, rows, [
    { name: "No.", cell: (t) => [{ ...toCommunity(level, t.other), text: String(t.other.community) }] },
    { name: "Led by", kind: "text", cell: (t) => leadersOf(t.other).slice(0, 2).map(toNode) },
    { name: "Links", kind: "number", cell: (t) => roughly(map.sampled && !map.counted, t.links) },
    { name: "Shared members", kind: "number extra", cell: (t) => (t.shared > 0 ? roughly(map.sampled, t.shared) : "") },
  ], "No link leaves it.");
}

/** @type {View} */
export async function community(place, context) {
  const { fit, level, params, ask } = context;
  const n = Number(params.get("n") || NaN);
  const { numbers } = fit.hierarchy[level];
  if (!Number.isInteger(n) || n < 0 || n >= numbers) {
    throw new Refusal(404, { error: `On level ${level}, fit ${fit.name} numbers its communities from 0 to ${numbers - 1}.` });
  }
  /** @type {[Tree, CommunityMap, Page<Weighted>]} */
  const [tree, map, members] = await Promise.all([
    askTree(context, `communities/${n}/tree`),
    ask(`communities/${n}/map`),
    ask(`communities/${n}/members`, { offset: offsetOf("offset"), limit: pageSize }),
  ]);
  const [c, ...above] = tree.path;
  if (c.size === 0) throw new Refusal(404, { error: `Community ${n} of level ${level} has no members any more.` });
  let what = isNamed(c) ? `${numberOf(c)} on level ${level}` : `Level ${level}`;
  if (c.remainder) what = "The small components that the ceiling on K left over";
  heading(place, titleOf(c, 2), [what, count(c.size, "member"), `${count(c.links, "link")} inside`], trail(context, above));
  const [left, right] = columns(place);
  if (tree.parts) await partsSection(left, context, communityKey(level, n), tree.parts, tree.inner);
  else coreSection(left, level, c, await ask(`communities/${n}/core`));
  summary(right, c);
  if (tree.parts) communityTable(section(left, `Its parts on level ${tree.parts.level}`), tree.parts.level, tree.parts.items, hue);
  linksSection(left, level, n, map);
  const box = section(right, "Members");
  pager(box, "offset", members, pageSize, c.size);
  table(box, members.items, [nodeColumn, { name: "Share", kind: "number", cell: (m) => percent(m.weight) }], "There are no more members.");
}
