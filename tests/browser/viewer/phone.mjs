// The panel on a small screen, under a finger.
import assert from "node:assert/strict";
import { bake, check, drawn, newPage, open, optionsOf, tapToRead, write } from "./support.mjs";

const STEM = "Ceiling_Downlight_Living_Room_Warm_3000K_North_";
const FILE = "The second design for the living room.html";

write("lamps.scene", `scene = { objects = { plane { {0, 0, 0}, {0, 1, 0}, size = 9 } }, lights = {},
  camera = camera { {0, 2, 0.1}, {0, 0, 0} } }
for i = 1, 8 do scene.lights[i] = light { {i - 4, 0.3, 0}, 9000, name = "${STEM}" .. i } end`);
bake(`lamps.scene --light-groups --pass direct --false-color -o '${FILE}'`);

const phone = await newPage({ viewport: { width: 320, height: 568 }, hasTouch: true,
  isMobile: true, offline: true });
const finger = await phone.context().newCDPSession(phone);
await open(FILE, phone);

const boxOf = (selector) =>
  phone.locator(selector).first().evaluate((item) => item.getBoundingClientRect().toJSON());
const overlap = (a, b) =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const holds = (a, b) =>
  a.left <= b.left && b.right <= a.right && a.top <= b.top && b.bottom <= a.bottom;
const scrolled = () => phone.locator("#panel").evaluate((panel) => panel.scrollTop);

/** The finger is slow, so that nothing is flung. */
async function swipe(x, y, right, down) {
  let timestamp = Date.now() / 1000;
  const touch = (type, touchPoints) =>
    finger.send("Input.dispatchTouchEvent", { type, touchPoints, timestamp: (timestamp += 0.2) });
  await touch("touchStart", [{ x, y }]);
  for (const share of [0.3, 0.6, 1])
    await touch("touchMove", [{ x: x + share * right, y: y + share * down }]);
  await touch("touchEnd", []);
  await drawn(phone);
}

/** Brings the first light's slider into the panel, and gives a point near the end of its track. */
async function onSlider() {
  await phone.locator("#groups [type=range]").first()
    .evaluate((slider) => slider.scrollIntoView({ block: "end" }));
  await drawn(phone);
  const { right, top, height } = await boxOf("#groups [type=range]");
  return [right - 20, top + height / 2];
}

await check("a reading stays on the screen, and clear of its marker", async () => {
  for (const [x, y] of [[5, 100], [315, 5], [160, 300]]) {
    await tapToRead(phone, x, y);
    const box = await boxOf("#reading");
    assert.ok(holds(await boxOf("canvas"), box));
    for (const other of ["#marker", "#panel", "#legend"])
      assert.ok(!overlap(box, await boxOf(other)), `${other} from ${x}, ${y}`);
  }
});

await check("a finger that scrolls over a slider leaves it alone", async () => {
  await phone.tap("summary");
  const options = await optionsOf(phone), [x, y] = await onSlider(), from = await scrolled();
  await swipe(x, y, -12, -90);
  assert.ok((await scrolled()) > from + 40);
  assert.equal(await optionsOf(phone), options);
  assert.equal(await phone.locator("#groups [type=range]").first().inputValue(), "1");
});

await check("a finger sets a slider by a drag along it, or a tap", async () => {
  const level = async () => Number((await optionsOf(phone)).match(/--dim \w+=(\S+)/)[1]);
  const [x, y] = await onSlider();
  await swipe(x - 100, y, -60, 3);
  assert.ok((await level()) < 1);
  await phone.touchscreen.tap(x, y);
  assert.ok((await level()) > 3);
});

await check("long names are shown whole", async () => {
  const names = await phone.$$eval("#groups span", (spans) => spans.map((span) => {
    const letters = new Range();
    letters.selectNodeContents(span);
    const fits = letters.getBoundingClientRect().right <= span.getBoundingClientRect().right + 1;
    return fits && span.offsetWidth <= span.closest("#groups").offsetWidth && span.textContent;
  }));
  assert.deepEqual(names.sort(), Array.from({ length: 8 }, (_, i) => `${STEM}${i + 1}`));
});

await check("upright or on its side, nothing covers the panel or its close button", async () => {
  for (const [width, height] of [[568, 320], [640, 460], [320, 568]]) {
    await phone.setViewportSize({ width, height });
    await phone.locator("#panel").evaluate((panel) => (panel.scrollTop = panel.scrollHeight));
    await drawn(phone);
    const [screen, ...cards] =
      await Promise.all(["canvas", "#panel", "#legend", "footer"].map(boxOf));
    for (const [i, card] of cards.entries())
      assert.ok(holds(screen, card) && !overlap(card, cards[(i + 1) % 3]), `${width}: card ${i}`);
    assert.ok(cards[0].height > 200 && (await scrolled()) > 0);
    assert.ok(holds(cards[0], await boxOf("summary")));
  }
  await tapToRead(phone, 160, 330);
  assert.ok(!overlap(await boxOf("#reading"), await boxOf("#marker")));
  const { right, top } = await boxOf("#panel");
  await phone.touchscreen.tap(right - 30, top + 25);
  await drawn(phone);
  assert.ok(!(await phone.isVisible("#groups")));
});

await phone.close();
