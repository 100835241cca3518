// Draws one row of slices: wide ones as boxes, the rest as pixels shaded by how busy they are.

/** @import { Surface } from "./surface.js" */
/** @import { Piece } from "./tiles.js" */

import { eachMark, eachPixel } from "./marks.js";
import { paint } from "./surface.js";

const narrowestBox = 3;
const lowestLabelled = 12;
const dimmedOpacity = 0.16;
/** A pixel with anything in it shows at least this strongly. */
const faintest = 0.28;

let busy = new Float32Array(0);
let strongest = new Float32Array(0);

/**
 * @param {Surface} surface
 * @param {Piece[]} pieces
 * @param {number} top
 * @param {number} height
 * @param {boolean} dimmed Draws the marks behind a filter instead of those that pass it.
 */
export function drawSlices(surface, pieces, top, height, dimmed) {
  const { width } = surface.canvas;
  if (busy.length !== width) [busy, strongest] = [new Float32Array(width), new Float32Array(width)];
  const opacity = dimmed ? dimmedOpacity : 1;
  const origin = surface.span.from;
  const scale = surface.density / surface.nanosecondsPerPixel;
  /** @type {Uint32Array | undefined} */
  let line;
  let lastBox = -1;
  let share = 0;
  let colour = 0;
  /** @type {(pixel: number, overlap: number) => void} */
  const shade = (pixel, overlap) => {
    busy[pixel] += overlap * share;
    if (line && overlap * share > strongest[pixel]) {
      strongest[pixel] = overlap * share;
      line[pixel] = colour;
    }
  };

  eachMark(pieces, (mark) => {
    const left = (mark.from - origin) * scale;
    const right = (mark.to - origin) * scale;
    if (mark.dimmed !== dimmed || right < 0 || left > width) return;
    if (mark.count === 1 && right - left >= narrowestBox * surface.density) {
      // A long slice is in every tile that it crosses.
      if (mark.slice !== lastBox) drawBox(surface, mark, top, height, opacity);
      lastBox = mark.slice;
      return;
    }
    if (!line) {
      line = surface.strip(1, top, height);
      busy.fill(0);
      strongest.fill(-1);
    }
    share = mark.to > mark.from ? mark.busy / (mark.to - mark.from) : 0;
    colour = paint(mark.label.paint).pixel;
    eachPixel(left, right, width, shade);
  });

  for (let pixel = 0; line && pixel < width; pixel++) {
    if (strongest[pixel] < 0) continue;
    line[pixel] |= (255 * opacity * (faintest + (1 - faintest) * Math.min(busy[pixel], 1))) << 24;
  }
}

/**
 * @param {Surface} surface
 * @param {import("./marks.js").Mark} mark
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
