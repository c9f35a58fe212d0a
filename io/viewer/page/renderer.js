import { shapeOf } from "./glass.js";
import { bindLight, makeBuffer, makeImageTexture, makePixel, makeSamplers } from "./gpu.js";
import { Program, setFeature } from "./gpu.js";
import { PASS_NAMES, placeAt } from "./model.js";
import { GLASS_PASSES, GLASS_FRAGMENT, GLASS_VERTEX } from "./shaders.js";
import { LIGHT_WIDTH, READING_FRAGMENT, SKY_FRAGMENT, SKY_VERTEX } from "./shaders.js";
import { SURFACE_FRAGMENT, SURFACE_VERTEX, VIEWS } from "./shaders.js";
import { addScaled, cross, dot, product, scaled } from "./vectors.js";

/**
 * @typedef {object} Look
 * @property {string} view
 * @property {number} exposure
 * @property {number[][]} factors for each set of light
 * @property {import("./scale.js").Scale} scale
 * @property {number} time from 0 up to 1
 *
 * @typedef {object} Reading
 * @property {number} lux
 * @property {number} luminance
 * @property {number} depth
 * @property {number[]} sight the way from the eye to the point
 * @property {number} spot
 *
 * @typedef {import("./camera.js").Camera} Camera
 * @typedef {import("./model.js").Model} Model
 * @typedef {import("./model.js").Material} Material
 * @typedef {import("./model.js").Part} Part
 */

const UNITS = { albedoMap: 0, emissionMap: 1, opacityMap: 2, sets: 3, panorama: 4 };

/**
 * From the eye's coordinates, in which depth is positive. A perspective view has no far plane.
 * @type {(camera: Camera, aspect: number) => number[]}
 */
function projectionOf(camera, aspect) {
  const [width, height] = camera.extent(aspect), near = camera.distance / 200;
  const far = Math.hypot(...camera.eye) + 2 * camera.start.sceneSize;
  const depth = camera.start.isOrthographic
    ? [0, 0, 2 / far, 0, 0, 0, -1, 1]
    : [0, 0, 1 - 2 ** -22, 1, 0, 0, -2 * near, 0];
  return [1 / width, 0, 0, 0, 0, 1 / height, 0, 0, ...depth];
}

/** @param {Uint32Array} corners */
function edgesOf(corners) {
  const ends = new Uint32Array(2 * corners.length);
  for (let i = 0; i < corners.length; i++) {
    ends[2 * i] = corners[i];
    ends[2 * i + 1] = corners[i % 3 === 2 ? i - 2 : i + 1];
  }
  return ends;
}

