// Draws a counter as steps, with a bar from least to greatest where a column has several samples.

/** @import { Surface } from "./surface.js" */
/** @import { Piece } from "./tiles.js" */
/** @import { Lane } from "./types.js" */

import { quantity } from "../format.js";
import { paint } from "./surface.js";

const recordLength = 4;

/**
 * Lists the points of the pieces, each with the time until which its last value holds.
 * @param {Piece[]} pieces
 */
export function pointsOf(pieces) {
  const points = [];
  for (const { tile, from, to } of pieces) {
    const { start, values } = tile;
    for (let at = 0; at < values.length; at += recordLength) {
      const next = at + recordLength < values.length ? start + values[at + recordLength] : to;
      const held = { from: Math.max(start + values[at], from), to: Math.min(next, to) };
      if (held.from < held.to) points.push({ ...held, min: values[at + 1], max: values[at + 2], last: values[at + 3] });
    }
  }
  return points;
}

/**
 * @param {Surface} surface
 * @param {Piece[]} pieces
 * @param {Lane} lane
 * @param {number} top
 * @param {number} height
 */
export function drawCounter(surface, pieces, { scale }, top, height) {
  if (!scale) return;
  const floor = Math.min(scale.min, 0);
  const bottom = top + height;
  const y = (/** @type {number} */ value) => bottom - 1 - ((height - 2) * (value - floor)) / (scale.max - floor || 1);
  const area = new Path2D();
  const line = new Path2D();
  let before = Number.NaN;
  for (const point of pointsOf(pieces)) {
    const left = surface.snap(Math.max(surface.x(point.from), -2));
    const right = surface.snap(Math.min(surface.x(point.to), surface.width + 2));
    const last = y(point.last);
    const reach = [y(point.min), y(point.max), Number.isNaN(before) ? last : before];
    before = last;
    if (right < left) continue;
    area.rect(left, last, right - left, bottom - last);
    line.rect(left, last - 0.5, right - left, 1);
    line.rect(left, Math.min(...reach), 1, Math.max(...reach) - Math.min(...reach));
  }
  const { context } = surface;
  context.fillStyle = paint("ink-faint").css;
  context.fill(line);
  context.globalAlpha = 0.18;
  context.fill(area);
  context.globalAlpha = 1;
  const greatest = quantity(scale.max, scale.unit);
  surface.fill("surface", 0, top + 2, context.measureText(greatest).width + 8, 14, 0.85);
  surface.write(greatest, paint("ink-soft").css, 0, surface.width, top + 9);
}
