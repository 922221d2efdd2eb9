// The parts that views are made of. Users' text only ever enters the page through text() and attr().

import { address } from "./api.js";

/**
 * @typedef {d3.Selection<any, any, any, any>} Place
 * @typedef {{text: string, href: string, colour?: string}} Link
 * @typedef {string | Link[]} Cell
 */

export const whole = d3.format(",.0f");
export const percent = d3.format(".1~%");
export const brief = d3.format(".3~g");

/** The palette of Okabe and Ito, which stays distinct under the common kinds of colour blindness. */
export const palette = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#332288"];
export const grey = "#c3cad2";

/** @param {string} id @returns {Link} */
export const toNode = (id) => ({ text: id, href: address("node", { id }) });

/** @param {number} n @returns {Link} */
export const toCommunity = (n) => ({ text: `Community ${n}`, href: address("community", { n }) });

/** @param {string} text @param {number} most */
export const clip = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/** @param {Place} place @param {string} title @param {string} [note] */
export function section(place, title, note) {
  const box = place.append("section");
  box.append("h2").text(title);
  if (note) box.append("p").attr("class", "note").text(note);
  return box;
}

/** @param {Place} place @param {string} text */
export function notice(place, text) {
  place.append("p").attr("class", "notice").attr("role", "status").text(text);
}

/** @param {Place} place @returns {[Place, Place]} */
export function columns(place) {
  const both = place.append("div").attr("class", "columns");
  return [both.append("div"), both.append("div")];
}

/** @param {Place} place @param {Record<string, string | undefined>} values */
export function figures(place, values) {
  const list = place.append("dl").attr("class", "figures");
  for (const [name, value] of Object.entries(values)) {
    if (value === undefined) continue;
    const item = list.append("div");
    item.append("dt").text(name);
    item.append("dd").text(value);
  }
}

/** @param {Place} place @param {string} colour */
export function swatch(place, colour) {
  place.append("span").attr("class", "swatch").style("background", colour);
}

/** @param {Place} place @param {Link} link */
export function anchor(place, link) {
  if (link.colour) swatch(place, link.colour);
  place.append("a").attr("href", link.href).text(link.text);
}

/** @param {Place} place @param {string[]} header @param {Cell[][]} rows @param {string} empty */
export function table(place, header, rows, empty) {
  if (rows.length === 0) {
    place.append("p").attr("class", "note").text(empty);
    return;
  }
  const grid = place.append("table");
  grid.append("thead").append("tr").selectAll("th").data(header).join("th").attr("scope", "col").text(String);
  const body = grid.append("tbody");
  for (const row of rows) {
    const line = body.append("tr");
    for (const cell of row) {
      const box = line.append("td");
      if (typeof cell === "string") box.attr("class", "number").text(cell);
      else cell.forEach((link) => anchor(box, link));
    }
  }
}

/**
 * @param {Place} place
 * @param {{offset: number, size: number, total: number}} stretch
 * @param {(offset: number) => string} at the address of another page
 */
export function pager(place, { offset, size, total }, at) {
  if (total <= size && offset === 0) return;
  const line = place.append("div").attr("class", "pager");
  line.append("span").text(`${whole(Math.min(offset + 1, total))} to ${whole(Math.min(offset + size, total))} of ${whole(total)}`);
  if (offset > 0) anchor(line, { text: "Previous", href: at(Math.max(0, offset - size)) });
  if (offset + size < total) anchor(line, { text: "Next", href: at(offset + size) });
}

/** @param {URLSearchParams} params */
export const offsetOf = (params) => Math.max(0, Math.floor(Number(params.get("offset"))) || 0);

/** @param {Place} place @param {number} width @param {number} height @param {string} label */
export function picture(place, width, height, label) {
  return place.append("svg").attr("viewBox", `0 0 ${width} ${height}`).attr("role", "group").attr("aria-label", label);
}
