// The block matrix as a heat map, and a quantity by pass.

import { brief, palette, picture, toCommunity, whole } from "./page.js";

/** @typedef {import("./page.js").Place} Place */

/** @param {Place} place @param {import("./api.js").Block[]} cells @param {number} k */
export function drawBlocks(place, cells, k) {
  const [side, margin] = [520, 40];
  const at = d3.scaleBand(d3.range(k), [margin, margin + side]).paddingInner(k > 16 ? 0.04 : 0.02);
  const most = d3.max(cells, (c) => c.rate) || 1;
  const shade = d3.scaleSqrt([0, most], [0, 1]);
  const svg = picture(place, 760, margin + side + 6, "The block matrix");
  for (const c of cells) {
    const cell = svg.append("g").attr("transform", `translate(${at(c.to)},${at(c.from)})`);
    cell.append("title").text(`From ${c.from} to ${c.to}: ${brief(c.rate)} for each pair, ${whole(c.links)} in all`);
    cell.append("rect").attr("width", at.bandwidth()).attr("height", at.bandwidth()).attr("fill", d3.interpolateBlues(0.03 + 0.97 * shade(c.rate)));
    if (k <= 12 && c.rate > 0) {
      cell.append("text").attr("class", "inside").attr("x", at.bandwidth() / 2).attr("y", at.bandwidth() / 2).style("font-size", k > 8 ? "10px" : "13px")
        .style("fill", shade(c.rate) > 0.6 ? "#fff" : "#1b2430").text(d3.format(".2~g")(c.rate));
    }
  }
  for (const block of d3.range(k)) {
    const middle = (at(block) ?? 0) + at.bandwidth() / 2;
    const link = svg.append("a").attr("href", toCommunity(block).href).attr("aria-label", `Block ${block}`);
    link.append("text").attr("class", "inside").attr("x", margin - 16).attr("y", middle).text(block);
    link.append("text").attr("class", "inside").attr("x", middle).attr("y", margin - 14).text(block);
  }
  const key = svg.append("g").attr("transform", `translate(${margin + side + 50},${margin + 24})`);
  const level = d3.scaleSqrt([0, most], [240, 0]);
  key.append("text").attr("y", -14).text("Links for each pair");
  for (const y of d3.range(0, 240, 4)) {
    key.append("rect").attr("y", y).attr("width", 16).attr("height", 4.5).attr("fill", d3.interpolateBlues(1 - y / 247));
  }
  key.append("g").attr("class", "axis").attr("transform", "translate(16,0)").call(d3.axisRight(level).ticks(5, "~g"));
}

/** @param {Place} place @param {[number, number][]} points @param {string} label @param {string} format of the axis */
export function drawByPass(place, points, label, format) {
  const x = d3.scaleLinear([1, Math.max(2, points.length)], [78, 740]);
  const y = d3.scaleLinear(/** @type {[number, number]} */ (d3.extent(points, (p) => p[1])), [210, 12]).nice();
  const svg = picture(place, 760, 256, label);
  svg.append("g").attr("class", "axis").attr("transform", "translate(66,0)").call(d3.axisLeft(y).ticks(5, format).tickSize(-684));
  svg.append("g").attr("class", "axis").attr("transform", "translate(0,216)").call(d3.axisBottom(x).tickValues(x.ticks(8).filter(Number.isInteger)).ticks(8, "d"));
  svg.append("text").attr("x", 740).attr("y", 252).attr("text-anchor", "end").text("pass");
  svg.append("path").attr("d", d3.line((p) => x(p[0]), (p) => y(p[1]))(points)).attr("fill", "none").attr("stroke", palette[0]).attr("stroke-width", 2);
  for (const [pass, value] of points) {
    svg.append("circle").attr("cx", x(pass)).attr("cy", y(value)).attr("r", points.length > 40 ? 2 : 4).attr("fill", palette[0])
      .append("title").text(`Pass ${pass}: ${value}`);
  }
}
