// The parts that views are made of. Users' text only ever enters the page through text() and attr().

import { changed } from "./address.js";
import { whole } from "./format.js";

/** @import {Context, Link, Place} from "./types.js" */

/** @param {Place} place @param {string} title @param {string[]} [facts] @param {Link[]} [trail] the way down to this view */
export function heading(place, title, facts = [], trail = []) {
  const box = place.append("div").attr("class", "heading");
  const steps = box.append("nav").attr("class", "trail").attr("aria-label", "Levels above");
  trail.forEach((link) => anchor(steps, link));
  box.append("h1").attr("dir", "auto").text(title);
  box.append("p").attr("class", "facts").selectAll("span").data(facts.filter(Boolean)).join("span").text(String);
}

/** @param {Place} place @param {string} title @param {string} [text] a note under the title */
export function section(place, title, text) {
  const box = place.append("section");
  box.append("div").attr("class", "bar").append("h2").text(title);
  if (text) note(box, text);
  return box;
}

/** @param {Place} place @param {string} text */
export function note(place, text) {
  place.append("p").attr("class", "note").text(text);
}

/** @param {Place} place @param {string} text */
export function notice(place, text) {
  return place.append("p").attr("class", "notice").text(text);
}

/** @param {Place} place @returns {[Place, Place]} */
export function columns(place) {
  const both = place.append("div").attr("class", "columns");
  return [both.append("div"), both.append("div")];
}

/**
 * Lists figures, leaving out those without a value.
 * @param {Place} place
 * @param {[name: string, value: string | undefined, meaning: string][]} all
 */
export function figures(place, all) {
  const list = place.append("dl").attr("class", "figures");
  for (const [name, value, meaning] of all) {
    if (value === undefined) continue;
    const item = list.append("div");
    item.append("dt").text(name);
    item.append("dd").text(value);
    item.append("dd").attr("class", "note").text(meaning);
  }
}

/** @param {Place} place @param {string} colour */
export function swatch(place, colour) {
  place.append("span").attr("class", "swatch").style("background", colour);
}

/** @param {Place} place @param {Link} link */
export function anchor(place, link) {
  const a = place.append("a").attr("href", link.href).attr("title", link.text.length > 20 ? link.text : null);
  if (link.colour) swatch(a, link.colour);
  if (link.badge) a.append("small").text(link.badge);
  a.append("bdi").text(link.text);
  return a;
}

/**
 * Offers the values of one parameter of the address side by side.
 * @param {Place} place
 * @param {string} label
 * @param {{text: string, href: string, current: boolean, title?: string}[]} options
 */
export function choice(place, label, options) {
  const line = place.append("div").attr("class", "choice").attr("role", "group").attr("aria-label", label);
  line.append("span").text(label);
  options.forEach((option, i) => {
    anchor(line, option).attr("id", `${label}-${i}`).attr("aria-current", option.current || null).attr("title", option.title ?? null);
  });
}

/**
 * @param {Place} place
 * @param {Pick<Context, "fit" | "level">} chosen
 * @param {string} [name] of the parameter that holds the level
 */
export function levelChoice(place, { fit, level }, name = "level") {
  if (fit.levels === 1) return;
  choice(place, "Level", fit.hierarchy.map((l) => ({
    text: String(l.level),
    title: `${whole(l.k)} communities${l.default ? " (the default)" : ""}`,
    href: changed({ [name]: l.level, offset: undefined, parts: undefined, row: undefined, column: undefined, side: undefined }),
    current: l.level === level,
  })));
}
