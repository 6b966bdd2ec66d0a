// AnalysisRuns and Experiments, with a chart for each metric.

import { chart } from "./chart.js";
import { moment, timeOfDay } from "./clock.js";
import { comparison } from "./comparison.js";
import { h } from "./dom.js";
import { badge, icon, panel, toneOf } from "./marks.js";
import { formatValue, limitsIn } from "./series.js";

/** @import { Check, Detail, Metric } from "./types.js" */

/** @param {Metric} metric */
function measurementTable({ measurements }) {
  const lines = measurements.map(({ at, phase, value, message }) =>
    h("tr", {},
      h("td", {}, at && timeOfDay(Date.parse(at))),
      h("td", {}, icon(toneOf(phase)), " ", phase),
      h("td", {}, h("code", {}, value), " ", message)));
  const head = h("tr", {}, ["Time", "Outcome", "Value"].map((title) => h("th", {}, title)));
  return h("table", {}, h("thead", {}, head), h("tbody", {}, lines.reverse()));
}

/** @param {Metric} metric */
function source({ source: { provider, address, query } }) {
  return (address || query) && h("p", { class: "source soft small" },
    `Asks ${provider}`, address && [" at ", h("code", {}, address)], query && [" for ", h("code", {}, query)]);
}

/**
 * @param {Metric} metric
 * @param {boolean} isCancelled then its phase is no verdict
 */
function metricCard(metric, isCancelled) {
  const latest = metric.measurements.findLast((measurement) => measurement.value);
  const trouble = metric.measurements.findLast(({ phase, message }) => message && (metric.isComparison || phase !== "Successful"));
  const limits = [metric.successCondition, metric.failureCondition].flatMap(limitsIn);
  const kept = metric.measurements.length;
  const conditions = [["Passes if ", metric.successCondition], ["Fails if ", metric.failureCondition]];
  return h("figure", { class: "metric", "data-key": metric.name },
    h("figcaption", {},
      icon(isCancelled ? "idle" : toneOf(metric.phase)),
      h("b", {}, metric.name),
      metric.dryRun && h("span", { class: "tag" }, "dry run"),
      latest && h("strong", { class: `latest ${toneOf(latest.phase)}`, title: "The latest value" }, formatValue(latest.value, limits))),
    conditions.map(([label, text]) => text && h("p", { class: "soft small" }, label, h("code", {}, text))),
    comparison(metric) ?? chart(metric),
    trouble && h("p", { class: `callout small ${toneOf(trouble.phase)}` }, trouble.message),
    metric.phase !== "Successful" && (trouble || metric.failed > 0) && source(metric),
    kept > 0 && h("details", { class: "measurements small" },
      h("summary", { class: "soft" }, `${metric.taken} measured, ${metric.failed} failed${metric.taken > kept ? `; the last ${kept} are kept` : ""}`),
      measurementTable(metric)));
}

/**
 * @param {Check} check
 * @param {boolean} isOpen
 */
function checkSection(check, isOpen) {
  return h("details", { class: "check", "data-key": check.name, open: isOpen },
    h("summary", {},
      h("span", { class: "who" }, h("b", {}, check.title), h("code", { class: "soft small" }, check.name)),
      h("span", { class: "when soft small" }, moment(check.createdAt, "ago")),
      check.cancelled ? badge("idle", "Ended early") : badge(toneOf(check.phase), check.phase || "Pending")),
    check.message && h("p", { class: "message soft" }, check.message),
    h("div", { class: "metrics" }, check.metrics.map((metric) => metricCard(metric, check.cancelled))));
}

/** @param {Detail} detail */
export function checksPanel({ checks, row }) {
  const present = checks.filter((check) => check.revision === row.revision);
  const earlier = checks.filter((check) => check.revision !== row.revision);
  return checks.length > 0 && panel("Analysis",
    present.map((check) => checkSection(check, !check.cancelled)),
    earlier.length > 0 && h("details", { class: "earlier" },
      h("summary", { class: "soft" }, `Of earlier revisions (${earlier.length})`),
      earlier.map((check) => checkSection({ ...check, title: `Revision ${check.revision}: ${check.title}` }, false))));
}
