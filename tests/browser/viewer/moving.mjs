// The camera under mouse, keys and fingers, and the options that give it back.
import assert from "node:assert/strict";
import { assertAlike, assertNear, assertUnlike, awaitChange, bake, check } from "./support.mjs";
import { choose, difference, drag, HEIGHT, open, optionsOf, page, picture } from "./support.mjs";
import { render, shell, WIDTH, write } from "./support.mjs";

const eye = async () => (await optionsOf(page)).match(/--eye (\S+)/)[1].split(",").map(Number);
const goHome = () => page.locator("#home").dispatchEvent("click");

const start = await open("room.html");

await check("mouse, keys and fingers move the camera, and a button brings it back", async () => {
  const fingers = await page.context().newCDPSession(page);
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
      await goHome();
    }
    assert.equal(difference(await picture(page), start), 0);
  }
});

await check("a walk has the same pace however far the view was zoomed", async () => {
  const strike = () => page.evaluate(() => ["keydown", "keyup"].forEach((type) =>
    dispatchEvent(new KeyboardEvent(type, { code: "KeyW", shiftKey: true }))));
  const paces = [];
  for (const zoom of [0, -3000]) {
    await choose(page, "orbit");
    await goHome();
    await page.mouse.wheel(0, zoom);
    await optionsOf(page);
    await choose(page, "walk");
    for (const move of [strike, () => page.mouse.wheel(0, -100),
      () => drag(page, { button: "right" })]) {
      const from = await eye();
      await move();
      paces.push(Math.hypot(...(await eye()).map((x, axis) => x - from[axis])));
    }
  }
  for (const [i, pace] of paces.slice(0, 3).entries()) {
    assert.ok(pace > 0.05);
    assertNear(paces[i + 3], pace, 0.003);
  }
  await choose(page, "orbit");
});

await check("the options give the camera to a render, wherever it has gone", async (t) => {
  await goHome();
  await drag(page);
  await drag(page, { button: "right" });
  await page.mouse.wheel(0, 200);
  const moved = await picture(page);
  assertUnlike(moved, start);
  assertAlike(t, moved, render(`room.kiln ${await optionsOf(page)}`));

  // A plan that is turned about its line of sight.
  shell("bake room.kiln --eye 0,5,0 --look-at 0,0,0 --view-height 4 -o plan.html");
  await open("plan.html");
  await page.keyboard.down("ArrowLeft");
  await awaitChange(page, await picture(page), 3);
  await page.keyboard.up("ArrowLeft");
  assert.match(await optionsOf(page), /--roll/);
  assertAlike(t, await picture(page), render(`room.kiln ${await optionsOf(page)}`));
});

await check("the options overrule a scene's cameras, far from the origin", async (t) => {
  write("far.scene", `scene = {
    objects = { box { {1e6, 0, 0}, {1e6 + 1, 1, 1} } },
    lights = { sky { 0.1 }, sun { {1, 2, 3} } },
    cameras = { camera { {1e6, 9, 0}, {1e6, 0, 0}, view_height = 9 },
                camera { {1e6 + 2, 2, 3}, {1e6, 0, 0}, roll = 30, name = "my side" } },
  }`);
  bake("far.scene --camera 'my side' --roll 0 -o far.kiln -o far.html");
  await open("far.html");
  await drag(page);
  assertAlike(t, await picture(page), render(`far.kiln ${await optionsOf(page)}`));
});

await check("the options of each view suit the commands that they name", async () => {
  shell("bake room.kiln --tonemap reinhard --dim sky=2 -o toned.html");
  await open("toned.html");
  for (const view of ["light", "lux", "mesh"]) {
    await choose(page, view);
    const options = await optionsOf(page), commands = await page.textContent("#commands");
    if (commands.includes("render")) render(`room.kiln ${options}`);
    if (view === "mesh") {
      assert.match(`${commands} ${options}`, /kiln render --eye.* --method patches/);
    } else {
      shell(`bake room.kiln ${options} -o again.html`);
      const shown = await picture(page);
      assert.ok(difference(await open("again.html"), shown) < 0.01, view);
    }
  }
});

await check("arrows move the view after a click, and a control after Tab", async () => {
  await page.setViewportSize({ width: 620, height: 460 });
  try {
    await open("room.html");
    const settings = () =>
      page.$$eval("input", (inputs) => inputs.map(({ value, checked }) => [value, checked]));
    for (const control of ["#exposure", "#groups [type=range]", "[value=light]", "[value=walk]"]) {
      await page.locator(control).first().click();
      const before = await settings(), options = await optionsOf(page);
      await page.keyboard.press("ArrowLeft");
      assert.notEqual(await optionsOf(page), options, control);
      assert.deepEqual(await settings(), before, control);
    }
    await page.click("[value=light]");
    await page.keyboard.press("Tab");
    const from = await eye(), stops = Number(await page.inputValue("#exposure"));
    await page.keyboard.press("ArrowUp");
    assertNear(Number(await page.inputValue("#exposure")), stops + 0.1, 1e-9);
    assert.deepEqual(await eye(), from);
  } finally {
    await page.setViewportSize({ width: WIDTH, height: HEIGHT });
  }
});
