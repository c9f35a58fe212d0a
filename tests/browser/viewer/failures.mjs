// What a person is told when the scene cannot be shown.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { check, difference, faults, folder, newPage, open, page, picture } from "./support.mjs";
import { urlOf, write } from "./support.mjs";

const whole = readFileSync(join(folder, "room.html"), "utf8");
const payload = whole.indexOf('id="payload"'), script = whole.indexOf('<script type="module">');

async function awaitMessage(on, text) {
  await on.locator("#status").getByText(text).waitFor();
  assert.ok(!(await on.isVisible("#home")));
}

async function openAs(html, message) {
  write("broken.html", html);
  await page.goto(urlOf("broken.html"));
  await awaitMessage(page, message);
  faults.length = 0;
}

const afterRunning = (code) => whole.replace("<canvas", `<script>${code}</script><canvas`);

await check("a lost context is explained, and the scene comes back with it", async () => {
  const start = await open("room.html");
  const graphics = await page.evaluateHandle(() =>
    document.querySelector("canvas").getContext("webgl2").getExtension("WEBGL_lose_context"));
  await graphics.evaluate((context) => context.loseContext());
  await awaitMessage(page, "close other tabs and reload");
  await graphics.evaluate((context) => context.restoreContext());
  await page.locator("#status").waitFor({ state: "hidden" });
  assert.equal(difference(await picture(page), start), 0);

  await graphics.evaluate((context) => context.loseContext());
  await page.getByRole("button", { name: "Reload" }).click();
  await page.locator("#home").waitFor();
  assert.equal(difference(await picture(page), start), 0);
});

await check("so is a context that is lost while the page opens", () =>
  openAs(afterRunning(`WebGL2RenderingContext.prototype.compileShader = function () {
    this.getExtension("WEBGL_lose_context")?.loseContext();
  }`), "close other tabs and reload"));

await check("a file that is cut short or damaged says so", async () => {
  for (const length of [payload - 500, (payload + script) / 2, whole.length - 500])
    await openAs(whole.slice(0, length), "This file is incomplete");
  await openAs(whole.slice(0, script - 400) + whole.slice(script - 200), "this file is damaged");
});

await check("so does a download that breaks off", async () => {
  const server = createServer((_, response) => {
    response.writeHead(200, { "content-type": "text/html", "content-length": whole.length });
    response.write(whole.slice(0, (payload + script) / 2));
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  const online = await newPage();
  try {
    await online.clock.install();
    await online.goto(`http://127.0.0.1:${server.address().port}/`, { waitUntil: "commit" });
    await online.locator("#payload").waitFor({ state: "attached" });
    server.closeAllConnections();
    await online.clock.fastForward(6000);
    await awaitMessage(online, /has not all arrived|This file is incomplete/);
  } finally {
    await online.close();
    server.close();
    faults.length = 0;
  }
});

await check("an old browser is told what it takes", async () => {
  await openAs(afterRunning("delete window.DecompressionStream"), "too old");
  await openAs(whole.replace("class Viewer", "syntax unknown"), "too old");
  await openAs(afterRunning("HTMLCanvasElement.prototype.getContext = () => null"),
    "Turn on hardware acceleration");
});
