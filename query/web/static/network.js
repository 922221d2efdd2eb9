// Pictures of networks: a node's neighbourhood, and the map of communities.

import { anchor, clip, grey, palette, percent, picture, swatch, toCommunity, toNode, whole } from "./page.js";

/**
 * @typedef {import("./page.js").Place} Place
 * @typedef {d3.SimulationNodeDatum & {radius: number, x: number, y: number}} Disc
 * @typedef {{source: Disc, target: Disc, pull: number}} Spring
 */

const width = 760;
const height = 540;

/**
 * Lays discs out in the frame, the same way every time.
 * @param {Disc[]} discs
 * @param {Spring[]} springs
 * @param {number} gap the least room between two discs
 */
function layOut(discs, springs, gap) {
  const apart = () => d3.forceCollide((/** @type {Disc} */ d) => d.radius + gap / 2).iterations(3);
  const links = d3.forceLink(springs).distance((s) => s.source.radius + s.target.radius + 40).strength((s) => s.pull);
  d3.forceSimulation(discs).stop().force("links", links).force("apart", apart()).force("charge", d3.forceManyBody().strength(-260))
    .force("x", d3.forceX().strength(0.06)).force("y", d3.forceY().strength(0.1)).tick(300);
  const margin = (d3.max(discs, (d) => d.radius) ?? 0) + 22;
  const share = Math.min(1, 0.25 + discs.length / 12);
  const settle = d3.forceSimulation(discs).stop().force("apart", apart());
  for (const [axis, size] of /** @type {const} */ ([["x", width], ["y", height]])) {
    const reach = (size / 2 - margin) * share;
    const scale = d3.scaleLinear(/** @type {[number, number]} */ (d3.extent(discs, (d) => d[axis])), [size / 2 - reach, size / 2 + reach]);
    discs.forEach((d) => (d[axis] = scale(d[axis])));
  }
  for (let step = 0; step < 40; step++) {
    settle.tick();
    for (const d of discs) {
      d.x = Math.max(d.radius + 14, Math.min(width - d.radius - 14, d.x));
      d.y = Math.max(d.radius + 4, Math.min(height - d.radius - 18, d.y));
    }
  }
}

/** @param {Place} svg @param {Spring} spring */
function line(svg, { source, target }) {
  return svg.append("line").attr("x1", source.x).attr("y1", source.y).attr("x2", target.x).attr("y2", target.y).attr("stroke-linecap", "round");
}

/** @param {Place} svg @param {Disc} disc @param {string} href @param {string} title @param {(place: Place) => void} fill */
function button(svg, disc, href, title, fill) {
  const group = svg.append("a").attr("href", href).attr("aria-label", title).append("g").attr("transform", `translate(${disc.x},${disc.y})`);
  group.append("title").text(title);
  fill(group);
  group.append("circle").attr("class", "rim").attr("r", disc.radius);
  return group;
}

/** @param {number} radius @returns {Disc} */
const disc = (radius) => ({ radius, x: NaN, y: NaN });

/**
 * Gives the palette to the first node's communities, and then to those with the most weight in the picture.
 * @param {import("./api.js").Node[]} nodes
 * @returns {Map<number, string>}
 */
export function colours(nodes) {
  const shares = nodes.flatMap((node, i) => node.memberships.map((m) => ({ ...m, weight: i === 0 ? 100 * m.weight : m.weight })));
  const ranked = d3.groupSort(shares, (all) => -d3.sum(all, (m) => m.weight), (m) => m.community);
  return new Map(ranked.slice(0, palette.length).map((community, i) => [community, palette[i]]));
}

/**
 * Draws each node as a pie of its communities.
 * @param {Place} place
 * @param {{nodes: import("./api.js").Node[], links: [number, number][]}} around
 * @param {Map<number, string>} colour
 */
