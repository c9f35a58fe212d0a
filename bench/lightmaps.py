#!/usr/bin/python3
"""Reads lightmaps bilinearly at points whose radiance is known.

Usage: bench/lightmaps.py KILN DATA_FOLDER accuracy|cases [--only SCENE]... [--size N]

`accuracy` holds lightmaps of 2048 to the error limits of vertex colours. `cases` checks for leaks,
dark halos and seams.
"""

import argparse
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lightmap_files import Floats, Mesh, radiance_at, read_exr, read_glb
from stills import cpu_seconds

MOST_ERROR = {"cornell": 2.0, "ajar": 3.0, "sponza": 6.0}
SCENES = {"accuracy": list(MOST_ERROR),
          "cases": ["light_leak", "buried_vertex", "seams_tjunction"]}


def error_and_bias(found: Floats, truth: Floats) -> tuple[float, float]:
    """In percent. A probe's error is its worst channel over the brighter of the two values, plus a
    tenth of the median."""
    floor = 0.1 * np.median(truth.max(1))
    errors = np.abs(found - truth).max(1) / (np.maximum(found.max(1), truth.max(1)) + floor)
    signed = (found - truth).sum(1) / ((found + truth).sum(1) / 2 + floor)
    return float(100 * errors.mean()), float(100 * np.median(signed))


@dataclass
class Bench:
    kiln: Path
    data: Path
    folder: Path
    size: int

    def bake(self, scene: Path, *options: str) -> tuple[Mesh, Floats, float]:
        seconds = cpu_seconds(self.kiln, "bake", scene, *options, f"--lightmap={self.size}",
                              "--light-only", "--quiet", "-o", self.folder / "baked.glb")
        page = read_exr(self.folder / "baked-lightmap.exr")
        return read_glb(self.folder / "baked.glb"), page, seconds

    def accuracy(self, name: str) -> bool:
        source = self.data / "bench" / name
        probes = np.loadtxt(source / "probes.tsv")
        lighting = (source / "lighting.txt").read_text().split()
        mesh, page, seconds = self.bake(source / "scene.obj", *lighting)
        error, bias = error_and_bias(radiance_at(mesh, page, probes), probes[:, 6:9])
        print(f"{name} at {self.size}: mean error {error:.2f}%, bias {bias:+.2f}%, "
              f"{len(mesh.corners)} triangles, {seconds:.1f} CPU s", flush=True)
        return error <= MOST_ERROR[name] and abs(bias) <= MOST_ERROR[name] / 2

    def cases(self, name: str) -> bool:
        source = self.data / "cases" / name
        rows = np.loadtxt(source / "points.tsv")
        mesh, page, _ = self.bake(source / "scene.obj")
        found = radiance_at(mesh, page, rows)
        worst = (np.abs(found - rows[:, 6:9]).max(1) / rows[:, 9]).max()
        pairs = np.loadtxt(source / "pairs.tsv") if (source / "pairs.tsv").exists() else np.zeros(0)
        step = max((np.abs(found[int(a) - 1] - found[int(b) - 1]).max() / most
                    for a, b, most in pairs), default=0)
        print(f"{name} at {self.size}: the worst point takes {worst:.2f} of its tolerance, "
              f"the worst step {step:.2f}", flush=True)
        return bool(worst <= 1 and step <= 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kiln", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("suite", choices=SCENES)
    parser.add_argument("--only", action="append")
    parser.add_argument("--size", type=int, default=2048)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.kiln.resolve(), arguments.data, Path(scratch), arguments.size)
        measure = getattr(bench, arguments.suite)
        held = [measure(name) for name in arguments.only or SCENES[arguments.suite]]
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
