#!/usr/bin/python3
"""Measures `kiln render` against `--method path`, on fixed pixels of a 1280x720 picture.

Usage: bench/stills.py KILN DATA_FOLDER [--keep FOLDER] [--only VIEW] [--truth N] [--stride N]

The truth is the mean of two path-traced pictures, and half their difference shows its own noise,
which is part of every error printed. --truth multiplies its samples, and a smaller --stride gives
it more pixels. With --keep, later runs reuse it.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import numpy.typing as npt

Pixels = npt.NDArray[np.float64]

MOST_ERROR = 5


@dataclass
class View:
    scene: str
    camera: str
    light: str
    path_samples: int  # for each half of the truth


BOX = "--eye 0,0.8,2.4 --look-at 0,0.75,0 --fov 40"
VIEWS = {
    "sphere": View("scenes/cornell/CornellBox-Sphere.obj", BOX, "", 8192),
    "water": View("scenes/cornell/CornellBox-Water.obj", BOX, "", 4096),
    "living-room": View(
        "scenes/living-room/living-room.obj",
        "--eye 5.105,0.731,-2.318 --look-at 4.143,0.805,-2.054 --fov 58.7", "--sky 1", 16384),
    "sibenik": View(
        "scenes/sibenik/sibenik.obj",
        "--eye -12,-11.3,0.7 --look-at 0,-10,0 --fov 60", "", 65536),
    "ajar": View(
        "bench/ajar/scene.obj",
        "--eye 4.054,1.616,-2.307 --look-at 3.064,1.584,-2.444 --fov 36", "", 16384),
    "sponza": View(
        "bench/sponza/scene.obj", "--eye 11,2,0 --look-at 0,3.5,0 --fov 60",
        "--sky 0.6,0.75,1.0 --sun 0.35,1,0.22 --sun-irradiance 9,8.2,7", 8192),
}


def read_pfm(path: Path) -> Pixels:
    _, size, _, body = path.read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    return np.frombuffer(body, "<f4").reshape(height, width, 3)[::-1].astype(np.float64)


def fixed_pixels(picture: Pixels, stride: int) -> Pixels:
    """Those that --stride renders."""
    rows, columns = (
        np.minimum(np.arange(0, size, stride) + stride // 2, size - 1)
        for size in picture.shape[:2])
    return np.asarray(picture[rows][:, columns])


def pixel_errors(found: Pixels, truth: Pixels) -> Pixels:
    """In percent. A pixel's error is its worst channel over the brighter of the two values, plus a
    tenth of the median. It is NaN if the pixel is black in both."""
    brighter = np.maximum(found.max(2), truth.max(2))
    lit = brighter > 0
    floor = 0.1 * np.median(truth.max(2)[lit])
    return np.where(lit, 100 * np.abs(found - truth).max(2) / (brighter + floor), np.nan)


def cpu_seconds(*command: str | Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


@dataclass
class Bench:
    kiln: Path
    data: Path
    folder: Path
    stride: int
    size: str = "1280x720"

    def render(self, view: View, output: Path, *options: str) -> float:
        return cpu_seconds(self.kiln, "render", self.data / view.scene, "--quiet", "-o", output,
                           f"--size={self.size}", *view.camera.split(), *view.light.split(),
                           *options)

    def truth(self, name: str, view: View) -> tuple[Pixels, Pixels]:
        """The fixed pixels, and the error that each has by its own noise."""
        halves = []
        for seed in (1, 2):
            path = self.folder / f"{name}-{self.size}-{self.stride}-{view.path_samples}-{seed}.pfm"
            if not path.exists():
                self.render(view, path, "--method=path", f"--stride={self.stride}",
                            f"--seed={seed}", f"--samples={view.path_samples}")
            halves.append(read_pfm(path))
        return (halves[0] + halves[1]) / 2, pixel_errors(halves[0], halves[1]) / 2

    def still(self, name: str, view: View) -> tuple[Pixels, float]:
        """The fixed pixels by the default method, and its CPU time with the solve."""
        path = self.folder / f"{name}.pfm"
        seconds = self.render(view, path, "-o", str(path.with_suffix(".png")))
        return fixed_pixels(read_pfm(path), self.stride), seconds

    def agrees(self, name: str, view: View) -> bool:
        truth, noise = self.truth(name, view)
        found, seconds = self.still(name, view)
        error = float(np.nanmean(pixel_errors(found, truth)))
        bias = np.nanmedian(found.sum(2) / np.where(truth.sum(2) > 0, truth.sum(2), np.nan) - 1)
        print(f"{name}: mean error {error:.2f}%, median bias {bias:+.1%}, {seconds:.1f} CPU s; "
              f"the truth's own noise is {np.nanmean(noise):.2f}%", flush=True)
        return error <= MOST_ERROR


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("kiln", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--truth", type=int, default=1)
    parser.add_argument("--stride", type=int, default=42)
    parser.add_argument("--only", action="append", choices=VIEWS)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.kiln.resolve(), arguments.data, arguments.keep or Path(scratch),
                      arguments.stride)
        bench.folder.mkdir(exist_ok=True)
        held = [bench.agrees(name, replace(view, path_samples=view.path_samples * arguments.truth))
                for name, view in VIEWS.items() if not arguments.only or name in arguments.only]
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
