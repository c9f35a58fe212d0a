#!/usr/bin/env python3
"""Measures `kiln view-factors` on closed models, whose rows must sum to 1.

Usage: bench/view_factors.py KILN ROOMS_FOLDER

Each OBJ file in the folder is run face by face, at three tolerances. Then generated rooms with a
ball in them show how the time grows with the triangles of one group. Times are CPU seconds on one
thread, with reading and writing.
"""

import json
import math
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

TARGET = 2e-4  # for the worst row at the default tolerance


def room_with_ball(rings: int) -> Iterator[str]:
    """The ball stands on the floor, and has about 4 rings^2 triangles."""
    yield from (f"v {i & 1} {i >> 1 & 1} {i >> 2}" for i in range(8))
    for i, wall in enumerate(["1 2 4 3", "5 7 8 6", "1 5 6 2", "3 4 8 7", "1 3 7 5", "2 6 8 4"]):
        yield f"g wall{i}\nf {wall}"
    yield "g ball"
    around = 2 * rings
    for ring in range(rings + 1):
        radius = 0.3 * math.sin(math.pi * ring / rings)
        z = 0.3 - 0.3 * math.cos(math.pi * ring / rings)
        for angle in (math.tau * i / around for i in range(around)):
            x, y = 0.4 + radius * math.cos(angle), 0.5 + radius * math.sin(angle)
            yield f"v {x:.9f} {y:.9f} {z:.9f}"
    for first in range(9, 9 + rings * around, around):
        for i in range(around):
            a, b = first + i, first + (i + 1) % around
            yield f"f {a} {b} {b + around} {a + around}"


def measure(kiln: Path, scene: Path, scratch: Path, *options: str) -> float:
    """Prints a row, and returns the worst row's error."""
    report = scratch / "report.json"
    outputs = ["-o", str(scratch / "factors.csv"), "--report", str(report)]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(
        [kiln, "view-factors", scene, *outputs, "--threads", "1", "--quiet", *options], check=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    facts = json.loads(report.read_text())
    error = abs(float(facts["worst_row_sum"]) - 1)
    row = f"{scene.stem:12}{facts['surfaces']:9}{facts['tolerance']:11.0e}"
    print(f"{row}{error:11.1e}{seconds:8.2f}", flush=True)
    return error


def main(kiln: Path, rooms: Path, scratch: Path) -> bool:
    print("model        surfaces  tolerance  worst row   CPU s")
    errors = []
    for room in sorted(rooms.glob("*.obj"), key=lambda path: path.stat().st_size):
        measure(kiln, room, scratch, "--per-face", "--tolerance", "1e-3")
        errors.append(measure(kiln, room, scratch, "--per-face"))
        measure(kiln, room, scratch, "--per-face", "--tolerance", "3e-5")
    for rings in (12, 24, 48):
        scene = scratch / f"ball{4 * rings * rings}.obj"
        scene.write_text("\n".join(room_with_ball(rings)) + "\n")
        errors.append(measure(kiln, scene, scratch))
    held = max(errors) <= TARGET
    print(f"The target at the default tolerance is {TARGET}:", "held." if held else "missed.")
    return held


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]), Path(folder)) else 1)
