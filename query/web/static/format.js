// How numbers are written.

export const whole = d3.format(",.0f");
export const brief = d3.format(",.3~r");

/** Writes a share with two digits that count, however small it is, and as 100% only if it is. @param {number} share */
export function percent(share) {
  if (share > 0.99 && share < 1) return `${Math.floor(share * 1000) / 10}%`;
  return `${d3.format(".2~r")(100 * share)}%`;
}

/** @param {number | null | undefined} value @param {number} digits after the point */
export const fixed = (value, digits) => value?.toFixed(digits);

/** @param {number} n @param {string} one @param {string} [many] */
export const count = (n, one, many = `${one}s`) => `${whole(n)} ${Math.round(n) === 1 ? one : many}`;

/** @param {number} n */
export const countCommunities = (n) => count(n, "community", "communities");
