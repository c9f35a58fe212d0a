// Runs the manual's lines for three.js, as they stand there, and looks down on the scene.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launchBrowser } from "../../../scripts/node/browser.js";
import { serve } from "../../../scripts/node/serve.js";

const MANUAL = readFileSync(new URL("../../../docs/three.md", import.meta.url), "utf8");
const LINES = MANUAL.match(/```js\n(.*?)```/s)[1].replace(/import (.*) from (.*);/,
  "const $1 = await import($2);");

/** Lines that return the colour which `renderer` shows of `scene` below each x and z. */
export const lookDownAt = (points) => `
  const target = new THREE.WebGLRenderTarget(1, 1);
  renderer.setRenderTarget(target);
  return ${JSON.stringify(points)}.map(([x, z]) => {
    const camera = new THREE.OrthographicCamera(-0.01, 0.01, 0.01, -0.01, 0, 1);
    camera.position.set(x, 0.25, z);
    camera.rotation.x = -Math.PI / 2;
    renderer.render(scene, camera);
    const pixel = new Uint8Array(4);
    renderer.readRenderTargetPixels(target, 0, 0, 1, 1, pixel);
    return [...pixel].map((byte) => byte / 255);
  });`;

const program = (expected) => `(async () => {
  const THREE = await import("three");
  THREE.DefaultLoadingManager.setURLModifier((url) => "/model/" + url);
  const renderer = new THREE.WebGLRenderer();
  const scene = new THREE.Scene();
  ${LINES}
  ${lookDownAt(expected)}
})()`;

export async function withFolder(test) {
  const folder = mkdtempSync(join(tmpdir(), "kiln-"));
  try {
    await test(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

// Each of `expected` is an x, a z, and the diffuse radiance there of the floor in room.glb.
export async function assertShown(folder, expected) {
  const server = await serve(folder);
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage();
    await page.goto(server.url);
    const shown = (await page.evaluate(program(expected))).map(([, green]) => green);
    // A glTF material adds a highlight of 0.04 to the floor's albedo of 0.5.
    expected.forEach(([x, z, diffuse], i) =>
      assert.ok(Math.abs(shown[i] - 1.08 * diffuse) < 0.015, `${shown[i]} at ${x}, ${z}`));
  } finally {
    await browser.close();
    server.close();
  }
}
