// Nodes with their links, each a pie of its communities.

import { count, percent } from "../format.js";
import { nameOf, numberOf, particulars, toCommunity, toNode } from "../names.js";
import { canvas, frame, key } from "./frame.js";
import { button, disc, label, layOut, line } from "./network.js";
import { grey, palette } from "./palette.js";
import { nodeKey } from "./zoom.js";

/** @import {Neighborhood, Node, Place} from "../types.js" */

/**
 * Gives the palette to some communities, and then to those with the most weight in the picture.
 * @param {Node[]} nodes
 * @param {number[]} first
 * @returns {Map<number, string>}
 */
export function colours(nodes, first) {
  const ranked = d3.groupSort(nodes.flatMap((node) => node.memberships), (all) => -d3.sum(all, (m) => m.weight), (m) => m.community);
  return new Map([...new Set([...first, ...ranked])].slice(0, palette.length).map((community, i) => [community, palette[i]]));
}

/** @param {Node} node */
function describe(node) {
  const shares = node.memberships.slice(0, 3).map((m) => `${numberOf(m)}: ${percent(m.weight)}`);
  return [nameOf(node), particulars(node), count(node.degree, "neighbour"), ...shares].filter(Boolean).join("\n");
}

/** @param {Place} place @param {Node} node @param {number} radius @param {Map<number, string>} colour */
function pie(place, node, radius, colour) {
  place.append("circle").attr("r", radius).attr("fill", grey);
  d3.pie().sort(null).sortValues(null)(node.memberships.map((m) => m.weight)).forEach((slice, i) => {
    place.append("path")
      .attr("d", d3.arc()({ ...slice, innerRadius: 0, outerRadius: radius }))
      .attr("fill", colour.get(node.memberships[i].community) ?? grey);
  });
}

/**
 * @param {Place} place
 * @param {Neighborhood} network
 * @param {{shows: string, level: number, colour: Map<number, string>, centred: boolean}} how if centred, the first node stands out
 */
export function drawNodes(place, { nodes, links }, { shows, level, colour, centred }) {
  const busy = d3.rollup(links.flat(), (ends) => ends.length, Number);
  const isCentre = (/** @type {number} */ i) => centred && i === 0;
  frame(place, "tall", `${count(nodes.length, "node")} with their links`, (sheet, width, height) => {
    const largest = Math.min(22, 0.2 * Math.sqrt(width * height / nodes.length));
    const radius = d3.scaleSqrt([0, d3.max(nodes, (node) => node.degree) || 1], [largest / 3, largest]);
    const discs = nodes.map((node, i) => disc(isCentre(i) ? 1.3 * largest : radius(node.degree)));
    const springs = links.map(([a, b]) => ({
      source: discs[a],
      target: discs[b],
      pull: isCentre(a) ? 0.08 : 0.7 / Math.min(busy.get(a) ?? 1, busy.get(b) ?? 1),
    }));
    layOut(discs, springs, { width, height });
    const svg = canvas(sheet, width, height);
    const faintness = Math.min(0.5, 5 / Math.sqrt(links.length));
    springs.forEach((spring) => line(svg, spring).attr("stroke-opacity", faintness));
    nodes.forEach((node, i) => {
      button(svg, discs[i], { href: toNode(node).href, label: describe(node) }, (a) => pie(a, node, discs[i].radius, colour))
        .attr("data-opens", isCentre(i) ? null : nodeKey(node.id))
        .classed("centre", isCentre(i));
    });
    const labels = nodes.map((node, i) => ({ disc: discs[i], text: nameOf(node), bold: isCentre(i) }));
    label(svg, discs, d3.sort(labels, (l) => -l.disc.radius), { width, height });
  }).attr("data-shows", shows);
  const others = nodes.some((node) => node.memberships.some((m) => !colour.has(m.community)));
  const coloured = [...colour].map(([community, c]) => ({ ...toCommunity(level, { community }), colour: c }));
  key(place, others ? [...coloured, { text: "others", colour: grey }] : coloured);
}
