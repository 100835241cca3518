// Draws the time axis.

/** @import { Surface } from "./surface.js" */

import { moment } from "../format.js";
import { length } from "./span.js";
import { paint } from "./surface.js";

const pixelsPerTick = 90;
export const ticksHeight = 22;

/**
 * Chooses round ticks. Deep in a capture their labels would be all the same
 * digits, so they count from a base.
 * @param {Surface} surface
 */
export function ticksOf({ span, nanosecondsPerPixel }) {
  const least = Math.max(nanosecondsPerPixel * pixelsPerTick, 1);
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
  const baseStep = 10 ** Math.ceil(Math.log10(length(span)));
  const base = span.to / step > 10_000 ? Math.floor(span.from / baseStep) * baseStep : 0;
  const times = [];
  for (let tick = Math.ceil(Math.max(span.from, 0) / step); tick * step < span.to; tick++) times.push(tick * step);
  return { times, step, base, baseLabel: base ? `${moment(base, baseStep)} +` : "" };
}

/**
 * @param {Surface} surface
 * @param {ReturnType<typeof ticksOf>} ticks
 */
export function drawRuler(surface, { times, step, base }) {
  for (const time of times) {
    const x = surface.x(time);
    const label = moment(time - base, step, surface.span.to - base);
    surface.fill("line-strong", x, 6, 1, ticksHeight - 6);
    if (x + 7 * label.length < surface.width) surface.write(label, paint("ink-soft").css, x, surface.width, 12);
  }
}
