// The light at a point of a surface, in a box beside a marker.
import { byId } from "./dom.js";
import { PASS_NAMES } from "./model.js";
import { addScaled, clamp } from "./vectors.js";

/**
 * @typedef {import("./camera.js").Camera} Camera
 * @typedef {import("./model.js").Model} Model
 * @typedef {import("./renderer.js").Reading} Reading
 */

const GAP_PIXELS = 14;

/** @param {number} value */
const figure = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });

/** @type {<T extends {firstSpot: number}>(runs: T[], spot: number) => T} */
const runAt = (runs, spot) => runs.reduce((found, run) => (run.firstSpot <= spot ? run : found));

/**
 * Occlusion is kept as the irradiance of a sky of radiance 1. A mirror's luminance is that of what
 * it reflects, which the page does not know.
 * @type {(model: Model, reading: Reading) => string}
 */
function lightText({ pass, parts, materials }, { lux, luminance, spot }) {
  if (PASS_NAMES[pass] === "ao") return `${Math.round((100 * lux) / Math.PI)}% open`;
  const isMirror = materials[runAt(parts, spot).material].sheen.some((share) => share > 0);
  return `${figure(lux)} lux${isMirror ? "" : ` · ${figure(luminance)} cd/m²`}` +
    (pass ? `\n${PASS_NAMES[pass]} light only` : "");
}

/**
 * The corner of the box, on the side of the marker where the controls cover least of it.
 * @type {(box: HTMLElement, pointer: number[]) => number[]}
 */
function placeBeside({ offsetWidth: width, offsetHeight: height }, [x, y]) {
  const cards = [...document.querySelectorAll("#panel, #legend, footer")]
    .map((card) => card.getBoundingClientRect());
  const tops = [y - GAP_PIXELS - height, y + GAP_PIXELS];
  const corners = tops.flatMap((top) => [x + GAP_PIXELS, x - GAP_PIXELS - width]
    .map((left) => [clamp(left, 0, innerWidth - width), top]));
  /** @type {(corner: number[], other: DOMRect) => number} */
  const shared = ([left, top], other) =>
    Math.max(Math.min(left + width, other.right) - Math.max(left, other.left), 0) *
    Math.max(Math.min(top + height, other.bottom) - Math.max(top, other.top), 0);
  const seen = (/** @type {number[]} */ corner) => cards.reduce(
    (area, card) => area - shared(corner, card),
    shared(corner, new DOMRect(0, 0, innerWidth, innerHeight)));
  return corners.reduce((best, corner) => (seen(corner) > seen(best) + 1 ? corner : best));
}

/** @type {(model: Model, camera: Camera, reading?: Reading, pointer?: number[]) => void} */
export function showReading(model, camera, reading, pointer) {
  const box = byId("reading"), marker = byId("marker");
  box.hidden = marker.hidden = !reading;
  if (!reading || !pointer) return;
  const { object, material } = runAt(model.labels, reading.spot);
  const place = camera.inScene(addScaled(camera.eye, reading.sight, 1),
    5 * camera.heightAt(reading.depth));
  box.textContent = [
    lightText(model, reading),
    [...new Set([object, material])].filter(Boolean).join(" · "),
    place.map((value, axis) => `${"xyz"[axis]}\u00a0${value}`).join(" · "),
  ].filter(Boolean).join("\n");
  const [left, top] = placeBeside(box, pointer);
  box.style.transform = `translate(${left}px, ${top}px)`;
  marker.style.transform = `translate(${pointer[0]}px, ${pointer[1]}px)`;
}
