// Opens baked pages from files, uses them as a person would, and compares them with `kiln render`.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test from "node:test";
import { pathToFileURL } from "node:url";
import { launchBrowser } from "../../scripts/node/browser.js";

const WIDTH = 384, HEIGHT = 216, BLOCK = 8;
const NAME = "</script><b>it's";

const ROOM = `scene = {
  objects = {
    plane { {0, 0, 0}, {0, 1, 0}, size = 6, material = { color = {1, 1, 1}, texture = "p.png" } },
    box { {-0.6, 0, -0.6}, {0.6, 1, 0.6}, material = { color = {0.7, 0.2, 0.1} } },
    box { {1, 1, -1}, {1.4, 1.4, -0.6}, material = { name = "cube", emission = {3, 5, 8} } },
  },
  lights = { light { {-2, 3, 2}, 30, name = "${NAME}" }, sky { "gradient" } },
}`;

// Flat, side by side and under an even sky, these are lit alike wherever they go.
const MOVING = `local shape = mesh { "t.obj" }
scene = {
  objects = {
    group { shape, material = { color = {0.8, 0.1, 0.1} }, translate = {7, 3 * t - 1, 0} },
    group { shape, material = { color = {0.1, 0.8, 0.1} }, rotate = {0, 720 * t, 0},
            translate = {10, 0, 0} },
    group { shape, scale = {1 - 8 * t, 1 + t, 0}, translate = {13, 0, 0} },
  },
  lights = { sky { 1 } },
  camera = camera { {10, 0, 7}, {10, 0, 0} },
}`;

const folder = mkdtempSync(join(tmpdir(), "kiln-"));
const write = (name, text) => writeFileSync(join(folder, name), text);
const shell = (words) => execFileSync("sh", ["-c", `"$KILN" ${words} -q`], { cwd: folder });
const bake = (words) => shell(`bake ${words} --quality draft --max-triangles 6000`);

function render(words) {
  shell(`render ${words} --size ${WIDTH}x${HEIGHT} --samples 4 -o r.ppm`);
  return readFileSync(join(folder, "r.ppm")).subarray(-3 * WIDTH * HEIGHT);
}

