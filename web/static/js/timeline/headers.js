// The names and buttons beside the lanes. Only those near the screen exist.

/** @import { Slot } from "./arrange.js" */
/** @import { Timeline } from "./timeline.js" */

import { find, t } from "../page.js";
import { toggled } from "./arrange.js";

/** Headers just off the screen are what the Tab key moves on to. */
const margin = 60;

export class Headers {
  /** @type {Map<string, HTMLElement>} */
  #shown = new Map();
  #timeline;
  #list;
  #template;

  /** @param {Timeline} timeline */
  constructor(timeline) {
    this.#timeline = timeline;
    this.#list = find(".timeline-headers", HTMLElement, timeline.root);
    this.#template = find("template", HTMLTemplateElement, timeline.root);
    this.#list.addEventListener("click", ({ target }) => {
      const button = target instanceof Element ? target.closest("[data-toggle]") : null;
      const list = button?.getAttribute("data-toggle");
      const key = button?.parentElement?.dataset.lane;
      if (list && key) timeline.set({ [list]: toggled(timeline.state[list], key) });
    });
    this.#list.addEventListener("focusin", ({ target }) => {
      const key = target instanceof Element && target.matches(":focus-visible") && target.parentElement?.dataset.lane;
      const slot = timeline.arrangement.flowing.find(({ lane }) => lane.key === key);
      if (slot) timeline.scrollTo(slot.top, slot.rowHeight);
    });
  }

  update() {
    const { arrangement, scroll, stage } = this.#timeline;
    const flowing = arrangement.between(scroll + arrangement.ceiling - margin, scroll + stage.height + margin);
    const slots = [...arrangement.pinned, ...flowing];
    const wanted = new Set(slots.map(({ lane }) => lane.key));
    for (const [key, header] of this.#shown) {
      if (!wanted.has(key) && this.#shown.delete(key)) header.remove();
    }
    slots.forEach((slot, position) => {
      const header = this.#shown.get(slot.lane.key) ?? this.#create(slot);
      // Moving an element takes the focus from it, so leave those that are in place.
      const occupant = this.#list.children[position];
      if (occupant !== header) this.#list.insertBefore(header, occupant ?? null);
      const fixed = position < arrangement.pinned.length;
      // The name of a tall lane stays in view while its rows scroll by.
      const top = fixed ? slot.top : slot.top - scroll;
      const sunk = fixed ? 0 : Math.max(0, Math.min(arrangement.ceiling - top, slot.height - 22));
      header.style.top = `${top + sunk}px`;
      header.style.height = `${slot.height - sunk}px`;
      header.style.setProperty("--depth", `${slot.depth}`);
      header.toggleAttribute("data-fixed", fixed);
      find("[data-toggle=fold]", HTMLElement, header).ariaExpanded = `${!slot.folded}`;
      find("[data-toggle=pin]", HTMLElement, header).ariaPressed = `${slot.pinned}`;
    });
  }

  /** Forgets the headers, whose names change with the outline. */
  clear() {
    this.#shown.clear();
    this.#list.replaceChildren();
  }

  /** @param {Slot} slot */
  #create({ lane }) {
    const header = find("*", HTMLElement, document.importNode(this.#template.content, true));
    Object.assign(header.dataset, { lane: lane.key, kind: lane.kind });
    find(".timeline-title", HTMLElement, header).textContent = lane.title;
    find(".timeline-note", HTMLElement, header).textContent = lane.title.includes(lane.note ?? "")
      ? ""
      : (lane.note ?? "");
    find("[data-toggle=fold]", HTMLElement, header).dataset.tip = lane.tip ?? "";
    for (const action of ["pin", "hide"]) {
      const button = find(`[data-toggle=${action}]`, HTMLElement, header);
      button.ariaLabel = t(`timeline.js.${action}`, { lane: lane.title });
      button.dataset.tip = button.ariaLabel;
    }
    this.#shown.set(lane.key, header);
    return header;
  }
}
