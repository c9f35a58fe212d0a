// Runs the lines of JavaScript on a page of the manual, and looks down on their `model`.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launchBrowser } from "../../../scripts/node/browser.js";
import { serve } from "../../../scripts/node/serve.js";

const program = (manual, expected) => `(async () => {
  const THREE = await import("three");
  const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
  const { EXRLoader } = await import("three/addons/loaders/EXRLoader.js");
  const { MeshoptDecoder } = await import("three/addons/libs/meshopt_decoder.module.js");
  THREE.DefaultLoadingManager.setURLModifier((url) => "/model/" + url);
  ${[...manual.matchAll(/```js\n(.*?)```/gs)].map((block) => block[1]).join("")}
  const renderer = new THREE.WebGLRenderer();
  const target = new THREE.WebGLRenderTarget(1, 1);
  renderer.setRenderTarget(target);
  return ${JSON.stringify(expected)}.map(([x, z]) => {
    const camera = new THREE.OrthographicCamera(-0.01, 0.01, 0.01, -0.01, 0, 1);
    camera.position.set(x, 0.25, z);
    camera.rotation.x = -Math.PI / 2;
    renderer.render(model, camera);
    const pixel = new Uint8Array(4);
    renderer.readRenderTargetPixels(target, 0, 0, 1, 1, pixel);
    return pixel[1] / 255;
  });
})()`;

export async function withFolder(test) {
  const folder = mkdtempSync(join(tmpdir(), "kiln-"));
  try {
    await test(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

// Each of `expected` is an x, a z, and the radiance of the floor there.
export async function assertShown(folder, manualPage, expected) {
  const manual = readFileSync(new URL(`../../../docs/${manualPage}`, import.meta.url), "utf8");
  const server = await serve(folder);
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage();
    await page.goto(server.url);
    const shown = await page.evaluate(program(manual, expected));
    // three.js takes a few percent of the diffuse light for its highlight.
    expected.forEach(([x, z, exact], i) =>
      assert.ok(Math.abs(shown[i] - exact) < 0.03, `${shown[i]} at ${x}, ${z}; exact ${exact}`));
  } finally {
    await browser.close();
    server.close();
  }
}