async function picture(page) {
  const text = await page.evaluate(async () => {
    await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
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
function difference(a, b) {
  assert.equal(a.length, b.length);
  const sums = new Float64Array(a.length / BLOCK ** 2);
  for (let i = 0; i < a.length; i++) {
    const x = Math.floor(((i / 3) % WIDTH) / BLOCK), y = Math.floor(i / 3 / WIDTH / BLOCK);
    sums[3 * ((y * WIDTH) / BLOCK + x) + (i % 3)] += a[i] - b[i];
  }
  return sums.reduce((total, sum) => total + Math.abs(sum), 0) / a.length;
}

function assertAlike(t, a, b, limit = 1.5) {
  const found = difference(a, b);
  t.diagnostic(`they differ by ${found.toFixed(2)} of 255`);
  assert.ok(found < limit, `they differ by ${found}`);
}

const assertUnlike = (a, b) => assert.ok(difference(a, b) > 3, "the picture has not changed");

async function awaitChange(page, from, amount) {
  for (let frames = 0; difference(await picture(page), from) <= amount; frames++)
    assert.ok(frames < 100, "nothing moves");
}

/** Works a control, whether or not its panel is open. */
const set = (page, selector, value) =>
  page.locator(selector).evaluate((input, text) => {
    input.value = text;
    input.dispatchEvent(new Event("input"));
  }, String(value));

async function choose(page, value) {
  await page.locator(`[value=${value}]`).dispatchEvent("click");
  assert.ok(await page.isChecked(`[value=${value}]`));
}

async function drag(page, options) {
  await page.mouse.move(200, 70);
  await page.mouse.down(options);
  await page.mouse.move(240, 90);
  await page.mouse.up(options);
}

const browser = await launchBrowser();
const viewport = { width: WIDTH, height: HEIGHT };
const context = await browser.newContext({ viewport, hasTouch: true, offline: true });
context.setDefaultTimeout(120000);
const page = await context.newPage();
const faults = [];
page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
page.on("console", (message) => /GL_INVALID|WebGL:/.test(message.text()) && faults.push(message));
page.on("pageerror", (error) => faults.push(error));

async function open(name) {
  await page.goto(pathToFileURL(join(folder, name)).href);
  await page.locator("#home").or(page.getByText("cannot be shown")).filter({ visible: true })
    .waitFor();
  assert.deepEqual(faults, []);
  return picture(page);
}

const check = (name, body) =>
  test(name, async (t) => {
    await body(t);
    assert.deepEqual(faults.splice(0), []);
  });

try {
  copyFileSync(new URL("../../examples/room/painting.png", import.meta.url), join(folder, "p.png"));
  write("room.scene", ROOM);
  write("t.obj", "v -1 -1 0\nv 1 -1 0\nv 0.8 1 0\nf 1 2 3\n");
  bake("room.scene --light-groups -o room.kiln -o room.html");
  const start = await open("room.html");

  await check("the page starts with the picture of a render", (t) =>
    assertAlike(t, start, render("room.kiln")));

  await check("mouse, keys and fingers move the camera, and a button brings it back", async () => {
    const fingers = await context.newCDPSession(page);
    const pinch = async () => {
      for (const [type, gap] of [["touchStart", 20], ["touchMove", 50], ["touchEnd", 0]]) {
        const touchPoints = gap ? [-1, 1].map((id) => ({ x: 200 + id * gap, y: 80 })) : [];
        await fingers.send("Input.dispatchTouchEvent", { type, touchPoints });
      }
    };
    const hold = async () => {
      await page.keyboard.down("KeyD");
      await awaitChange(page, start, 3);
      await page.keyboard.up("KeyD");
    };
    for (const mode of ["orbit", "walk"]) {
      await choose(page, mode);
      for (const move of [() => drag(page), () => drag(page, { button: "right" }),
        () => page.mouse.wheel(0, -300), pinch, hold]) {
        await move();
        assertUnlike(await picture(page), start);
        await page.locator("#home").dispatchEvent("click");
      }
      assert.equal(difference(await picture(page), start), 0);
    }
  });

  await check("each view is a picture of its own", async () => {
    const seen = [start];
    for (const view of ["light", "lux", "mesh"]) {
      await choose(page, view);
      const shown = await picture(page);
      for (const other of seen) assertUnlike(shown, other);
      assert.equal(await page.isVisible("#legend"), view === "lux");
      seen.push(shown);
    }
    await choose(page, "shaded");
  });

  await check("sliders give the picture of the options that they show", async (t) => {
    await set(page, `[aria-label="Brightness of ${NAME}"]`, 2.5);
    await set(page, '[aria-label="Brightness of cube"]', 0);
    await set(page, '[aria-label="Colour of sky"]', "#4060ff");
    await set(page, "#exposure", 0.5);
    const options = await page.textContent("#options"), mixed = await picture(page);
    assert.match(options, /--dim cube=0/);
    assert.equal(await page.locator("b").count(), 0);
    assertUnlike(mixed, start);
    assertAlike(t, mixed, render(`room.kiln ${options}`));
    shell(`bake room.kiln ${options} -o dimmed.html`);
    assertAlike(t, await open("dimmed.html"), mixed, 0.01);
    assert.equal(await page.textContent("#options"), options);
  });

  await check("other cameras and tone maps match too", async (t) => {
    for (const options of ["--eye 3,2,3 --look-at 0,0.5,0 --roll 20 --tonemap reinhard",
      "--eye 0,5,0 --look-at 0,0,0 --view-height 4 --tonemap clip --exposure 0"]) {
      shell(`bake room.kiln ${options} -o other.html`);
      assertAlike(t, await open("other.html"), render(`room.kiln ${options}`));
    }
  });

  await check("cut-outs and a pictured sky match, with Z up", async (t) => {
    write("card.obj", "mtllib card.mtl\nusemtl card\nv -1 0 0\nv 1 0 0\nv 1 0 2\nv -1 0 2\n" +
      "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n");
    write("card.mtl", "newmtl card\nKd 0.9 0.1 0.1\nmap_d -s 2 1 1 -o 0.25 0 0 holes.tga\n");
    const holes = Array.from({ length: 32 * 32 }, (_, i) => (i % 32 < i / 32 ? 255 : 0));
    write("holes.tga", Buffer.from([0, 0, 3, ...Array(9).fill(0), 32, 0, 32, 0, 8, 0, ...holes]));
    shell("render room.kiln --size 64x32 --samples 1 -o sky.hdr");
    bake("card.obj --up z --sky sky.hdr -o card.kiln");
    const options = "--eye 1,-4,2 --look-at 0,0,1 --exposure -1";
    shell(`bake card.kiln ${options} -o card.html`);
    assertAlike(t, await open("card.html"), render(`card.kiln ${options}`));
  });

  await check("the pointer reads the light that theory gives", async () => {
    write("named.obj", `o ${NAME}\nv -9 -9 0\nv 9 -9 0\nv 0 9 0\nf 1 2 3\n`);
    bake("named.obj --sky 100 --eye 0,0,5 --look-at 0,0,0 -o named.html");
    await open("named.html");
    await page.touchscreen.tap(200, 80);
    await page.waitForSelector("#reading");
    const text = await page.textContent("#reading"), [lux, luminance] = text.match(/[\d.]+/g);
    assert.ok(Math.abs(lux / (100 * Math.PI) - 1) < 0.01 && Math.abs(luminance - 60) < 0.6, text);
    assert.ok(text.includes(NAME), text);
  });

  await check("an animated scene plays, and stands where its file puts it", async (t) => {
    write("moving.scene", MOVING);
    write("posed.scene", `local t = 0.3\n${MOVING}`);
    bake("moving.scene --exposure 0 -o moving.html");
    const first = await open("moving.html");
    await awaitChange(page, first, 1);
    await set(page, "#time", 0.3);
    const posed = render("posed.scene --exposure 0 --method path");
    assertAlike(t, await picture(page), posed, 0.5);
  });
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
