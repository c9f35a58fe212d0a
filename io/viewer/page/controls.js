// Moves the camera by mouse, keys and touch.

/** @typedef {import("./camera.js").Camera} Camera */

const RADIANS_PER_HEIGHT = 3; // of a drag in orbit
const TAP_PIXELS = 6;
const KEYS = new Set(["KeyW", "KeyA", "KeyS", "KeyD", "KeyQ", "KeyE",
  "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"]);

export class Controls {
  walks = false;
  /** @type {number[] | undefined} where the mouse rests on the picture */
  hover;
  /** @type {number[] | undefined} the last click or tap, until the camera moves */
  pin;
  /** @type {Map<number, number[]>} */
  touches = new Map();
  travel = 0;
  /** @type {Set<string>} */
  keys = new Set();
  /** @type {Set<string>} those pressed since the last frame, so that the briefest press counts */
  struck = new Set();
  hurries = false;
  /** A control keeps the arrow keys only if the keyboard led to it. */
  focusCameByPointer = false;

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
    canvas.onpointerleave = () => this.point(undefined);
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.addEventListener("wheel", (event) => this.scroll(event), { passive: false });
    window.onkeydown = window.onkeyup = (event) => this.type(event);
    window.onpointerdown = () => (this.focusCameByPointer = true);
    window.onblur = () => this.keys.clear();
  }

  /** @param {number[] | undefined} pixel */
  point(pixel) {
    this.hover = pixel;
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
    if (this.travel >= TAP_PIXELS || event.type !== "pointerup" || event.button) return;
    this.pin = [event.clientX, event.clientY];
    this.changed(false);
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
      this.slide(-right / 2, down / 2);
    } else if (event.shiftKey || event.buttons > 1) {
      this.slide(-right, down);
    } else if (this.walks) {
      this.camera.look(-1.5 * right, 1.5 * down);
    } else {
      this.camera.orbit(RADIANS_PER_HEIGHT * right, -RADIANS_PER_HEIGHT * down);
    }
    this.touches.set(event.pointerId, to);
    this.hover = undefined;
    this.changed(true);
  }

  /** @type {(rightward: number, upward: number) => void} */
  slide(rightward, upward) {
    this.camera.slide(rightward, upward, this.walks ? this.camera.stride : this.camera.distance);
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
    if (event.key === "Tab") this.focusCameByPointer = false;
    const { target, code } = event;
    const isTaken = code.startsWith("Arrow") && !this.focusCameByPointer &&
      target instanceof HTMLInputElement && ["range", "radio"].includes(target.type);
    if (event.type === "keyup") {
      this.keys.delete(code);
    } else if (KEYS.has(code) && !isTaken && !event.ctrlKey && !event.metaKey && !event.altKey) {
      if (this.focusCameByPointer) this.canvas.focus();
      this.keys.add(code);
      this.struck.add(code);
      event.preventDefault();
      this.changed(true);
    }
  }

  /**
   * Follows the keys that are held, and returns whether there are any.
   * @param {number} seconds
   */
  advance(seconds) {
    const keys = new Set([...this.keys, ...this.struck]);
    this.struck.clear();
    if (!keys.size) return false;
    const pace = seconds * (this.hurries ? 3 : 1);
    /** @type {(less: string, more: string) => number} */
    const held = (less, more) => pace * (Number(keys.has(more)) - Number(keys.has(less)));
    const [rightward, upward] = [held("KeyA", "KeyD"), held("KeyQ", "KeyE")];
    const [turn, tilt] = [held("ArrowLeft", "ArrowRight"), held("ArrowDown", "ArrowUp")];
    this.approach(0.8 * (held("KeyS", "KeyW") + (this.walks ? tilt : 0)));
    if (this.walks) {
      this.camera.look(1.2 * turn, 0);
      this.camera.walk(0.4 * rightward, 0.4 * upward, 0);
    } else {
      this.camera.orbit(-turn, -tilt);
      this.slide(rightward / 2, upward / 2);
    }
    return true;
  }
}
