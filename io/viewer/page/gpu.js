// WebGL's programs, buffers and textures, with no knowledge of the scene.

/** @typedef {WebGL2RenderingContext} GL */

export class Program {
  /**
   * @param {GL} gl
   * @param {string} vertex
   * @param {string} fragment
   */
  constructor(gl, vertex, fragment) {
    this.gl = gl;
    this.handle = gl.createProgram();
    for (const [i, source] of [vertex, fragment].entries()) {
      const type = i ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER;
      const shader = /** @type {WebGLShader} */ (gl.createShader(type));
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS))
        throw new Error(String(gl.getShaderInfoLog(shader)));
      gl.attachShader(this.handle, shader);
    }
    gl.linkProgram(this.handle);
    if (!gl.getProgramParameter(this.handle, gl.LINK_STATUS))
      throw new Error(String(gl.getProgramInfoLog(this.handle)));
    /** @type {Map<string, {type: number, at: WebGLUniformLocation | null}>} */
    this.uniforms = new Map();
    for (let i = 0; i < gl.getProgramParameter(this.handle, gl.ACTIVE_UNIFORMS); i++) {
      const { name, type } = /** @type {WebGLActiveInfo} */ (gl.getActiveUniform(this.handle, i));
      const at = gl.getUniformLocation(this.handle, name);
      this.uniforms.set(name.replace("[0]", ""), { type, at });
    }
  }

  /**
   * Makes this the current program, and sets those of the uniforms that it has.
   * @param {Record<string, number | number[] | number[][]>} values
   */
  use(values) {
    const gl = this.gl;
    gl.useProgram(this.handle);
    for (const [name, value] of Object.entries(values)) {
      const { type, at } = this.uniforms.get(name) ?? {};
      if (!at) continue;
      const numbers = [value].flat(2);
      if (type === gl.FLOAT) gl.uniform1fv(at, numbers);
      else if (type === gl.FLOAT_VEC3) gl.uniform3fv(at, numbers);
      else if (type === gl.FLOAT_VEC4) gl.uniform4fv(at, numbers);
      else if (type === gl.FLOAT_MAT3) gl.uniformMatrix3fv(at, false, numbers);
      else if (type === gl.FLOAT_MAT4) gl.uniformMatrix4fv(at, false, numbers);
      else if (type === gl.FLOAT_MAT4x3) gl.uniformMatrix4x3fv(at, false, numbers);
      else gl.uniform1iv(at, numbers);
    }
  }
}

/** @type {(gl: GL, target: number, data: ArrayBufferView) => WebGLBuffer} */
export function makeBuffer(gl, target, data) {
  const buffer = gl.createBuffer();
  gl.bindBuffer(target, buffer);
  gl.bufferData(target, data, gl.STATIC_DRAW);
  return buffer;
}

/** @type {(gl: GL, image: TexImageSource, format: number) => WebGLTexture} */
export function makeImageTexture(gl, image, format) {
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, format, format === gl.R8 ? gl.RED : gl.RGBA, gl.UNSIGNED_BYTE,
    image);
  gl.generateMipmap(gl.TEXTURE_2D);
  return texture;
}

/** @type {(gl: GL, wrapU: number, wrapV: number, filter: number) => WebGLSampler} */
function makeSampler(gl, wrapU, wrapV, filter) {
  const sampler = gl.createSampler();
  gl.samplerParameteri(sampler, gl.TEXTURE_WRAP_S, wrapU);
  gl.samplerParameteri(sampler, gl.TEXTURE_WRAP_T, wrapV);
  gl.samplerParameteri(sampler, gl.TEXTURE_MAG_FILTER, filter);
  gl.samplerParameteri(sampler, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
  // Some drivers blend magnified texels whenever anisotropy is on.
  const anisotropy = filter === gl.LINEAR && gl.getExtension("EXT_texture_filter_anisotropic");
  if (anisotropy) gl.samplerParameterf(sampler, anisotropy.TEXTURE_MAX_ANISOTROPY_EXT, 8);
  return sampler;
}

/** @type {(gl: GL) => WebGLSampler[]} in the order of kiln_texture_sampler_number */
export function makeSamplers(gl) {
  const wraps = [gl.REPEAT, gl.CLAMP_TO_EDGE, gl.MIRRORED_REPEAT];
  return [gl.LINEAR, gl.NEAREST].flatMap((filter) =>
    wraps.flatMap((wrapV) => wraps.map((wrapU) => makeSampler(gl, wrapU, wrapV, filter))));
}

/**
 * Binds layers of light codes to a texture unit for good.
 * @type {(gl: GL, unit: number, layers: Uint16Array[], width: number) => void}
 */
export function bindLight(gl, unit, layers, width) {
  const height = Math.ceil(layers[0].length / 3 / width) || 1, target = gl.TEXTURE_2D_ARRAY;
  if (height > gl.getParameter(gl.MAX_TEXTURE_SIZE))
    throw new Error("it is too large for this device.");
  gl.activeTexture(gl.TEXTURE0 + unit);
  gl.bindTexture(target, gl.createTexture());
  gl.texParameteri(target, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  gl.texParameteri(target, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
  gl.texStorage3D(target, 1, gl.RGB16UI, width, height, layers.length);
  gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
  const rows = new Uint16Array(3 * width * height);
  for (const [i, layer] of layers.entries()) {
    rows.set(layer);
    gl.texSubImage3D(target, 0, 0, 0, i, width, height, 1, gl.RGB_INTEGER, gl.UNSIGNED_SHORT, rows);
  }
}

/**
 * A framebuffer of one pixel, of four integers and a depth.
 * @param {GL} gl
 */
export function makePixel(gl) {
  const framebuffer = gl.createFramebuffer();
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  for (const [attachment, format] of [[gl.COLOR_ATTACHMENT0, gl.RGBA32UI],
    [gl.DEPTH_ATTACHMENT, gl.DEPTH_COMPONENT24]]) {
    const storage = gl.createRenderbuffer();
    gl.bindRenderbuffer(gl.RENDERBUFFER, storage);
    gl.renderbufferStorage(gl.RENDERBUFFER, format, 1, 1);
    gl.framebufferRenderbuffer(gl.FRAMEBUFFER, attachment, gl.RENDERBUFFER, storage);
  }
  return framebuffer;
}

/** @type {(gl: GL, feature: number, on: boolean) => void} */
export const setFeature = (gl, feature, on) => (on ? gl.enable(feature) : gl.disable(feature));
