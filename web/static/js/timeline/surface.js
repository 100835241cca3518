// A canvas measured in CSS pixels and backed by device pixels, with the palette and the axis.

/** @import { Span } from "./types.js" */

import { colour } from "../page.js";
import { clamp, length } from "./span.js";

/** @typedef {{ css: string, pixel: number, ink: string }} Paint The pixel is RGB as ImageData holds it. */

/** @type {Map<string, Paint>} */
const paints = new Map();
addEventListener("themechange", () => paints.clear());

/** @param {string} name A colour of the palette. */
export function paint(name) {
  let found = paints.get(name);
  if (!found) {
    const css = colour(name);
    const [red, green, blue] = [1, 3, 5].map((at) => Number.parseInt(css.slice(at, at + 2), 16));
    const light = 0.2126 * red ** 2 + 0.7152 * green ** 2 + 0.0722 * blue ** 2 > 0.22 * 255 ** 2;
    found = { css, pixel: red | (green << 8) | (blue << 16), ink: light ? "#0e1117" : "#ffffff" };
    paints.set(name, found);
  }
  return found;
}

/** @param {HTMLCanvasElement} canvas */
function contextOf(canvas) {
  const context = canvas.getContext("2d");
  if (!context) throw new Error("no canvas");
  return context;
}

const letterWidth = 6;
const stripLines = 128;

export class Surface {
  width = 0;
  height = 0;
  /** Device pixels to a CSS pixel. */
  density = 1;
  /** @type {Span} */
  span = { from: 0, to: 1 };

  // Dense rows are computed as lines of pixels and stretched to their height:
  // a rectangle for each mark would take ten times as long.
  #strips = contextOf(document.createElement("canvas"));
  #image = new ImageData(1, 1);
  #usedLines = 0;
  /** @type {{ line: number, lines: number, top: number, height: number }[]} */
  #stretches = [];

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.context = contextOf(canvas);
  }

  /**
   * Fits the backing store to the element, and clears it.
   * @param {Span} span
   */
  begin(span) {
    const { canvas, context } = this;
    const box = canvas.getBoundingClientRect();
    Object.assign(this, { span, width: Math.max(box.width, 1), height: box.height, density: devicePixelRatio });
    const [width, height] = [this.width, this.height].map((size) => Math.max(Math.round(size * this.density), 1));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    if (this.#image.width !== width) {
      this.#image = new ImageData(width, stripLines);
      Object.assign(this.#strips.canvas, { width, height: stripLines });
    }
    context.setTransform(this.density, 0, 0, this.density, 0, 0);
    context.font = `11px ${colour("sans")}`;
    context.textBaseline = "middle";
    context.imageSmoothingEnabled = false;
    this.fill("surface", 0, 0, this.width, this.height);
  }

  get nanosecondsPerPixel() {
    return length(this.span) / this.width;
  }

  /** @param {number} time */
  x(time) {
    return (time - this.span.from) / this.nanosecondsPerPixel;
  }

  /**
   * Gives the edges of a span, cut a little outside the canvas and at least a pixel apart.
   * @param {number} from
   * @param {number} to
   */
  edges(from, to) {
    const left = clamp(this.x(from), -4, this.width + 4);
    return [left, clamp(this.x(to), left + 1, this.width + 5)];
  }

  /** @param {number} position */
  snap(position) {
    return Math.round(position * this.density) / this.density;
  }

  /**
   * Fills a rectangle whose edges fall on device pixels.
   * @param {string} name
   * @param {number} left
   * @param {number} top
   * @param {number} width
   * @param {number} height
   * @param {number} [opacity]
   */
  fill(name, left, top, width, height, opacity = 1) {
    const [x, y] = [this.snap(left), this.snap(top)];
    this.context.globalAlpha = opacity;
    this.context.fillStyle = paint(name).css;
    this.context.fillRect(x, y, this.snap(left + width) - x, this.snap(top + height) - y);
    this.context.globalAlpha = 1;
  }

  /**
   * Writes as much of a text as fits into the visible part from left to right.
   * @param {string} text
   * @param {string} css
   * @param {number} left
   * @param {number} right
   * @param {number} y
   */
  write(text, css, left, right, y) {
    const x = Math.max(left, 0) + 4;
    const room = Math.min(right, this.width) - x - 3;
    const letters = Math.floor(room / letterWidth);
    if (letters < Math.min(text.length, 4)) return;
    this.context.fillStyle = css;
    this.context.fillText(text.length > letters ? `${text.slice(0, letters - 1)}…` : text, x, y + 0.5, room);
  }

  /**
   * Returns blank lines of device pixels, which flush draws at the given place.
   * @param {number} lines
   * @param {number} top
   * @param {number} height
   */
  strip(lines, top, height) {
    if (this.#usedLines + lines > stripLines) this.flush();
    const { width, data } = this.#image;
    const line = this.#usedLines;
    this.#stretches.push({ line, lines, top: this.snap(top), height: this.snap(top + height) - this.snap(top) });
    this.#usedLines += lines;
    return new Uint32Array(data.buffer, 4 * width * line, width * lines).fill(0);
  }

  flush() {
    if (this.#usedLines === 0) return;
    const { width } = this.#image;
    this.#strips.putImageData(this.#image, 0, 0, 0, 0, width, this.#usedLines);
    for (const { line, lines, top, height } of this.#stretches.splice(0)) {
      this.context.drawImage(this.#strips.canvas, 0, line, width, lines, 0, top, width / this.density, height);
    }
    this.#usedLines = 0;
  }

  /**
   * Draws between two heights only.
   * @param {number} top
   * @param {number} bottom
   * @param {() => void} draw
   */
  within(top, bottom, draw) {
    this.context.save();
    this.context.beginPath();
    this.context.rect(0, this.snap(top), this.width, this.snap(bottom) - this.snap(top));
    this.context.clip();
    draw();
    this.flush();
    this.context.restore();
  }
}
