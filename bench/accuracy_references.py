#!/usr/bin/python3
"""Remakes the path-traced values in tests/data/accuracy, which tests/accuracy holds bakes to.

Usage: bench/accuracy_references.py KILN [NAME]...

The points are those that eyes all over a room see, on faces that are flat and do not glow. A scene
needs new values only when its files change. All three take about three CPU minutes.
"""

import io
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np

sys.dont_write_bytecode = True
from sweep_model import Array, Frame, Material, Model, unit, vector  # noqa: E402

ROOT = Path(__file__).resolve().parent.parent
LAMPS = ("lamp", "lamp_shade", "bulb", "globe")


@dataclass
class Scene:
    path: str
    options: list[str]
    eyes: tuple[Array, Array]  # the corners of a box of free air
    least_x: float  # of the points
    points: int
    paths: int


SCENES = {
    "box": Scene("tests/data/accuracy/box.obj", [],
                 (vector(-0.8, 0.7, 0.1), vector(0.8, 1.6, 0.9)), -2, 200, 1 << 15),
    "door": Scene("tests/data/accuracy/door.obj", [],
                  (vector(0.9, 0.9, -1.2), vector(2.7, 2, 1.2)), 0, 100, 1 << 17),
    "room": Scene("examples/room/room.obj", ["--daylight"],
                  (vector(-1.8, 0.9, -1.1), vector(2, 2, 1.8)), -3, 150, 3 << 15),
}


def read_obj(path: Path) -> Model:
    plain, unscored = (Material(vector(0, 0, 0), is_scored=flag) for flag in (True, False))
    model = Model(Frame(np.eye(3), 1, 6, "y"), materials={"plain": plain, "unscored": unscored})
    vertices, material = [], ""
    for keyword, *words in filter(None, map(str.split, path.read_text().splitlines())):
        if keyword == "v":
            vertices.append(vector(*map(float, words)))
        elif keyword == "usemtl":
            material = words[0]
        elif keyword == "f":
            is_smooth = words[0].count("/") == 2
            model.face("unscored" if is_smooth or material in LAMPS else "plain",
                       [vertices[int(word.split("/")[0]) - 1] for word in words])
    return model


def choose_points(scene: Scene) -> Array:
    random, (low, high), count = Random(1), scene.eyes, 2 * scene.points
    eyes = low + (high - low) * [[random.random() for _ in range(3)] for _ in range(count)]
    directions = unit(np.array([[random.gauss(0, 1) for _ in range(3)] for _ in range(count)]))
    hits = read_obj(ROOT / scene.path).cast(eyes, directions)
    rows = np.hstack([eyes + hits.distances[:, None] * directions, hits.normals]).round(6) + 0
    is_kept = np.isfinite(hits.distances) & [material.is_scored for material in hits.materials]
    return np.asarray(rows[is_kept & (rows[:, 0] > scene.least_x)][:scene.points])


def remake(kiln: str, name: str, scene: Scene) -> None:
    with tempfile.NamedTemporaryFile(suffix=".txt") as points:
        np.savetxt(points.name, choose_points(scene))
        table = subprocess.check_output(
            [kiln, "probe", ROOT / scene.path, *scene.options, "--points", points.name, "--method",
             "path", "--samples", str(scene.paths), "-o", "/dev/stdout", "--quiet"], text=True)
    rows = np.loadtxt(io.StringIO(table), delimiter=",", skiprows=1)
    noise = rows[:, 10] / rows[:, 9]
    summary = (f"{' '.join([scene.path, *scene.options])}: {scene.paths} paths from each point; "
               f"the noise is {noise.mean():.2%} on average and {noise.max():.1%} at most")
    np.savetxt(ROOT / f"tests/data/accuracy/{name}.tsv", np.column_stack([rows[:, :9], noise]),
               ["%.7g"] * 6 + ["%.5g"] * 3 + ["%.2g"], "\t",
               header=f"{summary}\nx y z nx ny nz, the irradiance, and its relative standard error")
    print(summary)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for chosen in sys.argv[2:] or SCENES:
        remake(sys.argv[1], chosen, SCENES[chosen])
