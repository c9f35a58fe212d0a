#!/usr/bin/env python3
"""Measures reading: against Assimp, and how time and memory grow with the input.

Usage: bench/reading.py BUILD_FOLDER

Needs Debian's assimp-utils. The scenes are generated. Times are the least CPU time of a few runs.
"""

import json
import math
import random
import resource
import struct
import subprocess
import sys
import tempfile
from array import array
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

RUNS = 3
Scene = Callable[[int], Iterator[str]]


def terrain(triangles: int) -> Iterator[str]:
    side = round(math.sqrt(triangles / 2)) + 1
    for row in range(side):
        for column in range(side):
            height = math.sin(row / 9) * math.cos(column / 7) / 10
            yield f"v {column / 100:.6f} {height:.6f} {row / 100:.6f}"
    for row in range(side - 1):
        for first in range(row * side + 1, (row + 1) * side):
            yield f"f {first} {first + side} {first + 1}"
            yield f"f {first + 1} {first + side} {first + side + 1}"


def smoothed_terrain(triangles: int) -> Iterator[str]:
    yield "s 1"
    yield from terrain(triangles)


def coincident_faces(count: int) -> Iterator[str]:
    yield "s 1\nv 0 0 0\nv 1 0 0\nv 0 1 0"
    yield from ["f 1 2 3"] * count


def named_faces(count: int) -> Iterator[str]:
    yield "v 0 0 0\nv 1 0 0\nv 0 1 0"
    yield from (f"o part{i}\nusemtl paint{i}\nf 1 2 3" for i in range(count))


def one_face(outline: Iterable[tuple[float, float]]) -> Iterator[str]:
    """Tilts the outline, so that no axis is special."""
    vertices = [
        f"v {0.8 * x - 0.6 * y:.9f} {0.36 * x + 0.48 * y:.9f} {0.48 * x + 0.64 * y:.9f}"
        for x, y in outline
    ]
    yield from vertices
    yield "f " + " ".join(str(i + 1) for i in range(len(vertices)))


def polar_face(corners: int, radius: Callable[[int], float]) -> Iterator[str]:
    polar = ((100 * radius(i), math.tau * i / corners) for i in range(corners))
    return one_face((r * math.cos(angle), r * math.sin(angle)) for r, angle in polar)


def disc(corners: int) -> Iterator[str]:
    return polar_face(corners, lambda _: 1)


def star(corners: int) -> Iterator[str]:
    return polar_face(corners, lambda i: 1 + i % 2)


def ragged_star(corners: int) -> Iterator[str]:
    generator = random.Random(1)
    return polar_face(corners, lambda _: generator.uniform(1, 2))


def comb(corners: int) -> Iterator[str]:
    teeth = [(corners // 2 - (i + 1) // 2, 100 if i % 4 < 2 else 1) for i in range(corners)]
    return one_face([(0, 0), (corners // 2, 0), *teeth])


def spiral(corners: int) -> Iterator[str]:
    def arm(offset: float) -> list[tuple[float, float]]:
        angles = [10 + i / 20 for i in range(corners // 2)]
        return [((a + offset) * math.cos(a), (a + offset) * math.sin(a)) for a in angles]

    return one_face(arm(3) + arm(0)[::-1])


def write(path: Path, lines: Iterator[str]) -> Path:
    with path.open("w") as file:
        file.writelines(line + "\n" for line in lines)
    return path


def write_glb(path: Path, triangles: int) -> Path:
    """The terrain, with normals and texture coordinates as an exporter would give it."""
    side = round(math.sqrt(triangles / 2)) + 1
    positions, normals, uvs, indices = array("f"), array("f"), array("f"), array("I")
    for row in range(side):
        for column in range(side):
            height = math.sin(row / 9) * math.cos(column / 7) / 10
            positions.extend((column / 100, height, row / 100))
            normals.extend((0, 1, 0))
            uvs.extend((column / side, row / side))
    for row in range(side - 1):
        for at in range(row * side, (row + 1) * side - 1):
            indices.extend((at, at + side, at + 1, at + 1, at + side, at + side + 1))
    binary, views = b"", []
    for part in (positions.tobytes(), normals.tobytes(), uvs.tobytes(), indices.tobytes()):
        views.append({"buffer": 0, "byteOffset": len(binary), "byteLength": len(part)})
        binary += part
    vertex = {"componentType": 5126, "count": side * side}
    bounds = {end.__name__: [end(positions[axis::3]) for axis in range(3)] for end in (min, max)}
    attributes = {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "rotation": [0, 0.6, 0, 0.8]}],
        "meshes": [{"primitives": [{"attributes": attributes, "indices": 3}]}],
        "accessors": [
            {"bufferView": 0, "type": "VEC3", **vertex, **bounds},
            {"bufferView": 1, "type": "VEC3", **vertex},
            {"bufferView": 2, "type": "VEC2", **vertex},
            {"bufferView": 3, "type": "SCALAR", "componentType": 5125, "count": len(indices)},
        ],
        "bufferViews": views,
        "buffers": [{"byteLength": len(binary)}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    head = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(binary), len(text), b"JSON")
    path.write_bytes(head + text + struct.pack("<I4s", len(binary), b"BIN") + binary)
    return path


def kiln_cost(build: Path, scene: Path) -> tuple[float, float]:
    """CPU seconds and peak bytes."""
    command = [build / "bench_reading", scene]
    runs = [subprocess.check_output(command).split() for _ in range(RUNS)]
    return min((float(seconds), float(memory)) for seconds, memory in runs)


def assimp_seconds(scene: Path) -> float:
    """A raw import, with no post-processing."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(["assimp", "info", scene, "--raw"], check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(build: Path, name: str, size: int, make: Callable[[int], Path]) -> bool:
    """Prints a row, and says whether its targets held. Assimp reads the terrains."""
    small_seconds, small_memory = kiln_cost(build, make(size // 10))
    path = make(size)
    seconds, memory = kiln_cost(build, path)
    row = f"{name:17}{size:9}{seconds:7.3f}{memory / 2**20:7.1f}"
    row += f"{seconds / small_seconds:10.1f}{memory / small_memory:12.1f}"
    held = seconds <= 20 * small_seconds and memory <= 12 * small_memory
    if "terrain" in name:
        share = seconds / min(assimp_seconds(path) for _ in range(RUNS))
        row += f"{share:18.2f}"
        held &= share <= 1
    print(row, flush=True)
    return held


def main(build: Path, folder: Path) -> bool:
    subprocess.run(["cmake", "--build", build, "--target", "bench_reading"], check=True)
    scenes: list[tuple[Scene, int]] = [(terrain, 2_000_000), (smoothed_terrain, 2_000_000)]
    for scene in (coincident_faces, named_faces, disc, star, ragged_star, comb, spiral):
        scenes.append((scene, 100_000))
    print("scene                 size  CPU s    MiB  time x10  memory x10  of Assimp's time")
    held = measure(build, "terrain_glb", 2_000_000, lambda n: write_glb(folder / "a.glb", n))
    for scene, size in scenes:
        held &= measure(build, scene.__name__, size, lambda n: write(folder / "a.obj", scene(n)))
    print("The targets are 20, 12 and 1:", "all held." if held else "some were missed.")
    return held


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(Path(sys.argv[1]).resolve(), Path(folder)) else 1)
