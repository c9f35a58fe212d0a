// What the page draws, beside `kiln render` and theory.
import assert from "node:assert/strict";
import { assertAlike, assertNear, assertUnlike, awaitChange, bake, check } from "./support.mjs";
import { choose, HEIGHT, NAME, open, page, picture, pixelOf, render, set } from "./support.mjs";
import { shell, tapToRead, WIDTH, write } from "./support.mjs";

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

// Under an even sky, clear glass is as bright as what lies behind it, and the hardest to see.
const GLASS = `local clear = { glass = true }
scene = {
  objects = {
    sphere { {-2.7, 0, 0}, 0.7, material = clear },
    box { {-1.5, -0.6, -0.6}, {-0.3, 0.6, 0.6}, material = clear },
    group { mesh { "t.obj" }, scale = 0.7, translate = {0.9, 0, 0}, material = clear },
    group { mesh { "t.obj" }, scale = 0.7, rotate = {0, 180, 0}, translate = {2.7, 0, 0},
            material = { glass = true, color = {1, 0.25, 0.25} } },
    box { {-1, -0.1, -2}, {-0.8, 0.1, -1.8}, name = "behind" },
  },
  lights = { sky { 0.2 } },
}`;

write("t.obj", "v -1 -1 0\nv 1 -1 0\nv 0.8 1 0\nf 1 2 3\n");
const start = await open("room.html");

await check("the page starts with the picture of a render", (t) =>
  assertAlike(t, start, render("room.kiln")));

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

await check("clear glass shows in every view, and lets the eye and a reading through", async () => {
  write("glass.scene", GLASS);
  bake("glass.scene --eye 0,0,5 --look-at 0,0,0 --view-height 4.05 --exposure 0 -o glass.html");
  const shaded = await open("glass.html"), sky = pixelOf(shaded, 0, 0)[1], quarter = WIDTH / 4;
  assertNear(pixelOf(shaded, quarter / 2, HEIGHT / 2)[1], sky, 8);
  const [red, green] = pixelOf(shaded, 3.5 * quarter - 8, HEIGHT / 2 + 16);
  assertNear(red, sky, 8);
  assertNear(green, 63, 12); // a quarter of the sky's 0.2, in sRGB
  assert.match((await tapToRead(page, 1.5 * quarter, HEIGHT / 2)).text, /behind/);
  for (const view of ["shaded", "light", "lux", "mesh"]) {
    await choose(page, view);
    const shown = await picture(page), ground = pixelOf(shown, 0, 0)[1];
    // Each shape stands out in a row below its middle.
    for (let left = 0; left < WIDTH; left += quarter) {
      const contrast = Math.max(...Array.from({ length: quarter }, (_, x) =>
        Math.abs(pixelOf(shown, left + x, HEIGHT / 2 + 16)[1] - ground)));
      assert.ok(contrast >= 20, `in ${view}, the shape at ${left} differs by ${contrast}`);
    }
  }
});

await check("vertex colours and a turned panorama look as in a render", async (t) => {
  write("scan.obj", "v -1 0 0 1 0 0\nv 0 0 0 1 1 0\nv 0 1 0 0 0.5 0\nf 1 2 3\n" +
    "v 0 0 0 0 0 1\nv 1 0 0 0 0 1\nv 0 1 0 0 0 1\nf 4 5 6\n");
  const texels = [128, 0, 0, 129, 0, 128, 0, 129, 0, 0, 128, 129, 128, 128, 128, 129];
  const header = Buffer.from("#?RADIANCE\n\n-Y 2 +X 4\n");
  write("sky.hdr", Buffer.from([...header, ...texels, ...texels]));
  bake("scan.obj --sky sky.hdr --sky-rotate 70 --exposure 0 -o scan.kiln -o scan.html");
  assertAlike(t, await open("scan.html"), render("scan.kiln --exposure 0"));
});
