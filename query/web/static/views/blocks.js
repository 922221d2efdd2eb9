// The block matrix of a block model.

import { address, changed, offsetOf } from "../address.js";
import { count, whole } from "../format.js";
import { toCommunity } from "../names.js";
import { anchor, columns, heading, levelChoice, note, notice, section } from "../page.js";
import { drawMatrix, pairsOf } from "../pictures/matrix.js";
import { communityTable, pager } from "../tables.js";

/** @import {Matrix, Stretch, View} from "../types.js" */

const pageSize = 20;
const closeUp = 16; // blocks along a side, which is few enough for numbers in the cells and as many as a cell ever merges
const legible = 24; // the most blocks along a side that need no close-up

/** @type {View} */
export async function blocks(place, context) {
  const { info, fit, level, ask } = context;
  if (!fit.blocks) {
    heading(place, "Block matrix");
    notice(place, `Only a block model has one, and ${fit.name} is a fit of ${fit.model}. Make one with: kithdb fit ${info.store} --model vem`);
    return;
  }
  const { numbers, k } = fit.hierarchy[level];
  const square = { row: offsetOf("row"), column: offsetOf("column"), side: offsetOf("side") || numbers };
  /** @type {[Matrix, Stretch]} */
  const [matrix, list] = await Promise.all([ask("matrix", square), ask("largest", { offset: offsetOf("offset"), limit: pageSize })]);
  heading(place, "Block matrix", [`${count(k, "block")} on level ${level}`]);
  levelChoice(place.select(".heading"), context);
  const [left, right] = columns(place);
  const box = section(left, `${info.weighted ? "Weight" : "Links"} for ${whole(pairsOf(matrix))} pairs of nodes`);
  if (square.side < numbers) anchor(box.select(".bar"), { text: "Whole matrix", href: address("blocks") });
  const zooms = square.side > legible;
  const start = (/** @type {number} */ block) => Math.max(0, Math.min(numbers - closeUp, block - Math.floor((closeUp - matrix.step) / 2)));
  drawMatrix(box, matrix, numbers, ({ from, to }) => {
    if (zooms) return changed({ row: start(from), column: start(to), side: closeUp });
    return toCommunity(level, { community: from }).href;
  });
  const merged = matrix.step > 1 ? ` A cell has the highest rate among ${matrix.step} by ${matrix.step} blocks.` : "";
  note(box, `From the block of a row to that of a column.${merged} Choose a cell to ${zooms ? "zoom in" : "open the block of its row"}.`);
  const side = section(right, "Blocks");
  pager(side, "offset", list, pageSize, list.total);
  communityTable(side, level, list.items);
}
