#!/usr/bin/python3
"""Measures bakes: error, time and peak memory.

Usage: bench/bake.py KILN DATA_FOLDER [--verify] [--scene FOLDER]... [KILN_OPTION]...

DATA_FOLDER has tools/score.py, and the scenes under bench/. A scene is a folder with scene.obj,
lighting.txt and probes.tsv. --verify bakes again with Kiln's own check at the same probes, and
compares the error that it states.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def measure(command: list[str]) -> tuple[float, float, float]:
    """Returns CPU seconds, wall seconds and peak resident MiB."""
    start = time.monotonic()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return usage.ru_utime + usage.ru_stime, time.monotonic() - start, usage.ru_maxrss / 1024


def words_of(*command: object) -> list[str]:
    environment = {"PATH": "/usr/bin:/bin", "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.check_output([str(word) for word in command], text=True,
                                   stderr=subprocess.DEVNULL, env=environment).split()


def after(words: list[str], label: str) -> float:
    last = len(words) - 1 - words[::-1].index(label)
    return float(words[last + 1].rstrip("%"))


def verdict(bake: list[str], scene: Path, scratch: Path, scored: float) -> str:
    points, summary = scratch / "points.txt", scratch / "report.json"
    rows = (scene / "probes.tsv").read_text().splitlines()
    points.write_text("".join(" ".join(row.split()[:6]) + "\n" for row in rows))
    cpu, _, _ = measure([*bake, "--verify-points", str(points), "--report", str(summary)])
    found = json.loads(summary.read_text())["verify"]
    return (f"; --verify states {found['mean_error']:.2%} with noise {found['noise']:.2%} at "
            f"{found['points']} points in {cpu:.0f} CPU s: "
            f"{100 * found['mean_error'] / scored:.2f} of the score")


def report(arguments: argparse.Namespace, options: list[str], scene: Path, ply: Path) -> None:
    tools = arguments.data / "tools"
    lighting = (scene / "lighting.txt").read_text().split()
    bake = [arguments.kiln, "bake", str(scene / "scene.obj"), *lighting, *options, "--quiet"]
    cpu, wall, memory = measure([*bake, "-o", str(ply)])
    score = words_of("python3", tools / "score.py", ply, scene / "probes.tsv")
    error = after(score, "mean")
    line = (f"{scene.name}: error {error:.2f}%, bias {after(score, 'bias'):+.2f}%, "
            f"{after(score, 'triangles'):,.0f} triangles, {cpu:.1f} CPU s, {wall:.1f} s, "
            f"{memory:.0f} MiB")
    if arguments.verify:
        line += verdict(bake, scene, ply.parent, error)
    print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__, allow_abbrev=False)
    parser.add_argument("kiln")
    parser.add_argument("data", type=Path)
    parser.add_argument("--verify", action="store_true")
    parser.add_argument("--scene", type=Path, action="append")
    arguments, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        for scene in arguments.scene or sorted(arguments.data.glob("bench/*/")):
            report(arguments, options, scene, Path(scratch, "baked.ply"))


if __name__ == "__main__":
    main()
