// Finds what lies under the pointer, and says so on a card.

/** @import { Mark } from "./marks.js" */
/** @import { Piece } from "./tiles.js" */
/** @import { Timeline } from "./timeline.js" */
/** @import { Label, Lane, Span } from "./types.js" */

import { count, duration, moment, percent, quantity } from "../format.js";
import { find, t } from "../page.js";
import { lanePadding, rulerHeight, trackOf } from "./arrange.js";
import { pointsOf } from "./draw-counter.js";
import { ticksHeight } from "./draw-ruler.js";
import { eachClass, eachMark } from "./marks.js";
import { clamp, length } from "./span.js";
import { describeStep, spanOf, stepAt } from "./steps.js";
import { paint } from "./surface.js";
import { levelFor } from "./tiles.js";

/**
 * @typedef {object} Hit
 * @property {string} title
 * @property {{ text: string, paint?: string }[]} lines
 * @property {Record<string, string>} [pick] What a click asks the server to select.
 * @property {Span} [range] What a click selects otherwise.
 */

/** How many pixels a click may miss a thin slice by. */
const reach = 3;
/** The states from this one on are idle. */
const firstIdleState = 3;

/**
 * @param {Timeline} timeline
 * @param {number} x
 * @param {number} y
 * @returns {Hit | undefined}
 */
export function hitAt({ stage, arrangement, outline, scroll, tiles }, x, y) {
  const pixel = stage.nanosecondsPerPixel;
  const time = stage.span.from + x * pixel;
  if (y < rulerHeight) {
    const step = stepAt(outline.steps, time);
    if (y < ticksHeight || !(step in outline.steps.phases)) return { title: moment(time, pixel), lines: [] };
    return { title: describeStep(outline.steps, step), lines: [], range: spanOf(outline.steps, step) };
  }
  const level = y < arrangement.ceiling ? y : y + scroll;
  const slot =
    arrangement.pinned.find(({ top, height }) => y < top + height) ?? arrangement.between(level, level + 1)[0];
  if (!slot || slot.lane.kind === "group") return undefined;
  const track = trackOf(
    slot.lane,
    clamp(Math.floor((level - slot.top - lanePadding) / slot.rowHeight), 0, slot.rows - 1),
  );
  const pieces = tiles.cover(track, levelFor(pixel), { from: time - reach * pixel, to: time + reach * pixel });
  if (slot.lane.kind === "slices") return sliceAt(pieces, slot.lane, time, pixel, outline.classes);
  return slot.lane.kind === "states" ? stateAt(pieces, slot.lane, time) : valueAt(pieces, slot.lane, time);
}

/**
 * @param {Piece[]} pieces
 * @param {Lane} lane
 * @param {number} time
 * @param {number} pixel
 * @param {Label[]} classes
 * @returns {Hit | undefined}
 */
function sliceAt(pieces, lane, time, pixel, classes) {
  /** @type {Mark | undefined} */
  let nearest;
  let least = reach * pixel;
  eachMark(pieces, (mark) => {
    const distance = Math.max(mark.from - time, time - mark.to, 0) + (mark.dimmed ? pixel : 0);
    if (distance < least) [nearest, least] = [{ ...mark }, distance];
  });
  if (!nearest) return undefined;
  const { label, busy, from } = nearest;
  const text =
    nearest.count === 1
      ? t("timeline.js.slice", { duration: duration(busy), start: moment(from, pixel) })
      : t("timeline.js.dense", {
          count: count(nearest.count),
          busy: percent(Math.min(busy / (length(nearest) || 1), 1)),
        });
  const lines = [{ text: label.note, paint: label.paint }, { text }];
  if (nearest.classes > 1) {
    lines.shift();
    eachClass(nearest, (layer, spent) => {
      lines.push({ text: `${classes[layer].name} ${percent(spent / busy)}`, paint: classes[layer].paint });
    });
  }
  return { title: label.name, lines, pick: { sel: `${lane.rank}.s${nearest.slice}` } };
}

/**
 * @param {Piece[]} pieces
 * @param {Lane} lane
 * @param {number} time
 * @returns {Hit | undefined}
 */
function stateAt(pieces, lane, time) {
  /** @type {Mark[]} */
  const marks = [];
  eachMark(pieces, (mark) => {
    if (Math.max(mark.from, mark.piece.from) <= time && time < Math.min(mark.to, mark.piece.to))
      marks.push({ ...mark });
  });
  if (marks.length === 0) return undefined;
  const [{ from, to, label }] = marks.sort((a, b) => b.busy - a.busy);
  const idle = marks.some((mark) => mark.slice >= firstIdleState);
  const click = idle ? { pick: { track: lane.key, at: `${from}`, until: `${to}` } } : { range: { from, to } };
  if (marks[0].count === 1) {
    return {
      title: `${label.name} ${duration(to - from)}`,
      lines: [{ text: label.note, paint: label.paint }],
      ...click,
    };
  }
  const lines = marks.map((mark) => ({
    text: `${mark.label.name} ${percent(mark.busy / (to - from))}`,
    paint: mark.label.paint,
  }));
  return { title: t("timeline.js.column", { duration: duration(to - from) }), lines, ...click };
}

/**
 * @param {Piece[]} pieces
 * @param {Lane} lane
 * @param {number} time
 * @returns {Hit | undefined}
 */
function valueAt(pieces, { title, scale }, time) {
  const point = pointsOf(pieces).findLast(({ from }) => from <= time);
  if (!point || !scale) return undefined;
  const [min, max, last] = [point.min, point.max, point.last].map((value) => quantity(value, scale.unit));
  return { title, lines: [{ text: min === max ? last : t("timeline.js.values", { min, max, last }) }] };
}

/**
 * Shows a hit beside the pointer, or hides the card.
 * @param {HTMLElement} root
 * @param {Hit} [hit]
 * @param {PointerEvent} [pointer]
 */
export function showCard(root, hit, pointer) {
  const card = find(".timeline-card", HTMLElement, root);
  card.hidden = !hit;
  if (!hit || !pointer) return;
  const lines = hit.lines.map((line) => {
    const element = Object.assign(document.createElement("div"), { textContent: line.text });
    if (line.paint) element.style.setProperty("--swatch", paint(line.paint).css);
    element.toggleAttribute("data-swatch", Boolean(line.paint));
    return element;
  });
  card.replaceChildren(Object.assign(document.createElement("b"), { textContent: hit.title }), ...lines);
  const { width, height } = card.getBoundingClientRect();
  const { clientX: x, clientY: y } = pointer;
  card.style.left = `${x + width + 24 > document.documentElement.clientWidth ? x - width - 12 : x + 14}px`;
  card.style.top = `${y + height + 24 > innerHeight ? y - height - 10 : y + 16}px`;
}
