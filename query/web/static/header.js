// The tabs and the choice of fit.

import { address, here, inFit } from "./address.js";

/** @import {Fit} from "./types.js" */

const tabs = [
  { view: "", name: "Overview" },
  { view: "communities", name: "Communities" },
  { view: "blocks", name: "Blocks" },
  { view: "progress", name: "Fits" },
];

/** @param {Fit[]} fits @param {Fit} [fit] the one on the page */
export function drawHeader(fits, fit) {
  const offered = tabs.filter((tab) => fit && (tab.view !== "blocks" || fit.blocks));
  d3.select("#tabs").selectAll("a").data(offered).join("a")
    .text((tab) => tab.name)
    .attr("href", (tab) => address(tab.view))
    .attr("aria-current", (tab) => (tab.view === here().view ? "page" : null));
  const chooser = d3.select("#fit").property("hidden", fits.length === 0);
  chooser.text("").selectAll("option").data(fits).join("option").text((f) => f.name).property("selected", (f) => f === fit);
  if (!fit) chooser.append("option").text("Fit").property("hidden", true).property("selected", true);
  chooser.on("change", () => location.assign(inFit(fits[chooser.property("selectedIndex")])));
}
