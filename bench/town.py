#!/usr/bin/python3
"""Makes a town of furnished, lamplit rooms, and measures how a bake grows with it.

Usage: bench/town.py make OUT.obj TRIANGLES [LAMPS_PER_ROOM]
       bench/town.py measure KILN TRIANGLES

`measure` bakes a town of that size and one of a tenth of it, and then one small town with 1 and
with 100 lamps in each room.
"""

import math
import random
import sys
import tempfile
from pathlib import Path
from typing import TextIO

from bake import measure

Point = tuple[float, float, float]
ROOM, HEIGHT, WALL = 5.0, 2.7, 0.15
ROOMS_PER_HOUSE, STREET = 4, 6.0
TRIANGLES_PER_ROOM = 10_000  # nearly all in its round things
MATERIALS = {"plaster": "Kd 0.75 0.72 0.68", "floor": "Kd 0.45 0.3 0.18", "wood": "Kd 0.3 0.18 0.1",
             "cloth": "Kd 0.15 0.3 0.55", "china": "Kd 0.8 0.8 0.8", "ground": "Kd 0.2 0.25 0.15",
             "lamp": "Kd 0\nKe 60 52 40"}


def box(out: TextIO, material: str, low: Point, size: Point) -> None:
    out.write(f"usemtl {material}\ns off\n")
    for corner in range(8):
        x, y, z = (low[axis] + size[axis] * (corner >> axis & 1) for axis in range(3))
        out.write(f"v {x:.4f} {y:.4f} {z:.4f}\n")
    for face in ("0462", "1375", "0154", "2673", "0231", "4576"):
        out.write("f " + " ".join(str(int(corner) - 8) for corner in face) + "\n")


def vase(out: TextIO, base: Point, height: float, rings: int = 35) -> None:
    out.write("usemtl china\ns 1\n")
    for ring in range(rings + 1):
        radius = height * (0.2 + 0.1 * math.sin(5 * ring / rings)) * (0 < ring < rings)
        for step in range(rings):
            angle = math.tau * step / rings
            out.write(f"v {base[0] + radius * math.cos(angle):.4f} "
                      f"{base[1] + height * min(max(ring - 1, 0) / (rings - 2), 1):.4f} "
                      f"{base[2] - radius * math.sin(angle):.4f}\n")
        for step in range(rings * (ring > 0)):
            a, b = step - rings, (step + 1) % rings - rings
            out.write(f"f {a - rings} {b - rings} {b} {a}\n")


def wall_with_door(out: TextIO, x: float, z: float, along_x: bool) -> None:
    for start, length, bottom in ((0, 2, 0), (2, 1, 2.1), (3, ROOM - 3, 0)):
        low = (x + start, bottom, z) if along_x else (x, bottom, z + start)
        size = (length, HEIGHT - bottom, WALL) if along_x else (WALL, HEIGHT - bottom, length)
        box(out, "plaster", low, size)


def furnish(out: TextIO, x: float, z: float, lamps: int) -> None:
    left, back = x + random.uniform(0.6, 2), z + random.uniform(0.6, 1.5)
    box(out, "wood", (left, 0.7, back), (1.6, 0.05, 0.9))
    for leg in range(4):
        box(out, "wood", (left + 1.5 * (leg % 2), 0, back + 0.8 * (leg // 2)), (0.1, 0.7, 0.1))
    box(out, "cloth", (x + 3.4, 0, z + 3.1), (1.3, 0.45, 1.7))
    for i in range(4):
        vase(out, (left + 0.2 + 0.4 * i, 0.75, back + 0.45), random.uniform(0.2, 0.5))
    side = 0.4 / math.sqrt(lamps)
    out.write("usemtl lamp\ns off\n")
    for _ in range(lamps):
        u, v = x + random.uniform(1, 4), z + random.uniform(1, 4)
        for du, dv in ((0, 0), (side, 0), (side, side), (0, side)):
            out.write(f"v {u + du:.4f} {HEIGHT - 0.1} {v + dv:.4f}\n")
        out.write("f -4 -3 -2 -1\n")


def house(out: TextIO, x: float, z: float, lamps: int) -> None:
    width = 2 * ROOM + WALL
    box(out, "floor", (x, -0.1, z), (width, 0.1, width))
    box(out, "plaster", (x, HEIGHT, z), (width, 0.2, width))
    for line in range(3):
        for part in range(2):
            wall_with_door(out, x + part * ROOM, z + line * ROOM, True)
            wall_with_door(out, x + line * ROOM, z + part * ROOM, False)
    for room in range(ROOMS_PER_HOUSE):
        furnish(out, x + room % 2 * ROOM, z + room // 2 * ROOM, lamps)


def make(path: Path, triangles: int, lamps: int = 4) -> None:
    random.seed(1)
    houses = max(round(triangles / TRIANGLES_PER_ROOM / ROOMS_PER_HOUSE), 1)
    across, pitch = math.ceil(math.sqrt(houses)), 2 * ROOM + STREET
    path.with_suffix(".mtl").write_text(
        "".join(f"newmtl {name}\n{body}\n" for name, body in MATERIALS.items()))
    with path.open("w") as out:
        out.write(f"mtllib {path.with_suffix('.mtl').name}\no ground\n")
        width = across * pitch + STREET
        box(out, "ground", (-STREET, -0.3, -STREET), (width, 0.2, width))
        for index in range(houses):
            out.write(f"o house{index}\n")
            house(out, index % across * pitch, index // across * pitch, lamps)


def bake_town(kiln: str, triangles: int, lamps: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        make(Path(scratch, "town.obj"), triangles, lamps)
        cpu, wall, memory = measure([kiln, "bake", f"{scratch}/town.obj", "--quiet",
                                     "-o", f"{scratch}/town.ply"])
    print(f"{triangles:,} triangles, {lamps} lamps a room: {cpu:.0f} CPU s, {wall:.0f} s, "
          f"{memory:,.0f} MiB", flush=True)
    return cpu


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["make"] and len(arguments) in (3, 4):
        make(Path(arguments[1]), *map(int, arguments[2:]))
    elif arguments[:1] == ["measure"] and len(arguments) == 3:
        kiln, triangles = arguments[1], int(arguments[2])
        few, many = bake_town(kiln, 40_000, 1), bake_town(kiln, 40_000, 100)
        print(f"a hundred times the lamps cost {many / few:.1f} times as much")
        small, large = bake_town(kiln, triangles // 10, 4), bake_town(kiln, triangles, 4)
        print(f"ten times the triangles cost {large / small:.1f} times as much")
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(sys.argv[1:])