export class Renderer {
  /** @type {WebGLBuffer | undefined} made when the mesh is first shown */
  edges;
  /** @type {Map<number, {normals: WebGLBuffer, outline: WebGLBuffer, length: number}>} */
  shapes = new Map(); // of clear parts, by their first triangle

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Model} model
   * @param {Camera} camera
   */
  constructor(canvas, model, camera) {
    const gl = canvas.getContext("webgl2", { alpha: false, preserveDrawingBuffer: true });
    if (!gl)
      throw new Error("this browser has no WebGL 2, or has it switched off. Turn on hardware " +
        "acceleration in its settings, or use another browser.");
    this.gl = gl;
    this.model = model;
    this.camera = camera;
    this.surfaces = new Program(gl, SURFACE_VERTEX, SURFACE_FRAGMENT);
    this.readings = new Program(gl, SURFACE_VERTEX, READING_FRAGMENT);
    this.glazing = new Program(gl, GLASS_VERTEX, GLASS_FRAGMENT);
    this.sky = new Program(gl, SKY_VERTEX, SKY_FRAGMENT);
    this.positions = makeBuffer(gl, gl.ARRAY_BUFFER, model.positions);
    this.uvs = makeBuffer(gl, gl.ARRAY_BUFFER, model.uvs);
    this.corners = makeBuffer(gl, gl.ELEMENT_ARRAY_BUFFER, model.corners);
    const white = new ImageData(new Uint8ClampedArray(4).fill(255), 1);
    this.white = makeImageTexture(gl, white, gl.RGBA);
    this.images = model.bitmaps.map((bitmap, i) =>
      makeImageTexture(gl, bitmap, model.images[i].isMask ? gl.R8 : gl.SRGB8_ALPHA8));
    this.samplers = makeSamplers(gl);
    bindLight(gl, UNITS.sets, [...model.sets, ...model.colors], LIGHT_WIDTH);
    bindLight(gl, UNITS.panorama, [model.panorama], model.sky.size?.[0] ?? 1);
    this.isMultisampled = gl.getParameter(gl.SAMPLES) > 1;
    this.pixel = makePixel(gl);
    /** @type {(isGlass: boolean, least: number, under: number) => Part[]} by their coverage */
    const partsOf = (isGlass, least, under) => model.parts.filter((part) => {
      const { index, coverage } = model.materials[part.material];
      return Boolean(index) === isGlass && coverage > 0 && coverage >= least && coverage < under;
    });
    this.solid = partsOf(false, 1, Infinity);
    this.translucent = partsOf(false, 0, 1);
    this.glass = partsOf(true, 0, Infinity);
    // Light is measured on what stops most of it. In false colour, the rest shows only its shape.
    this.measured = partsOf(false, 0.5, Infinity);
    this.unmeasured = [...partsOf(false, 0, 0.5), ...this.glass];
    gl.enable(gl.DEPTH_TEST);
    gl.depthFunc(gl.LEQUAL);
    gl.polygonOffset(1, 1);
    gl.clearColor(0.11, 0.11, 0.13, 1);
    gl.enableVertexAttribArray(0);
    gl.enableVertexAttribArray(1);
  }

  get aspect() {
    return this.gl.canvas.width / this.gl.canvas.height;
  }

  /**
   * Starts a program on what all parts have in common.
   * @type {(program: Program, look: Look) => void}
   */
  begin(program, { view, exposure, factors, scale: { edges: luxEdges, colors: luxColors } }) {
    const { setCount, grey } = this.model;
    const tonemap = view === "light" ? 0 : this.model.tonemap; // --light-only takes no --tonemap
    program.use({
      ...UNITS, tonemap, setCount, grey, luxEdges, luxColors, factors,
      hasColors: this.model.colors.length,
      edgeCount: luxEdges.length,
      gain: 2 ** exposure,
      view: VIEWS.indexOf(view),
      projection: projectionOf(this.camera, this.aspect),
    });
  }

  /** @type {(program: Program, material: Material, look: Look) => void} */
  dress(program, material, look) {
    const gl = this.gl, { albedo, sheen, cap, coverage, index = 1 } = material;
    for (const kind of /** @type {const} */ (["albedo", "emission", "opacity"])) {
      const map = material[`${kind}Map`], unit = UNITS[`${kind}Map`];
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, map ? this.images[map.image] : this.white);
      gl.bindSampler(unit, this.samplers[map?.sampler ?? 0]);
      program.use({ [`${kind}Placing`]: map?.placing ?? [0, 0, 0, 0] });
    }
    const isCutOut = Boolean(material.opacityMap) && coverage >= 1;
    setFeature(gl, gl.SAMPLE_ALPHA_TO_COVERAGE, isCutOut && program === this.surfaces);
    const isAllOrNothing = isCutOut ? !this.isMultisampled : look.view === "lux";
    program.use({ albedo, sheen, cap, coverage, index, cutoff: isAllOrNothing ? 0.5 : 0 });
  }

  /** @type {(part: Part) => void} */
  drawTriangles({ firstTriangle, triangleCount }) {
    const gl = this.gl;
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, this.corners);
    gl.drawElements(gl.TRIANGLES, 3 * triangleCount, gl.UNSIGNED_INT, 12 * firstTriangle);
  }

  /** @type {(part: Part) => void} */
  drawWires({ firstTriangle, triangleCount }) {
    const gl = this.gl;
    this.edges ??= makeBuffer(gl, gl.ELEMENT_ARRAY_BUFFER, edgesOf(this.model.corners));
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, this.edges);
    gl.drawElements(gl.LINES, 6 * triangleCount, gl.UNSIGNED_INT, 24 * firstTriangle);
  }

  /**
   * @param {Program} program
   * @param {Part[]} parts
   * @param {Look} look
   * @param {(part: Part) => void} draw
   */
  drawParts(program, parts, look, draw = (part) => this.drawTriangles(part)) {
    const gl = this.gl, { right, up, forward } = this.camera.axes();
    const showsLamps = PASS_NAMES[this.model.pass] !== "indirect";
    this.begin(program, look);
    gl.enable(gl.CULL_FACE);
    for (const [i, part] of parts.entries()) {
      const material = this.model.materials[part.material];
      if (part.material !== parts[i - 1]?.material) this.dress(program, material, look);
      const [x, y, z, origin] = placeAt(this.model, part, look.time);
      gl.frontFace(dot(cross(x, y), z) < 0 ? gl.CW : gl.CCW);
      program.use({
        toEye: [x, y, z, addScaled(origin, this.camera.eye, -1)]
          .map((column) => [dot(column, right), dot(column, up), dot(column, forward)]),
        emission: product(material.emission,
          part.emits && showsLamps ? look.factors[material.set] : [0, 0, 0]),
        firstSpot: part.firstSpot,
        firstBacklight: part.firstBacklight ?? 0,
      });
      gl.bindBuffer(gl.ARRAY_BUFFER, this.positions);
      gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 12 * part.firstVertex);
      gl.bindBuffer(gl.ARRAY_BUFFER, this.uvs);
      gl.vertexAttribPointer(1, 2, gl.FLOAT, false, 0, 8 * part.firstVertex);
      draw(part);
    }
  }

  /** @type {(part: Part, asOutline: boolean) => void} */
  drawShape(part, asOutline) {
    const gl = this.gl;
    let shape = this.shapes.get(part.firstTriangle);
    if (!shape) {
      const { normals, outline } = shapeOf(this.model, part);
      this.shapes.set(part.firstTriangle, (shape = {
        normals: makeBuffer(gl, gl.ARRAY_BUFFER, normals),
        outline: makeBuffer(gl, gl.ELEMENT_ARRAY_BUFFER, outline),
        length: outline.length,
      }));
    }
    gl.bindBuffer(gl.ARRAY_BUFFER, shape.normals);
    gl.vertexAttribPointer(2, 3, gl.FLOAT, false, 0, 0);
    if (!asOutline) return this.drawTriangles(part);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, shape.outline);
    gl.drawElements(gl.LINES, shape.length, gl.UNSIGNED_INT, 0);
  }

  /** @type {(parts: Part[], look: Look) => void} */
  drawGlass(parts, look) {
    const gl = this.gl, pixel = [2 / gl.drawingBufferWidth, -2 / gl.drawingBufferHeight, 0];
    gl.enableVertexAttribArray(2);
    for (const [glassPass, name] of GLASS_PASSES.entries()) {
      if (name === "transmission") gl.blendFunc(gl.ZERO, gl.SRC_COLOR);
      else gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
      this.glazing.use({ glassPass, pixel });
      this.drawParts(this.glazing, parts, look, (part) =>
        this.drawShape(part, name.endsWith("line")));
    }
    gl.disableVertexAttribArray(2);
  }

  /** @param {Look} look */
  drawSky(look) {
    const { gl, camera } = this, { radiance, rise, set, size, turns = 0 } = this.model.sky;
    const { right, up, forward } = camera.axes();
    const [width, height] = camera.start.isOrthographic ? [0, 0] : camera.extent(this.aspect);
    this.begin(this.sky, look);
    this.sky.use({
      radiance, rise, turns,
      factor: look.factors[set],
      hasPanorama: size ? 1 : 0,
      toSky: [scaled(right, width), scaled(up, height), forward]
        .map((axis) => [axis[0], dot(axis, camera.start.zenith), -dot(axis, camera.north)]),
    });
    gl.disable(gl.CULL_FACE);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }

  /** @param {Look} look */
  draw(look) {
    const gl = this.gl;
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    setFeature(gl, gl.POLYGON_OFFSET_FILL, look.view === "mesh");
    const showsLux = look.view === "lux", hasSky = PASS_NAMES[this.model.pass] !== "ao";
    this.drawParts(this.surfaces, showsLux ? this.measured : this.solid, look);
    gl.depthMask(false);
    if (hasSky && (look.view === "shaded" || look.view === "light")) this.drawSky(look);
    if (look.view === "mesh")
      this.drawParts(this.surfaces, this.model.parts, { ...look, view: "wires" }, (part) =>
        this.drawWires(part));
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    if (!showsLux) this.drawParts(this.surfaces, this.translucent, look);
    this.drawGlass(showsLux ? this.unmeasured : this.glass, look);
    gl.disable(gl.BLEND);
    gl.depthMask(true);
  }

  /**
   * Measures the surface that is seen at a point, if there is one.
   * @param {Look} look
   * @param {number[]} point from -1 to 1, rightward and upward
   * @returns {Reading | undefined}
   */
  read(look, point) {
    const gl = this.gl, { width, height } = gl.canvas, words = new Uint32Array(4);
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.pixel);
    const [x, y] = [(width * (1 + point[0])) / 2, (height * (1 + point[1])) / 2].map(Math.floor);
    gl.viewport(-x, -y, width, height);
    gl.clearBufferuiv(gl.COLOR, 0, words);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    this.drawParts(this.readings, this.measured, look);
    gl.readPixels(0, 0, 1, 1, gl.RGBA_INTEGER, gl.UNSIGNED_INT, words);
    const [lux, luminance, depth] = new Float32Array(words.buffer);
    if (!(depth > 0)) return undefined;
    const centre = [(2 * x + 1) / width - 1, (2 * y + 1) / height - 1];
    const sight = this.camera.sight(centre, this.aspect, depth);
    return { lux, luminance, depth, sight, spot: words[3] };
  }
}
