// One timeline: its state, and the frames that show it. It leaves the address
// alone, so a page can have several.
//
// Events: "change" after the state changed (detail: whether that deserves an
// entry in the history), and "move" after the user moved the view. The root has
// data-sharp="true" whenever everything asked for is drawn at full detail.

/** @import { Outline, Selected, Span, State } from "./types.js" */

import { duration } from "../format.js";
import { find, Latest, request } from "../page.js";
import { Arrangement } from "./arrange.js";
import { drawOverview, drawStage } from "./draw.js";
import { Headers } from "./headers.js";
import { showCard } from "./hover.js";
import { bindPointer } from "./pointer.js";
import { Selection } from "./selection.js";
import { around, between, clamp, confined, length, zoomed } from "./span.js";
import { spanOf } from "./steps.js";
import { Surface } from "./surface.js";
import { Tiles } from "./tiles.js";

const outlineParameters = ["rank", "align", "rows", "phase", "steps"];
const tileParameters = ["align", "class", "kernel", "q"];
const margin = 1.02;

/** @type {Outline} */
const blank = {
  start: 0,
  end: 1,
  shift: "0",
  overviewTrack: "",
  lanes: [],
  classes: [],
  steps: { edges: [], phases: [], kept: [], slowest: -1, typical: -1, phaseLabels: [] },
};

export class Timeline extends EventTarget {
  /** @type {State} */
  state = {};
  outline = blank;
  arrangement = new Arrangement([], {}, 0);
  /** @type {Span} */
  view = { from: 0, to: 1 };
  /** @type {Span | undefined} */
  range;
  /** @type {Selected | undefined} */
  selected;
  /** @type {number | undefined} How far across the lanes the pointer is. */
  pointerShare;
  scroll = 0;
  /** @type {Span | undefined} Widens how far the view may go, for timelines that move together. */
  reach;

  #frame = 0;
  #waiting = 0;
  #tilesFailed = false;
  #outlineRequest = new Latest();

  /**
   * @param {HTMLElement} root
   * @param {State} state
   */
  constructor(root, state) {
    super();
    this.root = root;
    this.scroller = find(".timeline-scroller", HTMLElement, root);
    this.stage = new Surface(find(".timeline-lanes", HTMLCanvasElement, root));
    this.overview = new Surface(find(".timeline-overview", HTMLCanvasElement, root));
    this.headers = new Headers(this);
    this.selection = new Selection(this);
    this.state = state;
    this.tiles = this.#newTiles();
    bindPointer(this);
    new ResizeObserver(() => this.measure()).observe(this.scroller);
    addEventListener("themechange", () => this.redraw());
    addEventListener("resize", () => this.redraw());
    this.scroller.addEventListener("scroll", () => this.#noteScroll());
    find(".timeline-error button", HTMLElement, root).addEventListener("click", () => {
      this.#showError(undefined);
      this.#loadOutline();
    });
    this.ready = this.#loadOutline();
  }

  get whole() {
    return zoomed({ from: this.outline.start, to: this.outline.end }, margin);
  }

  /**
   * Asks one of the timeline's routes about the ranks and rows that show.
   * @param {string} route
   * @param {Record<string, string>} parameters
   * @param {AbortSignal} [signal]
   */
  async get(route, parameters, signal) {
    const query = new URLSearchParams({ ...this.subset(outlineParameters), ...parameters });
    return (await request(`${this.root.dataset.source}/${route}?${query}`, { signal })).json();
  }

  /** @param {string[]} names */
  subset(names) {
    return Object.fromEntries(Object.entries(this.state).filter(([name, value]) => value && names.includes(name)));
  }

  /**
   * Counts work toward sharpness, draws when it ends, and shows its failure.
   * @param {Promise<unknown>} work
   */
  async attend(work) {
    this.#waiting++;
    this.root.dataset.sharp = "false";
    try {
      await work;
    } catch (error) {
      if (error instanceof Error && error.name !== "AbortError") this.#showError(error);
    } finally {
      this.#waiting--;
      this.redraw();
    }
  }

  /** @param {Error | undefined} error */
  #showError(error) {
    if (!error) this.#tilesFailed = false;
    find(".timeline-error", HTMLElement, this.root).hidden = !error;
    find(".timeline-error span", HTMLElement, this.root).textContent = error?.message ?? "";
  }

