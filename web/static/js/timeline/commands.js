// What the keys and the toolbar's buttons do.

/** @import { Timeline } from "./timeline.js" */

import { length, shifted, zoomed } from "./span.js";
import { spanOf, stepBeside } from "./steps.js";

/**
 * Zooms at the pointer or, without one, at a selection in view.
 * @param {Timeline} timeline
 * @param {number} factor
 */
function zoom(timeline, factor) {
  const { view, selected, pointerShare } = timeline;
  const start = selected?.place.from ?? Number.NaN;
  const fallback = start > view.from && start < view.to ? start : undefined;
  timeline.moveTo(
    zoomed(view, factor, pointerShare === undefined ? fallback : view.from + pointerShare * length(view)),
  );
}

/**
 * @param {Timeline} timeline
 * @param {number} step
 */
function showStep(timeline, step) {
  if (step >= 0) timeline.jumpTo(zoomed(spanOf(timeline.outline.steps, step), 1.06));
}

/** @type {Record<string, (timeline: Timeline, amount?: number) => void>} */
export const commands = {
  "zoom-in": (timeline, amount = 1) => zoom(timeline, 1.5 ** -amount),
  "zoom-out": (timeline, amount = 1) => zoom(timeline, 1.5 ** amount),
  "pan-left": (timeline, amount = 1) => timeline.moveTo(shifted(timeline.view, -0.1 * amount * length(timeline.view))),
  "pan-right": (timeline, amount = 1) => timeline.moveTo(shifted(timeline.view, 0.1 * amount * length(timeline.view))),
  whole: (timeline) => timeline.jumpTo(timeline.whole),
  fit: (timeline) => timeline.selection.fit(),
  "fit-chain": (timeline) => timeline.selection.fit(true),
  mark: (timeline) => timeline.setRange(timeline.selected?.place ?? timeline.view),
  clear: (timeline) => timeline.set({ sel: "", from: "", to: "", q: "" }),
  "next-step": (timeline) => showStep(timeline, stepBeside(timeline.outline.steps, timeline.view, 1)),
  "previous-step": (timeline) => showStep(timeline, stepBeside(timeline.outline.steps, timeline.view, -1)),
  "slowest-step": (timeline) => showStep(timeline, timeline.outline.steps.slowest),
  "typical-step": (timeline) => showStep(timeline, timeline.outline.steps.typical),
  "next-slice": (timeline) => timeline.selection.move(1, 0),
  "previous-slice": (timeline) => timeline.selection.move(-1, 0),
  "row-above": (timeline) => timeline.selection.move(0, -1),
  "row-below": (timeline) => timeline.selection.move(0, 1),
  caller: (timeline) => timeline.selection.follow(timeline.selected?.caller),
  callee: (timeline) => timeline.selection.follow(timeline.selected?.callee),
};

/** @type {Record<string, string>} These go on while held, and by their place on the keyboard. */
const heldKeys = { KeyW: "zoom-in", KeyS: "zoom-out", KeyA: "pan-left", KeyD: "pan-right" };

/** @type {Record<string, string>} */
const keys = {
  0: "whole",
  f: "fit",
  c: "fit-chain",
  m: "mark",
  escape: "clear",
  n: "next-step",
  p: "previous-step",
  l: "slowest-step",
  t: "typical-step",
  ".": "next-slice",
  ",": "previous-slice",
  "[": "caller",
  "]": "callee",
};

/** @type {Record<string, string>} These scroll everywhere but on the lanes. */
const arrowKeys = {
  ArrowRight: "next-slice",
  ArrowLeft: "previous-slice",
  ArrowUp: "row-above",
  ArrowDown: "row-below",
};

const holdDelay = 150;
const millisecondsPerAmount = 90;

/**
 * Tells whether a key is meant for a field, a dialog or the browser.
 * @param {KeyboardEvent} event
 */
export function isTaken({ target, ctrlKey, metaKey, altKey }) {
  const inField = target instanceof Element && target.closest("input[type=search], select, textarea, dialog");
  return ctrlKey || metaKey || altKey || Boolean(inField);
}

/**
 * @param {Timeline} timeline
 * @param {HTMLElement} scope Where keys and buttons count.
 */
export function bindCommands(timeline, scope) {
  /** @type {Map<string, number>} When each held key was last applied. */
  const held = new Map();
  let frame = 0;
  /** @param {number} now */
  const hold = (now) => {
    for (const [code, since] of held) {
      if (now <= since) continue;
      commands[heldKeys[code]](timeline, Math.min((now - since) / millisecondsPerAmount, 1));
      held.set(code, now);
    }
    frame = held.size > 0 ? requestAnimationFrame(hold) : 0;
  };
  scope.addEventListener("keydown", (event) => {
    if (isTaken(event)) return;
    const onLanes = event.target === timeline.stage.canvas;
    const name = heldKeys[event.code] ?? keys[event.key.toLowerCase()] ?? (onLanes ? arrowKeys[event.key] : undefined);
    if (!name) return;
    event.preventDefault();
    if (event.code in heldKeys) {
      if (event.repeat) return;
      held.set(event.code, performance.now() + holdDelay);
      if (frame === 0) frame = requestAnimationFrame(hold);
    }
    commands[name](timeline);
  });
  addEventListener("keyup", (event) => held.delete(event.code));
  addEventListener("blur", () => held.clear());

  scope.addEventListener("click", ({ target }) => {
    const button = target instanceof Element && target.closest("[data-command], [data-follow], [data-set]");
    if (!(button instanceof HTMLElement)) return;
    const { command, follow, set } = button.dataset;
    if (command) commands[command](timeline);
    else if (follow) timeline.selection.follow(follow);
    else timeline.set(Object.fromEntries(new URLSearchParams(set)));
  });
}
