// Numbers, times and values, as people read them.

/**
 * At most `places` decimals, without trailing zeros; but a small number keeps two digits.
 * @param {number} number
 */
export function formatNumber(number, places = 3) {
  const tiny = number !== 0 && Math.abs(number) < 10 ** -places;
  return String(Number(tiny ? number.toPrecision(2) : number.toFixed(places)));
}

/** @param {number} count */
export function formatCount(count) {
  return count.toLocaleString("en-US");
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function plural(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * As 1:05.25.
 * @param {number} seconds
 */
export function formatClock(seconds) {
  const hundredths = Math.round(seconds * 100);
  const rest = ((hundredths % 6000) / 100).toFixed(2).padStart(5, "0");
  return `${Math.floor(hundredths / 6000)}:${rest}`;
}

/**
 * Any value of an expression, in which a point is an array.
 * @param {unknown} value
 * @returns {string}
 */
export function formatValue(value) {
  if (value === null || value === undefined) return "unset";
  if (typeof value === "number") return formatNumber(value);
  if (Array.isArray(value)) return `[${value.map(formatValue).join(", ")}]`;
  return typeof value === "object" ? formatFields(value) : String(value);
}

/**
 * As "damage = 10, reason = dodged".
 * @param {object} fields
 */
export function formatFields(fields) {
  return Object.entries(fields)
    .map(([name, value]) => `${name} = ${formatValue(value)}`)
    .join(", ");
}

/**
 * Without its middle, since names mostly differ at their ends.
 * @param {string} text
 * @param {number} letters the most, with the ellipsis
 */
export function shortened(text, letters) {
  const all = [...text];
  if (all.length <= letters) return text;
  const ending = letters >> 1;
  return `${all.slice(0, letters - ending - 1).join("")}…${all.slice(-ending).join("")}`;
}
