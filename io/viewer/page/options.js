// The options of `kiln bake` and `kiln render` that give what the page shows.
import { byId } from "./dom.js";
import { PASS_NAMES } from "./model.js";
import { addScaled, cross, dot, scaled } from "./vectors.js";

/**
 * @typedef {import("./camera.js").Camera} Camera
 * @typedef {import("./model.js").Model} Model
 * @typedef {import("./renderer.js").Look} Look
 */

const TONEMAPS = ["soft", "reinhard", "clip"];
const DEGREES = 180 / Math.PI;

/** @param {string} word */
const quoted = (word) => (/^[\w.,=+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** @type {(value: number, digits: number) => number} */
const significant = (value, digits) => Number(value.toPrecision(digits));

/**
 * Kiln counts the roll from a level picture, or from +X to the right in a view straight up or down.
 * @type {(camera: Camera, sight: number[]) => number}
 */
function rollOf(camera, sight) {
  const forward = scaled(sight, 1 / Math.hypot(...sight)), { right } = camera.axes();
  const beside = cross(forward, camera.start.zenith);
  const level = Math.hypot(...beside) > 1e-9 ? beside : [1, 0, 0];
  return Math.atan2(-dot(right, cross(level, forward)), dot(right, level));
}

/**
 * A scene file's camera fills in what the options leave open, so they name the one that the page
 * was baked with, and repeat a roll that overruled it.
 * @param {Camera} camera
 */
function cameraOptions(camera) {
  const { name, hasRoll, isOrthographic } = camera.start, { distance, span } = camera;
  const size = distance * (isOrthographic ? Math.min(distance / span, span / distance) : span);
  const [eye, target] = [camera.eye, addScaled(camera.eye, camera.axes().forward, distance)]
    .map((point) => camera.inScene(point, size));
  const roll = Number((DEGREES * rollOf(camera, addScaled(target, eye, -1))).toFixed(1));
  return [
    name ? `--camera ${quoted(name)}` : "",
    `--eye ${eye}`,
    `--look-at ${target}`,
    isOrthographic ? `--view-height ${significant(span, 5)}`
      : `--fov ${significant(2 * DEGREES * Math.atan(span / 2), 5)}`,
    roll || hasRoll || camera.roll ** 2 > 1e-12 ? `--roll ${roll}` : "",
  ];
}

/** @type {(model: Model, look: Look) => string[]} */
function viewOptions({ tonemap, pass }, { view, exposure, scale: { edges } }) {
  if (view === "lux") {
    const ends = [edges[0], edges[edges.length - 1]].map((edge) => significant(edge, 12));
    return ["--false-color", `--lux-range ${ends}`];
  }
  if (view === "light") return ["--light-only", `--exposure ${exposure}`];
  if (view === "mesh" && !pass) return ["--method patches"];
  return [`--exposure ${exposure}`, tonemap ? `--tonemap ${TONEMAPS[tonemap]}` : ""];
}

/** @type {(model: Model, look: Look) => string[]} */
function lightOptions({ groups, pass, aoDistance }, { factors }) {
  const dims = groups.map(({ name }, i) => {
    const text = new Set(factors[i]).size === 1 ? String(factors[i][0]) : factors[i].join();
    return text === "1" ? "" : `--dim ${quoted(`${name}=${text}`)}`;
  });
  return [pass ? `--pass ${PASS_NAMES[pass]}` : "", aoDistance ? `--ao-distance ${aoDistance}` : "",
    ...dims];
}

/** @type {(model: Model, look: Look, camera: Camera) => void} */
export function showOptions(model, look, camera) {
  const options = [cameraOptions(camera), viewOptions(model, look), lightOptions(model, look)]
    .flat().filter(Boolean);
  const commands = model.pass || look.view === "light" ? "kiln bake"
    : look.view === "mesh" ? "kiln render" : "kiln render or bake";
  if (byId("options").textContent === options.join(" ")) return; // which keeps a selection
  byId("commands").textContent = `This look, as options of ${commands}`;
  // A line breaks between options, and not after their dashes.
  byId("options").replaceChildren(...options.flatMap((textContent) =>
    [" ", Object.assign(document.createElement("span"), { textContent })]).slice(1));
}
