// The views of what cannot be shown. Each says why, and offers a way on.

import { address, here, inFit } from "../address.js";
import { Refusal } from "../api.js";
import { anchor, heading } from "../page.js";

/** @import {Info, Place} from "../types.js" */

/** @param {Place} place @param {string} title @param {string} text @returns {Place} the place for its buttons */
function trouble(place, title, text) {
  const box = place.append("div").attr("class", "trouble");
  heading(box, title, [text.replace(/^./, (first) => first.toUpperCase()).replace(/[^.?]$/, "$&.")]);
  return box.append("p").attr("class", "actions");
}

/** @param {Place} place @param {Info} info */
export function noFitYet(place, info) {
  trouble(place, info.store, "The store has no fit yet. This page will say when it has one.").append("code").text(`kithdb fit ${info.store}`);
}

/** @param {Place} place @param {Info} info */
export function fitIsGone(place, info) {
  const name = here().params.get("fit");
  const successor = info.fits.find((fit) => fit.name === name);
  const fate = successor ? "has been replaced by another of the same name" : "is not in the store, and may have been dropped";
  const actions = trouble(place, "This fit is gone", `Fit ${name} ${fate}. The numbers of its communities mean nothing in another fit.`);
  const next = successor ?? info.fits.at(-1);
  anchor(actions, next ? { text: `Open ${next.name}`, href: inFit(next) } : { text: "Open the store", href: "#/" });
}

/** @param {Place} place @param {Error} error @param {() => void} retry */
export function failure(place, error, retry) {
  const actions = trouble(place, "This cannot be shown", error.message);
  if (error instanceof Refusal) anchor(actions, { text: "Go to the overview", href: address("", { level: undefined }) });
  else actions.append("button").attr("id", "retry").text("Try again").on("click", retry);
}
