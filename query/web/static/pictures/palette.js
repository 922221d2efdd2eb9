// The colours of the pictures.

/** After Okabe and Ito, whose colours stay distinct under the common kinds of colour blindness. */
export const palette = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#6a5acd", "#9aa11b"];
export const grey = "#b9c2cc";

/** @param {number} i a place in a list */
export const hue = (i) => palette[i % palette.length];
