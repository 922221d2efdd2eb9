// What the overview and a community's view share: the picture of the parts, and the way back up.

import { address, offsetOf } from "../address.js";
import { count, countCommunities, whole } from "../format.js";
import { isNamed, leadersOf, titleOf, toCommunity } from "../names.js";
import { note, section } from "../page.js";
import { drawTreemap } from "../pictures/treemap.js";
import { communityKey } from "../pictures/zoom.js";
import { pager } from "../tables.js";

/** @import {Community, Context, Link, Neighborhood, Place, Stretch, Tree} from "../types.js" */

const tiles = 40; // of one picture; more would have no room for their names
const fewTiles = 16;

/** @param {Context} context @param {string} path @param {number} [top] the level to start on @returns {Promise<Tree>} */
export const askTree = ({ ask }, path, top) => ask(path, { top, offset: offsetOf("parts"), limit: tiles });

/**
 * Returns the members that the tiles of a picture name: their leaders, or more where the tiles are few and so have room.
 * @param {Context} context
 * @param {Stretch} parts
 * @param {Tree["inner"]} inner
 */
async function askMembers({ ask }, parts, inner) {
  const leaves = parts.items.flatMap((part, i) => (inner[i]?.items ?? [part]).map((c) => ({ level: (inner[i] ?? parts).level, n: c.community })));
  const cores = new Map(await Promise.all((leaves.length > fewTiles ? [] : leaves).map(async ({ level, n }) => {
    /** @type {Neighborhood} */
    const core = await ask(`communities/${n}/core`, { level });
    return /** @type {const} */ ([communityKey(level, n), core.nodes]);
  })));
  return (/** @type {number} */ level, /** @type {Community} */ c) => cores.get(communityKey(level, c.community)) ?? (isNamed(c) ? leadersOf(c) : []);
}

/** @param {Place} place @param {Context} context @param {string} shows @param {Stretch} parts @param {Tree["inner"]} inner */
export async function partsSection(place, context, shows, parts, inner) {
  const k = Math.min(parts.total, context.fit.hierarchy[parts.level].k);
  const box = section(place, `${countCommunities(k)} on level ${parts.level}${k < parts.total ? ", and a remainder" : ""}`);
  pager(box, "parts", parts, tiles, parts.total);
  if (parts.items.length === 0) {
    note(box, "There are no more communities.");
    return;
  }
  drawTreemap(box, shows, parts, inner, await askMembers(context, parts, inner));
  const later = parts.total - offsetOf("parts") - parts.items.length;
  const rest = later > 0 ? ` The pages that follow have ${whole(later)} more, with ${count(parts.rest, "member")}.` : "";
  const within = inner.find(Boolean);
  note(box, `Choose a tile to zoom in. Area is size${within ? `, and the inner tiles are of level ${within.level}` : ""}.${rest}`);
}

/**
 * Returns the way from the whole graph down to a community.
 * @param {Context} context
 * @param {Community[]} path one community for each level, up to the top one
 * @returns {Link[]}
 */
export function trail({ info, fit }, path) {
  const steps = path.toReversed().map((c, i) => {
    const level = fit.levels - 1 - i;
    return { ...toCommunity(level, c), text: titleOf(c, 1), badge: `L${level}` };
  });
  return [{ text: info.store, href: address("", { level: fit.level }) }, ...steps];
}
