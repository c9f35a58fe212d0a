// The modules are joined into one for the page: each import takes one line, and no two modules
// may use one name at their top level.
import { Camera } from "./camera.js";
import { Controls } from "./controls.js";
import { byId, find } from "./dom.js";
import { readModel } from "./model.js";
import { offerModes, offerPanel, showReading } from "./panel.js";
import { offerPlayer } from "./player.js";
import { Renderer } from "./renderer.js";

/** @typedef {import("./model.js").Model} Model */

/** It draws only when something has changed, to spare the battery. */
class Viewer {
  isStale = true;
  isAwaited = false;
  lastFrame = 0;

  /** @param {Model} model */
  constructor(model) {
    const canvas = (this.canvas = find("#canvas", HTMLCanvasElement));
    const redraw = () => this.request(true);
    this.model = model;
    const factors = model.sets.map(() => [1, 1, 1]);
    this.look = { view: model.view, exposure: model.exposure, factors, time: 0 };
    this.camera = new Camera(model.camera);
    this.renderer = new Renderer(canvas, model, this.camera);
    this.controls = new Controls(canvas, this.camera, (moved) => this.request(moved));
    this.play = offerPlayer(model.frameCount > 0, this.look, redraw);
    offerPanel(model, this.look, redraw);
    offerModes((walks) => (this.controls.walks = walks));
    byId("home").onclick = () => this.goHome();
    window.onresize = redraw;
    canvas.ondblclick = (event) => this.centreOn([event.clientX, event.clientY]);
    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    canvas.addEventListener("webglcontextrestored", () => {
      this.renderer = new Renderer(canvas, model, this.camera);
      redraw();
    });
    this.fitCanvas();
    this.goHome();
  }

  fitCanvas() {
    const { canvas } = this, density = Math.min(devicePixelRatio, 2);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight]
      .map((length) => Math.max(Math.round(density * length), 1));
    if (width !== canvas.width || height !== canvas.height)
      Object.assign(canvas, { width, height });
  }

  /** A target just before the eye names only a direction, so the pivot goes to what lies there. */
  goHome() {
    this.camera.reset();
    const depth = this.renderer.read(this.look, [0, 0])?.depth ?? 0;
    if (depth > 5 * this.camera.distance) this.camera.distance = depth;
    this.request(true);
  }

  /** @param {number[]} pixel */
  pointAt([x, y]) {
    return [(2 * x) / this.canvas.clientWidth - 1, 1 - (2 * y) / this.canvas.clientHeight];
  }

  /** @param {number[]} pixel */
  centreOn(pixel) {
    const point = this.pointAt(pixel), reading = this.renderer.read(this.look, point);
    if (reading) this.camera.centre(this.camera.sight(point, this.renderer.aspect, reading.depth));
    this.request(true);
  }

  /** @param {boolean} redraws if not, the next frame only reads under the pointer */
  request(redraws) {
    this.isStale ||= redraws;
    if (!this.isAwaited) requestAnimationFrame((now) => this.frame(now));
    this.isAwaited = true;
  }

  /** @param {number} now in milliseconds */
  frame(now) {
    const seconds = this.lastFrame ? Math.min((now - this.lastFrame) / 1000, 0.25) : 1 / 60;
    const goesOn = [this.controls.advance(seconds), this.play(seconds)].includes(true);
    const { pointer } = this.controls;
    if (this.isStale) this.fitCanvas();
    const reading = pointer && this.renderer.read(this.look, this.pointAt(pointer));
    showReading(this.model, reading, pointer);
    if (this.isStale) this.renderer.draw(this.look);
    this.isStale = this.isAwaited = false;
    this.lastFrame = goesOn ? now : 0;
    if (goesOn) this.request(true);
  }
}

try {
  new Viewer(await readModel(byId("payload").textContent));
  byId("payload").remove();
  byId("status").hidden = true;
  byId("interface").hidden = false;
} catch (error) {
  const cause = error instanceof Error ? error.message : error;
  byId("status").textContent = `The scene cannot be shown: ${cause}`;
  throw error;
}
