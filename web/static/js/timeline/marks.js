// Reads the records of slice and state tiles.

/** @import { Piece } from "./tiles.js" */
/** @import { Label } from "./types.js" */

/**
 * One slice, the slices of one column, or the time that a column spends in one state.
 * @typedef {object} Mark
 * @property {number} from
 * @property {number} to
 * @property {number} busy
 * @property {number} count
 * @property {number} slice The longest slice, or the state.
 * @property {boolean} dimmed
 * @property {Label} label
 * @property {Piece} piece
 * @property {number} classes How many its mix has.
 * @property {number} mixAt
 */

const recordLength = 7;

/**
 * Reads the varints of a tile, and makes each mark's start, busy time and slice absolute.
 * @param {string} base64
 */
export function unpackMarks(base64) {
  const bytes = atob(base64);
  const read = [];
  // They reach beyond 32 bits, so shifts will not do. The lowest bit is the sign.
  for (let at = 0; at < bytes.length; ) {
    let byte = bytes.charCodeAt(at++);
    const negative = byte & 1;
    let size = (byte & 127) >> 1;
    for (let weight = 64; byte >= 128; weight *= 128) {
      byte = bytes.charCodeAt(at++);
      size += (byte & 127) * weight;
    }
    read.push(negative ? -size - 1 : size);
  }
  const values = new Float64Array(read);
  for (let at = 0, start = 0, slice = 0; at < values.length; at += recordLength + 2 * values[at + 6]) {
    start += values[at];
    slice += values[at + 4];
    values[at] = start;
    values[at + 2] = values[at + 1] - values[at + 2];
    values[at + 4] = slice;
  }
  return values;
}

/**
 * Visits the marks that touch each piece. The mark is one object, used again:
 * a frame has tens of thousands.
 * @param {Piece[]} pieces
 * @param {(mark: Mark) => void} visit
 */
export function eachMark(pieces, visit) {
  if (pieces.length === 0) return;
  const label = { name: "", note: "", paint: "" };
  const mark = {
    from: 0.5,
    to: 0.5,
    busy: 0.5,
    count: 0,
    slice: 0,
    dimmed: false,
    label,
    piece: pieces[0],
    classes: 0,
    mixAt: 0,
  };
  for (const piece of pieces) {
    const { start, values, labels } = piece.tile;
    mark.piece = piece;
    for (let at = 0; at < values.length; at += recordLength + 2 * values[at + 6]) {
      mark.from = start + values[at];
      mark.to = mark.from + values[at + 1];
      if (mark.to < piece.from || mark.from >= piece.to) continue;
      mark.busy = values[at + 2];
      mark.count = Math.abs(values[at + 3]);
      mark.dimmed = values[at + 3] < 0;
      mark.slice = values[at + 4];
      mark.label = labels[values[at + 5]];
      mark.classes = values[at + 6];
      mark.mixAt = at + recordLength;
      visit(mark);
    }
  }
}

/**
 * Visits the classes of a mark's mix.
 * @param {Mark} mark
 * @param {(layer: number, time: number) => void} visit
 */
export function eachClass({ piece, mixAt, classes }, visit) {
  for (let at = mixAt; at < mixAt + 2 * classes; at += 2) visit(piece.tile.values[at], piece.tile.values[at + 1]);
}
