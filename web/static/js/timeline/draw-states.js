// Draws the lane of buckets and idle causes.

/** @import { Surface } from "./surface.js" */
/** @import { Piece } from "./tiles.js" */

import { duration } from "../format.js";
import { eachMark } from "./marks.js";
import { Stack } from "./stack.js";
import { paint } from "./surface.js";

/**
 * @param {Surface} surface
 * @param {Piece[]} pieces
 * @param {number} top
 * @param {number} height
 */
export function drawStates(surface, pieces, top, height) {
  const stack = new Stack(surface);
  eachMark(pieces, ({ from, to, busy, slice: state, label, piece }) => {
    stack.add(Math.max(from, piece.from), Math.min(to, piece.to), busy / (to - from), state, label.paint);
  });
  stack.draw(Math.ceil(height), top, height);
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
    if (count !== 1 || from === last || to - from < 70 * surface.nanosecondsPerPixel) return;
    last = from;
    const [left, right] = surface.edges(from, to);
    surface.write(`${label.name} ${duration(to - from)}`, paint(label.paint).ink, left, right, y);
  });
}
