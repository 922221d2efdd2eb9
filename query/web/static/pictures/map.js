// The map of communities: discs by size and density, joined by their links.

import { count, percent } from "../format.js";
import { describe, isNamed, titleOf, toCommunity } from "../names.js";
import { note } from "../page.js";
import { canvas, frame } from "./frame.js";
import { button, disc, label, layOut, line } from "./network.js";

/** @import {CommunityMap, Place, Tie} from "../types.js" */

const tiesEach = 2; // all of them would be a tangle
const inked = 0.16; // the share of the frame that the discs cover

/** @param {Tie[]} ties strongest first @param {number} [focus] @returns {Tie[]} those of the focus, and the strongest of each other end */
function strongest(ties, focus) {
  /** @type {Map<number, number>} */
  const seen = new Map();
  return ties.filter(({ a, b }) => {
    const counts = [a, b].map((end) => seen.get(end) ?? 0);
    [a, b].forEach((end, i) => seen.set(end, counts[i] + 1));
    return Math.min(...counts) < tiesEach || a === focus || b === focus;
  });
}

/** @param {CommunityMap} map @param {Tie} tie */
function describeTie({ counted, sampled }, { a, b, links, shared }) {
  const lines = [`Communities ${a} and ${b}`, `${sampled && !counted ? "about " : ""}${count(links, "link")}`];
  if (shared > 0) lines.push(`${sampled ? "about " : ""}${count(shared, "shared member")}`);
  return lines.join("\n");
}

/**
 * @param {Place} place
 * @param {number} level
 * @param {CommunityMap} map
 * @param {number} [focus] the community to mark
 */
export function drawMap(place, level, map, focus) {
  const { communities } = map;
  const ties = strongest(map.ties, focus);
  const mostLinks = d3.max(ties, (t) => t.links) || 1;
  const densest = d3.max(communities, (c) => c.density) || 1;
  const shade = d3.scaleSqrt([0, densest], [0.2, 0.85]);
  frame(place, communities.length > 20 ? "tall" : "short", "Communities, joined by their links", (sheet, width, height) => {
    const largest = d3.max(communities, (c) => c.size) ?? 1;
    const scale = Math.min(width / 12 / Math.sqrt(largest), Math.sqrt(inked * width * height / Math.PI / d3.sum(communities, (c) => c.size)));
    const discs = communities.map((c) => disc(Math.max(7 + 3.4 * String(c.community).length, scale * Math.sqrt(c.size))));
    const discOf = (/** @type {number} */ n) => discs[communities.findIndex((c) => c.community === n)];
    const springs = ties.map((t) => ({ source: discOf(t.a), target: discOf(t.b), pull: 0.08 + 0.4 * t.links / mostLinks }));
    layOut(discs, springs, { width, height });
    const svg = canvas(sheet, width, height);
    ties.forEach((t, i) => {
      line(svg, springs[i]).attr("stroke-opacity", 0.4).attr("stroke-width", 1.5 + 7 * t.links / Math.max(mostLinks, 8))
        .attr("aria-label", describeTie(map, t));
    });
    communities.forEach((c, i) => {
      button(svg, discs[i], { href: toCommunity(level, c).href, label: `${describe(level, c)}\nDensity ${percent(c.density)}` }, (a) => {
        a.append("circle").attr("r", discs[i].radius).attr("fill", d3.interpolateBlues(shade(c.density)));
        a.append("text").attr("class", "inside").classed("light", shade(c.density) > 0.62).text(c.community);
      }).classed("centre", c.community === focus);
    });
    label(svg, discs, communities.flatMap((c, i) => (isNamed(c) ? [{ disc: discs[i], text: titleOf(c, 1) }] : [])), { width, height });
  });
  const estimate = map.sampled && !map.counted ? " This fit stores no counts of links, so they are estimated." : "";
  note(place, `Area is size, darker is denser, and a wider line is more links. Only each one's strongest ties are drawn.${estimate}`);
}
