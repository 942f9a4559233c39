// What src/batch/sweep_page.c writes about a sweep, and how to read it.
import { formatCount } from "viewer/common/format.js";

/**
 * @typedef {object} SweepData
 * @property {"sweep"} kind
 * @property {string} name
 * @property {number} seeds
 * @property {number | string} firstSeed
 * @property {number | null} ticks Null for the scenario's duration.
 * @property {Record<string, unknown>} held The params that are not varied.
 * @property {number} planned How many runs the whole sweep has.
 * @property {number} finished
 * @property {number} failed
 * @property {Param[]} params
 * @property {Metric[]} metrics
 * @property {(RunRow & {status: string, count: number})[]} failures The first for each reason.
 */

/** @typedef {{name: string, numeric: boolean, values: string[]}} Param */

/**
 * @typedef {object} Metric
 * @property {string} name
 * @property {boolean} share
 * @property {Group[]} groups For no param, for each one, and for each pair.
 * @property {Record<"value" | "difference", Estimate>[]} settings The first so many. A difference is
 * from the first setting, seed by seed.
 * @property {(RunRow & {value: number, mean: number, deviations: number})[]} outliers
 */

/**
 * The runs, pooled by the values of some params. The last of these changes fastest in `cells`.
 * @typedef {{params: number[], cells: Estimate[]}} Group
 */

/** @typedef {{count: number} & Record<"mean" | "low" | "high", number | null>} Estimate */
/** @typedef {{run: number, seed: number | string, setting: string[], command: string}} RunRow */

/**
 * The estimate for each choice of values, by their indexes, of the given params.
 * @param {SweepData} sweep
 * @param {Metric} metric
 * @param {number[]} params
 * @returns {(...values: number[]) => Estimate}
 */
export function estimates(sweep, metric, params) {
  const wanted = String(params.toSorted((a, b) => a - b));
  const group = /** @type {Group} */ (metric.groups.find((one) => String(one.params) === wanted));
  return (...values) => {
    let cell = 0;
    for (const param of group.params)
      cell = cell * sweep.params[param].values.length + values[params.indexOf(param)];
    return group.cells[cell];
  };
}

/**
 * @param {Metric} metric
 * @param {number | null} value
 */
export function formatMeasure({ share }, value, digits = 4) {
  if (value === null) return "–";
  if (share) return `${Number((value * 100).toFixed(1))}%`;
  return String(Math.abs(value) >= 10 ** digits ? Math.round(value) : +value.toPrecision(digits));
}

/**
 * @param {Metric} metric
 * @param {Estimate} estimate
 */
export function describeEstimate(metric, { count, mean, low, high }) {
  const [middle, from, to] = [mean, low, high].map((value) => formatMeasure(metric, value));
  const interval = low === null ? " (no interval)" : ` (${from} to ${to})`;
  if (count === 0) return "no values";
  return `${middle}${interval}, n\u00a0=\u00a0${formatCount(count)}`;
}

/**
 * The indexes of a param's values, in the order for an axis: numbers rising, and others as typed.
 * @param {Param} param
 */
export function axisOrder({ numeric, values }) {
  const typed = [...values.keys()];
  return numeric ? typed.sort((a, b) => Number(values[a]) - Number(values[b])) : typed;
}
