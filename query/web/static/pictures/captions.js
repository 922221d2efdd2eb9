// The text on a tile: as much as has room. Words may end in an ellipsis, but a number is whole or left out.

import { count, whole } from "../format.js";
import { aboutOf, isNamed, nameOf, titleOf } from "../names.js";

/** @import {Box, Community, Named, Place} from "../types.js" */

// In pixels.
const lineHeight = 17;
const padding = 4;
const digitWidth = 9; // at most
const letterWidth = 7; // on average, and with some to spare
const leastWord = 56; // the width of a tile that has room for one
const leastList = 84; // and for a list of names
const leaderWidth = 260; // of a head, for each leader that it names

const leastFact = 10; // characters; with room for fewer, a share and its value take a line each

export const headHeight = 2 * lineHeight + 2 * padding + 2;

/** @param {string} line */
const isNumber = (line) => /^#?[\d,]+$/.test(line);

/** @param {string} line @param {Box} box */
const overflows = (line, box) => box.width < (isNumber(line) ? digitWidth : letterWidth) * line.length + 4 * padding;

/** @param {Box} box */
const linesIn = (box) => Math.floor((box.height - 2 * padding) / lineHeight);

/** @param {Place} tile @param {string} tag @param {string} text */
const writeLine = (tile, tag, text) => tile.append(tag).attr("dir", "auto").text(text);

/** @param {Community} c @param {number} leaders how many to name */
const shortTitle = (c, leaders) => (isNamed(c) || c.remainder ? titleOf(c, leaders) : `#${c.community}`);

/** @param {Community} c @param {Box} box @returns {string[]} what sets it apart and its size, on one line if that has room */
function factsOf(c, box) {
  const members = count(c.size, "member");
  const facts = [aboutOf(c, box.width > 400 ? 2 : 1), overflows(members, box) ? whole(c.size) : members].filter(Boolean);
  if (!overflows(facts.join(" · "), box)) return [facts.join(" · ")];
  const lines = facts.flatMap((fact) => (overflows(fact.slice(0, leastFact), box) ? fact.split(/(?<=%) /, 2) : [fact]));
  return lines.filter((line) => !isNumber(line) || !overflows(line, box));
}

/** @param {Place} tile @param {Box} box @param {string} title @returns {number} the lines that it took */
export function writeTitle(tile, box, title) {
  if (!isNumber(title) && box.width < leastWord && box.width >= lineHeight + padding && box.height > leastList) {
    writeLine(tile, "b", title).classed("sideways", true);
    return linesIn(box);
  }
  if (linesIn(box) < 1 || (isNumber(title) ? overflows(title, box) : box.width < leastWord)) return 0;
  const wraps = linesIn(box) > 1 && overflows(title, box) && title.includes(" ");
  writeLine(tile, "b", title).classed("wraps", wraps);
  return wraps ? 2 : 1;
}

/**
 * Lists members, in as many columns as have room, and says how many more there are if the list ends before the room does.
 * @param {Place} tile
 * @param {Box} box
 * @param {Named[]} members
 * @param {number} all their number
 * @param {number} [taken] the lines above
 */
export function writeNames(tile, box, members, all, taken = 0) {
  const names = members.map(nameOf);
  const lines = linesIn(box) - taken;
  if (box.width < leastList || lines < 1 || names.length === 0) return;
  const usual = d3.quantile(names, 0.8, (name) => name.length) ?? 0;
  const columns = Math.max(1, Math.floor(box.width / Math.max(leastList, letterWidth * usual + 4 * padding)));
  if (all > names.length) names.push(`and ${whole(all - names.length)} more`);
  const list = tile.append("div").attr("class", "names").style("grid-template-columns", `repeat(${columns}, 1fr)`);
  for (const name of names.slice(0, lines * columns)) writeLine(list, "small", name);
}

/** Writes the two lines above a tile's contents. @param {Place} tile @param {Box} box @param {Community} c */
export function writeHead(tile, box, c) {
  writeLine(tile, "b", shortTitle(c, Math.ceil(box.width / leaderWidth)));
  writeLine(tile, "span", factsOf(c, box)[0] ?? "");
}

/** Fills a tile that has no tiles inside. @param {Place} tile @param {Box} box @param {Community} c @param {Named[]} members */
export function writeInFull(tile, box, c, members) {
  const taken = writeTitle(tile, box, shortTitle(c, 1));
  if (taken === 0) return;
  const facts = factsOf(c, box).slice(0, linesIn(box) - taken);
  if (facts.at(-1)?.endsWith("%")) facts.pop(); // a share says nothing without its value
  facts.forEach((fact) => writeLine(tile, "span", fact));
  const titled = isNamed(c) ? 1 : 0; // the first member is in the title
  writeNames(tile, box, members.slice(titled), c.size - titled, taken + facts.length);
}
