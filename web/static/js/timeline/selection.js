// Selects slices and gaps, and fills the panel under the lanes.

/** @import { Timeline } from "./timeline.js" */
/** @import { Selected } from "./types.js" */

import { find, Latest } from "../page.js";
import { around, length, middle, shifted, zoomed } from "./span.js";

export class Selection {
  #timeline;
  #pending = new Latest();
  /** @type {Promise<unknown>} */
  #settled = Promise.resolve();

  /** @param {Timeline} timeline */
  constructor(timeline) {
    this.#timeline = timeline;
    this.panel = find(".timeline-panel", HTMLElement, timeline.root);
    this.content = find(".timeline-details", HTMLElement, this.panel);
  }

  /**
   * Asks the server, giving up on any earlier question.
   * @param {string} route
   * @param {Record<string, string>} parameters
   * @param {(answer: Selected) => void} use
   */
  #ask(route, parameters, use) {
    this.#settled = this.#timeline.attend(this.#timeline.get(route, parameters, this.#pending.next()).then(use));
  }

  /** @param {string} html */
  #fill(html) {
    // The panel's buttons go with their content, and the keyboard needs somewhere to be.
    if (this.panel.contains(document.activeElement)) this.#timeline.stage.canvas.focus();
    this.panel.hidden = !html;
    this.content.innerHTML = html;
    const spoken = [...this.content.querySelectorAll("h2, .badge, dd")].slice(0, 3).map((part) => part.textContent);
    find(".timeline-spoken", HTMLElement, this.#timeline.root).textContent = spoken.join(", ");
    this.#timeline.measure();
  }

  /**
   * Shows what the state selects: a slice or gap, or else the range.
   * @param {boolean} [reveal]
   */
  refresh(reveal = false) {
    const timeline = this.#timeline;
    const { state, range } = timeline;
    if (state.sel) return this.pick({ sel: state.sel }, reveal, false);
    this.#pending.abort();
    timeline.selected = undefined;
    if (!range) return this.#fill("");
    this.#ask("range", { at: `${range.from}`, until: `${range.to}` }, ({ key, panel }) => {
      // Evidence that is exactly one gap or kernel opens with that selected.
      if (key && reveal) this.pick({ sel: key }, true, false);
      else this.#fill(panel);
    });
  }

  /**
   * @param {Record<string, string>} parameters
   * @param {boolean} [reveal] Opens its lane and brings it into view.
   * @param {boolean} [memorable] Whether Back should undo it.
   */
  pick(parameters, reveal = false, memorable = true) {
    const timeline = this.#timeline;
    this.#ask("selection", parameters, (selected) => {
      if (!selected.key) return;
      const { track } = selected.place;
      timeline.selected = selected;
      this.#fill(selected.panel);
      timeline.set({ sel: selected.key, ...(reveal ? timeline.arrangement.opening(track) : {}) }, memorable);
      const row = timeline.arrangement.locate(track);
      if (row && !row.fixed && (reveal || memorable)) timeline.scrollTo(row.top, row.slot.rowHeight);
      if (reveal) this.#bringIntoView(selected);
    });
  }

  /** @param {Selected} selected */
  #bringIntoView({ place }) {
    const timeline = this.#timeline;
    const { view, stage } = timeline;
    // Not stage.width, which is unknown until the first frame, and an answer can come before that.
    const tooThin = length(place) > 0 && length(place) < 2 * (length(view) / stage.canvas.clientWidth);
    if (tooThin) timeline.moveTo(zoomed(place, 100));
    else if (place.to < view.from || place.from > view.to) {
      timeline.moveTo(shifted(view, Math.min(middle(place), place.from + length(view) / 4) - middle(view)));
    }
  }

  /** @param {string | undefined} key */
  follow(key) {
    if (key) this.pick({ sel: key }, true);
  }

  /**
   * Selects a neighbour in the row or in the next one. Without a selection it starts in the middle of the view.
   * @param {number} places
   * @param {number} rows
   */
  async move(places, rows) {
    await this.#settled;
    const { selected, arrangement, view } = this.#timeline;
    const tracks = arrangement.selectable();
    const track = selected ? tracks[tracks.indexOf(selected.place.track) + rows] : tracks[0];
    if (!track) return;
    const shown = selected && {
      from: Math.max(selected.place.from, view.from),
      to: Math.min(selected.place.to, view.to),
    };
    const at = `${Math.round(middle(shown ?? view))}`;
    this.pick(selected && rows === 0 ? { sel: selected.key, track, move: `${places}` } : { track, at }, true);
  }

  /**
   * Zooms to the selection, once it has arrived.
   * @param {boolean} [withChain]
   */
  async fit(withChain = false) {
    await this.#settled;
    const { selected, range } = this.#timeline;
    const chain = withChain ? (selected?.arrows.flatMap(({ from, to }) => [from, to]) ?? []) : [];
    const span = selected ? around([selected.place, ...chain]) : range;
    if (span) this.#timeline.jumpTo(zoomed(span, 1.25));
  }
}
