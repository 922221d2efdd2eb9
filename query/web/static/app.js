// The frame of the explorer: it shows the view that the address names, and runs the search box and the choice of fit.

import { address, ask, here } from "./api.js";
import { notice } from "./page.js";
import { views } from "./views.js";

const main = d3.select("main");
const search = /** @type {HTMLInputElement} */ (document.getElementById("search"));
const chooser = /** @type {HTMLSelectElement} */ (document.getElementById("fit"));
const tabs = Object.entries({ "": "Overview", communities: "Communities", blocks: "Blocks", progress: "Progress" });
let latest = 0;

/** @param {import("./page.js").Place} place */
async function fill(place) {
  const { view, params } = here();
  d3.select("nav").selectAll("a").data(tabs).join("a").text(([, name]) => name).attr("href", ([to]) => address(to))
    .attr("aria-current", ([to]) => (to === view ? "page" : null));
  /** @type {import("./api.js").Info} */
  const info = await ask("info");
  const name = params.get("fit") ?? info.fits.at(-1)?.name;
  const fit = info.fits.find((f) => f.name === name);
  d3.select(chooser).property("hidden", info.fits.length === 0).selectAll("option").data(info.fits).join("option").text((f) => f.name);
  chooser.value = name ?? "";
  const show = views.get(view);
  if (info.fits.length === 0) {
    place.append("h1").text(info.store);
    notice(place, `The store has no fit yet. Make one with: kithdb fit ${info.store}. Then reload this page.`);
  } else if (!fit) {
    throw new Error(`The store has no fit named ${name}. It may have been dropped; choose another above.`);
  } else if (!show) {
    throw new Error("There is no view at this address.");
  } else {
    if (fit.older_graph) notice(place, `Fit ${fit.name} was made on an older graph than the store's, and answers from that one.`);
    await show(place, { info, fit, params });
  }
}

async function render() {
  const turn = ++latest;
  let place = d3.create("div");
  main.attr("aria-busy", "true");
  try {
    await fill(place);
  } catch (error) {
    place = d3.create("div");
    place.append("h1").text("This cannot be shown");
    notice(place, error instanceof Error ? error.message : String(error));
  }
  if (turn !== latest) return;
  main.attr("aria-busy", "false").text("").append(() => place.node());
  document.title = `${place.select("h1").text()} · kithdb`;
  if (turn > 1 && document.activeElement !== chooser) /** @type {HTMLElement} */ (main.node()).focus();
}

search.form?.addEventListener("submit", (event) => {
  event.preventDefault();
  if (search.value) location.hash = address("node", { id: search.value });
  search.value = "";
});

search.addEventListener("input", async () => {
  const prefix = search.value;
  /** @type {import("./api.js").Page<string>} */
  const matches = await ask("nodes", { prefix, limit: 8, fit: chooser.value }).catch(() => ({ items: [] }));
  if (prefix === search.value) d3.select("#matches").selectAll("option").data(matches.items).join("option").attr("value", String);
});

chooser.addEventListener("change", () => {
  const { view, params } = here();
  const id = params.get("id"); // a node is the same in every fit, and a community's number is not
  location.hash = address(view === "community" ? "communities" : view, id ? { fit: chooser.value, id } : { fit: chooser.value });
});

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});

addEventListener("hashchange", render);
await render();
