// The fleet's groups, most urgent first, and a Rollout's line in them.

import { h } from "./dom.js";
import { cause, icon, imageList, percent, waitClock } from "./marks.js";
import { address } from "./server.js";

/** @import { Attention, Row } from "./types.js" */
/** @typedef {{ attention: Attention, title: string }} Group */

/** @type {Group[]} */
export const GROUPS = [
  { attention: "failing", title: "Failing" },
  { attention: "person", title: "Waiting for you" },
  { attention: "moving", title: "In progress" },
  { attention: "settled", title: "Healthy" },
];
const MOST_STEP_MARKS = 12;
const byName = new Intl.Collator(undefined, { numeric: true }).compare;

/**
 * @param {Group} group
 * @param {Row[]} rows
 * @param {string | null} only
 */
export function groupTally({ attention, title }, rows, only) {
  const count = rows.filter((row) => row.attention === attention).length;
  const tone = count ? attention : "idle";
  return h("button", { class: `tally ${tone}`, value: attention, "aria-pressed": String(only === attention) },
    h("strong", {}, count),
    h("span", {}, icon(tone), title));
}

/**
 * @param {Group} group
 * @param {Row[]} rows
 */
export function groupSection({ attention, title }, rows) {
  const own = rows.filter((row) => row.attention === attention);
  own.sort((a, b) => byName(a.name, b.name) || byName(a.namespace, b.namespace));
  const isCompact = attention === "settled";
  const item = (/** @type {Row} */ row) => {
    const key = `${row.namespace}/${row.name}`;
    const href = address("rollout", row.namespace, row.name);
    return h("li", { "data-key": key }, h("a", { href, "data-rollout": key }, isCompact ? tile(row) : line(row)));
  };
  return own.length > 0 && h("section", { id: attention, "data-key": attention },
    h("h2", {}, title, " ", h("span", { class: "count" }, own.length)),
    h("ul", { class: isCompact ? "tiles" : `lines ${attention}` }, own.map(item)));
}

/** @param {Row} row */
function pods({ available, desired }) {
  // During an update both versions count, and 13/10 would look like a fault.
  const text = available > desired ? `${desired}+${available - desired}` : `${available}/${desired}`;
  return h("span", { class: "pods soft", title: `${available} pods available, ${desired} desired` }, text);
}

/** @param {Row} row */
function tile(row) {
  return [
    icon(row.attention),
    h("span", { class: "who" }, h("b", { title: row.name }, row.name), h("span", { class: "soft small" }, row.namespace, row.images.length > 0 && " · ", imageList(row.images, row.name))),
    pods(row),
  ];
}

/** @param {Row} row */
function line(row) {
  const { waiting } = row;
  const headline = row.attention === "failing" || !waiting ? row.state : `Waiting for ${waiting.for}`;
  const detail = row.unattended ?? cause(waiting?.detail || row.message);
  return [
    ...tile(row).slice(0, 2),
    h("span", { class: "why" }, h("span", {}, headline), h("span", { class: "soft small", title: detail }, detail)),
    progress(row),
    pods(row),
    h("span", { class: "when soft" }, waiting && waitClock(waiting)),
  ];
}

/** @param {Row} row */
function progress({ step, steps, strategy, traffic }) {
  if (step === null) return h("span", { class: "progress soft small" }, strategy);
  const marks = Math.min(steps, MOST_STEP_MARKS);
  const at = Math.floor((step * marks) / steps);
  const mark = (/** @type {number} */ index) => h("i", { class: index < at ? "done" : index === at && "current" });
  return h("span", { class: "progress soft small" },
    h("span", { class: "marks" }, [...Array(marks).keys()].map(mark)),
    `Step ${step + 1} of ${steps}${traffic ? ` · ${percent(traffic)}` : ""}`);
}
