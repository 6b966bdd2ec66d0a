// Reads numbers out of measurements and conditions.

const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
const COMPARISON = /(?:^|&&|\|\|)\s*(?:result(?:\[\d+\])?|as(?:Float|Int)\(result(?:\[\d+\])?\))\s*[<>]=?\s*(-?\d*\.?\d+)\s*(?=$|&&|\|\|)/g;
const MOST_SERIES = 8;
const LONGEST_VALUE = 24;
const DIGITS = [4, 5, 6, 8, 12];

/**
 * The numbers of `0.5` or `[0.5,0.7]`, with NaN for whatever is no finite number.
 * @param {string} value
 */
export function numbersIn(value) {
  const items = value.replace(/^\[(.*)\]$/, "$1").split(",", MOST_SERIES).map((item) => item.trim().replace(/^"(.*)"$/, "$1"));
  return items.map((item) => (NUMBER.test(item) && Number.isFinite(Number(item)) ? Number(item) : NaN));
}

/**
 * The numbers that a condition compares the plain result with.
 * @param {string} condition
 */
export function limitsIn(condition) {
  return [...condition.matchAll(COMPARISON)].map((match) => Number(match[1]));
}

/**
 * Rounding must not move a number onto a limit, or past it.
 * @param {number} number
 * @param {number[]} limits
 */
export function formatNumber(number, limits) {
  const isTrue = (/** @type {number} */ digits) =>
    limits.every((limit) => Math.sign(Number(number.toPrecision(digits)) - limit) === Math.sign(number - limit));
  const digits = DIGITS.find(isTrue) ?? 17;
  const size = Math.abs(number);
  const notation = size >= 1e9 || (size > 0 && size < 1e-5) ? "scientific" : "standard";
  return number.toLocaleString("en", { maximumSignificantDigits: digits, notation });
}

/**
 * @param {string} value
 * @param {number[]} limits
 */
export function formatValue(value, limits) {
  const numbers = numbersIn(value);
  const text = numbers.some(Number.isNaN) ? value : numbers.map((number) => formatNumber(number, limits)).join(" · ");
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}
