// Counts the dark pixels that three.js draws along joins, with its default multisampling.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launchBrowser } from "../../scripts/node/browser.js";
import { serve } from "../../scripts/node/serve.js";

const SIDES = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
const corner = (low, high, i) => low.map((value, axis) => (i >> axis) & 1 ? high[axis] : value);
const box = (low, high) =>
  Array.from({ length: 8 }, (_, i) => `v ${corner(low, high, i).join(" ")}\n`).join("") +
  SIDES.map((side) => `f ${side.map((i) => i - 8).join(" ")}\n`).join("");

// All is white under an even sky, so whatever can be seen is bright, and no line is dark.
const SCENE = [
  "mtllib a.mtl\nusemtl white\n",
  box([-3, -0.1, -1], [3, 0, 3]), // a floor
  box([-2, 0, 0], [-1, 2, 0.2]), // a wall in pieces, which touch
  box([-1, 0, 0], [0, 2, 0.2]),
  box([0.0004, 0, 0], [1, 2, 0.2]), // or leave a hairline
  box([0.9, 0, 0], [2, 2, 0.2]), // or overlap
  box([-2, 0, 0.2], [2, 0.15, 0.25]), // skirting
  box([-0.6, -0.05, 0.8], [-0.3, 0.6, 1.1]), // a post that is sunk into the floor
  box([-0.5, 0.2, 0.9], [0.8, 0.4, 1]), // and a rail that is sunk into the post
].join("");
const EYES = [[-2, 1.2, 2.5], [0.4, 1.5, 3], [2.2, 0.9, 2]];
const BAKES = [
  { name: "vertices.glb", options: [], mipmaps: false },
  { name: "lightmap.glb", options: ["--lightmap", "256"], mipmaps: false },
  { name: "lightmap.glb", mipmaps: true },
];

// In the page. One black sample in four takes over 40 levels from a pixel here.
// The background is the sky at this exposure. Against white, the corner of an outline is a dip too.
async function countDashes([name, mipmaps, eyes]) {
  const draw = await (await import("/tools/screenshot-page.js")).load(`/model/${name}`);
  const [width, height] = [480, 300];
  const view = { lookAt: [0, 0.6, 0.2], fov: 50, size: [width, height], background: "bcbcbc" };
  const context = new OffscreenCanvas(width, height).getContext("2d");
  let count = 0;
  for (const eye of eyes) {
    const picture = await (await fetch(draw({ ...view, eye, mipmaps, wireframe: false }))).blob();
    context.drawImage(await createImageBitmap(picture), 0, 0);
    const { data } = context.getImageData(0, 0, width, height);
    const dips = (i, step) => data[i] + 20 < Math.min(data[i - step], data[i + step]);
    for (let i = 1; i < data.length; i += 4) count += dips(i, 8) || dips(i, 8 * width);
  }
  return count;
}

const folder = mkdtempSync(join(tmpdir(), "kiln-"));
const bake = (...words) =>
  execFileSync(process.env.KILN, ["bake", "-q", ...words], { cwd: folder });
const server = await serve(folder);
const browser = await launchBrowser();
try {
  writeFileSync(join(folder, "a.mtl"), "newmtl white\nKd 0.9\n");
  writeFileSync(join(folder, "a.obj"), SCENE);
  bake("a.obj", ..."--sky 1 --quality draft --max-triangles 6000 -o a.kiln".split(" "));
  const page = await browser.newPage();
  await page.goto(server.url);
  const counts = [];
  for (const { name, options, mipmaps } of BAKES) {
    if (options) bake("a.kiln", "--exposure=-1", ...options, "-o", name);
    counts.push(await page.evaluate(countDashes, [name, mipmaps, EYES]));
  }
  assert.deepEqual(counts, [0, 0, 0]);
} finally {
  await browser.close();
  server.close();
  rmSync(folder, { recursive: true });
}
