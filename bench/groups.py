#!/usr/bin/python3
"""Measures light groups: that they add up, how fast a mix is, and what eight of them cost.

Usage: bench/groups.py KILN DATA_FOLDER
"""

import itertools
import re
import sys
import tempfile
from pathlib import Path

import numpy as np
import numpy.typing as npt

import town
from bake import measure


def radiance_of(ply: Path) -> npt.NDArray[np.float32]:
    """Radiance is the last three floats of each vertex."""
    header, body = ply.read_bytes().split(b"end_header\n", 1)
    vertices, faces = map(int, re.findall(rb"element \w+ (\d+)", header))
    rows = np.frombuffer(body[:len(body) - 13 * faces], np.uint8).reshape(vertices, -1)
    return rows[:, -12:].copy().view(np.float32)


def add_up(kiln: str, scene: Path, scratch: Path) -> None:
    saved, ply = str(scratch / "groups.kiln"), scratch / "mix.ply"
    measure([kiln, "bake", str(scene / "scene.obj"), *(scene / "lighting.txt").read_text().split(),
             "--light-groups", "-q", "-o", saved])
    mixes = []
    for options in map(str.split, ("", "--dim sun=0", "--dim sky=0")):
        seconds = measure([kiln, "bake", saved, *options, "-q", "-o", str(ply)])[0]
        print(f"export {' '.join(options)}: {seconds:.2f} CPU s")
        mixes.append(radiance_of(ply))
    gap = np.abs(mixes[1] + mixes[2] - mixes[0]) / (mixes[0] + 1e-6)
    print(f"the two differ from the whole by at most {100 * gap.max():.2g}%")


def eight_groups(kiln: str, scratch: Path) -> None:
    house, numbers = scratch / "house.obj", itertools.cycle(range(8))
    town.make(house, 40_000, 2)
    house.write_text(re.sub(r"f -4 -3 -2 -1", lambda face: f"usemtl lamp{next(numbers)}\n{face[0]}",
                            house.read_text()))
    house.with_suffix(".mtl").write_text(house.with_suffix(".mtl").read_text() + "".join(
        f"newmtl lamp{i}\n{town.MATERIALS['lamp']}\n" for i in range(8)))
    command = [kiln, "bake", str(house), "-q", "-o", str(scratch / "house.kiln")]
    plain, grouped = measure(command)[0], measure([*command, "--light-groups"])[0]
    print(f"eight groups: {grouped:.1f} CPU s, {grouped / plain:.2f} times one bake")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        add_up(sys.argv[1], Path(sys.argv[2], "bench/sponza"), Path(folder))
        eight_groups(sys.argv[1], Path(folder))
