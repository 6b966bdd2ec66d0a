// Addresses and requests. The token stays in this tab, and travels only in the Authorization header.

const TOKEN = "tidegate-token";
export const ROOT = new URL("..", import.meta.url).pathname;

/** @param {(string | number)[]} segments */
export function address(...segments) {
  return ROOT + segments.map(encodeURIComponent).join("/");
}

export function hasToken() {
  return sessionStorage.getItem(TOKEN) !== null;
}

/** @param {string | null} token */
export function setToken(token) {
  if (token === null) sessionStorage.removeItem(TOKEN);
  else sessionStorage.setItem(TOKEN, token);
}

/** An answer that says no. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {string} url
 * @param {RequestInit} [options]
 */
export async function request(url, options) {
  /** @type {Record<string, string>} */
  const headers = hasToken() ? { Authorization: `Bearer ${sessionStorage.getItem(TOKEN)}` } : {};
  const response = await fetch(url, { ...options, headers });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new Refusal(response.status, body.message ?? `the server answered ${response.status}`);
}

/** @returns {Promise<import("./types.js").Session>} */
export async function readSession() {
  return (await request(address("api", "page", "session"))).json();
}
