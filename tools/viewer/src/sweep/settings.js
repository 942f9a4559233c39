// A metric's table of settings, each with its difference from the first.
//
// Every setting gets the same seeds, so the difference is taken seed by seed, and the luck that two
// runs share cancels out. It can be certain where the two means' own intervals overlap widely.
import { button, element } from "viewer/common/dom.js";
import { formatCount } from "viewer/common/format.js";
import { formatMeasure } from "viewer/sweep/data.js";

/** @import { Estimate, Metric, SweepData } from "viewer/sweep/data.js" */

const ROWS_AT_FIRST = 24;

/**
 * The last param changes fastest.
 * @param {SweepData} sweep
 * @param {number} setting
 */
function valuesOf({ params }, setting) {
  let left = setting;
  const backward = params.toReversed().map(({ values }) => {
    const value = values[left % values.length];
    left = Math.floor(left / values.length);
    return value;
  });
  return backward.reverse();
}

/**
 * The mean, and the interval.
 * @param {Metric} metric
 * @param {Estimate} estimate
 * @param {string} plus before a number above 0
 */
function figures(metric, { mean, low, high }, plus) {
  const [middle, from, to] = [mean, low, high].map(
    (value) => `${(value ?? 0) > 0 ? plus : ""}${formatMeasure(metric, value)}`,
  );
  return [middle, low === null ? "–" : `${from} to ${to}`];
}

/**
 * The interval as a bar, beside a line at 0.
 * @param {Estimate} estimate
 * @param {number} reach from 0 to either edge
 */
function bar({ mean, low, high }, reach) {
  if (mean === null || low === null || high === null) return null;
  const at = (/** @type {number} */ value) => 50 + (50 * value) / reach;
  const style = `left: ${at(low)}%; right: ${100 - at(high)}%`;
  return element(
    "div",
    "span",
    element("i", { style }),
    element("b", { style: `left: ${at(mean)}%` }),
  );
}

/**
 * @param {SweepData} sweep
 * @param {Metric} metric
 */
export function settingsTable(sweep, metric) {
  const { settings } = metric;
  const ends = settings.flatMap(({ difference: { low, high } }) => [-(low ?? 0), high ?? 0]);
  const reach = Math.max(...ends) || 1;
  const lineOf = (/** @type {number} */ index) => {
    const { value, difference } = settings[index];
    const own = [
      ...valuesOf(sweep, index),
      formatCount(value.count),
      ...figures(metric, value, ""),
    ];
    const versus = index === 0 ? ["", ""] : figures(metric, difference, "+");
    const real = (difference.low ?? 0) > 0 || (difference.high ?? 0) < 0;
    return element(
      "tr",
      real ? "real" : "",
      ...own.map((text) => element("td", {}, text)),
      ...versus.map((text) => element("td", "versus", text)),
      element("td", "bar", bar(difference, reach)),
    );
  };
  const heads = [
    ...sweep.params.map(({ name }) => name),
    ...["n", metric.share ? "share" : "mean", "95% interval", "vs first", "95% interval", ""],
  ].map((text) => element("th", {}, text));
  const all = [...settings.keys()];
  const table = element(
    "table",
    {},
    element("tr", {}, ...heads),
    ...all.slice(0, ROWS_AT_FIRST).map(lineOf),
  );
  const count = formatCount(all.length);
  const label =
    all.length < sweep.planned / sweep.seeds ? `Show the first ${count}` : `Show all ${count}`;
  const more = button(label, label, () => {
    table.append(...all.slice(ROWS_AT_FIRST).map(lineOf));
    more.remove();
  });
  const note = element("span", "hint", "paired by seed; in colour where the interval leaves out 0");
  return element(
    "figure",
    "runs settings",
    element("figcaption", {}, "Settings, against the first", note),
    element("div", {}, table),
    all.length > ROWS_AT_FIRST && more,
  );
}
