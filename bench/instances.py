#!/usr/bin/env python3
"""Measures instancing, and how soon a scene file that never ends is stopped.

Usage: bench/instances.py KILN [PICTURE]

A mesh of 10,000 triangles is placed 100, 1,000 and 10,000 times, and path traced. The largest
scene is then given to `kiln bake`, which must refuse it. PICTURE keeps the last picture.
"""

import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

MOST_MEBIBYTES = 500
MOST_SECONDS = 5

FIELD = """
local knot, side = mesh { "knot.obj" }, math.ceil(math.sqrt(COUNT))
scene = { objects = { plane {} }, camera = { {-4, 9, -4}, {12, 0, 12} } }
for i = 0, COUNT - 1 do
  scene.objects[i + 2] = group {
    knot, translate = {3 * (i % side), 1.3, 3 * (i // side)}, rotate = {360 * math.random(), i, 0},
    material = { color = {0.8, 0.2 + 0.6 * math.random(), 0.2} } }
end
"""

ENDLESS = {
    "loop": "while true do end",
    "long strings": "s = ('x'):rep(65000) a, b = s .. 1, s .. 1 while a <= b do end",
    "memory": "l = {} while true do l = { l } end",
    "shifted list": "l = {} for i = 1, 2e6 do l[i] = i end while true do table.insert(l, 1, 0) end",
    "doubling groups": "g = {} for i = 1, 60 do g = { g, g } end scene = { objects = g }",
    "slow to compile": "x = " + "x or " * 1000000 + "x",
}


def knotted_ring(around: int = 100, across: int = 50) -> Iterator[str]:
    for i in range(around):
        u = math.tau * i / around
        for v in (math.tau * k / across for k in range(across)):
            radius, height = 1 + 0.25 * math.cos(v), 0.25 * math.sin(v) + 0.3 * math.sin(3 * u)
            yield f"v {radius * math.cos(u):.6f} {height:.6f} {radius * math.sin(u):.6f}"
    yield "s 1"
    for i in range(around):
        for k in range(across):
            corners = [(i, k), (i, k + 1), (i + 1, k + 1), (i + 1, k)]
            yield "f " + " ".join(str(1 + a % around * across + b % across) for a, b in corners)


def measure(label: str, *command: str | Path) -> tuple[int, float, float]:
    """Prints a row, and returns the exit status, CPU seconds and peak resident MiB."""
    start = time.monotonic()
    with subprocess.Popen([*command, "--quiet"], stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        message = process.stderr.read().strip().split(": ", 2)[-1]
        _, status, usage = os.wait4(process.pid, 0)
    seconds, mebibytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    wall = time.monotonic() - start
    print(f"{label:20}{seconds:7.2f}{wall:8.2f}{mebibytes:6.0f}  {message[:90]}", flush=True)
    return os.waitstatus_to_exitcode(status), seconds, mebibytes


def main(kiln: Path, picture: Path, scratch: Path) -> bool:
    (scratch / "knot.obj").write_text("\n".join(knotted_ring()) + "\n")
    scene = scratch / "field.scene"
    options = ["--method", "path", "--size", "640x360", "--samples", "8"]
    held = True
    print("job                   CPU s  wall s   MiB")
    for count in (100, 1000, 10000):
        scene.write_text(FIELD.replace("COUNT", str(count)))
        status, _, size = measure(f"{count} instances", kiln, "render", scene, *options,
                                  "-o", picture)
        held &= status == 0 and size < MOST_MEBIBYTES
    refused = {"bake of the same": scene.read_text(), **ENDLESS}
    for label, text in refused.items():
        scene.write_text(text)
        status, seconds, size = measure(label, kiln, "bake", scene, "-o", scratch / "out.ply")
        held &= status == 1 and seconds < MOST_SECONDS and size < MOST_MEBIBYTES
    print(f"The targets are {MOST_MEBIBYTES} MiB, and {MOST_SECONDS} s for a refusal:",
          "held." if held else "missed.")
    return held


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        kept = Path(sys.argv[2]) if len(sys.argv) == 3 else Path(folder) / "field.png"
        sys.exit(0 if main(Path(sys.argv[1]).resolve(), kept, Path(folder)) else 1)
