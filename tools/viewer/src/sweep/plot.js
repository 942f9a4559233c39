// One metric against one param, with intervals; pooled over the other params, or split by one.
import { seriesColor } from "viewer/common/colors.js";
import { element, menu, present, shape } from "viewer/common/dom.js";
import { Extent, multiples, roundStep } from "viewer/common/scale.js";
import { AREA, axisNames, bottomLabels, label, picture, readout } from "viewer/sweep/axes.js";
import { describeEstimate, estimates, formatMeasure } from "viewer/sweep/data.js";

/** @import { Estimate, Metric, Param, SweepData } from "viewer/sweep/data.js" */
/** @typedef {{name: string, color: string, points: Estimate[]}} Line */

const MOST_LINES = 7;
const MOST_WHISKERS = 60; // with more values than this, the band alone shows the intervals

/**
 * Where each value is across the plot: numbers to scale, and anything else evenly.
 * @param {Param} param
 */
function placesOf({ numeric, values }) {
  const numbers = values.map((value, i) => (numeric ? Number(value) : i));
  const { middle, size } = numbers.reduce((extent, number) => extent.add(number), new Extent());
  const width = (AREA.right - AREA.left) * (numeric ? 0.88 : 1 - 1 / values.length);
  return numbers.map((at) => (AREA.left + AREA.right) / 2 + ((at - middle) / (size || 1)) * width);
}

/**
 * The scale that holds every interval, and its ruled lines.
 * @param {Metric} metric
 * @param {Line[]} lines
 */
function heightScale(metric, lines) {
  const extent = new Extent();
  for (const { mean, low, high } of lines.flatMap(({ points }) => points))
    extent.add(mean, low, high);
  const size = Math.max(extent.size, Math.abs(extent.middle) * 1e-9);
  const span = (extent.size ? size : Math.abs(extent.middle) || 1) * 1.14;
  const top = extent.middle + span / 2;
  const y = (/** @type {number} */ value) =>
    AREA.top + ((top - value) / span) * (AREA.bottom - AREA.top);
  const marks = multiples(top - span, top, roundStep(span / 7));
  const possible = marks.filter((value) => !metric.share || (value >= 0 && value <= 1));
  const rules = possible.flatMap((value) => [
    shape("path", { class: "rule", d: `M${AREA.left} ${y(value)}H${AREA.right}` }),
    label(formatMeasure(metric, value, 6), AREA.left - 7, y(value), "end"),
  ]);
  return { y, rules };
}

/**
 * @param {Metric} metric
 * @param {Param} param
 * @param {Line} line
 * @param {number[]} places
 * @param {(value: number) => number} y
 */
function drawLine(metric, param, { name, color, points }, places, y) {
  // Nothing bounds the mean of one run, so its interval is as tall as the plot.
  const known = points
    .flatMap((estimate, i) => {
      const { mean, low, high } = estimate;
      if (mean === null) return [];
      const ends = {
        low: low === null ? AREA.bottom : y(low),
        high: high === null ? AREA.top : y(high),
      };
      return [{ estimate, i, x: places[i], mid: y(mean), ...ends, lone: low === null }];
    })
    .sort((a, b) => a.x - b.x);
  const along = (/** @type {"mid" | "low" | "high"} */ part) =>
    known.map((point) => `${point.x},${point[part]}`);
  const band = shape("polygon", {
    points: [...along("high"), ...along("low").reverse()].join(" "),
  });
  const group = shape("g", { class: "line", style: `color: ${color}` });
  const crowded = param.numeric && known.length > MOST_WHISKERS;
  group.classList.toggle("crowded", crowded);
  if (param.numeric && (crowded || !known.some(({ lone }) => lone))) group.append(band);
  if (param.numeric) group.append(shape("polyline", { points: along("mid").join(" ") }));
  const spots = known.map(({ estimate, i, x, mid, low, high, lone }) => {
    const where = [`${param.name} = ${param.values[i]}`, name].filter(Boolean).join(", ");
    const caps = lone ? "" : `M${x - 3} ${low}h6M${x - 3} ${high}h6`;
    const mark = shape(
      "g",
      lone ? "point lone" : "point",
      shape("path", { d: `M${x} ${low}V${high}${caps}` }),
      shape("circle", { cx: x, cy: mid, r: 3.2 }),
    );
    group.append(mark);
    return { x, y: mid, mark, text: `${where}: ${describeEstimate(metric, estimate)}` };
  });
  return { group, spots };
}

/**
 * @param {SweepData} sweep
 * @param {Metric} metric
 * @param {number} across
 * @param {number | undefined} split
 * @returns {Line[]}
 */
function linesOf(sweep, metric, across, split) {
  const { values } = sweep.params[across];
  if (split === undefined) {
    const at = estimates(sweep, metric, [across]);
    return [{ name: "", color: seriesColor(0), points: values.map((_, i) => at(i)) }];
  }
  const at = estimates(sweep, metric, [across, split]);
  return sweep.params[split].values.map((value, j) => ({
    name: `${sweep.params[split].name} = ${value}`,
    color: seriesColor(j),
    points: values.map((_, i) => at(i, j)),
  }));
}

/**
 * @param {SweepData} sweep
 * @param {Metric} metric
 * @param {number} across the param's index
 */
export function plot(sweep, metric, across) {
  const param = sweep.params[across];
  const title = `${metric.name} by ${param.name}`;
  const places = placesOf(param);
  const { names, key } = axisNames(param, (AREA.right - AREA.left) / param.values.length);
  const marks = names.map((text, i) => ({ text, x: places[i] })).sort((a, b) => a.x - b.x);
  const body = element("div");
  const draw = (/** @type {number | undefined} */ split) => {
    const lines = linesOf(sweep, metric, across, split);
    const { y, rules } = heightScale(metric, lines);
    const drawn = lines.map((line, i) => {
      const apart = places.map((x) => x + (i - (lines.length - 1) / 2) * 4);
      return drawLine(metric, param, line, apart, y);
    });
    const legend = lines.map(
      ({ name, color }) => name && element("li", { style: `--team: ${color}` }, name),
    );
    const groups = drawn.map(({ group }) => group);
    const frame = picture(title, param.name, [...rules, ...bottomLabels(marks), ...groups]);
    const figures = readout(
      frame,
      drawn.flatMap(({ spots }) => spots),
    );
    body.replaceChildren(...present([frame, element("ul", "legend", ...legend), key, figures]));
  };
  const splits = [...sweep.params.keys()].filter(
    (index) => index !== across && sweep.params[index].values.length <= MOST_LINES,
  );
  const choices = ["pooled", ...splits.map((index) => `by ${sweep.params[index].name}`)];
  const chooser = menu("Split the runs", choices, (index) => draw(splits[index - 1]));
  // With two params, each point is then one setting, as in the sweep's closing summary.
  chooser.selectedIndex = sweep.params.length === 2 ? splits.length : 0;
  draw(splits[chooser.selectedIndex - 1]);
  return element(
    "figure",
    "plot",
    element("figcaption", {}, title, splits.length > 0 && chooser),
    body,
  );
}
