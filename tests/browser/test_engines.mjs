// Runs the manual's lines for Babylon.js as they stand there, and reads MOZ_lightmap as Hubs does.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { launchBrowser } from "../../scripts/node/browser.js";
import { serve } from "../../scripts/node/serve.js";
import { assertScenesShown, recipe } from "./lightmap/engines.mjs";
import { lookDownAt } from "./lightmap/wiring.mjs";

const TOOLS = "/tools/node_modules";

// The scene is left-handed, as it is by default, so the file's x is its -x.
const inBabylon = (points) => `(async () => {
  for (const src of ["babylonjs/babylon.js", "babylonjs-loaders/babylonjs.loaders.min.js"])
    await new Promise((onload, onerror) => document.head.append(Object.assign(
      document.createElement("script"), { src: "${TOOLS}/" + src, onload, onerror })));
  BABYLON.ExrLoaderGlobalConfiguration.FFLATEUrl = "${TOOLS}/fflate/umd/index.js";
  document.head.append(Object.assign(document.createElement("base"), { href: "/model/" }));
  const canvas = Object.assign(document.createElement("canvas"), { width: 1, height: 1 });
  const engine = new BABYLON.Engine(canvas, false, { preserveDrawingBuffer: true });
  const scene = new BABYLON.Scene(engine);
  scene.imageProcessingConfiguration.applyByPostProcess = true; // leaves the light linear
  ${recipe("Babylon.js")}
  const camera = Object.assign(new BABYLON.FreeCamera("", BABYLON.Vector3.Zero()),
    { minZ: 0.01, fov: 0.01 });
  camera.rotation.x = Math.PI / 2;
  await scene.whenReadyAsync();
  const shown = [];
  for (const [x, z] of ${JSON.stringify(points)}) {
    camera.position.set(-x, 0.25, z);
    scene.render();
    shown.push([...await engine.readPixels(0, 0, 1, 1)].map((byte) => byte / 255));
  }
  return shown;
})()`;

// Hubs gives the texture no colour space, and reads it at the second UV set.
const asInHubs = (points) => `(async () => {
  const THREE = await import("three");
  const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
  const { HDRLoader } = await import("three/addons/loaders/HDRLoader.js");
  const { scene, parser } = await new GLTFLoader().loadAsync("/model/lit.glb");
  for (const { material } of scene.getObjectsByProperty("isMesh", true)) {
    const { index, intensity } = material.userData.gltfExtensions.MOZ_lightmap;
    const { source } = parser.json.textures[index].extensions.MOZ_texture_rgbe;
    material.lightMap = await parser.loadTextureImage(index, source, new HDRLoader());
    material.lightMap.channel = 1;
    material.lightMapIntensity = intensity;
  }
  const renderer = new THREE.WebGLRenderer();
  ${lookDownAt(points)}
})()`;

// The validator knows no RGBE, and may warn of nothing else.
async function assertValid(path) {
  const load = createRequire(new URL("../../scripts/node/", import.meta.url));
  const { issues } = await load("gltf-validator").validateBytes(readFileSync(path));
  assert.equal(issues.numErrors, 0, JSON.stringify(issues.messages));
  for (const { severity, code, pointer } of issues.messages)
    assert.ok(severity > 1 || pointer.startsWith("/images/"), `${code} at ${pointer}`);
}

const browser = await launchBrowser();

const lookBy = (program) => async (folder, points) => {
  const server = await serve(folder);
  const page = await browser.newPage();
  try {
    await page.route((url) => !url.href.startsWith(server.url), (route) => route.abort());
    await page.goto(server.url);
    return await page.evaluate(program(points));
  } finally {
    await page.close();
    server.close();
  }
};

try {
  await assertScenesShown(lookBy(inBabylon), { hasInstances: true });
  await assertScenesShown(async (folder, points) => {
    await assertValid(join(folder, "lit.glb"));
    return lookBy(asInHubs)(folder, points);
  }, { options: ["--moz-lightmap", "rgbe"] });
} finally {
  await browser.close();
}
