// Lays out the page for a sweep.
import { banner, headline } from "viewer/common/banner.js";
import { button, element, present } from "viewer/common/dom.js";
import { formatCount, plural } from "viewer/common/format.js";
import { icon } from "viewer/common/icons.js";
import { describeEstimate, estimates, formatMeasure } from "viewer/sweep/data.js";
import { heatMap } from "viewer/sweep/heat_map.js";
import { plot } from "viewer/sweep/plot.js";
import { settingsTable } from "viewer/sweep/settings.js";

/** @import { Metric, RunRow, SweepData } from "viewer/sweep/data.js" */

/** @param {string} command */
function copyable(command) {
  const code = element("code", {}, command);
  const copy = button("Copy the command", icon("copy"), () => {
    getSelection()?.selectAllChildren(code); // it stays selected, should the browser refuse
    navigator.clipboard?.writeText(command).catch(() => {});
  });
  return element("td", "command", code, copy);
}

/**
 * @template {RunRow} Row
 * @param {SweepData} sweep
 * @param {string} title
 * @param {Row[]} rows
 * @param {Record<string, (row: Row) => string>} columns those after the setting
 */
function runTable(sweep, title, rows, columns) {
  const heads = ["run", "seed", ...sweep.params.map(({ name }) => name), ...Object.keys(columns)];
  const lines = rows.map((row) => {
    const own = Object.values(columns).map((column) => column(row));
    const cells = [String(row.run), String(row.seed), ...row.setting, ...own];
    return element(
      "tr",
      {},
      ...cells.map((text) => element("td", {}, text)),
      copyable(row.command),
    );
  });
  const head = [...heads, "to record it"].map((text) => element("th", {}, text));
  const table = element("table", {}, element("tr", {}, ...head), ...lines);
  return element("figure", "runs", element("figcaption", {}, title), element("div", {}, table));
}

/**
 * @param {SweepData} sweep
 * @param {Metric} metric
 */
function metricSection(sweep, metric) {
  const overall = estimates(sweep, metric, [])();
  const summary = element("span", {}, `over all runs: ${describeEstimate(metric, overall)}`);
  const section = element(
    "section",
    { "data-metric": metric.name },
    element("h3", {}, metric.name, summary),
  );
  if (overall.count === 0) return section;
  const plots = sweep.params.map((_, index) => plot(sweep, metric, index));
  const outliers = runTable(sweep, "Outlying runs", metric.outliers, {
    value: ({ value }) => (metric.share ? String(value === 1) : formatMeasure(metric, value)),
    [sweep.seeds > 1 ? "its setting's mean" : "mean"]: ({ mean }) => formatMeasure(metric, mean),
    "off by": ({ deviations }) => `${deviations > 0 ? "+" : ""}${deviations.toFixed(1)} σ`,
  });
  outliers.classList.add("outliers");
  section.append(
    ...present([
      element("div", "figures", ...plots, sweep.params.length > 1 && heatMap(sweep, metric)),
      metric.settings.length > 1 && settingsTable(sweep, metric),
      metric.outliers.length > 0 && outliers,
    ]),
  );
  return section;
}

/**
 * What all the runs have in common.
 * @param {SweepData} sweep
 */
function conditions({ held, ticks, firstSeed, seeds }) {
  const lastSeed = BigInt(firstSeed) + BigInt(seeds - 1);
  const parts = [
    seeds > 1 ? `Seeds ${firstSeed} to ${lastSeed}.` : `Seed ${firstSeed}.`,
    ticks === null ? "" : `Each run ends by tick ${ticks}.`,
    Object.keys(held).length
      ? `Held: ${Object.entries(held)
          .map(([name, value]) => `${name} = ${value}`)
          .join(", ")}.`
      : "",
  ];
  return element("p", "conditions", parts.filter(Boolean).join(" "));
}

/** @param {SweepData} sweep */
export function showSweep(sweep) {
  const facts = [
    plural(sweep.finished, "run"),
    plural(sweep.planned / sweep.seeds, "setting"),
    plural(sweep.seeds, "seed"),
  ];
  const warnings = [
    sweep.finished < sweep.planned ? `${formatCount(sweep.planned - sweep.finished)} not run` : "",
    sweep.failed ? `${formatCount(sweep.failed)} failed` : "",
  ];
  const note =
    "Points are means, with 95% intervals: Student's t, or Wilson's for shares. " +
    "Where settings are pooled, the interval is over the seeds, since runs of one seed share " +
    "their luck. A hollow point is one run, which has no interval. " +
    "Failed runs and unset values are left out.";
  const failures = runTable(sweep, "Failed runs: the first for each reason", sweep.failures, {
    runs: ({ count }) => formatCount(count),
    why: ({ status }) => status,
  });
  const metrics = sweep.failed < sweep.finished ? sweep.metrics : [];
  document.body.className = "sweep";
  document.body.replaceChildren(
    banner(...headline({ name: sweep.name, facts, warnings: warnings.filter(Boolean) })),
    element(
      "main",
      {},
      conditions(sweep),
      metrics.length > 0 && element("p", "hint", note),
      sweep.failures.length > 0 && element("section", "failures", failures),
      ...metrics.map((metric) => metricSection(sweep, metric)),
    ),
  );
}