  /** @param {Tiles} [stale] */
  #newTiles(stale) {
    const filter = this.subset(tileParameters);
    return new Tiles((parameters) => this.get("tiles", { ...filter, ...parameters }), stale);
  }

  #loadOutline() {
    const loaded = this.get("outline", {}, this.#outlineRequest.next()).then((outline) => {
      this.outline = outline;
      this.headers.clear();
      this.#readRange();
      this.measure();
      this.selection.refresh(!this.state.view);
      this.#restoreView();
      this.#announce(false);
    });
    return this.attend(loaded);
  }

  get #limits() {
    return this.reach ?? this.whole;
  }

  /** @param {string} text Nanoseconds from the dataset's origin, as the filter counts them. */
  onAxis(text) {
    return /^-?\d+$/.test(text) ? Number(BigInt(text) - BigInt(this.outline.shift)) : Math.round(Number(text));
  }

  #readRange() {
    const { from, to } = this.state;
    const { start, end } = this.outline;
    this.range = from || to ? between(from ? this.onAxis(from) : start, to ? this.onAxis(to) : end) : undefined;
  }

  /** Without a view of its own, the state shows its range, or the steps that it keeps, or everything. */
  #restoreView() {
    const [from, to] = (this.state.view ?? "").split("_").map(Number);
    const { steps } = this.outline;
    let view = this.whole;
    if (to > from) view = zoomed({ from, to }, 1);
    else if (this.range) view = zoomed(this.range, 1.5);
    else if (steps.kept.includes(false) && steps.kept.includes(true)) {
      view = zoomed(
        around([steps.kept.indexOf(true), steps.kept.lastIndexOf(true)].map((step) => spanOf(steps, step))),
        1.06,
      );
    }
    this.view = confined(view, this.#limits);
    // Taking the range or the steps off again must not move the view.
    if (length(this.view) < length(this.whole)) this.#noteView();
    this.scroller.scrollTop = Number(this.state.y ?? 0);
    this.scroll = this.scroller.scrollTop;
  }

  /**
   * Changes the state. An empty value removes a parameter.
   * @param {State} changes
   * @param {boolean} [memorable] Whether Back should undo it.
   */
  set(changes, memorable = true) {
    const changed = Object.keys(changes).filter((name) => (this.state[name] ?? "") !== changes[name]);
    if (changed.length === 0) return;
    const touches = (/** @type {string[]} */ names) => changed.some((name) => names.includes(name));
    const chosenSteps = ["phase", "steps"].some((name) => changed.includes(name) && changes[name]);
    const resets = { ...(touches(["rank"]) && { sel: "", y: "" }), ...(chosenSteps && { view: "" }) };
    this.state = { ...this.state, ...resets, ...changes };
    this.#showError(undefined);
    if (touches(tileParameters)) this.tiles = this.#newTiles(touches(["align"]) ? undefined : this.tiles);
    if (touches(outlineParameters)) {
      this.#loadOutline();
    } else {
      this.#readRange();
      this.measure();
      if (touches(["view", "y"])) this.#restoreView();
      if (touches(["from", "to"]) || (this.state.sel ?? "") !== (this.selected?.key ?? "")) this.selection.refresh();
    }
    this.#announce(memorable);
  }

  /** @param {boolean} memorable */
  #announce(memorable) {
    this.redraw();
    this.dispatchEvent(new CustomEvent("change", { detail: memorable }));
  }

  /** @param {Span | undefined} range */
  setRange(range) {
    if (!range) return;
    const spell = (/** @type {number} */ time) => `${BigInt(Math.round(time)) + BigInt(this.outline.shift)}`;
    // Without a view of its own, a reload would zoom to the range.
    this.#noteView();
    this.set({ sel: "", from: spell(range.from), to: spell(range.to) });
  }

  #noteView() {
    this.state = { ...this.state, view: `${Math.round(this.view.from)}_${Math.round(this.view.to)}` };
  }

  /**
   * @param {Span} view
   * @param {boolean} [memorable]
   */
  moveTo(view, memorable = false) {
    if (this.outline === blank) return;
    this.view = confined(view, this.#limits);
    this.#noteView();
    showCard(this.root);
    this.#announce(memorable);
    this.dispatchEvent(new Event("move"));
  }

  /** @param {Span} view */
  jumpTo(view) {
    this.moveTo(view, true);
  }

  /**
   * Scrolls as little as brings a stretch of the list into view.
   * @param {number} top
   * @param {number} height
   */
  scrollTo(top, height) {
    const room = this.scroller.clientHeight;
    this.scroller.scrollTop = clamp(this.scroll, top + 2 * height - room, top - this.arrangement.ceiling);
    this.#noteScroll();
  }

  #noteScroll() {
    if (this.scroll === this.scroller.scrollTop) return;
    this.scroll = this.scroller.scrollTop;
    this.state = { ...this.state, y: this.scroll >= 1 ? `${Math.round(this.scroll)}` : "" };
    showCard(this.root);
    this.#announce(false);
  }

  /** Arranges the lanes for the state and for the room that they have. */
  measure() {
    const room = this.scroller.clientHeight;
    this.arrangement = new Arrangement(this.outline.lanes, this.state, room);
    this.scroller.style.setProperty("--room", `${room}px`);
    this.scroller.style.setProperty("--length", `${this.arrangement.height}px`);
    this.redraw();
  }

  redraw() {
    this.root.dataset.sharp = "false";
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      if (this.outline !== blank) this.#draw();
    });
  }

  #draw() {
    const { root, tiles, view } = this;
    tiles.beginFrame();
    find(".timeline-base", HTMLElement, root).textContent = drawStage(this);
    find(".timeline-length", HTMLElement, root).textContent = duration(length(view));
    drawOverview(this);
    this.headers.update();
    // After a failure, asking again on every frame would never end.
    for (const loading of this.#tilesFailed ? [] : tiles.endFrame()) {
      loading.catch(() => {
        this.#tilesFailed = true;
      });
      this.attend(loading);
    }
    Object.assign(root.dataset, { from: view.from, to: view.to, sharp: tiles.missing === 0 && this.#waiting === 0 });
  }
}
