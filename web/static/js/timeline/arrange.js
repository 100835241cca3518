// Decides which lanes show, and where.

/** @import { Lane, State } from "./types.js" */

import { countLeading } from "./span.js";

/**
 * A lane with its place in a list.
 * @typedef {object} Slot
 * @property {Lane} lane
 * @property {number} depth
 * @property {number} top
 * @property {number} height
 * @property {number} rows How many rows show.
 * @property {number} rowHeight
 * @property {boolean} folded
 * @property {boolean} pinned
 */

export const rulerHeight = 40;
export const lanePadding = 2;
const openRowHeights = { group: 18, slices: 17, states: 24, counter: 40 };
const foldedHeight = 17;
const foldedRows = 6;

/**
 * Reads a list of lane keys from the state.
 * @param {string | undefined} list
 */
export const keysIn = (list) => new Set(list ? list.split(",") : []);

/**
 * Adds a key to such a list, or takes it out.
 * @param {string | undefined} list
 * @param {string} key
 */
export function toggled(list, key) {
  const keys = keysIn(list);
  if (!keys.delete(key)) keys.add(key);
  return [...keys].join();
}

/**
 * @param {Lane} lane
 * @param {number} row
 */
export const trackOf = (lane, row) => (lane.kind === "slices" ? `${lane.rank}.r${lane.firstRow + row}` : lane.key);

/**
 * Returns the row of a lane that a track is, or -1.
 * @param {Lane} lane
 * @param {string} track
 */
function rowOf(lane, track) {
  if (lane.kind !== "slices") return lane.key === track ? 0 : -1;
  const prefix = `${lane.rank}.r`;
  const row = track.startsWith(prefix) ? Number(track.slice(prefix.length)) - lane.firstRow : -1;
  return row >= 0 && row < lane.rows ? row : -1;
}

/** @param {Slot[]} slots */
const heightOf = (slots) => slots.reduce((sum, slot) => sum + slot.height, 0);

export class Arrangement {
  /** @type {Slot[]} These stay under the ruler. */
  pinned = [];
  /** @type {Slot[]} These scroll. */
  flowing = [];
  /** @type {Lane[]} */
  hidden = [];
  #lanes;
  #folds;
  #pins;
  #hides;
  /** @type {Map<string, Lane[]>} */
  #paths = new Map();

  /**
   * @param {Lane[]} lanes
   * @param {State} state Its fold and pin list the lanes that differ from how they start out.
   * @param {number} room The height of the stage. Pinned lanes get half of it, and scroll beyond that.
   */
  constructor(lanes, state, room) {
    this.#lanes = lanes;
    this.#folds = keysIn(state.fold);
    this.#pins = keysIn(state.pin);
    this.#hides = keysIn(state.hide);
    this.#add(lanes, 0, true);
    while (this.pinned.length > 0 && heightOf(this.pinned) > room / 2) this.flowing.unshift(...this.pinned.splice(-1));
    /** Where the scrolling lanes begin on the stage. */
    this.ceiling = rulerHeight + heightOf(this.pinned);
    let top = rulerHeight;
    for (const slot of [...this.pinned, ...this.flowing]) {
      slot.top = top;
      top += slot.height;
    }
    this.height = top;
    this.slots = new Map([...this.pinned, ...this.flowing].map((slot) => [slot.lane, slot]));
  }

  /**
   * @param {Lane[]} lanes
   * @param {number} depth
   * @param {boolean} open Whether every group above them is.
   */
  #add(lanes, depth, open) {
    for (const lane of lanes) {
      if (this.#hides.has(lane.key)) {
        this.hidden.push(lane);
        continue;
      }
      const folded = this.#isFolded(lane);
      const pinned = Boolean(lane.pinned) !== this.#pins.has(lane.key);
      const rows = folded ? Math.min(lane.rows, foldedRows) : lane.rows;
      const rowHeight = folded ? foldedHeight / rows : openRowHeights[lane.kind];
      const slot = { lane, depth, top: 0, height: rows * rowHeight + 2 * lanePadding, rows, rowHeight, folded, pinned };
      if (pinned) this.pinned.push({ ...slot, depth: 0 });
      else if (open) this.flowing.push(slot);
      this.#add(lane.lanes ?? [], depth + 1, open && !folded);
    }
  }

  /** @param {Lane} lane */
  #isFolded(lane) {
    return Boolean(lane.folded) !== this.#folds.has(lane.key);
  }

  /**
   * Returns the scrolling slots between two heights of the whole list.
   * @param {number} top
   * @param {number} bottom
   */
  between(top, bottom) {
    const slots = this.flowing;
    const first = countLeading(slots.length, (i) => slots[i].top + slots[i].height <= top);
    const end = countLeading(slots.length, (i) => slots[i].top < bottom);
    return slots.slice(first, end);
  }

  /**
   * Returns the lane of a track after the groups above it, or nothing.
   * @param {string} track
   */
  #pathTo(track) {
    /** @type {(lanes: Lane[]) => Lane[]} */
    const search = (lanes) => {
      for (const lane of lanes) {
        const below = lane.lanes ? search(lane.lanes) : [];
        if (below.length > 0 || rowOf(lane, track) >= 0) return [lane, ...below];
      }
      return [];
    };
    const path = this.#paths.get(track) ?? search(this.#lanes);
    this.#paths.set(track, path);
    return path;
  }

  /**
   * Finds where a track is drawn or, if it is folded away, what stands for it.
   * @param {string} track
   */
  locate(track) {
    const lane = this.#pathTo(track).findLast((one) => this.slots.has(one));
    const slot = lane && this.slots.get(lane);
    if (!slot) return undefined;
    const row = Math.max(0, Math.min(rowOf(slot.lane, track), slot.rows - 1));
    return { slot, row, top: slot.top + lanePadding + row * slot.rowHeight, fixed: slot.top < this.ceiling };
  }

  /**
   * Returns the changes to the state that bring a track into the open.
   * @param {string} track
   * @returns {State}
   */
  opening(track) {
    const folds = new Set(this.#folds);
    const hides = new Set(this.#hides);
    const path = this.#pathTo(track);
    const shown = path.length > 0 && this.slots.has(path[path.length - 1]);
    for (const lane of shown ? path.slice(-1) : path) {
      hides.delete(lane.key);
      if (this.#isFolded(lane) && !folds.delete(lane.key)) folds.add(lane.key);
    }
    return { fold: [...folds].join(), hide: [...hides].join() };
  }

  /** Lists the tracks that hold something to select, from the top. */
  selectable() {
    return [...this.slots.values()]
      .filter(({ lane }) => lane.kind === "slices" || lane.kind === "states")
      .flatMap(({ lane, rows }) => Array.from({ length: rows }, (_, row) => trackOf(lane, row)));
  }
}
