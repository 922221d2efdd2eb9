// The first view: the top level as a picture to zoom into, and the levels in figures.

import { address, offsetOf } from "../address.js";
import { count, countCommunities, fixed, whole } from "../format.js";
import { anchor, columns, heading, levelChoice, notice, section } from "../page.js";
import { communityTable, table } from "../tables.js";
import { bridgesSection } from "./communities.js";
import { askTree, partsSection } from "./levels.js";

/** @import {Fit, Level, Page, Scored, Stretch, Tree, View} from "../types.js" */

const fewGroups = 12; // which one glance takes in

/**
 * Returns the level that the picture starts on: the top one, unless the default one has few groups and parts to zoom into.
 * @param {Fit} fit
 */
const startOf = (fit) => (fit.level > 0 && fit.k <= fewGroups ? fit.level : fit.levels - 1);

/** @type {View} */
export async function overview(place, context) {
  const { info, fit, level, params, ask } = context;
  const top = params.has("top") ? offsetOf("top") : startOf(fit);
  /** @type {[Tree, Stretch, Page<Level>, Page<Scored>]} */
  const [tree, largest, levels, bridges] = await Promise.all([
    askTree(context, "tree", top), ask("largest", { limit: 10 }), ask("levels"), ask("bridges", { limit: 5 }),
  ]);
  const found = `${countCommunities(fit.k)}${fit.levels > 1 ? ` on level ${fit.level}` : ""}`;
  heading(place, info.store, [count(fit.nodes, "node"), count(fit.edges, "link"), found]);
  levelChoice(place.select(".heading"), { fit, level: top }, "top");
  fit.notes?.forEach((text) => notice(place, `Note: ${text}.`));
  const [left, right] = columns(place);
  if (tree.parts) await partsSection(left, context, "", tree.parts, tree.inner);
  const meaning = "Level 0 is the finest. Modularity nears 1 as more links than chance would give stay inside the communities.";
  table(section(right, "Levels", meaning), levels.items.toReversed(), [
    { name: "Level", cell: (l) => [{ text: `${l.level}${l.default ? " (default)" : ""}`, href: address("communities", { level: l.level }) }] },
    { name: "Groups", kind: "number", cell: (l) => whole(l.k) },
    { name: "Largest", kind: "number", cell: (l) => whole(l.largest ?? 0) },
    { name: "Modularity", kind: "number", cell: (l) => fixed(l.modularity, 3) },
  ], "");
  bridgesSection(right, level, bridges.items);
  const box = section(place, `Largest communities on level ${level}`);
  anchor(box.select(".bar"), { text: `All ${whole(largest.total)}`, href: address("communities") });
  communityTable(box, level, largest.items);
}
