// All that is shown over the picture. Names from the scene are only ever set as text.
import { byId, find, offerChoice } from "./dom.js";
import { dimOptions, offerMixer } from "./mixer.js";

/**
 * @typedef {import("./model.js").Model} Model
 * @typedef {import("./renderer.js").Look} Look
 * @typedef {import("./renderer.js").Reading} Reading
 */

/** @type {Record<string, string[]>} for a mouse, and for fingers */
const HINTS = {
  orbit: ["Drag to turn · right-drag to slide · scroll to zoom · double-click to centre",
    "Drag to turn · pinch to zoom · tap to measure"],
  walk: ["Drag to look · W A S D or arrows to walk · Q and E to sink and rise · Shift to run",
    "Drag to look · pinch to walk · tap to measure"],
};
const TONEMAPS = ["soft", "reinhard", "clip"];

/** @param {number} value */
const figure = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });

/** @param {Model} model */
function fillLegend({ luxEdges, luxColors }) {
  const edges = luxEdges.map((edge) => edge.toLocaleString("en", { maximumSignificantDigits: 6 }));
  for (const [i, color] of luxColors.entries()) {
    const band = byId("legend").appendChild(document.createElement("li"));
    band.style.borderColor = `rgb(${color.map((x) => Math.round(255 * x))})`;
    if (i === 0) band.textContent = luxEdges[0] > 0 ? `under ${edges[0]}` : "0";
    else if (i < edges.length) band.textContent = `${edges[i - 1]} – ${edges[i]}`;
    else band.textContent = `over ${edges[i - 1]} lux`;
  }
}

/** @type {(model: Model, look: Look, changed: () => void) => void} */
export function offerPanel(model, look, changed) {
  const exposure = find("#exposure", HTMLInputElement);
  const update = () => {
    const stops = exposure.valueAsNumber;
    look.exposure = Number((model.exposure + stops).toFixed(2));
    byId("stops").textContent = `${stops > 0 ? "+" : ""}${stops.toFixed(1)} stops`;
    byId("legend").hidden = look.view !== "lux";
    byId("options").textContent = [
      `--exposure ${look.exposure}`,
      ...(model.tonemap ? [`--tonemap ${TONEMAPS[model.tonemap]}`] : []),
      ...dimOptions(model.groups, look.factors),
    ].join(" ");
    changed();
  };
  document.title = byId("title").textContent = model.title;
  exposure.oninput = update;
  offerChoice("view", look.view, (view) => {
    look.view = view;
    update();
  });
  offerMixer(model.groups, look.factors, update);
  fillLegend(model);
  find("#panel", HTMLDetailsElement).open = innerWidth > 600 && innerHeight > 450;
}

/** @param {(walks: boolean) => void} chosen */
export function offerModes(chosen) {
  offerChoice("mode", "orbit", (mode) => {
    byId("hint").textContent = HINTS[mode][matchMedia("(pointer: coarse)").matches ? 1 : 0];
    chosen(mode === "walk");
  });
}

/** @type {(model: Model, reading: Reading | undefined, pointer?: number[]) => void} */
export function showReading(model, reading, pointer) {
  const box = byId("reading"), gap = 18;
  box.hidden = !reading;
  if (!reading || !pointer) return;
  const label = model.labels.filter(({ firstSpot }) => firstSpot <= reading.spot).pop();
  const names = [...new Set([label?.object, label?.material])].filter(Boolean).join(" · ");
  box.textContent = `${figure(reading.lux)} lux · ${figure(reading.luminance)} cd/m²\n${names}`;
  const left = Math.min(pointer[0] + gap, innerWidth - box.offsetWidth);
  const above = box.offsetHeight + gap;
  const top = pointer[1] > above ? pointer[1] - above : pointer[1] + gap;
  Object.assign(box.style, { left: 0, top: 0, transform: `translate(${left}px, ${top}px)` });
}
