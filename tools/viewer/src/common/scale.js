// Arithmetic for axes.

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/**
 * The least of 1, 2 and 5, times a power of ten, that is at least `wanted`.
 * @param {number} wanted
 */
export function roundStep(wanted) {
  const power = 10 ** Math.floor(Math.log10(wanted));
  return power * ([1, 2, 5].find((factor) => factor * power >= wanted) ?? 10);
}

/**
 * The multiples of `step` from `low` to `high`.
 * @param {number} low
 * @param {number} high
 * @param {number} step
 */
export function multiples(low, high, step) {
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, i) => Number(((first + i) * step).toPrecision(12)));
}

/** The least and greatest of the numbers that it was shown. */
export class Extent {
  low = Infinity;
  high = -Infinity;

  /** @param {(number | null)[]} numbers */
  add(...numbers) {
    for (const number of numbers) {
      if (number === null) continue;
      this.low = Math.min(this.low, number);
      this.high = Math.max(this.high, number);
    }
    return this;
  }

  get size() {
    return Math.max(this.high - this.low, 0);
  }

  get middle() {
    return this.low <= this.high ? (this.low + this.high) / 2 : 0;
  }
}
