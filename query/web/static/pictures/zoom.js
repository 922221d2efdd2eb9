// The zoom between two views, where the picture of one is a tile in the picture of the other.
// A frame's data-shows says what it is a picture of, and a tile's data-opens what it leads to.

const timing = { duration: 420, easing: "cubic-bezier(0.3, 0, 0.1, 1)" };

/** @param {number} level @param {number} community */
export const communityKey = (level, community) => `${level}/${community}`;

/** @param {string} id */
export const nodeKey = (id) => `node ${id}`;

/**
 * Notes where the tiles of a view's first picture are, as shares of its frame.
 * @param {Element} view
 */
function survey(view) {
  const frame = /** @type {HTMLElement | null} */ (view.querySelector(".frame[data-shows]"));
  if (!frame) return undefined;
  const sheet = /** @type {HTMLElement} */ (frame.lastElementChild);
  const whole = frame.getBoundingClientRect();
  const tiles = new Map([...sheet.querySelectorAll("[data-opens]")].map((tile) => {
    const { x, y, width, height } = tile.getBoundingClientRect();
    const place = new DOMRect((x - whole.x) / whole.width, (y - whole.y) / whole.height, width / whole.width, height / whole.height);
    return [tile.getAttribute("data-opens"), place];
  }));
  return { frame, sheet, shows: frame.dataset.shows ?? "", tiles };
}

/** @param {DOMRect} tile @returns {string} the transform that shrinks a picture into a tile */
const into = ({ x, y, width, height }) => `translate(${100 * x}%, ${100 * y}%) scale(${width}, ${height})`;

/** @param {DOMRect} tile @returns {string} the transform that makes a tile fill the frame */
const outOf = ({ x, y, width, height }) => `scale(${1 / width}, ${1 / height}) translate(${-100 * x}%, ${-100 * y}%)`;

/**
 * Notes the picture that is about to go.
 * @param {Element} view
 * @returns {() => void} plays the zoom, once the next view is there
 */
export function zoomFrom(view) {
  const before = survey(view);
  return () => {
    const after = survey(view);
    if (!before || !after || matchMedia("(prefers-reduced-motion)").matches) return;
    const entered = before.tiles.get(after.shows);
    const left = after.tiles.get(before.shows);
    const [from, to] = entered ? [into(entered), outOf(entered)] : left ? [outOf(left), into(left)] : [];
    if (!from || !to) return;
    before.sheet.inert = true;
    after.frame.prepend(before.sheet);
    after.sheet.animate({ transform: [from, "none"], opacity: [0, 1] }, timing);
    before.sheet.animate({ transform: ["none", to], opacity: [1, 0] }, timing).onfinish = () => before.sheet.remove();
  };
}
