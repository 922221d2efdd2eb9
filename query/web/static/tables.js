// Tables, and the buttons that turn their pages.

import { changed, offsetOf } from "./address.js";
import { fixed, percent, whole } from "./format.js";
import { aboutOf, leadersOf, toCommunity, toNode } from "./names.js";
import { anchor, note } from "./page.js";

/** @import {Community, Link, Page, Place} from "./types.js" */

/**
 * @template T
 * @typedef {object} Column
 * @property {string} name
 * @property {(row: T, i: number) => string | Link[] | undefined} cell a column with nothing in any cell is left out
 * @property {string} [kind] some of these words: "number" is set right; "text" shares the room that is left, of which
 *   "wide" takes more; "extra" is hidden where room is short
 */

/** @param {{kind?: string}} column @param {{kind?: string}[]} shown @returns {string} its share of the room for text */
function shareOf(column, shown) {
  const claim = (/** @type {{kind?: string}} */ { kind = "" }) => (kind.includes("wide") ? 2 : Number(kind.includes("text")));
  return `${100 * claim(column) / Math.max(1, d3.sum(shown, claim))}%`;
}

/**
 * @template T
 * @param {Place} place
 * @param {T[]} rows
 * @param {Column<T>[]} columns
 * @param {string} empty what to say if there are no rows
 */
export function table(place, rows, columns, empty) {
  if (rows.length === 0) {
    note(place, empty);
    return;
  }
  const filled = columns.filter((column) => rows.some(column.cell));
  const essential = filled.filter((column) => !column.kind?.includes("extra"));
  const grid = place.append("table");
  grid.append("thead").append("tr").selectAll("th").data(filled).join("th")
    .attr("scope", "col").attr("class", (column) => column.kind ?? null).text((column) => column.name)
    .style("--share", (column) => shareOf(column, filled)).style("--narrow-share", (column) => shareOf(column, essential));
  const body = grid.append("tbody");
  rows.forEach((row, i) => {
    const line = body.append("tr");
    for (const column of filled) {
      const box = line.append("td").attr("class", column.kind ?? null);
      const cell = column.cell(row, i) ?? "";
      if (typeof cell === "string") box.text(cell).attr("title", column.kind?.includes("text") ? cell : null);
      else cell.forEach((link) => anchor(box, link));
    }
  });
}

/** @type {Column<import("./types.js").Named>} */
export const nodeColumn = { name: "Node", kind: "text wide", cell: (node) => [toNode(node)] };

/**
 * @param {Place} place
 * @param {number} level
 * @param {Community[]} list
 * @param {(i: number) => string} [colour] that a picture gives to each
 */
export function communityTable(place, level, list, colour) {
  table(place, list, [
    { name: "No.", cell: (c, i) => [{ ...toCommunity(level, c), text: c.remainder ? "rest" : String(c.community), colour: colour?.(i) }] },
    { name: "Led by", kind: "text wide", cell: (c) => leadersOf(c).slice(0, c.leader_names ? 2 : 3).map(toNode) },
    { name: "About", kind: "text extra", cell: (c) => aboutOf(c, 2) },
    { name: "Members", kind: "number", cell: (c) => whole(c.size) },
    { name: "Density", kind: "number extra", cell: (c) => percent(c.density) },
    { name: "Conductance", kind: "number extra", cell: (c) => fixed(c.conductance, 2) },
  ], "There are no more communities.");
}

/**
 * Puts Previous and Next in the title bar of a section. Both are always there, and above the list, so they never move.
 * @param {Place} section
 * @param {string} name of the parameter that holds the offset
 * @param {Page<unknown>} page
 * @param {number} size of a page
 * @param {number} [total]
 */
export function pager(section, name, page, size, total) {
  const offset = offsetOf(name);
  if (offset === 0 && page.next === null) return;
  const line = section.select(".bar").append("div").attr("class", "pager");
  const range = page.items.length > 0 ? `${whole(offset + 1)}–${whole(offset + page.items.length)}` : "none";
  line.append("span").text(total === undefined ? range : `${range} of ${whole(total)}`);
  const previous = offset > 0 ? Math.max(0, Math.min(offset, total ?? offset) - size) : null;
  for (const [label, sign, to] of /** @type {const} */ ([["Previous", "‹", previous], ["Next", "›", page.next]])) {
    line.append("button").attr("id", `${name}-${label}`).attr("aria-label", label).attr("aria-disabled", to === null).text(sign)
      .on("click", () => to !== null && location.assign(changed({ [name]: to })));
  }
}
