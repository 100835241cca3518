// Finds and draws the steps of the first rank shown.

/** @import { Surface } from "./surface.js" */
/** @import { Span, Steps } from "./types.js" */

import { duration } from "../format.js";
import { t } from "../page.js";
import { countLeading, length, middle } from "./span.js";
import { paint } from "./surface.js";

/**
 * Returns the step that holds a time: -1 before the first, and their count after the last.
 * @param {Steps} steps
 * @param {number} time
 */
export const stepAt = ({ edges }, time) => countLeading(edges.length, (i) => edges[i] <= time) - 1;

/**
 * @param {Steps} steps
 * @param {number} step
 */
export const spanOf = ({ edges }, step) => ({ from: edges[step], to: edges[step + 1] });

/**
 * @param {Steps} steps
 * @param {number} step
 */
export function describeStep(steps, step) {
  const phase = steps.phaseLabels[steps.phases[step]].name;
  return [t("word.step_n", { step }), phase, duration(length(spanOf(steps, step)))].filter(Boolean).join(" · ");
}

/**
 * Returns the step that the filter keeps after or before the one in view, or -1.
 * From a view of many steps, that is its first or last.
 * @param {Steps} steps
 * @param {Span} view
 * @param {1 | -1} direction
 */
export function stepBeside(steps, view, direction) {
  const current = stepAt(steps, middle(view));
  const fills = length(spanOf(steps, current)) >= 0.9 * length(view);
  const edge = direction > 0 ? stepAt(steps, view.from - 1) : stepAt(steps, view.to);
  const from = (fills ? current : edge) + direction;
  if (direction > 0) return steps.kept.indexOf(true, from);
  return from < 0 ? -1 : steps.kept.lastIndexOf(true, from);
}

/**
 * Visits the steps in view, at most one for each pixel.
 * @param {Surface} surface
 * @param {Steps} steps
 * @param {(step: number, left: number, right: number) => void} visit
 */
function eachStep(surface, steps, visit) {
  const { edges, phases } = steps;
  let step = Math.max(stepAt(steps, surface.span.from), 0);
  while (step < phases.length && edges[step] < surface.span.to) {
    const next = Math.min(Math.max(stepAt(steps, edges[step] + surface.nanosecondsPerPixel), step + 1), phases.length);
    const [left, right] = surface.edges(edges[step], edges[next]);
    visit(step, left, right);
    step = next;
  }
}

/**
 * @param {Surface} surface
 * @param {Steps} steps
 * @param {number} top
 * @param {number} height
 */
export function drawSteps(surface, steps, top, height) {
  eachStep(surface, steps, (step, left, right) => {
    const name = steps.phaseLabels[steps.phases[step]].paint;
    surface.fill(name, left, top, right - left - (right - left > 4 ? 1 : 0), height, steps.kept[step] ? 1 : 0.25);
    const text = right - left > 150 ? describeStep(steps, step) : `${step}`;
    const ink = steps.kept[step] ? paint(name).ink : paint("ink-soft").css;
    if (height >= 12 && right - left > 6 * text.length) surface.write(text, ink, left, right, top + height / 2);
  });
}

/**
 * Marks where steps begin, and veils those that the filter leaves out.
 * @param {Surface} surface
 * @param {Steps} steps
 * @param {number} top
 */
export function drawStepBorders(surface, steps, top) {
  eachStep(surface, steps, (step, left, right) => {
    if (!steps.kept[step]) surface.fill("surface", left, top, right - left, surface.height, 0.75);
    if (right - left > 60) surface.fill("ink-faint", left, top, 1, surface.height, 0.35);
  });
}
