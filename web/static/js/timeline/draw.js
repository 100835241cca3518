// Draws one frame: the lanes in view, the ruler, the selection and the overview strip.

/** @import { Slot } from "./arrange.js" */
/** @import { Timeline } from "./timeline.js" */

import { lanePadding, rulerHeight, trackOf } from "./arrange.js";
import { drawCounter } from "./draw-counter.js";
import { drawRuler, ticksHeight, ticksOf } from "./draw-ruler.js";
import { drawRange, drawSelected } from "./draw-selection.js";
import { drawSlices } from "./draw-slices.js";
import { drawStates, labelStates } from "./draw-states.js";
import { clamp } from "./span.js";
import { drawStepBorders, drawSteps } from "./steps.js";
import { levelFor } from "./tiles.js";

/**
 * Returns the base that the ruler's labels count from, spelled.
 * @param {Timeline} timeline
 */
export function drawStage(timeline) {
  const { stage, arrangement, outline, scroll, range, selected } = timeline;
  const { ceiling, pinned } = arrangement;
  stage.begin(timeline.view);
  const ticks = ticksOf(stage);
  for (const time of ticks.times) stage.fill("line", stage.x(time), rulerHeight, 1, stage.height, 0.6);

  const flowing = arrangement.between(scroll + ceiling, scroll + stage.height);
  stage.within(ceiling, stage.height, () => drawLanes(timeline, flowing, scroll, ceiling));
  stage.within(rulerHeight, ceiling, () => drawLanes(timeline, pinned, 0, rulerHeight));
  stage.fill("line-strong", 0, ceiling - 1, stage.width, 1);
  drawStepBorders(stage, outline.steps, rulerHeight);
  drawSteps(stage, outline.steps, ticksHeight, rulerHeight - ticksHeight - 2);
  drawRuler(stage, ticks);
  if (range) drawRange(stage, range);
  if (selected) {
    drawSelected(stage, selected, (track) => {
      const found = arrangement.locate(track);
      if (!found) return undefined;
      const height = found.slot.rowHeight;
      const top = found.fixed ? found.top : found.top - scroll;
      // Arrows to a row that has scrolled away end at the edge it lies beyond.
      const shown = found.fixed ? top : clamp(top, ceiling - height / 2, stage.height - height / 2);
      return { top: shown, height, visible: shown === top };
    });
  }
  return ticks.baseLabel;
}

/**
 * @param {Timeline} timeline
 * @param {Slot[]} slots
 * @param {number} scroll
 * @param {number} ceiling
 */
function drawLanes({ stage, tiles, outline }, slots, scroll, ceiling) {
  const level = levelFor(stage.nanosecondsPerPixel);
  const rows = [];
  for (const { lane, top, height, rows: count, rowHeight } of slots) {
    stage.fill("line", 0, top - scroll + height - 1, stage.width, 1);
    if (lane.kind === "group") {
      stage.fill("surface-sunken", 0, top - scroll, stage.width, height - 1);
      continue;
    }
    const first = top - scroll + lanePadding;
    for (let row = Math.max(Math.floor((ceiling - first) / rowHeight), 0); row < count; row++) {
      const y = first + row * rowHeight;
      if (y >= stage.height) break;
      const pieces = tiles.cover(trackOf(lane, row), level, stage.span);
      rows.push({ lane, pieces, y, height: rowHeight - (rowHeight > 6 ? 1 : 0) });
    }
  }
  for (const row of rows) {
    const { lane, pieces, y, height } = row;
    if (lane.kind === "slices") drawSlices(stage, row, true);
    else if (lane.kind === "states") drawStates(stage, pieces, y, height);
    else drawCounter(stage, pieces, lane, y, height);
  }
  stage.flush();
  const classes = outline.classes.map((label) => label.paint);
  for (const row of rows) {
    if (row.lane.kind === "slices") drawSlices(stage, row, false, row.lane.mixed ? classes : undefined);
    else if (row.lane.kind === "states") labelStates(stage, row.pieces, row.y + row.height / 2);
  }
}

/** @param {Timeline} timeline */
export function drawOverview({ overview, outline, tiles, view, whole, range }) {
  const stepsHeight = 8;
  overview.begin(whole);
  const { width, height } = overview;
  if (outline.overviewTrack) {
    const pieces = tiles.cover(outline.overviewTrack, levelFor(overview.nanosecondsPerPixel), whole);
    drawStates(overview, pieces, stepsHeight + 4, height - stepsHeight - 7);
    overview.flush();
  }
  drawSteps(overview, outline.steps, 3, stepsHeight);
  const [left, right] = overview.edges(view.from, view.to).map((x) => clamp(x, 1, width - 1));
  overview.fill("surface", 0, 0, left, height, 0.55);
  overview.fill("surface", right, 0, width - right, height, 0.55);
  for (const x of [left, right]) overview.fill("ink-soft", x - 1, 0, 2, height);
  for (const y of [0, height - 1]) overview.fill("ink-soft", left, y, right - left, 1);
  if (range) {
    const [from, to] = overview.edges(range.from, range.to);
    overview.fill("accent", from, height - 3, to - from, 3);
  }
}
