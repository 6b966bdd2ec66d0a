// The actions: their buttons, what each confirmation says, and the request that it sends.

import { h } from "./dom.js";
import { shortImage } from "./marks.js";
import { address, request } from "./server.js";
import { withRightOfWay } from "./tab.js";

/** @import { Detail, Offer } from "./types.js" */
/** @import { Question } from "./dialog.js" */

const PATIENCE_MILLIS = 45_000;

/** @type {Record<Offer, string>} */
const LABELS = {
  approve: "Approve",
  promote: "Promote",
  resume: "Resume",
  retry: "Retry",
  promoteFull: "Promote fully",
  pause: "Pause",
  restart: "Restart",
  setImage: "Set image",
  abort: "Abort",
};

/** @param {Detail} detail */
export function actionButtons({ offers, row }) {
  return offers.map((offer) => {
    const isAwaited = row.attention === "person" && ["approve", "promote", "resume"].includes(offer);
    const look = offer === "abort" ? "danger" : isAwaited && "primary";
    return h("button", { name: offer, "data-key": offer, class: look }, LABELS[offer]);
  });
}

/**
 * @param {Detail} detail
 * @param {number | undefined} revision
 */
function describe({ versions }, revision) {
  const version = versions.find((each) => each.revision === revision && each.role !== "experiment");
  return version ? `revision ${revision} (${version.images.map(shortImage).join(", ")})` : "the stable version";
}

/** @param {Detail} detail */
function promotion({ stages, row }) {
  if (row.waiting?.reason === "Inconclusive") return "A step's analysis is accepted as it is; any other check runs again.";
  if (row.waiting?.reason === "Inspection") return "It gets its traffic back, and the check that failed runs again.";
  if (row.waiting?.reason === "Analysis") return "The analysis must still pass. The update then does not pause.";
  const next = stages[stages.findIndex((stage) => stage.state === "current") + 1];
  return `Next: ${next?.label ?? "it becomes the stable version"}.`;
}

/**
 * What a person agrees to when they move an update on.
 * @param {Detail} detail
 */
function position({ row, offers }) {
  return [row.revision, row.images, row.step, row.attention, offers];
}

/**
 * The steps of an update do not matter to what ends or replaces it.
 * @param {Detail} detail
 */
function update({ row }) {
  return [row.revision, row.images];
}

/** @param {Detail} detail */
function imageFields({ containers }) {
  const container = h("select", { name: "container" }, containers.map(({ name }) => h("option", {}, name)));
  const image = h("input", { name: "image", required: true, autofocus: true, spellcheck: "false", autocapitalize: "off" });
  const fill = () => (image.value = containers[container.selectedIndex]?.image ?? "");
  container.addEventListener("change", fill);
  fill();
  return [h("label", {}, "Container", container), h("label", {}, "Image", image)];
}

/**
 * @param {string} action an offer, or `undo`
 * @param {Detail} detail
 * @param {number} revision for `undo`
 * @returns {Question}
 */
export function questionFor(action, detail, revision) {
  const { namespace, name } = detail.row;
  const seen = { revision: detail.row.revision, step: detail.row.step };
  const target = describe(detail, detail.row.revision);
  const stable = describe(detail, detail.versions.find((version) => version.role === "stable")?.revision);
  /** @type {(path: (string | number)[], body?: object) => Question["send"]} */
  const put = (path, body = {}) => () =>
    withRightOfWay(request(address("api", "v1", "rollouts", namespace, name, ...path),
      { method: "PUT", body: JSON.stringify(body), signal: AbortSignal.timeout(PATIENCE_MILLIS) }));
  /** @type {(verb: string, text: string, send: Question["send"]) => Question} */
  const question = (verb, text, send) => ({ verb, subject: `${namespace}/${name}`, text, send, basis: position });
  switch (action) {
    case "approve": {
      /** @type {Question["send"]} */
      const send = (form) => put(["approve"], { revision: seen.revision, reason: form.get("reason") })(form);
      const fields = [h("label", {}, "Reason, if you like", h("input", { name: "reason", maxlength: 1000 }))];
      return { ...question("Approve", `You approve ${target}, in place of ${stable}. It goes on record in your name.`, send), fields };
    }
    case "promote":
      return question("Promote", `The update to ${target} goes on. ${promotion(detail)}`, put(["promote"], { seen }));
    case "resume":
      return question("Resume", "The update goes on from where it was held. No step is skipped.", put(["resume"]));
    case "promoteFull": {
      const text = `All traffic goes to ${target}. Every remaining step, pause and analysis is skipped.`;
      return { ...question("Promote fully", text, put(["promote"], { full: true, seen })), isDrastic: true };
    }
    case "pause":
      return { ...question("Pause", "The update holds where it is until you resume it. Scaling goes on.", put(["pause"], { seen })), isRetreat: true, basis: update };
    case "abort": {
      const text = `All traffic goes back to ${stable}. The spec keeps the new version until you retry or change it.`;
      return { ...question("Abort", text, put(["abort"], { seen })), isDrastic: true, isRetreat: true, basis: update };
    }
    case "retry":
      return question("Retry", `The update to ${target} starts again from its first step.`, put(["retry"]));
    case "restart":
      return question("Restart", "Every pod is replaced, a few at a time. The version stays the same.", put(["restart"]));
    case "undo": {
      const isStable = detail.versions.some((version) => version.revision === revision && version.role === "stable");
      const steps = isStable ? "" : " It goes through the steps again.";
      const text = `The pod template goes back to that of ${describe(detail, revision)}.${steps} A tool that syncs it from Git may change it again.`;
      const wasPromoted = detail.versions.some((version) => version.revision === revision && version.outcome === "Promoted");
      const skip = h("label", { class: "switch" }, h("input", { type: "checkbox", name: "full" }), "Skip every step and analysis, since it was promoted before");
      /** @type {Question["send"]} */
      const send = (form) => put(["undo", revision], { full: form.has("full") })(form);
      return { ...question("Roll back", text, send), fields: wasPromoted ? [skip] : undefined, basis: update };
    }
    default: {
      /** @type {Question["send"]} */
      const send = (form) => put(["image"], { container: form.get("container"), image: String(form.get("image")).trim() })(form);
      return { ...question("Set image", "A new image starts an update.", send), fields: imageFields(detail), basis: update };
    }
  }
}
