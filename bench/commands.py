#!/usr/bin/python3
"""Times every command, output format and main library call, on three sizes of input.

Usage: bench/commands.py BUILD_FOLDER [PATTERN]

The inputs are halls with skylights, columns and lamps: a tiny one, a usual one, and one with ten
times the usual's bays and triangles. Each row gives CPU seconds and peak MiB for the three, and how
much the last grew. PATTERN is a regular expression that chooses rows. The whole is slow, mostly
for path tracing.
"""

import calendar
import math
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import town
from bake import measure

# Bays, and the rings of each of a bay's vases.
SIZES = {"tiny": (1, 0), "usual": (3, 45), "tenfold": (30, 45)}
BAY, HEIGHT = 6.0, 4.0
VIEW = "--eye 0.5,1.6,0.5 --look-at 6,1,5"

# The saved solution, which most of these read, is made by the first.
COMMANDS = [
    "bake hall.obj -o hall.kiln",
    "bake hall.obj -o out.glb --quality draft",
    "bake hall.obj -o out.kiln --quality draft --light-groups",
    "bake hall.obj --quality draft --verify",
    "check hall.obj",
    "check hall.kiln",
    *(f"bake hall.kiln -o out.{kind}" for kind in ("glb", "gltf", "ply", "obj", "html")),
    "bake hall.kiln -o out.glb --compress",
    "bake hall.kiln -o out.glb --pass ao",
    "bake hall.kiln -o out.glb --lightmap 1024",
    "bake hall.kiln -o out.glb --lightmap 1024 --light-only --directional",
    "bake hall.kiln -o out.glb --light-probes 1",
    "bake hall.kiln -o out.glb --reflection-probes rooms",
    f"render hall.obj -o out.png {VIEW}",
    f"render hall.kiln -o out.png {VIEW}",
    *(f"render hall.kiln -o out.{kind} {VIEW} --quality draft" for kind in ("png", "jpg", "exr")),
    *(f"render hall.obj -o out.png {VIEW} --method {method} --quality draft"
      for method in ("path", "whitted", "raster")),
    "animate hall.kiln -o frames --turntable 8 --size 320x180",
    "probe hall.obj --points points.csv -o out.csv",
    "probe hall.obj --points points.csv -o out.csv --method path",
    "probe hall.kiln --grid 0.8,1 -o out.csv -o out.png -o out.html",
    "daylight hall.obj --grid 0.8,1 --weather year.epw -o out.csv -o out.html",
    "view-factors hall.obj -o out.csv",
]

Cost = tuple[float, float]


def write_hall(path: Path, bays: int, rings: int) -> None:
    path.with_suffix(".mtl").write_text(
        "".join(f"newmtl {name}\n{body}\n" for name, body in town.MATERIALS.items()))
    length = bays * BAY
    with path.open("w") as out:
        out.write("mtllib hall.mtl\n")
        town.box(out, "floor", (-0.2, -0.2, -0.2), (length + 0.4, 0.2, BAY + 0.4))
        for z in (-0.2, BAY):
            town.box(out, "plaster", (0, 0, z), (length, HEIGHT, 0.2))
        for x in (-0.2, length):
            town.box(out, "plaster", (x, 0, -0.2), (0.2, HEIGHT, BAY + 0.4))
        for x in (bay * BAY for bay in range(bays)):
            town.box(out, "plaster", (x, HEIGHT, 0), (BAY - 1, 0.2, BAY))
            town.box(out, "lamp", (x + 2, HEIGHT - 0.4, 2.8), (1.2, 0.05, 0.3))
            town.box(out, "wood", (x + 4, 0, 3.5), (0.5, HEIGHT, 0.5))
            for i in range(4 * (rings > 0)):
                town.box(out, "cloth", (x + 1 + 1.2 * i, 0, 5), (0.6, 0.9, 0.6))
                town.vase(out, (x + 1.3 + 1.2 * i, 0.9, 5.3), 0.6, rings)


def write_weather(path: Path) -> None:
    """A year at 45 degrees north, in which every third day is overcast."""
    rows = ["LOCATION,Nowhere,,,,0,45,0,0,0", "DESIGN CONDITIONS,0", "TYPICAL/EXTREME PERIODS,0",
            "GROUND TEMPERATURES,0", "HOLIDAYS/DAYLIGHT SAVINGS,No,0,0,0", "COMMENTS 1,",
            "COMMENTS 2,", "DATA PERIODS,1,1,Data,Friday,1/1,12/31"]
    for month in range(1, 13):
        for day in range(1, calendar.monthrange(2027, month)[1] + 1):
            for hour in range(1, 25):
                height = max(math.cos((hour - 12.5) * math.pi / 9), 0) * (abs(hour - 12.5) < 4.5)
                direct, diffuse = 700 * height * (day % 3 > 0), 150 * height
                rows.append(f"2027,{month},{day},{hour},0,?,10,5,70,101300,0,0,300,"
                            f"{diffuse + direct * height / 2:.0f},{direct:.0f},{diffuse:.0f}"
                            + ",0" * 19)
    path.write_text("\n".join(rows) + "\n")


def write_inputs(folder: Path, bays: int, rings: int) -> None:
    folder.mkdir()
    write_hall(folder / "hall.obj", bays, rings)
    (folder / "points.csv").write_text(
        "".join(f"{(i + 0.5) * BAY / 14} 0.8 2 0 1 0\n" for i in range(14 * bays)))
    write_weather(folder / "year.epw")


def print_row(name: str, costs: list[Cost]) -> None:
    cells = "".join(f"{seconds:8.2f} s{memory:6.0f} MiB" for seconds, memory in costs)
    usual, large = costs[1:]
    print(f"{cells}  x{large[0] / max(usual[0], 1e-3):<5.1f} x{large[1] / max(usual[1], 1):<5.1f} "
          f"{name.replace(VIEW, '').strip()}", flush=True)


def time_command(kiln: Path, command: str, folder: Path) -> Cost:
    os.chdir(folder)
    seconds, _, memory = measure(
        ["/bin/sh", "-c", 'exec "$@" --quiet >/dev/null', "sh", str(kiln), *command.split()])
    return seconds, memory


def time_calls(program: Path, folder: Path) -> dict[str, Cost]:
    lines = subprocess.check_output([program, "hall.obj", "out.kiln"], cwd=folder, text=True)
    return {name: (float(seconds), float(memory))
            for name, seconds, memory in map(str.split, lines.splitlines())}


def main(build: Path, pattern: str, scratch: Path) -> None:
    folders = [scratch / name for name in SIZES]
    for folder in folders:
        write_inputs(folder, *SIZES[folder.name])
    print("".join(f"{name:>20}" for name in SIZES) + "  growth")
    chosen = [command for command in COMMANDS[1:] if re.search(pattern, command)]
    if re.search(pattern, COMMANDS[0]) or any("hall.kiln" in command for command in chosen):
        chosen.insert(0, COMMANDS[0])
    for command in chosen:
        print_row(command, [time_command(build / "kiln", command, folder) for folder in folders])
    if re.search(pattern, "library"):
        calls = [time_calls(build / "bench_calls", folder) for folder in folders]
        for name in calls[0]:
            print_row(f"{name}, at draft quality", [costs[name] for costs in calls])


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]).resolve(), "".join(sys.argv[2:]), Path(temporary))
