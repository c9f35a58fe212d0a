// Takes pictures of a glTF file with three.js in headless Chromium. See scripts/screenshot.
import { createReadStream, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { launchBrowser } from "./browser.js";

/** @typedef {import("./screenshot-page.js").View} View */

const USAGE = `usage: scripts/screenshot MODEL.glb OUT.png [options] [OUT.png [options]]...
  --eye X,Y,Z  --look-at X,Y,Z  --fov DEGREES  --size WxH  --background RRGGBB  --wireframe
Each picture inherits the options of the one before it, except --wireframe.`;

const PAGE = `<script type="importmap">{"imports": {
  "three": "/tools/node_modules/three/build/three.module.js",
  "three/addons/": "/tools/node_modules/three/examples/jsm/"}}</script>`;

/** @returns {never} */
function failUsage() {
  console.error(USAGE);
  process.exit(2);
}

/**
 * @param {string | undefined} text
 * @param {number} count
 */
function numbers(text, count) {
  const values = (text ?? "").split(/[,x]/).map(parseFloat);
  return values.length === count && values.every(Number.isFinite) ? values : failUsage();
}

/** @param {string[]} words */
function parseViews(words) {
  /** @type {View[]} */
  const views = [];
  /** @type {View} */
  let view = { file: "", fov: 60, size: [960, 600], background: "b8d0ee", wireframe: false };
  for (let word = words.shift(); word; word = words.shift()) {
    if (word.endsWith(".png")) views.push((view = { ...view, file: word, wireframe: false }));
    else if (word === "--eye") view.eye = numbers(words.shift(), 3);
    else if (word === "--look-at") view.lookAt = numbers(words.shift(), 3);
    else if (word === "--fov") view.fov = numbers(words.shift(), 1)[0];
    else if (word === "--size") view.size = numbers(words.shift(), 2);
    else if (word === "--background") view.background = words.shift() ?? failUsage();
    else if (word === "--wireframe") view.wireframe = true;
    else failUsage();
  }
  return views;
}

/**
 * Serves /NAME/PATH from the folder `folders[NAME]`, on a free loopback port.
 * @param {Record<string, string>} folders
 */
async function serve(folders) {
  const server = createServer((request, response) => {
    const [, name, ...rest] = decodeURIComponent(request.url ?? "").split("/");
    if (!name) return response.setHeader("content-type", "text/html").end(PAGE);
    if (!Object.hasOwn(folders, name) || rest.includes("..")) return response.writeHead(404).end();
    if (name === "tools") response.setHeader("content-type", "text/javascript");
    createReadStream(join(folders[name], ...rest))
      .on("error", () => response.writeHead(404).end())
      .pipe(response);
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", () => listening(null)));
  return server;
}

const [model, ...words] = process.argv.slice(2);
const views = parseViews(words);
if (!views.length) failUsage();

const server = await serve({
  tools: dirname(fileURLToPath(import.meta.url)),
  model: dirname(resolve(model)),
});
const browser = await launchBrowser();
try {
  const page = await browser.newPage();
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  await page.goto(`http://127.0.0.1:${port}/`);
  const draw = await page.evaluateHandle(
    async ([script, url]) => (await import(script)).load(url),
    ["/tools/screenshot-page.js", `/model/${encodeURIComponent(basename(model))}`],
  );
  for (const view of views) {
    const dataUrl = await draw.evaluate((drawView, options) => drawView(options), view);
    writeFileSync(view.file, dataUrl.split(",")[1], "base64");
  }
} finally {
  await browser.close();
  server.close();
}
