#!/usr/bin/python3
"""Measures `kiln render` on about 2,000 fixed pixels of a 1280x720 picture.

Usage: bench/stills.py KILN DATA_FOLDER agreement|speed [--keep FOLDER] [--only VIEW] [--truth N]

`agreement` gives the default method's error against `--method path`.
`speed` compares its CPU time, solve included, with that of Blender Cycles at equal error, and
times a second view from the saved solution. Cycles renders a few samples per pixel; its time is
scaled to Kiln's error by the 1/sqrt(samples) law. Neither uses a denoiser.

The truth is the mean of two path-traced pictures, and half their difference shows its own noise,
which is part of every error printed. --truth multiplies its samples; with --keep, later runs reuse
it.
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

STRIDE = 21
CYCLES_SAMPLES = 4
MOST_ERROR, LEAST_SPEEDUP = 5, 10


@dataclass
class View:
    scene: str
    camera: str
    light: str
    path_samples: int  # for each half of the truth


BOX = "--eye 0,0.8,2.4 --look-at 0,0.75,0 --fov 40"
VIEWS = {
    "agreement": {
        "sphere": View("scenes/cornell/CornellBox-Sphere.obj", BOX, "", 8192),
        "water": View("scenes/cornell/CornellBox-Water.obj", BOX, "", 4096),
        "living-room": View(
            "scenes/living-room/living-room.obj",
            "--eye 5.105,0.731,-2.318 --look-at 4.143,0.805,-2.054 --fov 58.7", "--sky 1", 4096),
        "sibenik": View(
            "scenes/sibenik/sibenik.obj",
            "--eye -12,-11.3,0.7 --look-at 0,-10,0 --fov 60", "", 4096),
    },
    "speed": {
        "ajar": View(
            "bench/ajar/scene.obj",
            "--eye 4.054,1.616,-2.307 --look-at 3.064,1.584,-2.444 --fov 36", "", 4096),
        "sponza": View(
            "bench/sponza/scene.obj", "--eye 11,2,0 --look-at 0,3.5,0 --fov 60",
            "--sky 0.6,0.75,1.0 --sun 0.35,1,0.22 --sun-irradiance 9,8.2,7", 8192),
    },
}


def read_pfm(path: Path) -> Pixels:
    _, size, _, body = path.read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    return np.frombuffer(body, "<f4").reshape(height, width, 3)[::-1].astype(np.float64)


def fixed_pixels(picture: Pixels) -> Pixels:
    """Those that --stride renders."""
    rows, columns = (
        np.minimum(np.arange(0, size, STRIDE) + STRIDE // 2, size - 1)
        for size in picture.shape[:2])
    return np.asarray(picture[rows][:, columns])


def mean_error(found: Pixels, truth: Pixels) -> float:
    """In percent. A pixel's error is its worst channel over the brighter of the two values, plus a
    tenth of the median. Pixels that are black in both are left out."""
    brighter = np.maximum(found.max(2), truth.max(2))
    lit = brighter > 0
    floor = 0.1 * np.median(truth.max(2)[lit])
    return float(100 * np.mean(np.abs(found - truth).max(2)[lit] / (brighter[lit] + floor)))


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

    def render(self, view: View, output: Path, *options: str) -> float:
        return cpu_seconds(self.kiln, "render", self.data / view.scene, "--quiet", "-o", output,
                           *view.camera.split(), *view.light.split(), *options)

    def truth(self, name: str, view: View) -> tuple[Pixels, float]:
        halves = []
        for seed in (1, 2):
            path = self.folder / f"{name}-path-{view.path_samples}-{seed}.pfm"
            if not path.exists():
                self.render(view, path, "--method=path", f"--stride={STRIDE}", f"--seed={seed}",
                            f"--samples={view.path_samples}")
            halves.append(read_pfm(path))
        return (halves[0] + halves[1]) / 2, mean_error(halves[0], halves[1]) / 2

    def still(self, name: str, view: View) -> tuple[Pixels, float, float]:
        """Returns the truth, and the default method's error and time."""
        truth, noise = self.truth(name, view)
        path = self.folder / f"{name}.pfm"
        seconds = self.render(view, path, "-o", str(path.with_suffix(".png")))
        found = fixed_pixels(read_pfm(path))
        error, bias = mean_error(found, truth), 100 * np.nanmedian(
            found.sum(2) / np.where(truth.sum(2) > 0, truth.sum(2), np.nan) - 1)
        print(f"{name}: mean error {error:.2f}%, median bias {bias:+.1f}%, {seconds:.1f} CPU s; "
              f"the truth's own noise is {noise:.2f}%", flush=True)
        return truth, error, seconds

    def agreement(self, name: str, view: View) -> bool:
        return self.still(name, view)[1] <= MOST_ERROR

    def cycles(self, name: str, view: View) -> tuple[Pixels, float]:
        path = self.folder / f"{name}-cycles.npz"
        script = Path(__file__).with_name("cycles_still.py")
        subprocess.run(
            ["blender", "-b", "--factory-startup", "--python-exit-code", "1", "-P", str(script),
             "--", str(self.data / view.scene), str(path), str(CYCLES_SAMPLES),
             *(view.camera + " " + view.light).split()],
            check=True, stdout=subprocess.DEVNULL, env={"PATH": "/usr/bin:/bin"})
        with np.load(path) as saved:
            return fixed_pixels(saved["picture"]), float(saved["seconds"])

    def speed(self, name: str, view: View) -> bool:
        truth, error, seconds = self.still(name, view)
        picture, peer_seconds = self.cycles(name, view)
        peer_error = mean_error(picture, truth)
        ratio = peer_seconds * (peer_error / error) ** 2 / seconds
        print(f"  Cycles: {peer_error:.1f}% in {peer_seconds:.1f} CPU s at {CYCLES_SAMPLES} "
              f"samples, so {ratio:.0f} times Kiln's time at equal error", flush=True)
        saved = self.folder / f"{name}.kiln"
        cpu_seconds(self.kiln, "bake", self.data / view.scene, "-q", "-o", saved,
                    *view.light.split())
        again = cpu_seconds(self.kiln, "render", saved, "-q", "-o", saved.with_suffix(".png"),
                            *view.camera.split())
        print(f"  from the saved solution: {again:.1f} CPU s", flush=True)
        return ratio >= LEAST_SPEEDUP


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kiln", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("suite", choices=VIEWS)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--truth", type=int, default=1)
    parser.add_argument("--only", action="append")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.kiln.resolve(), arguments.data, arguments.keep or Path(scratch))
        bench.folder.mkdir(exist_ok=True)
        measure = bench.speed if arguments.suite == "speed" else bench.agreement
        held = [measure(name, replace(view, path_samples=view.path_samples * arguments.truth))
                for name, view in VIEWS[arguments.suite].items()
                if not arguments.only or name in arguments.only]
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
