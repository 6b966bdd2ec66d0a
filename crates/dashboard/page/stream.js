// Follows a stream of JSON lines for good, and shows whether the page is live.

import { moment, synchronise } from "./clock.js";
import { byId, show } from "./dom.js";
import { Refusal, request } from "./server.js";
import { askForToken } from "./sign-in.js";
import { holdBackgroundPlace, markTab, onCrowding, untilVisible } from "./tab.js";

/** The server speaks at least every ten seconds. */
const LONGEST_SILENCE = 25_000;
const LONGEST_PAUSE = 4000;
const LINK_WORDS = { connecting: "Connecting", live: "Live", lost: "Reconnecting", refused: "Not live" };

/**
 * @template T
 * @typedef {object} Follower
 * @property {(value: T, at: string) => void} onValue
 * @property {(refusal: Refusal) => void} onRefusal for a lacking right or object; what was shown no longer holds
 */

/** @type {string | null} */
let lastHeard = null;

export function isLive() {
  return byId("link").dataset.state === "live";
}

/**
 * @param {keyof LINK_WORDS} state
 * @param {string} [cause]
 */
function showLink(state, cause) {
  byId("link").dataset.state = state;
  show(byId("link"), LINK_WORDS[state]);
  markTab(state === "live");
  byId("outage").hidden = state !== "lost";
  const age = lastHeard ? ["This is how things stood ", moment(lastHeard, "ago"), ". "] : [];
  if (state === "lost") show(byId("outage"), age, `Trying again: ${cause}.`);
}

/**
 * @param {string} url
 * @param {AbortController} attempt
 * @param {(line: string) => void} onLine
 */
async function readLines(url, attempt, onLine) {
  let watchdog = setTimeout(() => attempt.abort(), LONGEST_SILENCE);
  try {
    const response = await request(url, { signal: attempt.signal });
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    let partial = "";
    for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
      clearTimeout(watchdog);
      watchdog = setTimeout(() => attempt.abort(), LONGEST_SILENCE);
      const lines = (partial + chunk.value).split("\n");
      partial = lines.pop() ?? "";
      lines.forEach(onLine);
    }
  } finally {
    clearTimeout(watchdog);
    attempt.abort();
  }
}

/**
 * @template T
 * @param {string} url
 * @param {Follower<T>} follower
 */
export async function follow(url, { onValue, onRefusal }) {
  let isResting = false;
  let attempt = new AbortController();
  let failures = 0;
  const restIfCrowded = async () => {
    isResting = document.hidden && !(await holdBackgroundPlace()) && document.hidden;
    if (isResting) attempt.abort();
  };
  document.addEventListener("visibilitychange", restIfCrowded);
  restIfCrowded();
  addEventListener("pagehide", () => attempt.abort());
  /** @type {Promise<unknown> | null} */
  let givingWay = null;
  onCrowding((pause) => {
    givingWay = pause;
    attempt.abort();
  });

  /** @param {string} line */
  function accept(line) {
    const { now, result, error } = JSON.parse(line);
    if (error) throw new Refusal(error.http_code, error.message);
    synchronise(now);
    // Until a stream's first result, the page still shows what an earlier stream left.
    if (!result && !isLive()) return;
    lastHeard = new Date(now).toISOString();
    failures = 0;
    showLink("live");
    if (result) onValue(result, lastHeard);
  }

  for (;;) {
    if (isResting) await untilVisible();
    await givingWay;
    givingWay = null;
    attempt = new AbortController();
    const error = await readLines(url, attempt, accept).catch((/** @type {unknown} */ error) => error);
    if (error instanceof Refusal && error.status < 500 && error.status !== 429) {
      showLink("refused");
      if (error.status === 401 && (await askForToken(error.message))) return;
      onRefusal(error);
    } else if (isResting || givingWay) {
      showLink("connecting");
    } else {
      showLink("lost", error instanceof Refusal ? error.message : "the dashboard's server does not answer");
    }
    await new Promise((resolve) => setTimeout(resolve, Math.min(250 * 2 ** failures++, LONGEST_PAUSE)));
  }
}
