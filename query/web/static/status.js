// The line at the foot of the window. It says when the server is slow or gone, and when the store's fits change.

import { here, inFit, stampOf } from "./address.js";
import { ask } from "./api.js";
import { anchor } from "./page.js";

/** @import {Fit, Link} from "./types.js" */

const slow = 1500; // milliseconds, after which a reader starts to wonder
const watchEvery = 5000;
const line = d3.select("#status");

/** @type {Fit[] | undefined} the fits as they were when the view was made, if it could be */
let known;
let told = "";
let waits = 0; // under way

/** @param {string} [text] @param {Link} [link] */
function say(text = "", link) {
  if (told === text + link?.href) return; // a screen reader would say it again
  told = text + link?.href;
  line.text(text);
  if (link) anchor(line, link);
}

/**
 * Says that the server is slow, if it turns out to be.
 * @returns {() => void} to call when the wait is over
 */
export function waiting() {
  const timer = setTimeout(() => say("Still waiting for the server…"), slow);
  waits++;
  return () => {
    clearTimeout(timer);
    waits--;
  };
}

/** @param {Fit[] | undefined} fits those that the view on the page was made from */
export function watch(fits) {
  known = fits;
  say();
}

/** @param {Fit[]} before @param {Fit[]} now @returns {string} */
function news(before, now) {
  const { fit, made } = Object.fromEntries(here().params);
  const same = now.find((f) => f.name === fit);
  const newest = now.at(-1);
  if (fit && !same) return `Fit ${fit} has been dropped.`;
  if (same && stampOf(same) !== made) return `Fit ${fit} has been replaced.`;
  if (newest && !before.some((f) => f.name === newest.name && f.created === newest.created)) return "There is a new fit.";
  return "";
}

async function look() {
  const before = known;
  if (!before || document.hidden) return;
  let text;
  let link;
  try {
    /** @type {Fit[]} */
    const now = (await ask("fits")).items;
    const next = now.find((f) => f.name === here().params.get("fit") && stampOf(f) !== here().params.get("made")) ?? now.at(-1);
    text = news(before, now);
    if (text && next) link = { text: `Open ${next.name}`, href: inFit(next) };
  } catch (error) {
    text = /** @type {Error} */ (error).message;
  }
  if (before === known && waits === 0) say(text, link);
}

setInterval(look, watchEvery);
addEventListener("focus", look);
