// The search box, with its list of matches.

import { address, here } from "./address.js";
import { ask } from "./api.js";
import { nameOf, particulars, toNode } from "./names.js";
import { waiting } from "./status.js";

/** @import {Named} from "./types.js" */

const pause = 120; // milliseconds without a key, after which the matches are asked for
const box = /** @type {HTMLInputElement} */ (document.getElementById("search"));
const list = d3.select("#matches");

/** @type {Named[]} */
let matches = [];
let chosen = -1;
let timer = 0; // of the latest request for matches; the answer to any other is dropped

/** @param {Named[]} nodes @param {string} [otherwise] what to say if there are none */
function offer(nodes, otherwise) {
  matches = nodes;
  list.text("").property("hidden", nodes.length === 0 && !otherwise);
  nodes.forEach((node, i) => {
    const option = list.append("li").attr("role", "option").attr("id", `match-${i}`);
    option.append("span").attr("dir", "auto").text(nameOf(node));
    option.append("small").text(particulars(node));
    option.on("click", () => go(toNode(node).href));
  });
  if (nodes.length === 0 && otherwise) list.append("li").attr("class", "note").text(otherwise);
  box.ariaExpanded = String(nodes.length > 0);
  choose(-1);
}

/** @param {number} i a match, or -1 for the text as it was typed */
function choose(i) {
  chosen = i;
  list.selectAll("[role=option]").attr("aria-selected", (_, at) => at === i);
  d3.select(box).attr("aria-activedescendant", i < 0 ? null : `match-${i}`);
}

function close() {
  clearTimeout(timer);
  timer = 0;
  offer([]);
}

/** @param {string} href */
function go(href) {
  close();
  location.assign(href);
}

/** @param {string} text @returns {Promise<{items: Named[], error?: Error}>} */
const lookUp = (text) => ask("find", { text, limit: 8, fit: here().params.get("fit") ?? undefined }).catch((error) => ({ items: [], error }));

async function suggest() {
  const mine = timer;
  const { items, error } = await lookUp(box.value);
  if (mine === timer) offer(items, error?.message ?? "No name or id holds that. Enter looks for near matches.");
}

/** Opens the node whose id was typed, or the only match, or else the list of matches. */
async function openTyped() {
  const text = box.value;
  close();
  const done = waiting();
  const { items } = await lookUp(text);
  done();
  const meant = items.length === 1 ? items[0] : items.find((node) => node.id === text.trim());
  go(meant ? toNode(meant).href : address("find", { text }));
}

/** Puts the text of a search in the box, when its page is opened by its address. @param {string} text */
export function showSearch(text) {
  if (document.activeElement !== box) box.value = text;
}

box.addEventListener("input", () => {
  clearTimeout(timer);
  choose(-1);
  if (box.value.trim()) timer = setTimeout(suggest, pause);
  else close();
});

box.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: matches.length }[event.key];
  if (step !== undefined) choose((chosen + 1 + step) % (matches.length + 1) - 1);
  else if (event.key === "Escape" && !list.property("hidden")) close();
  else return;
  event.preventDefault();
});

box.addEventListener("blur", close);
list.on("mousedown", (event) => event.preventDefault()); // the box keeps the focus, so that the list is there for the click

box.form?.addEventListener("submit", (event) => {
  event.preventDefault();
  if (chosen >= 0) go(toNode(matches[chosen]).href);
  else if (box.value.trim()) openTyped();
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === box || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  box.focus();
  box.select();
});
