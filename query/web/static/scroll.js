// The scroll position of each entry of the history. The browser would restore it too early, before the view is there.

history.scrollRestoration = "manual";

let shown = ""; // the key of the entry whose view is on the page

function remember() {
  if (shown) sessionStorage.setItem(`kithdb scroll ${shown}`, String(scrollY));
}

/**
 * Changes the view, and scrolls to where the reader left it. A new one starts at the top, unless it is to stay in place.
 * @param {() => void} change
 * @param {boolean} stay
 */
export function changeView(change, stay) {
  remember();
  const fresh = stay ? scrollY : 0;
  if (!history.state) history.replaceState(Math.random().toString(36), "");
  shown = history.state;
  const top = Number(sessionStorage.getItem(`kithdb scroll ${shown}`) ?? fresh);
  document.body.style.minHeight = `${top + innerHeight}px`; // so that a short last page does not pull the pager away
  change();
  scrollTo(0, top);
}

addEventListener("pagehide", remember);
