/** @typedef {number[]} Vec three coordinates, or red, green and blue */

/** The shares of red, green and blue. */
export const LUMINANCE = [0.2126, 0.7152, 0.0722];

/** @type {(a: Vec, b: Vec) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vec, b: Vec) => Vec} */
export const cross = (a, b) =>
  [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** @type {(a: Vec, factor: number) => Vec} */
export const scaled = (a, factor) => a.map((x) => x * factor);

/** @type {(a: Vec, b: Vec) => Vec} */
export const product = (a, b) => a.map((x, i) => x * b[i]);

/** @type {(a: Vec, b: Vec, factor: number) => Vec} */
export const addScaled = (a, b, factor) => a.map((x, i) => x + b[i] * factor);

/**
 * Turns `a` toward `b`, which is as long and at right angles to it.
 * @type {(a: Vec, b: Vec, angle: number) => Vec}
 */
export const turned = (a, b, angle) => addScaled(scaled(a, Math.cos(angle)), b, Math.sin(angle));

/** @type {(x: number, low: number, high: number) => number} */
export const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
