#!/usr/bin/python3
"""Measures what a second core gains, by the clock, as a thread and as an MPI rank.

Usage: bench/scaling.py KILN SCENE_FOLDER threads|ranks [--rounds N] [KILN_OPTION]...

The folder has scene.obj and lighting.txt. Each round bakes on one core, then on two, then twice at
once on one each. The last shows how much the machine's cores slow each other, which no program can
win back. The medians of the rounds' ratios are printed. Nothing else may be running.
"""

import argparse
import filecmp
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MPIRUN = ["mpirun", "--mca", "pml", "ob1", "--mca", "btl", "self,vader", "-n", "2"]


def seconds(*commands: list[str]) -> float:
    """Runs them side by side."""
    start = time.monotonic()
    processes = [subprocess.Popen(command) for command in commands]
    if any([process.wait() for process in processes]):
        sys.exit("a bake failed")
    return time.monotonic() - start


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__, allow_abbrev=False)
    parser.add_argument("kiln")
    parser.add_argument("scene", type=Path)
    parser.add_argument("way", choices=("threads", "ranks"))
    parser.add_argument("--rounds", type=int, default=5)
    arguments, options = parser.parse_known_args()
    bake = [arguments.kiln, "bake", str(arguments.scene / "scene.obj"), "--quiet", *options,
            *(arguments.scene / "lighting.txt").read_text().split()]
    mpirun = MPIRUN + ["--allow-run-as-root"] * (os.geteuid() == 0)
    shared = {"threads": [*bake, "--threads=2"],
              "ranks": [*mpirun, *bake, "--threads=1"]}[arguments.way]
    gains, ceilings = [], []
    with tempfile.TemporaryDirectory() as scratch:
        first, second = f"{scratch}/first.ply", f"{scratch}/second.ply"
        alone = [*bake, "--threads=1", "-o"]
        for _ in range(arguments.rounds):
            one, two = seconds([*alone, first]), seconds([*shared, "-o", second])
            if not filecmp.cmp(first, second, shallow=False):
                sys.exit("the results differ")
            both = seconds([*alone, first], [*alone, second])
            gains.append(one / two)
            ceilings.append(2 * one / both)
            print(f"one core {one:.2f} s, two {two:.2f} s, two bakes at once {both:.2f} s",
                  flush=True)
    gain = statistics.median(gains)
    print(f"two {arguments.way}: the same bytes, {gain:.2f} times as fast ({100 / gain:.0f}% of "
          f"the time); two separate bakes gain {statistics.median(ceilings):.2f}")


if __name__ == "__main__":
    main()
