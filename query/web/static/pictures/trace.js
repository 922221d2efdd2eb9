// A quantity by pass.

import { canvas, frame } from "./frame.js";
import { palette } from "./palette.js";

/** @import {Place} from "../types.js" */

/** @param {Place} place @param {[pass: number, value: number][]} points @param {string} label @param {string} format of the axis */
export function drawByPass(place, points, label, format) {
  frame(place, "chart", label, (sheet, width, height) => {
    const y = d3.scaleLinear(/** @type {[number, number]} */ (d3.extent(points, (p) => p[1])), [height - 46, 12]).nice();
    const ticks = y.ticks(5).map(y.tickFormat(5, format));
    const left = 10 + 8 * (d3.max(ticks, (tick) => tick.length) ?? 0);
    const x = d3.scaleLinear([1, Math.max(2, points.length)], [left + 12, width - 12]);
    const passes = x.ticks(width / 80).filter(Number.isInteger);
    const svg = canvas(sheet, width, height);
    svg.append("g").attr("class", "axis").attr("transform", `translate(${left},0)`).call(d3.axisLeft(y).ticks(5, format).tickSize(left - width));
    svg.append("g").attr("class", "axis").attr("transform", `translate(0,${height - 40})`).call(d3.axisBottom(x).tickValues(passes).ticks(8, "d"));
    svg.append("text").attr("class", "index").attr("x", (left + width) / 2).attr("y", height - 8).text("pass");
    svg.append("path").attr("d", d3.line((p) => x(p[0]), (p) => y(p[1]))(points))
      .attr("fill", "none").attr("stroke", palette[0]).attr("stroke-width", 2);
    for (const [pass, value] of points) {
      svg.append("circle").attr("cx", x(pass)).attr("cy", y(value)).attr("r", points.length > width / 16 ? 2 : 4).attr("fill", palette[0])
        .attr("aria-label", `Pass ${pass}\n${d3.format(",.6~r")(value)}`);
    }
  });
}
