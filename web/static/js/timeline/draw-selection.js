// Draws what is selected: the range, and a slice or gap with its arrows.

/** @import { Surface } from "./surface.js" */
/** @import { Place, Selected, Span } from "./types.js" */

import { duration } from "../format.js";
import { ticksHeight } from "./draw-ruler.js";
import { clamp, length } from "./span.js";
import { paint } from "./surface.js";

/** @typedef {{ x: number, y: number, heading: number }} End The heading is 1 for down and -1 for up. */

/** @typedef {(track: string) => { top: number, height: number, visible: boolean } | undefined} Locate */

/**
 * @param {Surface} surface
 * @param {Span} range
 */
export function drawRange(surface, range) {
  const [left, right] = surface.edges(range.from, range.to);
  if (right < 0 || left > surface.width) return;
  surface.fill("accent", left, 0, right - left, surface.height, 0.08);
  for (const x of [left, right - 1]) surface.fill("accent", x, 0, 1, surface.height);
  const label = duration(length(range));
  const width = 7 * label.length + 8;
  const x = clamp((left + right - width) / 2, 0, surface.width - width);
  surface.fill("accent", x, 3, width, ticksHeight - 5);
  surface.write(label, paint("on-accent").css, x + 2, x + width + 2, ticksHeight / 2);
}

/**
 * @param {Surface} surface
 * @param {Selected} selected
 * @param {Locate} locate
 */
export function drawSelected(surface, selected, locate) {
  const { context } = surface;
  /** @type {(place: Place, name: string, thickness: number) => void} */
  const outline = (place, name, thickness) => {
    const row = locate(place.track);
    if (!row?.visible) return;
    const [left, right] = surface.edges(place.from, place.to);
    Object.assign(context, { strokeStyle: paint(name).css, lineWidth: thickness });
    context.strokeRect(surface.snap(left), row.top, surface.snap(right - left), row.height - 1);
  };
  for (const place of selected.related) outline(place, "ink", 1);
  outline(selected.place, "surface", 5);
  outline(selected.place, "ink", 2.5);
  for (const { from, to, flow } of selected.arrows) {
    const [source, target] = [locate(from.track), locate(to.track)];
    if (!source || !target) continue;
    // Within one row an arrow dips below it and comes back up.
    const down = target.top > source.top;
    const leavesDown = target.top >= source.top;
    const start = {
      x: surface.x(clamp(to.from, from.from, from.to)),
      y: source.top + (leavesDown ? source.height - 4 : 3),
    };
    const end = { x: surface.x(to.from) + 1, y: target.top + (down ? 2 : target.height - 3) };
    drawArrow(surface, { ...start, heading: leavesDown ? 1 : -1 }, { ...end, heading: down ? 1 : -1 }, flow);
  }
}

/**
 * @param {Surface} surface
 * @param {End} start
 * @param {End} end
 * @param {boolean} dashed
 */
function drawArrow({ context, width }, start, end, dashed) {
  // Zoomed far in, an end lies further away than a canvas can draw.
  const [x0, x1] = [start.x, end.x].map((x) => clamp(x, -10 * width, 11 * width));
  const bend = clamp(Math.abs(end.y - start.y) / 2, Math.min(Math.abs(x1 - x0) / 2, 20), 60);
  const neck = end.y - 5 * end.heading;
  const curve = new Path2D(
    `M${x0} ${start.y}C${x0} ${start.y + bend * start.heading} ${x1} ${neck - bend * end.heading} ${x1} ${neck}`,
  );
  Object.assign(context, { strokeStyle: paint("surface").css, lineWidth: 3, globalAlpha: 0.7 });
  context.stroke(curve);
  const ink = paint(dashed ? "ink-faint" : "ink").css;
  Object.assign(context, { strokeStyle: ink, fillStyle: ink, lineWidth: 1.25, globalAlpha: 1 });
  context.setLineDash(dashed ? [4, 3] : []);
  context.stroke(curve);
  context.setLineDash([]);
  context.fill(new Path2D(`M${x1} ${end.y}l-3.5 ${-6 * end.heading}h7z`));
}
