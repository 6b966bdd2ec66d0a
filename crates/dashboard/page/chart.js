// A metric over time. Coordinates are percentages, so the chart fits any width without stretching its marks.

import { timeOfDay } from "./clock.js";
import { h, svg } from "./dom.js";
import { toneOf } from "./marks.js";
import { formatNumber, limitsIn, numbersIn } from "./series.js";

/** @import { Measurement, Metric } from "./types.js" */
/** @typedef {(value: number) => string} Scale */
/** @typedef {Measurement & { time: number, numbers: number[] }} Point */

/**
 * Maps the range of `values` to percentages.
 * @param {number[]} values
 * @param {number} from
 * @param {number} to
 * @returns {Scale}
 */
export function scale(values, from, to) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return (value) => `${(from + (to - from) * (most > least ? (value - least) / (most - least) : 0.5)).toFixed(2)}%`;
}

/**
 * @param {Point} point
 * @param {string} x
 * @param {string} y
 */
function mark({ phase, time, value, message }, x, y) {
  const tone = toneOf(phase);
  return svg("svg", { class: `mark ${tone}`, x, y },
    svg("title", {}, `${timeOfDay(time)} ${phase} ${value} ${message}`),
    svg("circle", { r: tone === "failing" || tone === "person" ? 7 : 4 }),
    tone === "failing" && svg("path", { d: "M-2.3-2.3l4.6 4.6m0-4.6l-4.6 4.6" }),
    tone === "person" && svg("path", { d: "M-2.8 0h5.6" }));
}

/**
 * @param {Point[]} points
 * @param {Scale} x
 * @param {Scale} y
 */
function segments(points, x, y) {
  return points.flatMap((point, index) => point.numbers.map((number, series) => {
    const before = points[index - 1];
    const earlier = before?.numbers[series] ?? NaN;
    if (!before || Number.isNaN(earlier + number)) return null;
    return svg("line", { class: "trace", x1: x(before.time), y1: y(earlier), x2: x(point.time), y2: y(number) });
  }));
}

/**
 * @param {string} kind
 * @param {number} value
 * @param {Scale} y
 * @param {number[]} limits
 */
function level(kind, value, y, limits) {
  const label = formatNumber(value, limits);
  const width = label.length > 11 ? "longest" : label.length > 6 && "long";
  return svg("g", { class: kind },
    svg("line", { x1: 0, x2: "100%", y1: y(value), y2: y(value) }),
    svg("text", { class: width, x: -8, y: y(value) }, label));
}

/**
 * The limits, and the extremes where their labels have room.
 * @param {number[]} values
 * @param {number[]} limits
 * @param {Scale} y
 */
export function levels(values, limits, y) {
  const labelled = [...limits];
  for (const extreme of [Math.min(...values), Math.max(...values)]) {
    if (labelled.every((other) => Math.abs(parseFloat(y(other)) - parseFloat(y(extreme))) > 12)) labelled.push(extreme);
  }
  return labelled.map((value, index) => level(index < limits.length ? "limit" : "grid", value, y, limits));
}

/** @param {Metric} metric */
export function chart(metric) {
  const points = metric.measurements
    .map((measurement) => ({ ...measurement, time: Date.parse(measurement.at ?? ""), numbers: numbersIn(measurement.value) }))
    .filter((point) => !Number.isNaN(point.time));
  if (points.length === 0) return h("p", { class: "soft small" }, "Nothing is measured yet.");
  const times = points.map((point) => point.time);
  const values = points.flatMap((point) => point.numbers).filter(Number.isFinite);
  const limits = [...new Set([metric.successCondition, metric.failureCondition].flatMap(limitsIn))];
  const [x, y] = [scale(times, 3, 97), scale([...values, ...limits], 86, 8)];
  // A measurement without a number, such as an error or a Job, sits on the time axis.
  const marks = points.flatMap((point) => {
    const heights = point.numbers.filter(Number.isFinite).map(y);
    return (heights.length ? heights : ["100%"]).map((height) => mark(point, x(point.time), height));
  });
  const label = `${metric.name} over time: ${metric.taken} measured, ${metric.failed} failed`;
  const ends = [...new Set([Math.min(...times), Math.max(...times)])];
  return h("div", { class: values.length ? "chart" : "chart strip" },
    svg("svg", { role: "img", "aria-label": label },
      svg("line", { class: "axis", x1: 0, x2: "100%", y1: "100%", y2: "100%" }),
      values.length > 0 && levels(values, limits, y),
      segments(points, x, y),
      marks),
    h("div", { class: "ends soft" }, ends.map((time) => h("span", {}, timeOfDay(time)))));
}
