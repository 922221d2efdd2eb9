// What nodes and communities are called, and the links to them.

import { address } from "./address.js";
import { count, percent } from "./format.js";

/** @import {Community, Link, Named, Trait} from "./types.js" */

/** @param {Named} node */
export const nameOf = (node) => node.name || node.id;

/** Returns what tells a node from another of the same name. @param {Named} node */
export function particulars(node) {
  const id = nameOf(node) === node.id ? [] : [`id ${node.id}`];
  return [...id, ...Object.values(node.properties ?? {})].join(" · ");
}

/** @param {Named} node @returns {Link} */
export const toNode = (node) => ({ text: nameOf(node), href: address("node", { id: node.id }) });

/** @param {{community: number, remainder?: boolean}} c */
export const numberOf = (c) => (c.remainder ? "The remainder" : `Community ${c.community}`);

/** @param {number} level @param {{community: number, remainder?: boolean}} c @returns {Link} */
export const toCommunity = (level, c) => ({ text: numberOf(c), href: address("community", { level, n: c.community }) });

/** @param {Community} c @returns {Named[]} */
export const leadersOf = (c) => c.leaders.map((id, i) => ({ id, name: c.leader_names?.[i] }));

/** Reports whether a community's leaders say more of it than its number does. @param {Community} c */
export const isNamed = (c) => !c.remainder && leadersOf(c).some((leader) => !/^(\w+:)?-?\d+$/.test(nameOf(leader)));

/** Calls a community after its leaders, if they have names. @param {Community} c @param {number} leaders how many */
export function titleOf(c, leaders) {
  const names = [...new Set(leadersOf(c).map(nameOf))];
  return isNamed(c) ? names.slice(0, leaders).join(", ") : numberOf(c);
}

/** Returns a trait's value, after its property if it says nothing alone. @param {Trait} trait */
const traitOf = ({ property, value }) => (/^([-+.\d]+|.|true|false|yes|no)$/i.test(value) ? `${property} ${value}` : value);

/** @param {Community} c @param {number} traits how many @returns {string} what sets it apart, or "" */
export const aboutOf = (c, traits) => (c.about ?? []).slice(0, traits).map((t) => `${percent(t.share)} ${traitOf(t)}`).join(", ");

/** @param {number} level @param {Community} c @returns {string} a few lines about a community */
export function describe(level, c) {
  const leaders = `Led by ${leadersOf(c).slice(0, 3).map(nameOf).join(", ")}`;
  return [`${numberOf(c)} on level ${level}`, count(c.size, "member"), aboutOf(c, 3), leaders].filter(Boolean).join("\n");
}
