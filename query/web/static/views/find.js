// The nodes that a search finds.

import { count } from "../format.js";
import { heading, note, section } from "../page.js";
import { showSearch } from "../search.js";
import { nodeColumn, table } from "../tables.js";

/** @import {Named, Page, Place, View} from "../types.js" */

const most = 100;
const mostProperties = 4; // that have room as columns

/** @param {Place} place @param {string} title @param {Named[]} nodes */
export function matchesSection(place, title, nodes) {
  const properties = [...new Set(nodes.flatMap((node) => Object.keys(node.properties ?? {})))].slice(0, mostProperties);
  const valueOf = (/** @type {Named} */ node, /** @type {string} */ name) => new Map(Object.entries(node.properties ?? {})).get(name);
  const box = section(place, title);
  table(box, nodes, [
    nodeColumn,
    { name: "Id", kind: "text", cell: (node) => (node.name ? node.id : "") },
    ...properties.map((name) => ({ name, kind: "text extra", cell: (/** @type {Named} */ node) => valueOf(node, name) })),
  ], "No name or id holds that text, whatever its case and accents.");
  return box;
}

/** @type {View} */
export async function find(place, { params, ask }) {
  const text = params.get("text") ?? "";
  /** @type {Page<Named>} */
  const { items } = await ask("find", { text, limit: most + 1 });
  /** @type {Named[] | undefined} */
  const near = items.length > 0 || !text.trim() ? [] : await ask("nodes/-", { id: text }).then(() => [], (error) => error.body?.candidates);
  showSearch(text);
  heading(place, "Search", [`Names and ids that hold “${text.trim()}”`]);
  const box = matchesSection(place, items.length > most ? `The best ${most} matches` : count(items.length, "match", "matches"), items.slice(0, most));
  if (items.length > most) note(box, "There are more. Type more of the name to find them.");
  if (near?.length) matchesSection(place, "Near matches", near);
}
