// Runs Khronos's validator on the glTF and GLB files given, and fails on any error or warning.
import { readFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
// @ts-expect-error: the package has no types
import validator from "gltf-validator";

for (const path of process.argv.slice(2)) {
  const { issues } = await validator.validateBytes(await readFile(path), {
    maxIssues: 0,
    externalResourceFunction: (/** @type {string} */ uri) =>
      readFile(new URL(uri, pathToFileURL(path))),
  });
  const faults = issues.messages.filter((/** @type {{severity: number}} */ it) => it.severity < 2);
  for (const { code, pointer, message } of faults.slice(0, 20))
    console.log(`${path}: ${code} at ${pointer}: ${message}`);
  console.log(`${path}: ${issues.numErrors} errors, ${issues.numWarnings} warnings`);
  if (issues.numErrors || issues.numWarnings) process.exitCode = 1;
}
