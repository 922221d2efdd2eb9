// The communities of one level: their map, their list and the nodes that bridge them.

import { offsetOf } from "../address.js";
import { countCommunities, fixed } from "../format.js";
import { columns, heading, levelChoice, note, section } from "../page.js";
import { drawMap } from "../pictures/map.js";
import { communityTable, nodeColumn, pager, table } from "../tables.js";

/** @import {CommunityMap, Page, Place, Scored, Stretch, View} from "../types.js" */

const pageSize = 25;

/** @param {Place} place @param {number} level @param {Scored[]} bridges */
export function bridgesSection(place, level, bridges) {
  const box = section(place, `Bridges on level ${level}`, "Bridgeness is a node's number of links, times how evenly it is shared among communities.");
  table(box, bridges, [nodeColumn, { name: "Bridgeness", kind: "number", cell: (b) => fixed(b.score, 1) }], "No node has a share in two communities.");
}

/** @type {View} */
export async function communities(place, context) {
  const { fit, level, ask } = context;
  /** @type {[Stretch, CommunityMap, Page<Scored>]} */
  const [page, map, bridges] = await Promise.all([
    ask("largest", { offset: offsetOf("offset"), limit: pageSize }), ask("map"), ask("bridges", { limit: 15 }),
  ]);
  const { k, modularity } = fit.hierarchy[level];
  heading(place, "Communities", [`${countCommunities(k)} on level ${level}`, modularity === null ? "" : `modularity ${fixed(modularity, 3)}`]);
  levelChoice(place.select(".heading"), context);
  const [left, right] = columns(place);
  drawMap(section(left, map.communities.length < page.total ? `Links among the largest ${map.communities.length}` : "Links among them"), level, map);
  bridgesSection(right, level, bridges.items);
  const box = section(place, "By size");
  pager(box, "offset", page, pageSize, page.total);
  communityTable(box, level, page.items);
  note(box, "Density is the share of its pairs of members that are linked. Conductance is the share of its members' links that leave it.");
}
