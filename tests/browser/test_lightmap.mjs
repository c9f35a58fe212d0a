// Runs the manual's lines for three.js, as they stand there, on a lightmap of two pages.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launchBrowser } from "../../scripts/node/browser.js";
import { serve } from "../../scripts/node/serve.js";

// A floor of albedo 0.5 from x = 0 to 2, in two halves. A black roof shades its corner at the
// origin from a sun of irradiance pi that stands straight above: the rest has a radiance of 0.5.
const MATERIALS = "newmtl left\nKd 0.5\nnewmtl right\nKd 0.5\nnewmtl roof\nKd 0\n";
const square = (material, x, y, size) =>
  `v ${x} ${y} 0\nv ${x} ${y} ${size}\nv ${x + size} ${y} ${size}\nv ${x + size} ${y} 0\n` +
  `usemtl ${material}\nf -4 -3 -2 -1\n`;
const SCENE = square("left", 0, 0, 1) + square("right", 1, 0, 1) + square("roof", 0, 0.5, 0.5);
const EXPECTED = [[0.25, 0.25, 0], [0.75, 0.25, 0.5], [0.25, 0.75, 0.5], [1.25, 0.25, 0.5]];

const manual = (page) => readFileSync(new URL(`../../docs/${page}`, import.meta.url), "utf8");
const program = (page) => `(async () => {
  const THREE = await import("three");
  const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
  const { EXRLoader } = await import("three/addons/loaders/EXRLoader.js");
  const { MeshoptDecoder } = await import("three/addons/libs/meshopt_decoder.module.js");
  THREE.DefaultLoadingManager.setURLModifier((url) => "/model/" + url);
  ${[...manual(page).matchAll(/```js\n(.*?)```/gs)].map((block) => block[1]).join("")}
  const renderer = new THREE.WebGLRenderer();
  const target = new THREE.WebGLRenderTarget(1, 1);
  renderer.setRenderTarget(target);
  return ${JSON.stringify(EXPECTED)}.map(([x, z]) => {
    const camera = new THREE.OrthographicCamera(-0.01, 0.01, 0.01, -0.01, 0, 1);
    camera.position.set(x, 0.25, z);
    camera.rotation.x = -Math.PI / 2;
    renderer.render(model, camera);
    const pixel = new Uint8Array(4);
    renderer.readRenderTargetPixels(target, 0, 0, 1, 1, pixel);
    return pixel[1] / 255;
  });
})()`;

const folder = mkdtempSync(join(tmpdir(), "kiln-"));
const server = await serve(folder);
const browser = await launchBrowser();
try {
  writeFileSync(join(folder, "a.mtl"), MATERIALS);
  writeFileSync(join(folder, "a.obj"), `mtllib a.mtl\n${SCENE}`);
  const options = "--lightmap 64 --texels-per-unit 50 --light-only --quality draft --sun 0,1,0";
  const ways = [["lightmaps.md", [], "exr"], ["web.md", ["--compress"], "webp"]];
  for (const [manualPage, extra, extension] of ways) {
    const words = [...options.split(" "), ...extra, `--sun-irradiance=${Math.PI}`];
    execFileSync(process.env.KILN, ["bake", "a.obj", ...words, "-q", "-o", "room.glb"], {
      cwd: folder,
    });
    assert.ok(existsSync(join(folder, `room-lightmap-2.${extension}`)));
    const page = await browser.newPage();
    await page.goto(server.url);
    const shown = await page.evaluate(program(manualPage));
    // three.js takes a few percent of the diffuse light for its highlight.
    EXPECTED.forEach(([x, z, exact], i) =>
      assert.ok(Math.abs(shown[i] - exact) < 0.03, `${shown[i]} at ${x}, ${z}; exact ${exact}`));
  }
} finally {
  await browser.close();
  server.close();
  rmSync(folder, { recursive: true });
}
