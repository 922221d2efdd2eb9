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

/** @typedef {d3.ScaleLogarithmic<number, number>} Shade from a rate, for so many pairs, to a depth of colour */

/** @param {number[]} rates @returns {Shade} */
function shadeOf(rates) {
  const highest = d3.max(rates) || 1;
  const lowest = Math.max(highest / 10 ** decades, Math.min(highest / 10, d3.min(rates) ?? 0));
  return d3.scaleLog([lowest, highest], [0.02, 1]).clamp(true);
}

/** @param {Place} svg @param {Shade} shade @param {number} width */
function drawKey(svg, shade, width) {
  const strips = 50;
  for (const i of d3.range(strips)) {
    svg.append("rect").attr("x", i * width / strips).attr("width", width / strips + 0.5).attr("height", 10)
      .attr("fill", d3.interpolateBlues(i / strips));
  }
  const [lowest, highest] = shade.domain().map(Math.log10);
  const powers = d3.range(Math.ceil(lowest), Math.floor(highest) + 1).map((exponent) => 10 ** exponent);
  const axis = d3.axisBottom(shade.copy().range([0, width])).tickValues(powers).tickFormat((rate) => brief(rate));
  svg.append("g").attr("class", "axis").attr("transform", "translate(0,10)").call(axis);
}

/** @param {Place} cell @param {number} side @param {number} depth of its colour @param {string} text */
function drawCell(cell, side, depth, text) {
  cell.append("rect").attr("width", side).attr("height", side).attr("fill", d3.interpolateBlues(depth));
  if (text) cell.append("text").attr("class", "inside").classed("light", depth > 0.6).attr("x", side / 2).attr("y", side / 2).text(text);
}

/** @param {Place} svg @param {number} block @param {number} x @param {number} y */
const writeIndex = (svg, block, x, y) => svg.append("text").attr("class", "index").attr("x", x).attr("y", y).text(block);

/**
 * @param {Place} place
 * @param {Matrix} matrix
 * @param {number} blocks in the whole matrix
 * @param {(cell: Block) => string} hrefOf
 */
export function drawMatrix(place, matrix, blocks, hrefOf) {
  const { step, cells } = matrix;
  const pairs = pairsOf(matrix);
  const rates = cells.map((c) => pairs * c.rate);
  const shade = shadeOf(rates);
  const rows = [...new Set(cells.map((c) => c.from))];
  const columns = [...new Set(cells.map((c) => c.to))];
  frame(place, "square", "The block matrix", (sheet, width, height) => {
    const [left, top] = [characterWidth * String(blocks).length + 10, 20];
    const size = Math.min(width - left - 8, height - top - keyHeight) / Math.max(rows.length, columns.length);
    const x = d3.scaleLinear([columns[0], columns[0] + step], [left, left + size]);
    const y = d3.scaleLinear([rows[0], rows[0] + step], [top, top + size]);
    const side = size > 8 ? size - 1 : size;
    const numbered = rates.every((rate) => characterWidth * inCell(rate).length + 2 <= side);
    const svg = canvas(sheet, width, height);
    cells.forEach((c, i) => {
      const rate = `${step > 1 ? "up to " : ""}${brief(rates[i])} for ${whole(pairs)} pairs`;
      const cell = svg.append("a").attr("class", "cell").attr("href", hrefOf(c)).attr("transform", `translate(${x(c.to)},${y(c.from)})`)
        .attr("aria-label", `From ${span(c.from, step, blocks)} to ${span(c.to, step, blocks)}\n${rate}\n${whole(c.links)} in all`);
      drawCell(cell, side, c.rate > 0 ? shade(rates[i]) : 0, numbered ? inCell(rates[i]) : "");
    });
    const spaced = (/** @type {number[]} */ all, /** @type {number} */ room) => all.filter((_, i) => i % Math.ceil(room / size) === 0);
    for (const block of spaced(rows, 16)) writeIndex(svg, block, left / 2 - 2, y(block) + side / 2);
    for (const block of spaced(columns, left - 2)) writeIndex(svg, block, x(block) + side / 2, top / 2);
    drawKey(svg.append("g").attr("transform", `translate(${left},${top + size * rows.length + 12})`), shade, Math.min(280, width - left - 24));
  });
}
