// The addresses of the views. Each holds its fit and level, so that it shows the same thing for as long as the fit lives.

/** @import {Fit, Params} from "./types.js" */

/** @param {Params} params those that are undefined are left out */
export function encode(params) {
  const given = Object.entries(params).filter(([, value]) => value !== undefined);
  return new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
}

/** @returns {{view: string, params: URLSearchParams}} */
export function here() {
  const [view, ...query] = location.hash.replace(/^#\/?/, "").split("?");
  return { view, params: new URLSearchParams(query.join("?")) };
}

/**
 * Returns what tells a fit from another that has replaced it under the same name.
 * @param {Fit} fit
 */
export const stampOf = (fit) => Date.parse(fit.created).toString(36);

/** @param {Fit} fit @returns {Params} what an address says of a fit, on its default level */
export const onFit = (fit) => ({ fit: fit.name, made: stampOf(fit), level: fit.level });

/**
 * Returns the address of a view, with the fit and level of the present one unless params name others.
 * @param {string} view
 * @param {Params} [params]
 */
export function address(view, params = {}) {
  const { fit, made, level } = Object.fromEntries(here().params);
  return `#/${view}?${encode({ fit, made, level, ...params })}`;
}

/** @param {Params} params @returns {string} the present address with some parameters changed */
export const changed = (params) => address(here().view, { ...Object.fromEntries(here().params), ...params });

/**
 * Returns the address of the present view in another fit. A node is the same in every fit, and a community's number is not.
 * @param {Fit} fit
 */
export function inFit(fit) {
  const { view, params } = here();
  const { id, text } = Object.fromEntries(params);
  return address(view === "community" ? "" : view, { ...onFit(fit), id, text });
}

/** @param {string} name of a parameter @returns {number} its value, or 0 if that is no whole number */
export const offsetOf = (name) => Math.max(0, Math.floor(Number(here().params.get(name))) || 0);
