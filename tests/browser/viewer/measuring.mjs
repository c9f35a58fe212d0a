// Readings, the lux scale and passes.
import assert from "node:assert/strict";
import { assertAlike, assertNear, assertUnlike, bake, check, choose, drag } from "./support.mjs";
import { drawn, NAME, open, optionsOf, page, picture, pixelOf, set, shell } from "./support.mjs";
import { tapToRead, write } from "./support.mjs";

const LIGHTS = [NAME, "cube", "sky"];
const dim = (light, factor) => set(page, `[aria-label="Brightness of ${light}"]`, factor);

/** The upper edge of each band, ascending, and its colour. */
const bands = () => page.$$eval("#bands li", (items) => items.reverse().map((item) => ({
  top: Number(item.textContent.replaceAll(",", "").match(/[\d.]+$/)[0]),
  color: item.style.borderColor.match(/\d+/g).map(Number),
})));

await check("a reading gives the light and the place that theory gives", async () => {
  write("named.obj", `o ${NAME}\nv 5e5 -9 2\nv 500018 -9 2\nv 500009 9 2\nf 1 2 3\n`);
  // From 5.4 above, at 90 degrees, each of the 216 rows spans 0.05.
  bake("named.obj --sky 100 --light-groups --eye 500009,0,7.4 --look-at 500009,0,0 --fov 90 " +
    "-o named.html");
  await open("named.html");
  const { text, numbers: [lux, luminance, ...place] } = await tapToRead(page, 232, 78);
  assertNear(lux, 100 * Math.PI, 3);
  assertNear(luminance, 60, 0.6);
  assert.ok(text.includes(NAME), text);
  [500011, 1.5, 2].forEach((exact, axis) => assertNear(place[axis], exact, 0.035));
  const { x, y, width, height } = await page.locator("#marker").boundingBox();
  assert.deepEqual([x + width / 2, y + height / 2], [232, 78]);
});

await check("a click keeps its reading while the lights change, until the view moves", async () => {
  await page.mouse.click(232, 78);
  await page.hover("summary");
  await dim("sky", 0.5);
  await drawn(page);
  assert.ok(await page.isVisible("#marker"));
  assertNear(parseFloat(await page.textContent("#reading")), 50 * Math.PI, 1.5);
  await drag(page);
  await page.hover("summary");
  await drawn(page);
  assert.ok(!(await page.isVisible("#marker")) && !(await page.isVisible("#reading")));
});

await check("a surface has the colour of its band in the legend", async () => {
  await page.locator("#home").dispatchEvent("click");
  await choose(page, "lux");
  for (const factor of [1, 0.03]) {
    await dim("sky", factor);
    const scale = await bands(), band = scale.findIndex(({ top }) => top > factor * 100 * Math.PI);
    assert.ok(band > scale.length / 2);
    const shown = pixelOf(await picture(page), 232, 78);
    scale[band].color.forEach((value, channel) => assertNear(shown[channel], value, 1));
  }
});

// The sky gives each side 100 pi lux, and the sun 1,000 more to the far one.
await check("a shade reads the lux on the side in view, but shows the light behind", async () => {
  write("shade.scene", `scene = { objects = { mesh { "named.obj",
    material = { color = 0.5, shade = 0.25 } } } }`);
  bake("shade.scene --sky 100 --sun 0,0,-1 --sun-irradiance 1000 --light-groups " +
    "--eye 500009,0,7.4 --look-at 500009,0,0 -o shade.html");
  await open("shade.html");
  const { numbers: [lux, luminance] } = await tapToRead(page, 232, 78);
  assertNear(lux, 100 * Math.PI, 3);
  assertNear(luminance, 0.5 * 100 + 0.25 * (100 + 1000 / Math.PI), 2);
  await choose(page, "lux");
  const band = (await bands()).find(({ top }) => top > 100 * Math.PI);
  const shown = pixelOf(await picture(page), 150, 130);
  band.color.forEach((value, channel) => assertNear(shown[channel], value, 1));
});

await check("the lux scale follows the sliders and --dim, unless it is held", async (t) => {
  shell("bake room.kiln --false-color -o lux.html");
  const full = await open("lux.html"), fullBands = await bands();
  for (const light of LIGHTS) await dim(light, 0.01);
  const dimBands = await bands();
  assertAlike(t, await picture(page), full, 0.01);
  dimBands.forEach(({ top }, i) => assertNear(100 * top, fullBands[i].top, 1e-9));

  const options = await optionsOf(page);
  shell(`bake room.kiln ${options.replace(/--lux-range \S+/, "")} -o lux.html`);
  assertAlike(t, await open("lux.html"), full, 0.01);
  assert.deepEqual(await bands(), dimBands);

  await page.locator("#hold").dispatchEvent("click");
  await dim(NAME, 1);
  assertUnlike(await picture(page), full);
  assert.deepEqual(await bands(), dimBands);
});

