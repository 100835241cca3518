// What the mouse, a pen or a finger does on the lanes, the overview strip and the panel's edge.

/** @import { Surface } from "./surface.js" */
/** @import { Timeline } from "./timeline.js" */

import { find } from "../page.js";
import { rulerHeight } from "./arrange.js";
import { hitAt, showCard } from "./hover.js";
import { between, clamp, length, middle, shifted, zoomed } from "./span.js";

const dragThreshold = 4;
const edgeGrip = 5;

/**
 * @typedef {object} Drag
 * @property {(event: PointerEvent) => void} move
 * @property {() => void} [end]
 * @property {() => void} [click] Runs instead if the pointer stayed where it was.
 */

/**
 * @param {HTMLElement} element
 * @param {(down: PointerEvent) => Drag} begin
 */
function onDrag(element, begin) {
  element.addEventListener("pointerdown", (down) => {
    if (down.button !== 0 || !down.isPrimary) return;
    const drag = begin(down);
    const done = new AbortController();
    const options = { signal: done.signal };
    let moved = false;
    /** @param {PointerEvent} event */
    const move = (event) => {
      moved ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) >= dragThreshold;
      if (moved && event.isPrimary) drag.move(event);
    };
    /** @param {PointerEvent} event */
    const finish = (event) => {
      done.abort();
      if (moved) drag.end?.();
      else if (event.type === "pointerup") drag.click?.();
    };
    element.setPointerCapture(down.pointerId);
    element.addEventListener("pointermove", move, options);
    element.addEventListener("pointerup", finish, options);
    element.addEventListener("pointercancel", finish, options);
  });
}

/**
 * @param {Surface} surface
 * @param {MouseEvent} event
 */
function pointOn(surface, event) {
  const box = surface.canvas.getBoundingClientRect();
  const x = event.clientX - box.left;
  return {
    x,
    y: event.clientY - box.top,
    time: surface.span.from + clamp(x, 0, box.width) * surface.nanosecondsPerPixel,
  };
}

/**
 * @param {Timeline} timeline
 * @param {PointerEvent} down
 * @returns {Drag}
 */
function dragOnStage(timeline, down) {
  const { stage, view, scroll, root } = timeline;
  const { x, y, time } = pointOn(stage, down);
  const click = () => {
    const hit = hitAt(timeline, x, y);
    if (hit?.pick) timeline.selection.pick(hit.pick);
    else if (hit?.range) timeline.setRange(hit.range);
    else timeline.set({ sel: "" });
  };
  if (down.shiftKey || y < rulerHeight || "selecting" in root.dataset) {
    return {
      click,
      move: (event) => {
        timeline.range = between(time, pointOn(stage, event).time);
        timeline.redraw();
      },
      end: () => timeline.setRange(timeline.range),
    };
  }
  return {
    click,
    move: (event) => {
      timeline.moveTo(shifted(view, ((down.clientX - event.clientX) * length(view)) / stage.width));
      timeline.scroller.scrollTop = scroll + down.clientY - event.clientY;
    },
  };
}

/**
 * Moves the window or one of its edges, or draws a new one.
 * @param {Timeline} timeline
 * @param {PointerEvent} down
 * @returns {Drag}
 */
function dragOnOverview(timeline, down) {
  const { overview, view } = timeline;
  const { x, time } = pointOn(overview, down);
  const [left, right] = overview.edges(view.from, view.to);
  const click = () => timeline.jumpTo(shifted(view, time - middle(view)));
  const roomy = right - left > 4 * edgeGrip;
  let fixed = time;
  if (roomy && Math.abs(x - left) <= edgeGrip) fixed = view.to;
  else if (roomy && Math.abs(x - right) <= edgeGrip) fixed = view.from;
  else if (x > left - edgeGrip && x < right + edgeGrip && right - left < 0.9 * overview.width) {
    return { click, move: (event) => timeline.moveTo(shifted(view, pointOn(overview, event).time - time)) };
  }
  return { click, move: (event) => timeline.moveTo(zoomed(between(fixed, pointOn(overview, event).time), 1)) };
}

/**
 * @param {Timeline} timeline
 * @param {WheelEvent} event
 */
function turnWheel(timeline, event) {
  const { view, stage } = timeline;
  const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
  if (event.ctrlKey || event.metaKey) {
    // A pinch on a touchpad sends many small turns, and a wheel few large ones.
    const turn = clamp(event.deltaY * pixels * 0.01, -0.4, 0.4);
    timeline.moveTo(zoomed(view, Math.exp(turn), view.from + (pointOn(stage, event).x / stage.width) * length(view)));
  } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
    timeline.moveTo(shifted(view, ((event.deltaX || event.deltaY) * pixels * length(view)) / stage.width));
  } else {
    return;
  }
  event.preventDefault();
}

/** @param {Timeline} timeline */
export function bindPointer(timeline) {
  const { root, stage, overview } = timeline;
  const { canvas } = stage;
  onDrag(canvas, (down) => dragOnStage(timeline, down));
  onDrag(overview.canvas, (down) => dragOnOverview(timeline, down));
  onDrag(find(".timeline-grip", HTMLElement, root), (down) => {
    const { panel } = timeline.selection;
    const height = panel.offsetHeight;
    return { move: (event) => panel.style.setProperty("height", `${height + down.clientY - event.clientY}px`) };
  });
  canvas.addEventListener("wheel", (event) => turnWheel(timeline, event), { passive: false });
  canvas.addEventListener("dblclick", () => timeline.selection.fit());
  canvas.addEventListener("pointermove", (event) => {
    const { x, y } = pointOn(stage, event);
    const hit = event.buttons ? undefined : hitAt(timeline, x, y);
    timeline.pointerShare = clamp(x / stage.width, 0, 1);
    canvas.dataset.over = y < rulerHeight ? "ruler" : hit?.pick || hit?.range ? "mark" : "";
    showCard(root, hit, event);
  });
  canvas.addEventListener("pointerleave", () => {
    timeline.pointerShare = undefined;
    showCard(root);
  });
}
