// The first view: the top level as a picture to zoom into, and the levels in figures.

import { address } from "../address.js";
import { count, countCommunities, fixed, whole } from "../format.js";
import { anchor, columns, heading, notice, section } from "../page.js";
import { communityTable, table } from "../tables.js";
import { bridgesSection } from "./communities.js";
import { askTree, partsSection } from "./levels.js";

/** @import {Level, Page, Scored, Stretch, Tree, View} from "../types.js" */

/** @type {View} */
export async function overview(place, context) {
  const { info, fit, level, ask } = context;
  /** @type {[Tree, Stretch, Page<Level>, Page<Scored>]} */
  const [tree, largest, levels, bridges] = await Promise.all([
    askTree(context, "tree"), ask("largest", { limit: 10 }), ask("levels"), ask("bridges", { limit: 5 }),
  ]);
  const found = `${countCommunities(fit.k)}${fit.levels > 1 ? ` on level ${fit.level}` : ""}`;
  heading(place, info.store, [count(fit.nodes, "node"), count(fit.edges, "link"), found]);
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
