// The frame of a picture. A picture is drawn at the size that it has on the page, so its text is never scaled down.
// It is one stop for the Tab key, and the arrow keys move within it.

import { anchor, swatch } from "../page.js";

/** @import {Link, Place} from "../types.js" */

/** @typedef {(frame: Place, width: number, height: number) => void} Draw */

const tip = d3.select("#tip");

/**
 * Adds a frame, which is drawn into when it is on the page. The style sheet gives each kind its height.
 * @param {Place} place
 * @param {string} kind
 * @param {string} label
 * @param {Draw} draw
 */
export function frame(place, kind, label, draw) {
  return place.append("div").attr("class", `frame ${kind}`).attr("role", "group").attr("aria-label", label)
    .datum({ draw, width: 0 })
    .on("keydown", moveFocus)
    .on("pointermove focusin", showTip)
    .on("pointerleave focusout", hideTip);
}

/** Draws the pictures that are new on the page, or whose width has changed. */
export function drawPictures() {
  hideTip();
  d3.selectAll(".frame").each(function (/** @type {any} */ picture) {
    const { clientWidth, clientHeight } = /** @type {HTMLElement} */ (this);
    if (picture.width === clientWidth || clientWidth === 0) return;
    picture.width = clientWidth;
    const box = d3.select(this).text("");
    picture.draw(box.append("div").attr("class", "sheet"), clientWidth, clientHeight);
    box.selectAll("a").attr("tabindex", (_, i) => (i === 0 ? 0 : -1));
  });
}

/** @param {Place} sheet @param {number} width @param {number} height */
export const canvas = (sheet, width, height) => sheet.append("svg").attr("width", width).attr("height", height);

/** @param {Place} place @param {(Link | {text: string, colour: string})[]} items */
export function key(place, items) {
  const list = place.append("ul").attr("class", "key");
  for (const item of items) {
    const line = list.append("li");
    if ("href" in item) {
      anchor(line, item).attr("tabindex", -1);
    } else {
      swatch(line, item.colour);
      line.append("span").text(item.text);
    }
  }
}

/** @this {HTMLElement} @param {KeyboardEvent} event */
function moveFocus(event) {
  const stops = [...this.querySelectorAll("a")];
  const at = stops.findIndex((stop) => stop === event.target);
  const to = { ArrowRight: at + 1, ArrowDown: at + 1, ArrowLeft: at - 1, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
  if (to === undefined || event.altKey || event.metaKey) return;
  event.preventDefault();
  const next = stops.at(to % stops.length);
  stops.forEach((stop) => (stop.tabIndex = stop === next ? 0 : -1));
  next?.focus();
}

/** Shows the label of what is pointed at or has the focus. @param {PointerEvent | FocusEvent} event */
function showTip(event) {
  const target = /** @type {Element} */ (event.target).closest(".frame [aria-label]");
  const byPointer = event instanceof PointerEvent;
  if (!target || !byPointer && !target.matches(":focus-visible")) return hideTip();
  const box = target.getBoundingClientRect();
  const [x, y] = byPointer ? [event.clientX, event.clientY] : [box.left, Math.min(box.bottom, box.top + 40)];
  tip.text(target.ariaLabel).property("hidden", false);
  const [width, height] = [tip.property("offsetWidth"), tip.property("offsetHeight")];
  tip.style("left", `${Math.max(4, Math.min(x + 12, document.body.clientWidth - width - 4))}px`);
  tip.style("top", `${y + height + 20 > innerHeight ? y - height - 10 : y + 16}px`);
}

function hideTip() {
  tip.property("hidden", true);
}

addEventListener("resize", drawPictures);
addEventListener("scroll", hideTip);
