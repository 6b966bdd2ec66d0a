// The record of a Rollout's attempts, and its group.

import { moment } from "./clock.js";
import { h } from "./dom.js";
import { icon, imageList, panel, sentence } from "./marks.js";
import { address } from "./server.js";

/** @import { Detail, Release, Session, Tone } from "./types.js" */

/** @type {Record<string, string>} */
const OUTCOMES = { RolledBack: "Rolled back" };
/** @type {Record<string, string>} */
const TRIGGERS = { Retry: "retry", Rollback: "rollback", FirstDeploy: "first deploy" };
/** @type {Record<string, Tone>} */
const TONES = { Done: "settled", Updating: "moving" };

/** @param {Release} release */
function story({ author, startedAt, configChanges, lines }) {
  const began = { at: startedAt, text: `Began. The change is by ${author}`, details: configChanges };
  return h("ol", { class: "story small" }, [began, ...lines].map(({ at, text, details }) =>
    h("li", {}, h("span", { class: "soft" }, moment(at, "ago")), h("span", {}, sentence(text), details.map((line) => h("code", {}, line))))));
}

/**
 * @param {Detail} detail
 * @param {Session} session
 */
export function releasesPanel({ releases, versions, row, mayUndo }, session) {
  const line = (/** @type {Release} */ release) => {
    const { name, revision, hash, images, outcome, trigger, wasForced, startedAt, finishedAt } = release;
    const isLatestOfVersion = releases.find((each) => each.hash === hash) === release;
    const version = isLatestOfVersion && versions.find((each) => each.hash === hash && each.revision !== row.revision);
    const words = [OUTCOMES[outcome] ?? outcome, TRIGGERS[trigger], wasForced && "forced"].filter(Boolean).join(", ");
    return h("li", { "data-key": name },
      h("b", {}, `#${revision}`),
      imageList(images),
      h("span", { class: `outcome small ${outcome === "Aborted" ? "failing" : ""}` }, h("span", {}, words), " · ", moment(finishedAt ?? startedAt, "ago")),
      !session.readOnly && mayUndo && version &&
        h("button", { class: "quiet", name: "undo", value: version.revision, "aria-label": `Roll back to revision ${version.revision}` }, "Roll back"),
      h("details", {}, h("summary", { class: "soft small" }, "Who, when and why"), story(release)));
  };
  return releases.length > 0 && panel("History", h("ol", { class: "history" }, releases.map(line)));
}

/** @param {Detail} detail */
export function groupPanel({ group, row }) {
  if (!group) return false;
  const rule = group.order === "InOrder" ? "Each starts when those before it are Healthy." : "None is promoted until all have passed their gates.";
  return panel(`Group ${group.name}`, h("p", { class: "soft small" }, rule), h("ol", { class: "members" }, group.members.map(({ name, state }) =>
    h("li", { "data-key": name },
      icon(TONES[state] ?? "failing"),
      name === row.name ? h("b", {}, name) : h("a", { href: address("rollout", row.namespace, name) }, name),
      h("span", { class: "soft small" }, state)))));
}
