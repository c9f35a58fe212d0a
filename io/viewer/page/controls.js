// Moves the camera by mouse, keys and touch.

/** @typedef {import("./camera.js").Camera} Camera */

const RADIANS_PER_HEIGHT = 3; // of a drag in orbit
const TAP_PIXELS = 6;
const KEYS = new Set(["KeyW", "KeyA", "KeyS", "KeyD", "KeyQ", "KeyE",
  "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"]);

export class Controls {
  walks = false;
  /** @type {number[] | undefined} where the mouse rests, or a finger last tapped */
  pointer;
  /** @type {Map<number, number[]>} */
  touches = new Map();
  travel = 0;
  /** @type {Set<string>} */
  keys = new Set();
  hurries = false;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Camera} camera
   * @param {(moved: boolean) => void} changed
   */
  constructor(canvas, camera, changed) {
    this.canvas = canvas;
    this.camera = camera;
    this.changed = changed;
    canvas.onpointerdown = (event) => this.press(event);
    canvas.onpointermove = (event) => this.move(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => this.release(event);
    canvas.onpointerleave = (event) => {
      if (event.pointerType !== "touch") this.point(undefined);
    };
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.addEventListener("wheel", (event) => this.scroll(event), { passive: false });
    window.onkeydown = window.onkeyup = (event) => this.type(event);
    window.onblur = () => this.keys.clear();
  }

  /** @param {number[] | undefined} pixel */
  point(pixel) {
    this.pointer = pixel;
    this.changed(false);
  }

  /** @param {PointerEvent} event */
  press(event) {
    this.canvas.setPointerCapture(event.pointerId);
    this.travel = this.touches.size ? Infinity : 0;
    this.touches.set(event.pointerId, [event.clientX, event.clientY]);
  }

  /** @param {PointerEvent} event */
  release(event) {
    this.touches.delete(event.pointerId);
    if (this.travel < TAP_PIXELS) this.point([event.clientX, event.clientY]);
  }

  /** @param {PointerEvent} event */
  move(event) {
    const from = this.touches.get(event.pointerId), to = [event.clientX, event.clientY];
    if (!from) return this.point(to);
    this.travel += Math.hypot(to[0] - from[0], to[1] - from[1]);
    const [right, down] = to.map((x, i) => (x - from[i]) / this.canvas.clientHeight);
    const other = [...this.touches.values()].find((touch) => touch !== from);
    if (other) {
      const gap = (/** @type {number[]} */ at) => Math.hypot(at[0] - other[0], at[1] - other[1], 1);
      this.approach(Math.log(gap(to) / gap(from)));
      this.camera.slide(-right / 2, down / 2);
    } else if (event.shiftKey || event.buttons > 1) {
      this.camera.slide(-right, down);
    } else if (this.walks) {
      this.camera.look(-1.5 * right, 1.5 * down);
    } else {
      this.camera.orbit(RADIANS_PER_HEIGHT * right, -RADIANS_PER_HEIGHT * down);
    }
    this.touches.set(event.pointerId, to);
    this.pointer = undefined;
    this.changed(true);
  }

  /** @param {number} amount */
  approach(amount) {
    if (this.walks && !this.camera.start.isOrthographic) this.camera.walk(0, 0, amount / 2);
    else this.camera.zoom(Math.exp(-amount));
  }

  /** @param {WheelEvent} event which holds the control key when a touchpad is pinched */
  scroll(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    this.approach(-pixels / (event.ctrlKey ? 150 : 700));
    this.changed(true);
  }

  /** @param {KeyboardEvent} event */
  type(event) {
    this.hurries = event.shiftKey;
    const isTaken = event.target instanceof HTMLInputElement && event.code.startsWith("Arrow");
    if (event.type === "keyup") {
      this.keys.delete(event.code);
    } else if (KEYS.has(event.code) && !isTaken && !event.ctrlKey && !event.metaKey) {
      this.keys.add(event.code);
      event.preventDefault();
      this.changed(true);
    }
  }

  /**
   * Follows the keys that are held, and returns whether there are any.
   * @param {number} seconds
   */
  advance(seconds) {
    if (!this.keys.size) return false;
    const pace = seconds * (this.hurries ? 3 : 1);
    /** @type {(less: string, more: string) => number} */
    const held = (less, more) => pace * (Number(this.keys.has(more)) - Number(this.keys.has(less)));
    const [rightward, upward] = [held("KeyA", "KeyD"), held("KeyQ", "KeyE")];
    const [turn, tilt] = [held("ArrowLeft", "ArrowRight"), held("ArrowDown", "ArrowUp")];
    this.approach(0.8 * (held("KeyS", "KeyW") + (this.walks ? tilt : 0)));
    if (this.walks) {
      this.camera.look(1.2 * turn, 0);
      this.camera.walk(0.4 * rightward, 0.4 * upward, 0);
    } else {
      this.camera.orbit(-turn, -tilt);
      this.camera.slide(rightward / 2, upward / 2);
    }
    return true;
  }
}
