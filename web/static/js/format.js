// Spells times, sizes and counts.

const timeUnits = ["ns", "µs", "ms", "s"];
const byteUnits = ["B", "KiB", "MiB", "GiB", "TiB"];

/**
 * Gives three significant digits in the largest unit that fits.
 * @param {number} value
 * @param {number} base
 * @param {string[]} units
 */
function scaled(value, base, units) {
  let unit = 0;
  while (Math.abs(value) / base ** unit >= 999.5 && unit < units.length - 1) unit++;
  const size = value / base ** unit;
  return `${unit === 0 || Math.abs(size) >= 99.95 ? Math.round(size) : size.toPrecision(3)} ${units[unit]}`;
}

/** @param {number} nanoseconds */
export const duration = (nanoseconds) => scaled(nanoseconds, 1000, timeUnits);

/**
 * Spells a moment with the digits that tell it from one a resolution away.
 * @param {number} nanoseconds
 * @param {number} resolution
 * @param {number} [size] Chooses the unit.
 */
export function moment(nanoseconds, resolution, size = nanoseconds) {
  const unit = Math.min(Math.floor(Math.log10(Math.max(Math.abs(size), 1)) / 3), 3);
  const decimals = Math.max(3 * unit - Math.floor(Math.log10(Math.max(resolution, 1))), 0);
  const digits = (nanoseconds / 1000 ** unit).toFixed(decimals);
  return `${digits.replace(/(?<=\.(\d{3})+)(?=\d)/g, "\u202f")} ${timeUnits[unit]}`;
}

/** @param {number} value */
export const count = (value) => value.toLocaleString("en");

/** @param {number} share From 0 to 1. */
export const percent = (share) => (share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`);

/**
 * @param {number} value
 * @param {string} unit
 */
export function quantity(value, unit) {
  // Profilers write KB and MB for what pages call KiB and MiB.
  const power = ["B", "KB", "MB"].indexOf(unit);
  if (power >= 0) return scaled(value * 1024 ** power, 1024, byteUnits);
  return `${count(Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3)))} ${unit}`.trim();
}
