// One browser, one folder and one baked room for all checks of the viewer.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test from "node:test";
import { pathToFileURL } from "node:url";
import { launchBrowser } from "../../../scripts/node/browser.js";

export const WIDTH = 384, HEIGHT = 216;
export const NAME = "</script><b>it's";
const BLOCK = 8;

const ROOM = `scene = {
  objects = {
    plane { {0, 0, 0}, {0, 1, 0}, size = 6, material = { color = {1, 1, 1}, texture = "p.png" } },
    box { {-0.6, 0, -0.6}, {0.6, 1, 0.6}, material = { color = {0.7, 0.2, 0.1} } },
    box { {1, 1, -1}, {1.4, 1.4, -0.6}, material = { name = "cube", emission = {3, 5, 8} } },
  },
  lights = { light { {-2, 3, 2}, 30, name = "${NAME}" }, sky { "gradient" } },
}`;

export const drawn = (page) => page.evaluate(() =>
  new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

export const folder = mkdtempSync(join(tmpdir(), "kiln-"));
export const write = (name, text) => writeFileSync(join(folder, name), text);
export const shell = (words) => execFileSync("sh", ["-c", `"$KILN" ${words} -q`], { cwd: folder });
export const bake = (words) => shell(`bake ${words} --quality draft --max-triangles 6000`);

export function render(words) {
  shell(`render ${words} --size ${WIDTH}x${HEIGHT} --samples 4 -o r.ppm`);
  return readFileSync(join(folder, "r.ppm")).subarray(-3 * WIDTH * HEIGHT);
}

export async function picture(page) {
  await drawn(page);
  const text = await page.evaluate(() => {
    const canvas = document.querySelector("canvas"), { width, height } = canvas;
    const copy = new OffscreenCanvas(width, height).getContext("2d");
    copy.drawImage(canvas, 0, 0);
    const { data } = copy.getImageData(0, 0, width, height), reader = new FileReader();
    reader.readAsDataURL(new Blob([data]));
    return new Promise((read) => (reader.onload = () => read(reader.result)));
  });
  return Buffer.from(text.split(",")[1], "base64").filter((_, i) => i % 4 < 3);
}

/** The mean difference in sRGB bytes, over blocks that even out a render's noise. */
export function difference(a, b) {
  assert.equal(a.length, b.length);
  const sums = new Float64Array(a.length / BLOCK ** 2);
  for (let i = 0; i < a.length; i++) {
    const x = Math.floor(((i / 3) % WIDTH) / BLOCK), y = Math.floor(i / 3 / WIDTH / BLOCK);
    sums[3 * ((y * WIDTH) / BLOCK + x) + (i % 3)] += a[i] - b[i];
  }
  return sums.reduce((total, sum) => total + Math.abs(sum), 0) / a.length;
}

export function assertAlike(t, a, b, limit = 1.5) {
  const found = difference(a, b);
  t.diagnostic(`they differ by ${found.toFixed(2)} of 255`);
  assert.ok(found < limit, `they differ by ${found}`);
}

export const assertUnlike = (a, b) =>
  assert.ok(difference(a, b) > 3, "the picture has not changed");

export async function awaitChange(page, from, amount) {
  for (let frames = 0; difference(await picture(page), from) <= amount; frames++)
    assert.ok(frames < 100, "nothing moves");
}

/** Works a control, whether or not its panel is open. */
export const set = (page, selector, value) =>
  page.locator(selector).evaluate((input, text) => {
    input.value = text;
    input.dispatchEvent(new Event("input"));
  }, String(value));

export async function choose(page, value) {
  await page.locator(`[value=${value}]`).dispatchEvent("click");
  assert.ok(await page.isChecked(`[value=${value}]`));
}

export async function drag(page, options) {
  await page.mouse.move(200, 70);
  await page.mouse.down(options);
  await page.mouse.move(240, 90);
  await page.mouse.up(options);
}

export const pixelOf = (image, x, y) => [...image.subarray(3 * (y * WIDTH + x)).subarray(0, 3)];

export function assertNear(found, exact, tolerance) {
  assert.ok(Math.abs(found - exact) <= tolerance, `found ${found}, expected ${exact}`);
}

export async function optionsOf(page) {
  await drawn(page);
  return page.textContent("#options");
}

/** The numbers of a reading are its light, and at the end its coordinates. */
export async function tapToRead(page, x, y) {
  await page.touchscreen.tap(x, y);
  await drawn(page);
  assert.ok(await page.isVisible("#reading"));
  const text = await page.textContent("#reading");
  return { text, numbers: text.replaceAll(",", "").match(/-?[\d.]+/g).map(Number) };
}

/** What the pages have complained of, which each check must leave empty. */
export const faults = [];
const browser = await launchBrowser();

export async function newPage(options) {
  const page = await browser.newPage({ viewport: { width: WIDTH, height: HEIGHT }, ...options });
  page.setDefaultTimeout(120000);
  page.on("console", (message) => {
    const text = message.text();
    if (message.type() === "error" || /GL_INVALID|WebGL:(?! CONTEXT_LOST)/.test(text))
      faults.push(text);
  });
  page.on("pageerror", (error) => faults.push(error));
  return page;
}

export const page = await newPage({ hasTouch: true, offline: true });

export const urlOf = (name) => pathToFileURL(join(folder, name)).href;

export async function open(name, on = page) {
  await on.goto(urlOf(name));
  await on.locator("#home").or(on.getByText("cannot be shown")).filter({ visible: true }).waitFor();
  assert.deepEqual(faults, []);
  return picture(on);
}

export const check = (name, body) =>
  test(name, async (t) => {
    try {
      await body(t);
      assert.deepEqual(faults, []);
    } finally {
      faults.length = 0;
    }
  });

export function bakeRoom() {
  const painting = new URL("../../../examples/room/painting.png", import.meta.url);
  copyFileSync(painting, join(folder, "p.png"));
  write("room.scene", ROOM);
  bake("room.scene --light-groups -o room.kiln -o room.html");
}

export async function finish() {
  await browser.close();
  rmSync(folder, { recursive: true });
}