export function drawNeighborhood(place, { nodes, links }, colour) {
  const radius = d3.scaleSqrt([0, d3.max(nodes, (n) => n.degree) ?? 1], nodes.length > 25 ? [7, 17] : [11, 24]);
  const discs = nodes.map((node, i) => disc(i === 0 ? 30 : radius(node.degree)));
  const busy = d3.rollup(links.flat(), (ends) => ends.length, Number);
  const springs = links.map(([a, b]) => ({
    source: discs[a], target: discs[b], pull: a === 0 ? 0.08 : 1 / Math.min(busy.get(a) ?? 1, busy.get(b) ?? 1),
  }));
  layOut(discs, springs, 26);
  const svg = picture(place, width, height, "The node and its neighbours, each a pie of its communities");
  springs.forEach((spring, i) => line(svg, spring).attr("stroke", "#7d8a99").attr("opacity", links[i][0] === 0 ? 0.45 : 0.22));
  nodes.forEach((node, i) => {
    const shares = node.memberships.map((m) => `${percent(m.weight)} in ${m.community}`).join(", ");
    const group = button(svg, discs[i], toNode(node.id).href, `${node.id}: ${shares || "no community"}`, (pie) => {
      pie.append("circle").attr("r", discs[i].radius).attr("fill", grey);
      d3.pie().sort(null).sortValues(null)(node.memberships.map((m) => m.weight)).forEach((slice, j) => {
        pie.append("path").attr("d", d3.arc()({ ...slice, innerRadius: 0, outerRadius: discs[i].radius }))
          .attr("fill", colour.get(node.memberships[j].community) ?? grey).attr("stroke", node.memberships.length > 1 ? "#fff" : null);
      });
    });
    group.append("text").attr("class", "label").attr("y", discs[i].radius + 13).attr("font-weight", i === 0 ? 700 : null).text(clip(node.id, 14));
  });
  const key = place.append("ul").attr("class", "key");
  colour.forEach((c, community) => anchor(key.append("li"), { ...toCommunity(community), colour: c }));
  if (nodes.some((node) => node.memberships.some((m) => !colour.has(m.community)))) keyItem(key, grey, "others");
}

/** @param {Place} key @param {string} colour @param {string} text */
function keyItem(key, colour, text) {
  const item = key.append("li");
  swatch(item, colour);
  item.append("span").text(text);
}

/**
 * Keeps each community's strongest ties, because all of them would be a tangle.
 * @param {import("./api.js").Tie[]} ties strongest first
 */
function strongest(ties) {
  /** @type {Map<number, number>} */
  const drawn = new Map();
  return ties.filter(({ a, b }) => {
    const counts = [a, b].map((end) => drawn.get(end) ?? 0);
    [a, b].forEach((end, i) => drawn.set(end, counts[i] + 1));
    return Math.min(...counts) < 3;
  });
}

/**
 * Draws communities by size and density, joined where they share members or links.
 * @param {Place} place
 * @param {import("./api.js").CommunityMap} map
 * @param {number} [focus] the community to mark
 */
export function drawMap(place, { communities, ties }, focus) {
  const largest = d3.max(communities, (c) => c.size) ?? 1;
  const scale = Math.min(64 / Math.sqrt(largest), Math.sqrt(0.2 * width * height / Math.PI / d3.sum(communities, (c) => c.size)));
  const discs = new Map(communities.map((c) => [c.community, disc(Math.max(8 + 3.4 * String(c.community).length, scale * Math.sqrt(c.size)))]));
  const drawn = strongest(ties.filter((t) => discs.has(t.a) && discs.has(t.b)));
  const [mostLinks, mostShared] = [d3.max(drawn, (t) => t.links) || 1, d3.max(drawn, (t) => t.shared) || 1];
  const springs = drawn.map((t) => ({
    source: /** @type {Disc} */ (discs.get(t.a)), target: /** @type {Disc} */ (discs.get(t.b)),
    pull: 0.08 + 0.4 * Math.max(t.links / mostLinks, t.shared / mostShared),
  }));
  layOut([...discs.values()], springs, 18);
  const svg = picture(place, width, height, "Communities, joined where they share members or links");
  drawn.forEach((t, i) => {
    const thickness = t.shared > 0 ? 1.5 + 5 * t.shared / Math.max(mostShared, 4) : 1 + 5 * t.links / Math.max(mostLinks, 8);
    line(svg, springs[i]).attr("stroke", t.shared > 0 ? palette[1] : grey).attr("stroke-width", thickness)
      .append("title").text(`${t.a} and ${t.b}: ${whole(t.shared)} shared members, ${whole(t.links)} links`);
  });
  const densest = d3.max(communities, (c) => c.density) || 1;
  const shade = d3.scaleSqrt([0, densest], [0.18, 0.9]);
  for (const c of communities) {
    const d = /** @type {Disc} */ (discs.get(c.community));
    const title = `Community ${c.community}: ${whole(c.size)} members, density ${percent(c.density)}, led by ${c.leaders.join(", ")}`;
    const group = button(svg, d, toCommunity(c.community).href, title, (inside) => {
      if (c.community === focus) inside.append("circle").attr("r", d.radius + 5).attr("fill", "#1b2430");
      inside.append("circle").attr("r", d.radius).attr("fill", d3.interpolateBlues(shade(c.density)));
    });
    group.append("text").attr("class", "inside").style("fill", shade(c.density) > 0.62 ? "#fff" : "#1b2430").text(c.community);
  }
  const key = place.append("ul").attr("class", "key");
  keyItem(key, d3.interpolateBlues(0.7), `area is size; darker is denser, up to ${percent(densest)}`);
  keyItem(key, palette[1], "shared members");
  keyItem(key, grey, "links only");
}
