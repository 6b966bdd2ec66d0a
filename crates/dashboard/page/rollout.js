// One Rollout's page.

import { actionButtons, questionFor } from "./actions.js";
import { checksPanel } from "./checks.js";
import { moment } from "./clock.js";
import { ask, reviewQuestion } from "./dialog.js";
import { byId, h, show } from "./dom.js";
import { badge, cause, emptyState, icon, imageList, panel, sentence, waitClock } from "./marks.js";
import { groupPanel, releasesPanel } from "./releases.js";
import { ROOT, address } from "./server.js";
import { follow } from "./stream.js";
import { labelTab } from "./tab.js";
import { historyPanel, podProblems, trafficPanel } from "./versions.js";

/** @import { Detail, Session } from "./types.js" */

const STAGE_TONES = /** @type {const} */ ({ done: "settled", failed: "failing", skipped: "idle" });

/**
 * @param {Detail} detail
 * @param {Session} session
 */
function heading(detail, session) {
  const { row } = detail;
  return h("div", { class: "heading" },
    h("div", {},
      h("div", { class: "title" }, h("h1", {}, row.name), badge(row.attention, row.state)),
      h("p", { class: "soft" }, `${row.strategy} · revision ${row.revision} · `, imageList(row.images))),
    !session.readOnly && h("div", { class: "actions" }, actionButtons(detail)));
}

/** @param {Detail} detail */
function situation({ row, explanation, versions }) {
  const { waiting } = row;
  // The summary has already said what a step's pause is.
  const isSaid = row.step !== null && (waiting?.reason === "Approval" || waiting?.reason === "TimedPause");
  const detail = waiting && !isSaid && cause(waiting.detail);
  const problems = explanation.problems.filter((problem) => !waiting?.detail.includes(problem));
  return h("section", { id: "situation", tabindex: -1, class: `situation ${row.attention}`, "aria-label": "What it waits for" },
    row.unattended && h("p", { class: "callout failing unattended", role: "alert" }, row.unattended),
    h("div", { class: "lead" },
      h("h2", { "aria-live": "polite" }, waiting ? `Waiting for ${waiting.for}` : explanation.summary),
      waiting && waitClock(waiting)),
    waiting && h("p", {}, explanation.summary),
    detail && h("p", { class: "soft" }, detail),
    waiting?.deadline && h("p", { class: "soft" }, "Progress deadline: ", moment(waiting.deadline, "in")),
    [...podProblems(versions), ...problems].map((problem) => h("p", { class: "callout failing" }, problem)),
    explanation.notes.map((note) => h("p", { class: "note soft small" }, note)));
}

/** @param {Detail} detail */
function stagesPanel({ stages, row }) {
  const items = stages.map(({ label, detail, state }, index) =>
    h("li", { class: `stage ${state} ${state === "current" ? row.attention : ""}`, "aria-current": state === "current" && "step" },
      state === "ahead" ? h("span", { class: "number" }, index + 1) : icon(state === "current" ? row.attention : STAGE_TONES[state]),
      h("span", { class: "what" }, label, detail && h("span", { class: "soft small" }, detail)),
      (state === "failed" || state === "skipped") && h("span", { class: `tag ${STAGE_TONES[state]}` }, state),
      state === "current" && row.waiting && waitClock(row.waiting)));
  const none = h("p", { class: "soft" }, "It has no steps: pods are replaced as fast as they become available.");
  return panel("Steps", items.length ? h("ol", { class: "stages" }, items) : none);
}

/**
 * Only what has a time: the steps already show the order.
 * @param {Detail} detail
 */
function schedulePanel({ explanation }) {
  const timed = explanation.next.filter((upcoming) => upcoming.notBefore);
  return timed.length > 0 && panel("Next, at the earliest", h("ul", { class: "schedule" },
    timed.map(({ what, notBefore }) => h("li", {}, h("span", {}, sentence(what)), moment(notBefore, "in")))));
}

/**
 * @param {Session} session
 * @param {string} namespace
 * @param {string} name
 */
export function openRollout(session, namespace, name) {
  /** @type {Detail | null} */
  let latest = null;
  const view = byId("view");
  const trail = () => h("nav", { class: "trail soft", "aria-label": "Breadcrumb" },
    h("a", { href: ROOT }, "Rollouts"), " / ", h("a", { href: address(namespace) }, namespace));
  document.title = `${name} · Tidegate`;
  show(view, trail(), emptyState("", "Loading…"));
  view.addEventListener("click", ({ target }) => {
    const button = target instanceof Element && target.closest("button");
    if (button && latest) ask(questionFor(button.name, latest, Number(button.value)));
  });
  return follow(address("api", "page", "rollouts", namespace, name), {
    onValue(/** @type {Detail} */ detail) {
      reviewQuestion(latest, detail);
      latest = detail;
      labelTab(`${name}: ${detail.row.state}`, detail.row.attention);
      show(view, trail(), heading(detail, session), situation(detail),
        h("div", { class: "columns" },
          h("div", { class: "side" }, stagesPanel(detail), groupPanel(detail), schedulePanel(detail), releasesPanel(detail, session), historyPanel(detail, session)),
          h("div", { class: "body" }, trafficPanel(detail), checksPanel(detail))));
    },
    onRefusal(refusal) {
      reviewQuestion(latest, null);
      show(view, trail(), emptyState(`${name} cannot be shown`, sentence(refusal.message)));
    },
  });
}
