// Draws the lane of buckets and idle causes. Each pixel is a stack of its
// states by share, so no state is lost at any zoom.

/** @import { Surface } from "./surface.js" */
/** @import { Piece } from "./tiles.js" */
/** @import { Label } from "./types.js" */

import { duration } from "./format.js";
import { eachMark, eachPixel } from "./marks.js";
import { paint } from "./surface.js";

const opaque = 255 << 24;

let shares = new Float32Array(0);

/**
 * @param {Surface} surface
 * @param {Piece[]} pieces
 * @param {Label[]} states
 * @param {number} top
 * @param {number} height
 */
export function drawStates(surface, pieces, states, top, height) {
  const { width } = surface.canvas;
  if (shares.length < width * states.length) shares = new Float32Array(width * states.length);
  shares.fill(0);
  const device = (/** @type {number} */ time) => surface.x(time) * surface.density;
  eachMark(pieces, ({ from, to, busy, slice: state, piece }) => {
    const share = busy / (to - from);
    eachPixel(device(Math.max(from, piece.from)), device(Math.min(to, piece.to)), width, (pixel, overlap) => {
      shares[pixel * states.length + state] += overlap * share;
    });
  });

  const lines = Math.round(height);
  const pixels = surface.strip(lines, top, height);
  const colours = states.map((state) => paint(state.paint).pixel | opaque);
  for (let pixel = 0; pixel < width; pixel++) {
    let stacked = 0;
    let filled = 0;
    for (let state = 0; state < states.length; state++) {
      stacked += shares[pixel * states.length + state];
      for (; filled < lines && filled + 0.5 <= stacked * lines; filled++) {
        pixels[(lines - 1 - filled) * width + pixel] = colours[state];
      }
    }
  }
}

/**
 * Names the wide stretches, once the pixels are flushed.
 * @param {Surface} surface
 * @param {Piece[]} pieces
 * @param {number} y
 */
export function labelStates(surface, pieces, y) {
  let last = Number.NaN;
  eachMark(pieces, ({ from, to, count, label }) => {
    if (count !== 1 || from === last || to - from < 40 * surface.nanosecondsPerPixel) return;
    last = from;
    const [left, right] = surface.edges(from, to);
    surface.write(`${label.name} ${duration(to - from)}`, paint(label.paint).ink, left, right, y);
  });
}
