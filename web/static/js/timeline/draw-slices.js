// Draws one row of slices: wide ones as boxes, the rest as pixels shaded by how busy they are.

/** @import { Mark } from "./marks.js" */
/** @import { Surface } from "./surface.js" */
/** @import { Piece } from "./tiles.js" */

import { eachClass, eachMark } from "./marks.js";
import { mostLayers, Stack } from "./stack.js";
import { paint } from "./surface.js";

const narrowestBox = 3;
const lowestLabelled = 12;
const dimmedOpacity = 0.16;

/**
 * @param {Surface} surface
 * @param {{ pieces: Piece[], y: number, height: number }} row
 * @param {boolean} dimmed Draws the marks behind a filter instead of those that pass it.
 * @param {string[]} [classes] The paints of a mix. With these, a pixel shows all that it holds.
 */
export function drawSlices(surface, { pieces, y, height }, dimmed, classes) {
  const opacity = dimmed ? dimmedOpacity : 1;
  const { from, to } = surface.span;
  const boxLength = narrowestBox * surface.nanosecondsPerPixel;
  const layers = new Map(classes?.map((name, layer) => [name, layer]));
  /** @type {Stack | undefined} */
  let stack;
  let lastBox = -1;
  let filtered = false;

  eachMark(pieces, (mark) => {
    filtered ||= mark.dimmed;
    if (mark.dimmed !== dimmed || mark.to < from || mark.from > to) return;
    const length = mark.to - mark.from;
    if (mark.count === 1 && length >= boxLength) {
      // A long slice is in every tile that it crosses.
      if (mark.slice !== lastBox) drawBox(surface, mark, y, height, opacity);
      lastBox = mark.slice;
      return;
    }
    stack ??= new Stack(surface);
    if (classes && mark.classes > 0) {
      eachClass(mark, (layer, time) => stack?.add(mark.from, mark.to, time / length, layer, classes[layer]));
      return;
    }
    const name = mark.label.paint;
    if (!layers.has(name)) layers.set(name, Math.min(layers.size, mostLayers - 1));
    stack.add(mark.from, mark.to, mark.busy / length || 1, layers.get(name) ?? 0, name);
  });
  if (!stack) return;
  // A rare match must stand out from a busy row behind it.
  if (filtered) stack.opacity = { full: opacity, least: 0.6 * opacity };
  stack.draw(classes ? Math.ceil(height) : 1, y, height);
}

/**
 * @param {Surface} surface
 * @param {Mark} mark
 * @param {number} top
 * @param {number} height
 * @param {number} opacity
 */
function drawBox(surface, { from, to, label, dimmed }, top, height, opacity) {
  const [left, right] = surface.edges(from, to);
  surface.fill(label.paint, left, top, right - left, height, opacity);
  if (right - left >= 2 * narrowestBox) surface.fill("slice-edge", left, top, 1, height, 0.25 * opacity);
  if (height < lowestLabelled) return;
  surface.write(label.name, dimmed ? paint("ink-faint").css : paint(label.paint).ink, left, right, top + height / 2);
}
