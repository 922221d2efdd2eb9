// The scroll position of each entry of the history. The browser would restore it too early, before the view is there.

history.scrollRestoration = "manual";

/** @type {Map<number, number>} where each entry was left, by the key in its state */
const positions = new Map();
let shown = NaN; // the key of the entry whose view is on the page

/**
 * Changes the view, and scrolls to where the reader left it. A new one starts at the top, unless it is to stay in place.
 * @param {() => void} change
 * @param {boolean} stay
 */
export function changeView(change, stay) {
  positions.set(shown, scrollY);
  if (!history.state) history.replaceState({ key: Math.random(), top: stay ? scrollY : 0 }, "");
  shown = history.state.key;
  const top = positions.get(shown) ?? history.state.top;
  document.body.style.minHeight = `${top + innerHeight}px`; // so that a short last page does not pull the pager away
  change();
  scrollTo(0, top);
}

// The state outlives a reload.
addEventListener("scrollend", () => {
  if (history.state?.key === shown) history.replaceState({ key: shown, top: scrollY }, "");
});
