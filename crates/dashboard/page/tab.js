// The browser's tab: its title and its icon, and whether it may keep a stream while nobody looks at it.

import { byId } from "./dom.js";
import { address } from "./server.js";

/** A browser allows six connections to a server across all its tabs, and an abort must always find one. */
const BACKGROUND_PLACES = ["first", "second", "third"].map((place) => `tidegate-background-${place}`);
const CROWDING = "tidegate-crowding";
const GIVING_WAY_MILLIS = 1500;

let words = { title: "", attention: "" };
let isCurrent = false;

function label() {
  const { title, attention } = words;
  const isUrgent = isCurrent && (attention === "failing" || attention === "person");
  const icon = address("assets", isUrgent ? `logo-${attention}.svg` : "logo.svg");
  if (title) document.title = `${isCurrent ? "" : "Not live · "}${title} · Tidegate`;
  if (byId("icon").getAttribute("href") !== icon) byId("icon").setAttribute("href", icon);
}

/**
 * @param {string} title
 * @param {string} attention of the most urgent Rollout shown
 */
export function labelTab(title, attention) {
  words = { title, attention };
  label();
}

/** @param {boolean} isLive */
export function markTab(isLive) {
  isCurrent = isLive;
  label();
}

/** @returns {Promise<unknown>} */
export function untilVisible() {
  return new Promise((resolve) => {
    if (document.hidden) document.addEventListener("visibilitychange", resolve, { once: true });
    else resolve(null);
  });
}

/**
 * Holds one of the places for hidden tabs until this one is visible again.
 * @returns {Promise<boolean>} false at once if none is free
 */
export async function holdBackgroundPlace() {
  // Plain HTTP beyond loopback has no locks.
  for (const name of "locks" in navigator ? BACKGROUND_PLACES : []) {
    if (await navigator.locks.request(name, { ifAvailable: true }, (lock) => lock && untilVisible().then(() => true))) return true;
  }
  return false;
}

/**
 * Visible windows can hold all six connections too. If a request is not answered at once, every stream gives way.
 * @template T
 * @param {Promise<T>} answer
 */
export function withRightOfWay(answer) {
  const channel = new BroadcastChannel(CROWDING);
  const timer = setInterval(() => channel.postMessage(null), GIVING_WAY_MILLIS);
  return answer.finally(() => {
    clearInterval(timer);
    channel.close();
  });
}

/** @param {(pause: Promise<unknown>) => void} giveWay */
export function onCrowding(giveWay) {
  new BroadcastChannel(CROWDING).onmessage = () => giveWay(new Promise((resolve) => setTimeout(resolve, GIVING_WAY_MILLIS / 2)));
}
