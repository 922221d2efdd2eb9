// What the pictures of networks share: where their discs go, and which of their labels have room.

/** @import {Place} from "../types.js" */

/**
 * @typedef {d3.SimulationNodeDatum & {radius: number, x: number, y: number}} Disc
 * @typedef {{source: Disc, target: Disc, pull: number}} Spring
 * @typedef {{width: number, height: number}} Size
 */

/** @param {number} radius @returns {Disc} */
export const disc = (radius) => ({ radius, x: NaN, y: NaN });

/**
 * Lays discs out in the frame, the same way every time.
 * @param {Disc[]} discs
 * @param {Spring[]} springs
 * @param {Size} size
 */
export function layOut(discs, springs, { width, height }) {
  const gap = Math.min(30, 0.3 * Math.sqrt(width * height / discs.length));
  const apart = () => d3.forceCollide((/** @type {Disc} */ d) => d.radius + gap / 2).iterations(3);
  const links = d3.forceLink(springs).distance((s) => s.source.radius + s.target.radius + 50).strength((s) => s.pull);
  d3.forceSimulation(discs).stop()
    .force("links", links)
    .force("apart", apart())
    .force("charge", d3.forceManyBody().strength(-260))
    .force("x", d3.forceX().strength(0.12 * height / width))
    .force("y", d3.forceY().strength(0.12 * width / height))
    .tick(300);
  const share = Math.min(1, 0.25 + discs.length / 12); // of the frame; a few discs stay near each other
  for (const [axis, length] of /** @type {const} */ ([["x", width], ["y", height]])) {
    const reach = (0.46 * length - 12) * share;
    const scale = d3.scaleLinear(/** @type {[number, number]} */ (d3.extent(discs, (d) => d[axis])), [length / 2 - reach, length / 2 + reach]);
    discs.forEach((d) => (d[axis] = scale(d[axis])));
  }
  const settle = d3.forceSimulation(discs).stop().force("apart", apart());
  for (let step = 0; step < 40; step++) {
    settle.tick();
    for (const d of discs) {
      d.x = Math.max(d.radius + 6, Math.min(width - d.radius - 6, d.x));
      d.y = Math.max(d.radius + 6, Math.min(height - d.radius - 18, d.y));
    }
  }
}

/** @param {Place} svg @param {Spring} spring */
export function line(svg, { source, target }) {
  return svg.append("line").datum({ source, target }).attr("class", "link")
    .attr("x1", source.x).attr("y1", source.y).attr("x2", target.x).attr("y2", target.y);
}

/**
 * Adds a disc that leads somewhere, and lights up its links while it is pointed at.
 * @param {Place} svg
 * @param {Disc} d
 * @param {{href: string, label: string}} to
 * @param {(place: Place) => void} fill
 */
export function button(svg, d, { href, label }, fill) {
  const links = () => svg.selectAll(".link").filter((/** @type {any} */ link) => link.source === d || link.target === d);
  const a = svg.append("a").attr("href", href).attr("aria-label", label).attr("transform", `translate(${d.x},${d.y})`)
    .on("pointerenter focus", () => links().classed("lit", true))
    .on("pointerleave blur", () => links().classed("lit", false));
  fill(a);
  a.append("circle").attr("class", "rim").attr("r", d.radius);
  return a;
}

/** @param {DOMRect} a @param {DOMRect} b */
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** @param {string} text @param {number} most characters */
function clip(text, most) {
  const characters = [...text];
  return characters.length > most ? `${characters.slice(0, most - 1).join("").trimEnd()}…` : text;
}

/**
 * Labels discs in the order given, each on the first side where it covers no disc and no other label.
 * @param {Place} svg
 * @param {Disc[]} discs all that are in the picture
 * @param {{disc: Disc, text: string, bold?: boolean}[]} labels a bold one is written even if it covers something
 * @param {Size} size
 */
export function label(svg, discs, labels, { width, height }) {
  const lineHeight = 14;
  const taken = discs.map((d) => new DOMRect(d.x - 0.85 * d.radius, d.y - 0.85 * d.radius, 1.7 * d.radius, 1.7 * d.radius));
  const inFrame = (/** @type {DOMRect} */ box) => box.left >= 0 && box.right <= width && box.top >= 0 && box.bottom <= height;
  for (const { disc: { x, y, radius }, text, bold } of labels) {
    const element = svg.append("text").attr("class", "label").classed("bold", Boolean(bold)).text(clip(text, width < 500 ? 16 : 24));
    const length = /** @type {SVGTextElement} */ (element.node()).getComputedTextLength() + 4;
    const centred = Math.max(0, Math.min(width - length, x - length / 2));
    const sides = [
      [centred, y + radius + 1],
      [centred, y - radius - lineHeight - 1],
      [x + radius + 1, y - lineHeight / 2],
      [x - radius - length - 1, y - lineHeight / 2],
    ].map(([left, top]) => new DOMRect(left, top, length, lineHeight));
    const box = sides.find((side) => inFrame(side) && !taken.some((other) => overlap(side, other))) ?? (bold && sides[0]);
    if (box) {
      element.attr("x", box.x + length / 2).attr("y", box.y + lineHeight / 2);
      taken.push(box);
    } else {
      element.remove();
    }
  }
}
