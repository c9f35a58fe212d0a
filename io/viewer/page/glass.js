// What shows the shape of clear things: their normals, and the lines of their rims and creases.
import { addScaled, cross, dot, scaled } from "./vectors.js";

/**
 * @typedef {import("./model.js").Model} Model
 * @typedef {import("./model.js").Part} Part
 * @typedef {import("./vectors.js").Vec} Vec
 */

const CREASE_COSINE = Math.cos(Math.PI / 5);

/**
 * Numbers the vertices so that those at one place are equal.
 * @type {(count: number, at: (vertex: number) => Vec) => number[]}
 */
function weld(count, at) {
  /** @type {Map<string, number>} */
  const firsts = new Map();
  return Array.from({ length: count }, (_, vertex) => {
    const key = at(vertex).join(), first = firsts.get(key) ?? vertex;
    firsts.set(key, first);
    return first;
  });
}

/**
 * A vertex's normal is the sum of its triangles', by area; vertices are not shared across creases.
 * The outline has the ends of each edge that no triangle continues smoothly.
 * @type {(model: Model, part: Part) => {normals: Float32Array, outline: Uint32Array}}
 */
export function shapeOf(model, { firstVertex, firstTriangle, triangleCount }) {
  const corners = model.corners.subarray(3 * firstTriangle, 3 * (firstTriangle + triangleCount));
  const count = 1 + corners.reduce((most, vertex) => Math.max(most, vertex), 0);
  const at = (/** @type {number} */ vertex) =>
    [0, 1, 2].map((axis) => model.positions[3 * (firstVertex + vertex) + axis]);
  const places = weld(count, at), normals = new Float32Array(3 * count);
  /** @type {Map<number, {ends: number[], normal: Vec}[]>} edges yet to be continued, by places */
  const open = new Map();
  /** @type {(from: number, to: number, normal: Vec) => void} */
  const addEdge = (from, to, normal) => {
    const key = count * Math.min(places[from], places[to]) + Math.max(places[from], places[to]);
    const edges = open.get(key) ?? [];
    const match = edges.findIndex((edge) => dot(edge.normal, normal) > CREASE_COSINE);
    if (match < 0) edges.push({ ends: [from, to], normal });
    else edges.splice(match, 1);
    if (edges.length) open.set(key, edges);
    else open.delete(key);
  };
  for (let first = 0; first < corners.length; first += 3) {
    const vertices = [...corners.subarray(first, first + 3)], [a, b, c] = vertices.map(at);
    const area = cross(addScaled(b, a, -1), addScaled(c, a, -1)), size = Math.hypot(...area);
    for (const [i, vertex] of size > 0 ? vertices.entries() : []) {
      for (let axis = 0; axis < 3; axis++) normals[3 * vertex + axis] += area[axis];
      addEdge(vertex, vertices[(i + 1) % 3], scaled(area, 1 / size));
    }
  }
  for (let i = 0; i < normals.length; i += 3) {
    const sum = [...normals.subarray(i, i + 3)];
    normals.set(scaled(sum, 1 / (Math.hypot(...sum) || 1)), i);
  }
  return { normals, outline: Uint32Array.from([...open.values()].flatMap(([edge]) => edge.ends)) };
}
