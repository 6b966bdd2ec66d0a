// The split of traffic, the pods of each version, and the history.

import { moment } from "./clock.js";
import { h, svg } from "./dom.js";
import { icon, imageList, panel, percent } from "./marks.js";

/** @import { Detail, Pod, Session, Version } from "./types.js" */

const MOST_PODS = 300;

/** @param {Version} version */
function nameOf(version) {
  return version.role === "experiment" ? version.template : `Revision ${version.revision}`;
}

/** @param {Version[]} versions */
function splitBar(versions) {
  let start = 0;
  const parts = versions.map((version) => {
    const x = `${start}%`;
    start += version.traffic;
    return svg("rect", { class: version.role, "data-key": version.hash, x, width: `${version.traffic}%`, height: "100%" });
  });
  const label = versions.map((version) => `${nameOf(version)}: ${percent(version.traffic)}`).join(", ");
  return svg("svg", { class: "split", role: "img", "aria-label": label }, parts);
}

/** @param {Pod} pod */
function podState(pod) {
  return `${pod.status}, ${pod.ready} ready${pod.restarts ? `, restarts: ${pod.restarts}` : ""}`;
}

/**
 * One sentence for each way in which a version's pods fail.
 * @param {Version[]} versions
 */
export function podProblems(versions) {
  return versions.flatMap((version) => {
    const states = version.pods.filter((pod) => pod.tone === "failing").map((pod) => pod.status);
    return [...new Set(states)].map((state) => {
      const count = states.filter((each) => each === state).length;
      return `${nameOf(version)}: ${count} ${count === 1 ? "pod is" : "pods are"} in ${state}`;
    });
  });
}

/** @param {string[]} changes of a version's configuration */
function changeList(changes) {
  return changes.length > 0 && h("span", { class: "changes soft small" }, changes.map((line) => h("code", {}, line)));
}

/** @param {Version} version */
function versionLine(version) {
  const pods = version.pods.slice(0, MOST_PODS);
  const more = version.pods.length - pods.length;
  const square = (/** @type {Pod} */ pod) => h("i", { class: `pod ${pod.tone}`, title: `${pod.name}: ${podState(pod)}` });
  const line = (/** @type {Pod} */ pod) =>
    h("li", { "data-key": pod.name }, icon(pod.tone), h("code", {}, pod.name), h("span", { class: "soft" }, podState(pod)));
  return h("details", { class: `version ${version.role}`, "data-key": version.hash + version.template },
    h("summary", {},
      h("strong", { class: "share" }, percent(version.traffic)),
      h("span", { class: "who" },
        h("span", {}, h("b", {}, nameOf(version)), " ", h("span", { class: `tag ${version.role}` }, version.role),
          version.service && " ", version.service && h("span", { class: "tag service" }, version.service)),
        h("span", { class: "soft small" }, imageList(version.images)),
        version.role === "new" && changeList(version.configChanges)),
      h("span", { class: "squares", "aria-hidden": "true" }, pods.map(square)),
      h("span", { class: "available soft" }, `${version.available}/${version.desired} pods`)),
    h("ul", { class: "pod-list small" }, pods.map(line), more > 0 && h("li", {}, `and ${more} more`), !pods.length && h("li", {}, "No pods")));
}

/** @param {Detail} detail */
export function trafficPanel({ versions, isTrafficEstimated }) {
  const live = versions.filter(({ role, desired, pods }) => role === "new" || role === "stable" || desired || pods.length);
  if (live.length === 0) return panel("Traffic and pods", h("p", { class: "soft" }, "No version of it has been found."));
  return panel("Traffic and pods",
    splitBar(live),
    live.map(versionLine),
    isTrafficEstimated && live.length > 1 && h("p", { class: "soft small" }, "No router sets these shares: they follow the available pods."));
}

/**
 * @param {Detail} detail
 * @param {Session} session
 */
export function historyPanel({ versions, releases, row, mayUndo }, session) {
  const revisions = versions.filter(({ role, hash }) => role !== "experiment" && releases.every((release) => release.hash !== hash));
  const line = (/** @type {Version} */ { revision, hash, images, outcome, createdAt, configChanges }) =>
    h("li", { "data-key": hash },
      h("b", {}, `#${revision}`),
      imageList(images),
      h("span", { class: `outcome small ${outcome === "Aborted" ? "failing" : ""}` }, h("span", {}, outcome), " · created ", moment(createdAt, "ago")),
      !session.readOnly && mayUndo && revision !== row.revision &&
        h("button", { class: "quiet", name: "undo", value: revision, "aria-label": `Roll back to revision ${revision}` }, "Roll back"),
      changeList(configChanges));
  return revisions.length > 0 && panel(releases.length ? "Versions without a record" : "History", h("ol", { class: "history" }, revisions.map(line)));
}
