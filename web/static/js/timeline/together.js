// Mounts every timeline of a page on one scale. Each keeps its own offset, so
// that their data-start line up, and none touches the address.

import { stateIn } from "./address.js";
import { bindCommands } from "./commands.js";
import { around, shifted, zoomed } from "./span.js";
import { Timeline } from "./timeline.js";

const roots = [...document.querySelectorAll(".timeline")].filter((root) => root instanceof HTMLElement);
const timelines = roots.map((root) => new Timeline(root, stateIn(root.dataset.state ?? "")));
await Promise.all(timelines.map((timeline) => timeline.ready));

const sides = timelines.map((timeline) => {
  const [from, to] = [timeline.root.dataset.start, timeline.root.dataset.end].map((text) =>
    timeline.onAxis(text ?? "0"),
  );
  return { timeline, zero: from, opening: { from: 0, to: to - from } };
});
const reach = around(sides.map(({ timeline, zero }) => shifted(timeline.whole, -zero)));

let following = false;
for (const { timeline, zero } of sides) {
  timeline.reach = shifted(reach, zero);
  bindCommands(timeline, timeline.root);
  timeline.addEventListener("move", () => {
    if (following) return;
    following = true;
    for (const other of sides) other.timeline.moveTo(shifted(timeline.view, other.zero - zero));
    following = false;
  });
}
const [first] = sides;
first?.timeline.moveTo(shifted(zoomed(around(sides.map((side) => side.opening)), 1.06), first.zero));
