// Arithmetic on stretches of the axis.

/** @import { Span } from "./types.js" */

/**
 * Gives the shortest view around a time. Days into a capture, numbers no longer hold every nanosecond.
 * @param {number} time
 */
const shortestAt = (time) => Math.max(10, Math.abs(time) / 2 ** 44);

/** @param {Span} span */
export const length = (span) => span.to - span.from;

/** @param {Span} span */
export const middle = (span) => span.from + length(span) / 2;

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

/**
 * @param {number} a
 * @param {number} b
 */
export const between = (a, b) => ({ from: Math.min(a, b), to: Math.max(a, b) });

/**
 * @param {Span} span
 * @param {number} by
 */
export const shifted = (span, by) => ({ from: span.from + by, to: span.to + by });

/**
 * Scales a span around a time that stays where it is.
 * @param {Span} span
 * @param {number} factor
 * @param {number} [anchor]
 */
export function zoomed(span, factor, anchor = middle(span)) {
  const shortest = shortestAt(anchor);
  if (length(span) === 0) return { from: anchor - shortest, to: anchor + shortest };
  const allowed = Math.max(factor, shortest / length(span));
  return { from: anchor - (anchor - span.from) * allowed, to: anchor + (span.to - anchor) * allowed };
}

/**
 * Moves a span into the limits, and shortens it if it must.
 * @param {Span} span
 * @param {Span} limits
 */
export function confined(span, limits) {
  const size = Math.min(length(span), length(limits));
  const from = clamp(span.from, limits.from, limits.to - size);
  return { from, to: from + size };
}

/** @param {Span[]} spans At least one. */
export function around(spans) {
  return { from: Math.min(...spans.map((span) => span.from)), to: Math.max(...spans.map((span) => span.to)) };
}

/**
 * Counts the leading positions that pass a test, of which none follows one that fails.
 * @param {number} size
 * @param {(position: number) => boolean} passes
 */
export function countLeading(size, passes) {
  let low = 0;
  for (let high = size; low < high; ) {
    const probe = (low + high) >>> 1;
    if (passes(probe)) low = probe + 1;
    else high = probe;
  }
  return low;
}
