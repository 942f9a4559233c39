// One metric's mean over two params.
import { element, menu, present, shape } from "viewer/common/dom.js";
import { Extent } from "viewer/common/scale.js";
import { AREA, axisNames, bottomLabels, label, picture, readout } from "viewer/sweep/axes.js";
import { axisOrder, describeEstimate, estimates, formatMeasure } from "viewer/sweep/data.js";

/** @import { Metric, SweepData } from "viewer/sweep/data.js" */

// From dark to light, so that it reads without telling hues apart.
const RAMP = ["#23305c", "#25639a", "#2fa3a6", "#8fd88a", "#f5ee8c"];

/** @param {number} share of the way from the least mean to the greatest */
function heat(share) {
  const at = share * (RAMP.length - 1);
  const below = Math.min(Math.floor(at), RAMP.length - 2);
  const percent = Math.round((at - below) * 100);
  return `color-mix(in oklab, ${RAMP[below]}, ${RAMP[below + 1]} ${percent}%)`;
}

/**
 * @param {SweepData} sweep
 * @param {Metric} metric
 * @param {number[]} pair of params: the one across, and the one up
 */
function draw(sweep, metric, pair) {
  const [across, up] = pair.map((index) => sweep.params[index]);
  const at = estimates(sweep, metric, pair);
  const [columns, rows] = [across, up].map(axisOrder);
  const cells = columns.flatMap((a, i) => rows.map((b, j) => ({ i, j, ...at(a, b) })));
  const extent = cells.reduce((all, { mean }) => all.add(mean), new Extent());
  const left = AREA.left + 16;
  const width = (AREA.right - left) / across.values.length;
  const height = (AREA.bottom - AREA.top) / up.values.length;
  const x = (/** @type {number} */ i) => left + i * width;
  const y = (/** @type {number} */ j) => AREA.bottom - j * height;

  const tiles = shape("g");
  const gap = Math.min(width, height) > 8 ? 2 : 0;
  const spots = cells.map((cell) => {
    const { i, j, mean } = cell;
    const share = mean === null || !extent.size ? 0 : (mean - extent.low) / extent.size;
    const where = `${across.name} = ${across.values[columns[i]]}, ${up.name} = ${up.values[rows[j]]}`;
    const box = { x: x(i), y: y(j + 1), width: width - gap, height: height - gap, rx: gap };
    const number = label(formatMeasure(metric, mean, 3), x(i + 0.5), y(j + 0.5));
    const tile = shape(
      "g",
      share > 0.45 ? "cell light" : "cell",
      shape("rect", { ...box, style: `fill: ${mean === null ? "transparent" : heat(share)}` }),
      width > 38 && height > 15 && number,
    );
    tiles.append(tile);
    const text = `${where}: ${describeEstimate(metric, cell)}`;
    return { x: x(i + 0.5), y: y(j + 0.5), mark: tile, text };
  });
  const [below, beside] = [axisNames(across, width), axisNames(up, left - 12)];
  const every = Math.ceil(14 / height);
  const labels = [
    ...rows.flatMap((b, j) =>
      j % every ? [] : [label(beside.names[b], left - 7, y(j + 0.5), "end")],
    ),
    ...bottomLabels(columns.map((a, i) => ({ text: below.names[a], x: x(i + 0.5) }))),
  ];
  const side = label(up.name, -(AREA.top + AREA.bottom) / 2, 9);
  side.classList.add("title", "upright");
  const ramp = element("i", { style: `background: linear-gradient(90deg in oklab, ${RAMP})` });
  const [least, most] = [extent.low, extent.high].map((value) =>
    formatMeasure(metric, Number.isFinite(value) ? value : null),
  );
  const frame = picture(`${metric.name} as a heat map`, across.name, [tiles, side, ...labels]);
  const scale = element("p", "ramp", least, ramp, most);
  return present([frame, scale, below.key, beside.key, readout(frame, spots)]);
}

/**
 * The sweep has at least two params.
 * @param {SweepData} sweep
 * @param {Metric} metric
 */
export function heatMap(sweep, metric) {
  const pairs = metric.groups.map(({ params }) => params).filter(({ length }) => length === 2);
  const names = pairs.map((pair) => pair.map((index) => sweep.params[index].name).join(" × "));
  const body = element("div", {}, ...draw(sweep, metric, pairs[0]));
  const chooser = menu("The two params", names, (index) =>
    body.replaceChildren(...draw(sweep, metric, pairs[index])),
  );
  const caption = element(
    "figcaption",
    {},
    `${metric.name} by ${pairs.length > 1 ? "two params" : names[0]}`,
    pairs.length > 1 && chooser,
  );
  return element("figure", "heat-map", caption, body);
}
