// Takes pictures of a glTF file with three.js in headless Chromium. See scripts/screenshot.
import { writeFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { launchBrowser } from "./browser.js";
import { serve } from "./serve.js";

/** @typedef {import("./screenshot-page.js").View} View */

const USAGE = `usage: scripts/screenshot MODEL.glb OUT.png [options] [OUT.png [options]]...
  --eye X,Y,Z  --look-at X,Y,Z  --fov DEGREES  --size WxH  --background RRGGBB
  --mipmaps (for all textures, even those that ask for none)  --wireframe
Each picture inherits the options of the one before it, except --wireframe.`;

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
  let view = {
    file: "", fov: 60, size: [960, 600], background: "b8d0ee", mipmaps: false, wireframe: false,
  };
  for (let word = words.shift(); word; word = words.shift()) {
    if (word.endsWith(".png")) views.push((view = { ...view, file: word, wireframe: false }));
    else if (word === "--eye") view.eye = numbers(words.shift(), 3);
    else if (word === "--look-at") view.lookAt = numbers(words.shift(), 3);
    else if (word === "--fov") view.fov = numbers(words.shift(), 1)[0];
    else if (word === "--size") view.size = numbers(words.shift(), 2);
    else if (word === "--background") view.background = words.shift() ?? failUsage();
    else if (word === "--mipmaps") view.mipmaps = true;
    else if (word === "--wireframe") view.wireframe = true;
    else failUsage();
  }
  return views;
}

const [model, ...words] = process.argv.slice(2);
const views = parseViews(words);
if (!views.length) failUsage();

const server = await serve(dirname(resolve(model)));
const browser = await launchBrowser();
try {
  const page = await browser.newPage();
  await page.goto(server.url);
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