/** A floor of 9 by 9 vertices, 1 apart. The sky lights them all alike. A lamp at height 1 gives
 * (1 + r^2)^-1.5 of its peak at radius r, which is under a thirtieth at most of them. */
function bakeFloor() {
  const places = Array.from({ length: 81 }, (_, i) => [i % 9, Math.floor(i / 9)]);
  write("floor.obj", [
    ...places.map(([x, z]) => `v ${x - 4} 0 ${z - 4}\n`),
    ...places.map(([x, z], i) => x < 8 && z < 8 ? `f ${i + 1} ${i + 10} ${i + 11} ${i + 2}\n` : ""),
  ].join(""));
  write("floor.scene", `scene = { objects = { mesh { "floor.obj" } },
    lights = { light { {0, 1, 0}, 30, name = "lamp" }, sky { 100 } } }`);
  shell("bake floor.scene --quality draft --keep-mesh --light-groups -o floor.kiln -o floor.html");
}

await check("--lux-range gives the page's bands back, even or logarithmic, and held", async () => {
  bakeFloor();
  await open("floor.html");
  await choose(page, "lux");
  const ratios = [], lights = ["sky", "lamp"];
  for (const lit of lights) {
    for (const light of lights) await dim(light, light === lit ? 1 : 0);
    const fitted = await bands();
    ratios.push(fitted[0].top / fitted[1].top);
    shell(`bake floor.kiln ${await optionsOf(page)} -o lux.html`);
    await open("lux.html");
    await dim(lit, 0.01);
    assert.deepEqual(await bands(), fitted);
    await page.locator("#hold").dispatchEvent("click");
    assert.notDeepEqual(await bands(), fitted);
  }
  assert.ok(ratios[0] === 0 && ratios[1] >= 0.4, String(ratios));
});

// This looks down on the floor beside the box, which throws light back on it.
const BESIDE_BOX = "--eye -0.8,3,0 --look-at -0.8,0,0 --view-height 4";

await check("direct and indirect pages say so, and add up to the whole", async () => {
  const lux = {};
  for (const pass of ["combined", "direct", "indirect"]) {
    shell(`bake room.kiln ${BESIDE_BOX} --pass ${pass} --dim sky=3 -o pass.html`);
    await open("pass.html");
    const { text, numbers } = await tapToRead(page, 192, 108);
    await choose(page, "lux");
    lux[pass] = numbers[0];
    for (const label of [text, await page.innerText("summary"), await page.innerText("#legend")])
      assert.equal(label.toLowerCase().match(/(\w+)( light)? only/)?.[1] ?? "combined", pass);
    assert.equal((await optionsOf(page)).match(/--pass (\w+)/)?.[1] ?? "combined", pass);
    assert.match(await optionsOf(page), /--dim sky=3/);
  }
  assert.ok(lux.indirect > 0.02 * lux.combined);
  assertNear(lux.direct + lux.indirect, lux.combined, 0.01 * lux.combined);

  // The top of the glowing cube, whose light is all direct.
  await choose(page, "shaded");
  const { text, numbers: [, luminance] } = await tapToRead(page, 300, 65);
  assert.ok(text.includes("cube") && luminance < 0.5, text);
});

await check("an occlusion page gives shares of the view, and no lux", async (t) => {
  shell(`bake room.kiln ${BESIDE_BOX} --pass ao --ao-distance 1 --light-only -o ao.html`);
  const shown = await open("ao.html");
  const beside = await tapToRead(page, 200, 108), clear = await tapToRead(page, 90, 108);
  assert.match(clear.text, /^100% open/);
  assert.ok(beside.numbers[0] > 45 && beside.numbers[0] < 80, beside.text); // a wall hides half
  assert.match(await page.innerText("summary"), /Ambient occlusion/);
  assert.equal(await page.locator("[value=lux]").count(), 0);
  assert.doesNotMatch(await page.innerText("body"), /lux|cd\/m/i);
  shell(`bake room.kiln ${await optionsOf(page)} -o ao.html`);
  assertAlike(t, await open("ao.html"), shown, 0.01);
});
