// The scene as io/viewer/sections.h lays it out.
import { Payload } from "./payload.js";

/**
 * @typedef {object} Part triangles of one material
 * @property {number} material
 * @property {number} firstVertex
 * @property {number} firstSpot where the light and the label of its first vertex are
 * @property {number} [firstBacklight] of a shade: where the light from behind that vertex is
 * @property {number} firstTriangle
 * @property {number} triangleCount
 * @property {boolean} [emits]
 * @property {boolean} [borrows] its vertices and triangles are an earlier part's
 * @property {number} [track] its matrices, if it moves
 *
 * @typedef {{image: number, placing: number[], sampler: number}} TextureMap scale, then offset
 *
 * @typedef {object} Material
 * @property {Vec} albedo
 * @property {number} cap on the albedo with its map
 * @property {Vec} sheen the albedo that stands in for a mirror, or what glass lets through
 * @property {number} [index] of refraction, if it is glass
 * @property {Vec} emission
 * @property {number} set of the light that it emits
 * @property {number} coverage
 * @property {TextureMap} [albedoMap]
 * @property {TextureMap} [emissionMap]
 * @property {TextureMap} [opacityMap]
 *
 * @typedef {object} Header
 * @property {string} title
 * @property {Start} camera
 * @property {string} view
 * @property {number} exposure
 * @property {number} tonemap a kiln_tonemap
 * @property {number} grey the albedo in the views without materials
 * @property {number} pass a kiln_pass
 * @property {number} aoDistance 0 unless it was given
 * @property {number[]} [luxEdges] if the range was given
 * @property {{colors: Vec[]}[]} luxPalettes for a scale of 1 band, of 2 and so on
 * @property {{name: string, factor: Vec}[]} groups one for each set of light, or none
 * @property {number} isUnscaled 1 under the default daylight, which has no unit
 * @property {number} setCount
 * @property {boolean} [hasColors] each spot has a vertex colour, which multiplies its albedo
 * @property {number} vertexCount
 * @property {number} spotCount
 * @property {number} lightCount in each set: one for each spot, and then the backlights
 * @property {number} triangleCount
 * @property {number} trackCount
 * @property {number} frameCount
 * @property {number} positionStep
 * @property {number} uvStep
 * @property {Part[]} parts
 * @property {{firstSpot: number, object: string, material: string}[]} labels
 * @property {{radiance: Vec, rise: Vec, set: number, size?: number[], turns?: number}} sky
 * @property {Material[]} materials
 * @property {{size: number, isMask?: boolean}[]} images
 *
 * @typedef {Awaited<ReturnType<typeof readModel>>} Model
 * @typedef {import("./camera.js").Start} Start
 * @typedef {import("./vectors.js").Vec} Vec
 */

export const PASS_NAMES = ["combined", "direct", "indirect", "ao"];

/**
 * @param {Payload} payload
 * @param {Header} header
 */
function readCorners(payload, header) {
  const corners = new Uint32Array(3 * header.triangleCount);
  for (const { firstTriangle, triangleCount, borrows } of header.parts) {
    const end = 3 * (firstTriangle + triangleCount);
    for (let i = 3 * firstTriangle, fresh = 0; !borrows && i < end; i++) {
      corners[i] = fresh - payload.integer();
      if (corners[i] === fresh) fresh++;
    }
  }
  return corners;
}

/** @param {string} base64 */
export async function readModel(base64) {
  const payload = await Payload.unpack(base64);
  /** @type {Header} */
  const header = JSON.parse(payload.line());
  const skySize = header.sky.size;
  return {
    ...header,
    positions: payload.table(3, header.vertexCount, header.positionStep),
    uvs: payload.table(2, header.vertexCount, header.uvStep),
    corners: readCorners(payload, header),
    tracks: new Float32Array(payload.bytes(48 * header.trackCount * header.frameCount).buffer),
    sets: Array.from({ length: header.setCount }, () => payload.light(header.lightCount)),
    colors: header.hasColors ? [payload.light(header.spotCount)] : [],
    panorama: payload.light(skySize ? skySize[0] * skySize[1] : 0),
    bitmaps: await Promise.all(
      header.images.map(({ size }) =>
        createImageBitmap(new Blob([payload.bytes(size)]), { colorSpaceConversion: "none" })),
    ),
  };
}

/**
 * A part's three axes and its origin, at a time from 0 up to 1.
 * @param {Model} model
 * @param {Part} part
 * @param {number} time
 * @returns {Vec[]}
 */
export function placeAt({ tracks, frameCount }, { track }, time) {
  if (track === undefined) return [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0]];
  const frame = Math.floor(time * frameCount), share = time * frameCount - frame;
  const [from, to] = [frame, frame + 1].map((i) => 12 * (track * frameCount + (i % frameCount)));
  return [0, 3, 6, 9].map((column) =>
    [column, column + 1, column + 2].map(
      (i) => (1 - share) * tracks[from + i] + share * tracks[to + i]));
}
