// What the server sends (see web/swimlane). Times are nanoseconds on the shared axis.

/**
 * A group of lanes, or one lane.
 * @typedef {object} Lane
 * @property {string} key Names it in the address.
 * @property {"group" | "slices" | "states" | "counter"} kind
 * @property {string} title
 * @property {string} [note]
 * @property {string} [tip]
 * @property {number} rank
 * @property {number} firstRow
 * @property {number} rows
 * @property {boolean} [folded] How it starts out.
 * @property {boolean} [pinned] How it starts out.
 * @property {boolean} [mixed] Its dense columns show their classes.
 * @property {Scale} [scale]
 * @property {Lane[]} [lanes]
 */

/** @typedef {{ min: number, max: number, unit: string }} Scale */

/** @typedef {{ name: string, note: string, paint: string }} Label */

/**
 * The steps of the first rank shown. Step i runs from edges[i] to edges[i + 1].
 * @typedef {object} Steps
 * @property {number[]} edges
 * @property {number[]} phases Indexes phaseLabels.
 * @property {boolean[]} kept Whether the filter keeps the step.
 * @property {number} slowest
 * @property {number} typical
 * @property {Label[]} phaseLabels
 */

/**
 * @typedef {object} Outline
 * @property {number} start
 * @property {number} end
 * @property {string} shift From the axis to the filter's from and to. It may exceed a number's precision.
 * @property {string} overviewTrack
 * @property {Lane[]} lanes
 * @property {Steps} steps
 * @property {Label[]} classes
 */

/** @typedef {{ from: number, to: number }} Span */

/** @typedef {Span & { track: string }} Place */

/**
 * A selected slice or gap.
 * @typedef {object} Selected
 * @property {string} key
 * @property {Place} place
 * @property {Place[]} related
 * @property {{ from: Place, to: Place, flow: boolean }[]} arrows
 * @property {string} caller The key of the slice before it in its launch chain.
 * @property {string} callee The key of the first work that it launched.
 * @property {string} panel HTML.
 */

/**
 * Everything that the view depends on, named and spelled as in the address.
 * @typedef {Record<string, string>} State
 */

export {};
