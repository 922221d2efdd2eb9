// Two steps of the levels as tiles within tiles, with areas that follow the sizes.

import { countCommunities, whole } from "../format.js";
import { describe, toCommunity } from "../names.js";
import { headHeight, writeHead, writeInFull, writeNames, writeTitle } from "./captions.js";
import { frame } from "./frame.js";
import { grey, hue } from "./palette.js";
import { communityKey } from "./zoom.js";

/** @import {Box, Community, Named, Place, Stretch} from "../types.js" */

/** @typedef {(level: number, c: Community) => Named[]} MembersOf gives the members that a tile may name, the best-linked first */

// In pixels.
const leastArea = 22 * 22; // of a tile, so that it can be hit beside a giant
const leastSide = 12;
const border = 4; // of an outer tile, around those inside
const leastBody = { width: 100, height: 36 }; // the room for tiles or names inside one

/**
 * Divides a box by sizes. The small ones are enlarged, and more so for as long as they come out as slivers.
 * @param {number[]} sizes largest first
 * @param {Box} box
 * @param {number} gap
 * @param {number} [least] the area of a tile
 * @returns {Box[]}
 */
function divide(sizes, box, gap, least = leastArea) {
  const share = least / (box.width * box.height);
  const floor = share * d3.sum(sizes);
  const root = d3.hierarchy(/** @type {any} */ ({ children: sizes })).sum((size) => (size.children ? 0 : Math.max(size, floor)));
  const tiling = d3.treemap().tile(d3.treemapSquarify.ratio(1.2)).size([box.width, box.height]).paddingInner(gap).round(true);
  const boxes = tiling(root).leaves().map(({ x0, y0, x1, y1 }) => ({ x: box.x + x0, y: box.y + y0, width: x1 - x0, height: y1 - y0 }));
  const slivers = boxes.some(({ width, height }) => Math.min(width, height) < leastSide);
  return slivers && share * sizes.length < 0.1 ? divide(sizes, box, gap, 1.5 * least) : boxes;
}

/** @param {Place} element @param {string} kind @param {Box} box */
function put(element, kind, { x, y, width, height }) {
  return element.attr("class", `tile ${kind}`)
    .style("left", `${x}px`).style("top", `${y}px`).style("width", `${width}px`).style("height", `${height}px`);
}

/** @param {Place} group @param {number} level @param {Community} c */
function linkTo(group, level, c) {
  return group.append("a").attr("href", toCommunity(level, c).href).attr("aria-label", describe(level, c))
    .attr("data-opens", communityKey(level, c.community));
}

/** @param {Place} group @param {Stretch} inner @param {Box} body @param {MembersOf} membersOf */
function drawInner(group, inner, body, membersOf) {
  const all = d3.sum(inner.items, (c) => c.size) + inner.rest;
  const drawn = inner.items.filter((c) => body.width * body.height * c.size / all >= leastArea);
  const rest = all - d3.sum(drawn, (c) => c.size);
  const boxes = divide([...drawn.map((c) => c.size), ...(rest ? [rest] : [])], body, 2);
  drawn.forEach((c, i) => writeInFull(put(linkTo(group, inner.level, c), "inner", boxes[i]), boxes[i], c, membersOf(inner.level, c)));
  if (!rest) return;
  const last = boxes[drawn.length];
  writeTitle(put(group.append("div"), "others", last), last, `${whole(inner.total - drawn.length)} ${drawn.length ? "more" : "parts"}`);
}

/** @param {Place} place @param {string} shows @param {Stretch} parts @param {(Stretch | null)[]} inner @param {MembersOf} membersOf */
export function drawTreemap(place, shows, parts, inner, membersOf) {
  frame(place, "tall", `${countCommunities(parts.items.length)} of level ${parts.level}, as tiles`, (sheet, width, height) => {
    const boxes = divide(parts.items.map((c) => c.size), { x: 0, y: 0, width, height }, border);
    parts.items.forEach((c, i) => {
      const [box, within] = [boxes[i], inner[i]];
      const body = { x: box.x + border, y: box.y + headHeight, width: box.width - 2 * border, height: box.height - headHeight - border };
      const group = sheet.append("div").style("--hue", c.remainder ? grey : hue(i));
      const outer = put(linkTo(group, parts.level, c), "outer", box);
      const members = membersOf(parts.level, c);
      if (body.width < leastBody.width || body.height < leastBody.height || !within && members.length === 0) {
        writeInFull(outer, box, c, []);
        return;
      }
      writeHead(outer, box, c);
      if (within) drawInner(group, within, body, membersOf);
      else writeNames(put(group.append("div"), "members", body), body, members, c.size);
    });
  }).attr("data-shows", shows);
}
