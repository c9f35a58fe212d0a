// Serves a page that can import three.js, and the files of a model.
import { createReadStream } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const PAGE = `<script type="importmap">{"imports": {
  "three": "/tools/node_modules/three/build/three.module.js",
  "three/addons/": "/tools/node_modules/three/examples/jsm/"}}</script>`;

/**
 * Serves this folder as /tools/ and `model` as /model/, on a free loopback port.
 * @param {string} model
 */
export async function serve(model) {
  /** @type {Record<string, string>} */
  const folders = { tools: dirname(fileURLToPath(import.meta.url)), model };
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
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { url: `http://127.0.0.1:${port}/`, close: () => server.close() };
}
