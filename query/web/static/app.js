// The explorer's frame: it shows the view that the address names.

import { changed, here, onFit, stampOf } from "./address.js";
import { ask, asker, Refusal } from "./api.js";
import { drawHeader } from "./header.js";
import { notice } from "./page.js";
import { drawPictures } from "./pictures/frame.js";
import { zoomFrom } from "./pictures/zoom.js";
import { changeView } from "./scroll.js";
import "./search.js";
import { waiting, watch } from "./status.js";
import { blocks } from "./views/blocks.js";
import { communities } from "./views/communities.js";
import { community } from "./views/community.js";
import { find } from "./views/find.js";
import { fits } from "./views/fits.js";
import { node } from "./views/node.js";
import { overview } from "./views/overview.js";
import { failure, fitIsGone, noFitYet } from "./views/trouble.js";

/** @import {Fit, Info, Place} from "./types.js" */

const views = new Map(Object.entries({ "": overview, communities, community, node, find, blocks, progress: fits }));
const main = /** @type {HTMLElement} */ (document.querySelector("main"));

let latest = 0; // the number of the last render; an earlier one that ends later is dropped
let subject = ""; // of the view on the page
let answers = new Map(); // that it was made from, which turning a page need not ask for again

/** Returns what the address is about: the same for all pages of its lists, and for all levels of a node. */
function subjectHere() {
  const { view, params } = here();
  const about = ["fit", "made", "n", "id", "text"].map((name) => params.get(name));
  return JSON.stringify([view, about, view === "community" && params.get("level")]);
}

/**
 * Returns the fit that the address names, or the newest. It writes into the address what that left unsaid.
 * @param {Info} info
 */
function pinFit(info) {
  const { fit: name, made, level } = Object.fromEntries(here().params);
  const fit = info.fits.findLast((f) => (!name || f.name === name) && (!made || stampOf(f) === made));
  if (fit) history.replaceState(history.state, "", changed({ ...onFit(fit), level: level ?? fit.level }));
  return fit;
}

/** @param {Place} place @param {Info} info @param {Fit} fit */
async function fill(place, info, fit) {
  const { view, params } = here();
  const show = views.get(view);
  const level = fit.hierarchy.findIndex((l) => String(l.level) === params.get("level"));
  if (!show) throw new Refusal(404, { error: "There is no view at this address." });
  if (level < 0) throw new Refusal(404, { error: `Fit ${fit.name} has no level ${params.get("level")}.` });
  if (subjectHere() !== subject) answers = new Map();
  await show(place, { info, fit, level, params, ask: asker({ fit: fit.name, level }, answers) });
  if (fit.older_graph) notice(place.select(".heading"), `Fit ${fit.name} was made on an older graph than the store's, and answers from that one.`);
}

/** @param {Place} place */
function present(place) {
  const first = subject === "";
  const stay = subjectHere() === subject;
  const focused = document.activeElement;
  const zoom = zoomFrom(main);
  subject = subjectHere();
  changeView(() => {
    main.replaceChildren(place.node());
    drawPictures();
  }, stay);
  zoom();
  main.ariaBusy = "false";
  document.title = `${place.select("h1").text()} · kithdb`;
  if (first || focused?.id === "fit") return;
  const successor = focused?.closest(".frame") ? ".sheet:not([inert]) [tabindex='0']" : stay && focused?.id && `#${focused.id}`;
  /** @type {HTMLElement} */ (successor && main.querySelector(successor) || main).focus({ preventScroll: true });
}

async function render() {
  const turn = ++latest;
  const done = waiting();
  const place = d3.create("div");
  /** @type {Fit[] | undefined} */
  let watched;
  main.ariaBusy = "true";
  try {
    /** @type {Info} */
    const info = await ask("info");
    if (turn !== latest) return;
    const fit = pinFit(info);
    drawHeader(info.fits, fit);
    if (fit) await fill(place, info, fit);
    else if (here().params.has("fit")) fitIsGone(place, info);
    else noFitYet(place, info);
    if (fit || !here().params.has("fit")) watched = info.fits;
  } catch (error) {
    failure(place.text(""), /** @type {Error} */ (error), render);
  } finally {
    done();
  }
  if (turn !== latest) return;
  watch(watched);
  present(place);
}

addEventListener("hashchange", render);
await render();
