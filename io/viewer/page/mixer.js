// A slider and a colour for each group of lights.
import { byId, find } from "./dom.js";
import { scaled } from "./vectors.js";

/**
 * @typedef {import("./model.js").Header["groups"]} Groups
 * @typedef {import("./vectors.js").Vec} Vec
 */

/** @param {Vec} linear */
function hexOf(linear) {
  const srgb = linear.map((x) => (x < 0.0031308 ? 12.92 * x : 1.055 * x ** (1 / 2.4) - 0.055));
  return `#${srgb.map((x) => Math.round(255 * x).toString(16).padStart(2, "0")).join("")}`;
}

/** @param {string} hex */
function linearOf(hex) {
  const srgb = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16) / 255);
  return srgb.map((x) => (x < 0.04045 ? x / 12.92 : ((x + 0.055) / 1.055) ** 2.4));
}

/**
 * The picture uses the very numbers that the options show.
 * @param {Vec} factor
 */
const shortened = (factor) => factor.map((x) => Number(x.toPrecision(4)));

/** @type {(group: Groups[0], mixed: (factor: Vec) => void) => Element} */
function makeRow({ name, factor }, mixed) {
  const template = find("#group", HTMLTemplateElement).content;
  const row = document.importNode(find("div", HTMLElement, template), true);
  const slider = find("[type=range]", HTMLInputElement, row);
  const picker = find("[type=color]", HTMLInputElement, row);
  let level = Math.max(...factor), tint = level > 0 ? scaled(factor, 1 / level) : [1, 1, 1];
  const update = () => {
    find("output", HTMLElement, row).textContent = level ? `${Math.round(100 * level)}%` : "off";
    mixed(shortened(scaled(tint, level)));
  };
  find("span", HTMLElement, row).textContent = name;
  slider.setAttribute("aria-label", `Brightness of ${name}`);
  slider.max = String(Math.max(Number(slider.max), Math.ceil(2 * level)));
  slider.valueAsNumber = level;
  slider.oninput = () => {
    level = slider.valueAsNumber;
    update();
  };
  picker.setAttribute("aria-label", `Colour of ${name}`);
  picker.value = hexOf(tint);
  picker.oninput = () => {
    tint = linearOf(picker.value);
    update();
  };
  update();
  return row;
}

/** @type {(groups: Groups, factors: Vec[], changed: () => void) => void} */
export function offerMixer(groups, factors, changed) {
  const restore = () =>
    byId("groups").replaceChildren(...groups.map((group, i) => makeRow(group, (factor) => {
      factors[i] = factor;
      changed();
    })));
  byId("mixer").hidden = !groups.length;
  byId("restore").onclick = restore;
  restore();
}
