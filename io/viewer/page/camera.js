import { addScaled, clamp, cross, dot, scaled, turned } from "./vectors.js";

/**
 * @typedef {object} Start
 * @property {Vec} origin of the page's coordinates, in the scene's
 * @property {Vec} eye
 * @property {Vec} forward
 * @property {Vec} right
 * @property {Vec} zenith Y or Z
 * @property {number} span the picture's height: at distance 1, unless it is orthographic
 * @property {boolean} [isOrthographic]
 * @property {number} distance of the point that it orbits
 * @property {number} sceneSize
 * @property {string} [name] of the scene's camera, if one was asked for
 * @property {boolean} [hasRoll] one was asked for
 *
 * @typedef {import("./vectors.js").Vec} Vec
 */

const EAST = [1, 0, 0];
const WIDEST_SPAN = 2.4; // 100 degrees

export class Camera {
  yaw = 0;
  pitch = 0;
  roll = 0;
  span = 1;
  distance = 1;
  /** The unit of a walk, which no zoom changes. */
  stride = 1;
  eye = [0, 0, 0];

  /** @param {Start} start */
  constructor(start) {
    this.start = start;
    this.north = cross(start.zenith, EAST);
    this.reset();
  }

  reset() {
    const { eye, forward, right, span, distance } = this.start;
    Object.assign(this, { eye, span, distance, stride: distance, roll: 0 });
    this.face(forward);
    const level = this.axes();
    this.roll = Math.atan2(-dot(right, level.up), dot(right, level.right));
  }

  /** @param {Vec} direction */
  face(direction) {
    const east = dot(direction, EAST), north = dot(direction, this.north);
    this.yaw = Math.atan2(east, north);
    this.pitch = Math.atan2(dot(direction, this.start.zenith), Math.hypot(east, north));
  }

  /** `ahead` is level, whatever the pitch. */
  axes() {
    const ahead = turned(this.north, EAST, this.yaw), beside = cross(ahead, this.start.zenith);
    const forward = turned(ahead, this.start.zenith, this.pitch);
    const right = turned(beside, cross(forward, beside), this.roll);
    return { right, up: cross(right, forward), forward, ahead, beside };
  }

  /**
   * Half the picture's width and height. An upright screen shows more above and below, so that the
   * subject still fits across it.
   * @param {number} aspect
   */
  extent(aspect) {
    const widest = this.start.isOrthographic ? Infinity : Math.max(this.span, WIDEST_SPAN);
    const height = clamp(this.span / aspect, this.span, widest);
    return [(aspect * height) / 2, height / 2];
  }

  /** @param {number} depth */
  heightAt(depth) {
    return this.span * (this.start.isOrthographic ? 1 : depth);
  }

  /**
   * A point in the scene's own coordinates, with enough decimals for a thousandth of `size`.
   * @type {(point: Vec, size: number) => Vec}
   */
  inScene(point, size) {
    const decimals = clamp(Math.ceil(3 - Math.log10(size)), 0, 100);
    return addScaled(point, this.start.origin, 1).map((x) => Number(x.toFixed(decimals)));
  }

  /**
   * The way from the eye to what is seen at a depth.
   * @param {number[]} point from -1 to 1, rightward and upward
   * @param {number} aspect
   * @param {number} depth
   */
  sight(point, aspect, depth) {
    const { right, up, forward } = this.axes(), [width, height] = this.extent(aspect);
    const across = addScaled(scaled(right, point[0] * width), up, point[1] * height);
    return addScaled(scaled(forward, depth), across, this.start.isOrthographic ? 1 : depth);
  }

  /**
   * In radians, rightward and upward.
   * @type {(yaw: number, pitch: number) => void}
   */
  look(yaw, pitch) {
    this.yaw += yaw;
    this.pitch = clamp(this.pitch + pitch, -Math.PI / 2, Math.PI / 2);
  }

  /** @type {(yaw: number, pitch: number) => void} */
  orbit(yaw, pitch) {
    const pivot = addScaled(this.eye, this.axes().forward, this.distance);
    this.look(yaw, pitch);
    this.eye = addScaled(pivot, this.axes().forward, -this.distance);
  }

  /**
   * Makes the pivot of what lies at `sight` from the eye.
   * @param {Vec} sight
   */
  centre(sight) {
    const { forward } = this.axes();
    if (this.start.isOrthographic) {
      this.distance = dot(sight, forward);
      this.eye = addScaled(addScaled(this.eye, sight, 1), forward, -this.distance);
    } else {
      this.distance = Math.hypot(...sight);
      this.face(sight);
    }
  }

  /** @param {number} factor below 1 comes closer */
  zoom(factor) {
    const { sceneSize, isOrthographic, distance: first } = this.start;
    const within = (/** @type {number} */ length) =>
      clamp(length * factor, 1e-6 * sceneSize, 20 * Math.max(sceneSize, first));
    if (isOrthographic) {
      this.span = within(this.span);
    } else {
      const distance = within(this.distance);
      this.eye = addScaled(this.eye, this.axes().forward, this.distance - distance);
      this.distance = distance;
    }
  }

  /**
   * In heights of the picture, as seen at a depth.
   * @type {(rightward: number, upward: number, depth: number) => void}
   */
  slide(rightward, upward, depth) {
    const { right, up } = this.axes(), height = this.heightAt(depth);
    this.eye = addScaled(addScaled(this.eye, right, rightward * height), up, upward * height);
  }

  /**
   * In strides, or in heights of an orthographic picture.
   * @type {(rightward: number, upward: number, onward: number) => void}
   */
  walk(rightward, upward, onward) {
    const { ahead, beside } = this.axes(), { zenith, isOrthographic } = this.start;
    const way = addScaled(addScaled(scaled(beside, rightward), ahead, onward), zenith, upward);
    this.eye = addScaled(this.eye, way, isOrthographic ? this.span : this.stride);
  }
}
