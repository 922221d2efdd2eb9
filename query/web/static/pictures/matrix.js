// The block matrix as a heat map. Its shades follow the logarithm of the rate, since rates differ by powers of ten.

import { brief, whole } from "../format.js";
import { canvas, frame } from "./frame.js";

/** @import {Block, Matrix, Place} from "../types.js" */

const decades = 4; // at most, of rates below the highest that get a shade of their own
const characterWidth = 7; // pixels, at most, of a digit at 11 px
const keyHeight = 44;

/** @param {number} first @param {number} step @param {number} blocks in the whole matrix */
const span = (first, step, blocks) => (step > 1 ? `blocks ${first} to ${Math.min(first + step, blocks) - 1}` : `block ${first}`);

/**
 * Returns the number of pairs for which the highest rate has three digits, so that the numbers in the cells are short.
 * @param {Matrix} matrix
 */
export const pairsOf = ({ cells }) => 10 ** Math.max(0, 2 - Math.floor(Math.log10(d3.max(cells, (c) => c.rate) || 1)));

/** @param {number} value */
function inCell(value) {
  if (value === 0) return "";
  if (value < 0.05) return "·";
  return value < 10 ? d3.format(".1~f")(value) : d3.format(".3~s")(Math.round(value));
}

/** @param {Place} svg @param {d3.ScaleLogarithmic<number, number>} shade @param {number} width */
function drawKey(svg, shade, width) {
  const strips = 50;
  for (const i of d3.range(strips)) {
    svg.append("rect").attr("x", i * width / strips).attr("width", width / strips + 0.5).attr("height", 10).attr("fill", d3.interpolateBlues(i / strips));
  }
  const along = shade.copy().range([0, width]);
  const powers = along.ticks().filter((tick) => Number.isInteger(Math.round(1e6 * Math.log10(tick)) / 1e6));
  svg.append("g").attr("class", "axis").attr("transform", "translate(0,10)").call(d3.axisBottom(along).tickValues(powers).tickFormat((v) => brief(v)));
}

/**
 * @param {Place} place
 * @param {Matrix} matrix
 * @param {number} blocks in the whole matrix
 * @param {(cell: Block) => string} hrefOf
 */
export function drawMatrix(place, matrix, blocks, hrefOf) {
  const { step, cells } = matrix;
  const pairs = pairsOf(matrix);
  const highest = pairs * (d3.max(cells, (c) => c.rate) || 1);
  const lowest = Math.max(highest / 10 ** decades, Math.min(highest / 10, pairs * (d3.min(cells, (c) => c.rate) ?? 0)));
  const shade = d3.scaleLog([lowest, highest], [0.02, 1]).clamp(true);
  const rows = [...new Set(cells.map((c) => c.from))];
  const columns = [...new Set(cells.map((c) => c.to))];
  frame(place, "square", "The block matrix", (sheet, width, height) => {
    const [left, top] = [characterWidth * String(blocks).length + 10, 20];
    const size = Math.min(width - left - 8, height - top - keyHeight) / Math.max(rows.length, columns.length);
    const x = (/** @type {number} */ block) => left + size * (block - columns[0]) / step;
    const y = (/** @type {number} */ block) => top + size * (block - rows[0]) / step;
    const side = size > 8 ? size - 1 : size;
    const numbered = cells.every((c) => characterWidth * inCell(pairs * c.rate).length + 2 <= side);
    const svg = canvas(sheet, width, height);
    for (const c of cells) {
      const depth = c.rate > 0 ? shade(pairs * c.rate) : 0;
      const rate = `${step > 1 ? "up to " : ""}${brief(pairs * c.rate)} for ${whole(pairs)} pairs`;
      const cell = svg.append("a").attr("class", "cell").attr("href", hrefOf(c)).attr("transform", `translate(${x(c.to)},${y(c.from)})`)
        .attr("aria-label", `From ${span(c.from, step, blocks)} to ${span(c.to, step, blocks)}\n${rate}\n${whole(c.links)} in all`);
      cell.append("rect").attr("width", side).attr("height", side).attr("fill", d3.interpolateBlues(depth));
      if (numbered) cell.append("text").attr("class", "inside").classed("light", depth > 0.6).attr("x", side / 2).attr("y", side / 2).text(inCell(pairs * c.rate));
    }
    const spaced = (/** @type {number[]} */ all, /** @type {number} */ room) => all.filter((_, i) => i % Math.ceil(room / size) === 0);
    for (const block of spaced(rows, 16)) svg.append("text").attr("class", "index").attr("x", left / 2 - 2).attr("y", y(block) + side / 2).text(block);
    for (const block of spaced(columns, left - 2)) svg.append("text").attr("class", "index").attr("x", x(block) + side / 2).attr("y", top / 2).text(block);
    drawKey(svg.append("g").attr("transform", `translate(${left},${top + size * rows.length + 12})`), shade, Math.min(280, width - left - 24));
  });
}
