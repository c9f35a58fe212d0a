// Drives the page that `kiln animate` writes, opened as a file.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launchBrowser } from "../../scripts/node/browser.js";

const SCENE = fileURLToPath(new URL("../../examples/box.scene", import.meta.url));
const OPTIONS = "--method raster --frames 16 --size 96x64 --quiet".split(" ");

const folder = mkdtempSync(join(tmpdir(), "kiln-"));
const browser = await launchBrowser();
try {
  const frames = join(folder, "a #1 <b>");
  execFileSync(process.env.KILN, ["animate", SCENE, ...OPTIONS, "-o", frames]);
  const page = await browser.newPage({ viewport: { width: 400, height: 300 } });
  const problems = [];
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  await page.goto(pathToFileURL(join(frames, "index.html")).href);

  const reach = (frame) => page.getByText(`${frame} / 16`, { exact: true }).waitFor();
  const picture = () => page.locator("canvas").screenshot();

  // It plays by itself, up to the end and round again.
  await page.getByText(/^1[3-6] \/ 16$/).waitFor();
  await page.getByText(/^[1-8] \/ 16$/).waitFor();
  await page.keyboard.press("Space");
  await page.getByRole("button", { name: "Play" }).waitFor();

  await page.getByRole("slider").fill("0");
  await reach(1);
  const first = await picture();
  await page.keyboard.press("ArrowLeft");
  await reach(16);
  assert.ok(!first.equals(await picture()));

  // A quarter of the window is a quarter of the loop.
  await page.mouse.move(300, 100);
  await page.mouse.down();
  await page.mouse.move(200, 100);
  await page.mouse.up();
  await reach(4);
  assert.ok(!first.equals(await picture()));
  await page.getByRole("slider").fill("0");
  await reach(1);
  assert.ok(first.equals(await picture()));
  assert.deepEqual(problems, []);
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
