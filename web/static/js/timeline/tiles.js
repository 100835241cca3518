// Fetches tiles and keeps the recent ones. A tile is one track over 256 columns
// of 2^level nanoseconds, so columns hold still while the view pans.

/** @import { Label, Span } from "./types.js" */

import { unpackMarks } from "./marks.js";

/**
 * @typedef {object} Tile
 * @property {number} start The times in values count from here.
 * @property {Float64Array} values Records end to end.
 * @property {Label[]} labels
 */

/** @typedef {Span & { tile: Tile }} Piece The part of a tile that is to be drawn. */

/** @typedef {{ tracks: Set<string>, first: number, last: number }} Wish */

const columns = 256;
const coarsestLevel = 52;
const tracksPerRequest = 256;
const requestsAtOnce = 2;
const budgetBytes = 32 << 20;
const bytesPerEntry = 400;
const bytesPerLabel = 200;

/**
 * Chooses columns of one or two pixels, and finer ones on a dense screen.
 * @param {number} nanosecondsPerPixel
 */
export const levelFor = (nanosecondsPerPixel) =>
  Math.max(0, Math.ceil(Math.log2(nanosecondsPerPixel / Math.sqrt(devicePixelRatio))));

/** @param {Tile} tile */
const weight = (tile) => bytesPerEntry + tile.values.byteLength + bytesPerLabel * tile.labels.length;

export class Tiles {
  /** @type {Map<string, Tile>} The least recently used comes first. */
  #kept = new Map();
  #bytes = 0;
  /** @type {Set<string>} */
  #asked = new Set();
  /** @type {Map<number, Wish>} What this frame lacked, by level. */
  #wishes = new Map();
  #requests = 0;
  #inUse = 0;
  /** Counts the tiles that this frame lacked. */
  missing = 0;

  /**
   * @param {(parameters: Record<string, string>) => Promise<{ labels: Label[], tiles: { marks?: string, points?: number[], labels: number[] }[] }>} load
   * @param {Tiles} [stale] Stands in until these tiles arrive, so that a new filter does not flash.
   */
  constructor(load, stale) {
    this.load = load;
    this.stale = stale;
    if (stale) stale.stale = undefined;
  }

  beginFrame() {
    this.missing = 0;
    this.#inUse = 0;
    this.#wishes.clear();
  }

  /**
   * Covers a span with tiles of a level, stretching others where those are missing.
   * @param {string} track
   * @param {number} level
   * @param {Span} span
   * @returns {Piece[]}
   */
  cover(track, level, span) {
    const size = columns * 2 ** level;
    const pieces = [];
    for (let index = Math.floor(span.from / size); index * size < span.to; index++) {
      const tile = this.#use(`${track}/${level}/${index}`);
      if (tile) {
        pieces.push({ tile, from: index * size, to: (index + 1) * size });
        continue;
      }
      this.#wish(track, level, index);
      const standIns = this.#standIns(track, level, index);
      pieces.push(...(standIns.length || !this.stale ? standIns : this.stale.#standIns(track, level, index)));
    }
    return pieces;
  }

  /** @param {string} key */
  #use(key) {
    const tile = this.#kept.get(key);
    if (tile) {
      this.#kept.delete(key);
      this.#kept.set(key, tile);
      this.#inUse++;
    }
    return tile;
  }

  /**
   * @param {string} track
   * @param {number} level
   * @param {number} index
   */
  #wish(track, level, index) {
    this.missing++;
    if (this.#asked.has(`${track}/${level}/${index}`)) return;
    const wish = this.#wishes.get(level) ?? { tracks: new Set(), first: index, last: index };
    if (wish.tracks.size < tracksPerRequest) wish.tracks.add(track);
    this.#wishes.set(level, { ...wish, first: Math.min(wish.first, index), last: Math.max(wish.last, index) });
  }

  /**
   * Finds the nearest coarser tile, or else the finer ones.
   * @param {string} track
   * @param {number} level
   * @param {number} index
   * @returns {Piece[]}
   */
  #standIns(track, level, index) {
    const size = columns * 2 ** level;
    for (let above = level; above <= coarsestLevel; above++) {
      const tile = this.#kept.get(`${track}/${above}/${Math.floor(index / 2 ** (above - level))}`);
      if (tile) return [{ tile, from: index * size, to: (index + 1) * size }];
    }
    const pieces = [];
    for (let below = 1; below <= 3 && pieces.length === 0; below++) {
      for (let part = 0; part < 2 ** below; part++) {
        const tile = this.#kept.get(`${track}/${level - below}/${index * 2 ** below + part}`);
        if (tile) pieces.push({ tile, from: tile.start, to: tile.start + size / 2 ** below });
      }
    }
    return pieces;
  }

  /** Asks for what this frame lacked. Wishes beyond the limit wait for the frame that an answer causes. */
  endFrame() {
    if (this.missing === 0) this.stale = undefined;
    this.#trim();
    return [...this.#wishes].slice(0, requestsAtOnce - this.#requests).map(([level, wish]) => this.#fetch(level, wish));
  }

  /**
   * @param {number} level
   * @param {Wish} wish
   */
  async #fetch(level, { tracks, first, last }) {
    const indexes = Array.from({ length: last - first + 1 }, (_, i) => first + i);
    const keys = [...tracks].flatMap((track) => indexes.map((index) => `${track}/${level}/${index}`));
    for (const key of keys) this.#asked.add(key);
    this.#requests++;
    try {
      const answer = await this.load({
        tracks: [...tracks].join(),
        level: `${level}`,
        first: `${first}`,
        last: `${last}`,
      });
      answer.tiles.forEach(({ marks, points, labels }, i) => {
        this.#keep(keys[i], {
          start: indexes[i % indexes.length] * columns * 2 ** level,
          values: marks ? unpackMarks(marks) : new Float64Array(points ?? []),
          labels: labels.map((label) => answer.labels[label]),
        });
      });
    } finally {
      for (const key of keys) this.#asked.delete(key);
      this.#requests--;
    }
  }

  /**
   * @param {string} key
   * @param {Tile} tile
   */
  #keep(key, tile) {
    if (this.#kept.has(key)) return;
    this.#kept.set(key, tile);
    this.#bytes += weight(tile);
  }

  /** Drops the least recently used tiles, but never one of this frame's, which would be asked for without end. */
  #trim() {
    for (const [key, tile] of this.#kept) {
      if (this.#bytes <= budgetBytes || this.#kept.size <= this.#inUse) return;
      this.#kept.delete(key);
      this.#bytes -= weight(tile);
    }
  }
}
