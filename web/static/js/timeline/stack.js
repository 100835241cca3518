// Paints each device pixel of a row as a stack of colours by share, so that
// nothing in it is lost at any zoom.

/** @import { Surface } from "./surface.js" */

import { paint } from "./surface.js";

export const mostLayers = 16;

// One buffer serves every stack, since they are drawn one after the other.
let shares = new Float32Array(0);

export class Stack {
  /** @type {string[]} The paint of each layer, from the bottom. */
  #paints = [];
  #surface;
  /** How solid a full pixel is, and one with next to nothing in it. */
  opacity = { full: 1, least: 0.3 };
  #width;

  /** @param {Surface} surface */
  constructor(surface) {
    this.#surface = surface;
    this.#width = surface.canvas.width;
    if (shares.length !== this.#width * mostLayers) shares = new Float32Array(this.#width * mostLayers);
    shares.fill(0);
  }

  /**
   * Adds a stretch, of which the layer fills the given share.
   * @param {number} from
   * @param {number} to
   * @param {number} share
   * @param {number} layer
   * @param {string} name The layer's paint.
   */
  add(from, to, share, layer, name) {
    const surface = this.#surface;
    const left = surface.x(from) * surface.density;
    // A slice without a length must show too.
    const right = Math.max(surface.x(to) * surface.density, left + 1e-6);
    this.#paints[layer] = name;
    for (let pixel = Math.max(Math.floor(left), 0); pixel < this.#width && pixel < right; pixel++) {
      shares[pixel * mostLayers + layer] += (Math.min(right, pixel + 1) - Math.max(left, pixel)) * share;
    }
  }

  /**
   * Draws the layers in their proportions, as solid as the pixel is full. With one line it shows the largest.
   * @param {number} lines
   * @param {number} top
   * @param {number} height
   */
  draw(lines, top, height) {
    const { full, least } = this.opacity;
    const width = this.#width;
    const layers = this.#paints.flatMap((_, layer) => layer);
    const colours = layers.map((layer) => paint(this.#paints[layer]).pixel);
    const pixels = this.#surface.strip(lines, top, height);
    for (let pixel = 0, at = 0; pixel < width; pixel++, at += mostLayers) {
      let total = 0;
      let largest = 0;
      for (let i = 0; i < layers.length; i++) {
        total += shares[at + layers[i]];
        if (shares[at + layers[i]] > shares[at + layers[largest]]) largest = i;
      }
      if (total === 0) continue;
      const alpha = (255.5 * (least + (full - least) * Math.min(total, 1))) << 24;
      pixels[pixel] = colours[largest] | alpha;
      for (let i = 0, stacked = 0, line = 0; lines > 1 && i < layers.length; i++) {
        stacked += shares[at + layers[i]] / total;
        for (; line + 0.5 <= stacked * lines; line++) pixels[(lines - 1 - line) * width + pixel] = colours[i] | alpha;
      }
    }
  }
}
