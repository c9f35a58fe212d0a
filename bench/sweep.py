#!/usr/bin/python3
"""Bakes generated scenes with default options, and compares each room with path tracing.

Usage: bench/sweep.py KILN SEEDS... [--jobs N] [--keep DIR] [--cache DIR] [--retrace] [--verify]
                      [--most-paths N] [--cpu-limit SECONDS] [--memory SIZE]

SEEDS are numbers and ranges, as in 7 100-299. A seed fails if its bake fails, takes over 30 CPU
seconds or 500 MiB, or leaves a room's mean over 3% off beyond twice the reference's standard error.
The exit status is then 1. A room marked ~ has a reference too noisy to show a fault of that size.

--keep DIR    leaves each scene in DIR/SEED: house.scene, with the cameras room1 and so on
--cache DIR   holds the references, by a digest of the scene; by default sweep-cache beside KILN
--retrace     renews them, as is needed after a change to the path tracer, the readers or repairs
--verify      runs --verify on each bake, and compares the error that the bake states with that one
--most-paths  from each point of a room that stays over 1% of noise; 1024 by default
--cpu-limit   ends a bake after 30 CPU seconds, or as many as given; --memory is 1G by default
"""

import argparse
import hashlib
import itertools
import json
import multiprocessing
import os
import resource
import sys
import tempfile
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

sys.dont_write_bytecode = True
from sweep_generator import Points, Scene, generate  # noqa: E402
from sweep_scorer import Bake, Reference, RoomScore, mean_error, score_room  # noqa: E402

MOST_DEVIATION, MOST_SECONDS, MOST_MEBIBYTES, STATED_FACTOR = 0.03, 30, 500, 1.5
# A room's mean takes few paths from many points; the error at points takes many from few.
ROOM_NOISE, FIRST_PATHS = 0.01, 128
ERROR_POINTS, ERROR_PATHS = 36, 8192


class Failure(Exception):
    pass


@dataclass
class Result:
    seed: int
    parts: str
    failure: str = ""
    seconds: float = 0
    mebibytes: float = 0
    rooms: list[RoomScore] = field(default_factory=list)
    error: tuple[float, float] = (0, 0)  # at points, and the reference's noise there
    stated: float | None = None
    verified: float | None = None

    @property
    def excess(self) -> float:
        return max((room.excess for room in self.rooms), default=0)

    @property
    def holds(self) -> bool:
        return (not self.failure and self.excess <= MOST_DEVIATION and
                self.seconds <= MOST_SECONDS and self.mebibytes <= MOST_MEBIBYTES)


@dataclass
class Trial:
    options: argparse.Namespace
    scene: Scene
    folder: Path
    content: bytes  # of the scene's files

    def run(self, cpu_limit: int, *words: object) -> tuple[float, float]:
        """Runs Kiln, and returns its CPU seconds and peak resident MiB."""
        log = self.folder / "messages.txt"
        command = [str(word) for word in (self.options.kiln, *words, "--quiet", "--memory",
                                          self.options.memory)]
        to_log = (os.POSIX_SPAWN_OPEN, 2, log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
        child = os.posix_spawn(command[0], command, {**os.environ, "OMP_WAIT_POLICY": "passive"},
                               file_actions=[to_log])
        resource.prlimit(child, resource.RLIMIT_CPU, (cpu_limit, cpu_limit))
        _, status, usage = os.wait4(child, 0)
        seconds = usage.ru_utime + usage.ru_stime
        if os.WIFSIGNALED(status):
            raise Failure(f"{words[0]} got signal {os.WTERMSIG(status)} at {seconds:.0f} CPU s")
        if status:
            raise Failure(log.read_text().splitlines()[-1])
        return seconds, usage.ru_maxrss / 1024

    def trace(self, points: Points, name: str, paths: int) -> Reference:
        frame, table = self.scene.model.frame, self.folder / f"{name}.tsv"
        rows = np.hstack([frame.to_file(points.sensors), frame.direction(points.normals)])
        np.savetxt(table, rows, "%.12g", "\t")
        digest = hashlib.sha256(self.content + table.read_bytes()).hexdigest()[:24]
        cached = self.options.cache / f"{digest}-{paths}.csv"
        if self.options.retrace or not cached.exists():
            self.run(300, "probe", self.folder / "reference.scene", "--points", table, "--method",
                     "path", "--samples", paths, "--seed", paths, "-o", cached)
        return Reference.of(np.loadtxt(cached, delimiter=",", skiprows=1), points.albedos)

    def trace_room(self, number: int) -> Reference:
        paths, most = FIRST_PATHS, self.options.most_paths
        while True:
            reference = self.trace(self.scene.rooms[number], f"room{number + 1}", paths)
            if reference.total > 0 and (reference.total_noise <= ROOM_NOISE or paths >= most):
                return reference
            if paths >= most:
                raise Failure(f"path tracing finds no light in room {number + 1}")
            needed = paths * (reference.total_noise / ROOM_NOISE)**2 or most
            paths = min(2**int(np.ceil(np.log2(1.5 * needed))), most)

    def score(self, result: Result) -> None:
        ply, report = self.folder / "baked.ply", self.folder / "report.json"
        rooms = self.scene.rooms
        saved = self.folder / "baked.kiln"
        bake = ["bake", self.folder / "house.scene", "--report", report,
                *["-o", saved] * self.options.verify]
        # A PLY file otherwise holds one side of a sheet. The solve is the same.
        result.seconds, result.mebibytes = self.run(self.options.cpu_limit, *bake, "--two-sided",
                                                    "-o", ply)
        result.stated = json.loads(report.read_text()).get("error", {}).get("mean")
        baked = Bake(ply, self.scene.model.frame)
        result.rooms = [score_room(baked, points, self.trace_room(number))
                        for number, points in enumerate(rooms)]
        few = Points(**{name: np.vstack([vars(room)[name][:ERROR_POINTS // len(rooms)]
                                         for room in rooms]) for name in vars(rooms[0])})
        result.error = mean_error(baked, few, self.trace(few, "few", ERROR_PATHS))
        if self.options.verify:
            self.run(600, "bake", saved, "--report", report, "--verify")
            result.verified = json.loads(report.read_text())["verify"]["mean_error"]


def try_seed(options: argparse.Namespace, seed: int) -> Result:
    scene = generate(seed)
    result = Result(seed, " ".join(scene.model.parts))
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep / str(seed) if options.keep else Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        try:
            Trial(options, scene, folder, scene.model.write(folder)).score(result)
        except Failure as failure:
            result.failure = str(failure)
    return result


def is_noisy(room: RoomScore) -> bool:
    return 2 * room.noise > MOST_DEVIATION


def describe(result: Result) -> str:
    rooms = " ".join(f"{'~' * is_noisy(room)}{100 * room.deviation:+.1f}±{room.noise:.1%}" +
                     (f" ({room.missing} missing)" if room.missing else "")
                     for room in result.rooms)
    figures = result.failure or (f"rooms {rooms}, points {result.error[0]:.1%} (noise "
                                 f"{result.error[1]:.1%}), {result.seconds:.1f} s, "
                                 f"{result.mebibytes:.0f} MiB")
    for name, value in ("stated", result.stated), ("verified", result.verified):
        figures += "" if value is None else f", {name} {value:.2%}"
    return f"{result.seed:4} {'ok  ' if result.holds else 'FAIL'} {figures} | {result.parts}"


def summarise(results: list[Result]) -> None:
    failed = " ".join(str(result.seed) for result in results if not result.holds)
    rooms = [room for result in results for room in result.rooms]
    print(f"\n{sum(result.holds for result in results)} of {len(results)} seeds hold" +
          (failed and f"; these fail: {failed}"))
    print(f"{sum(room.excess > MOST_DEVIATION for room in rooms)} of {len(rooms)} rooms are off; "
          f"{sum(map(is_noisy, rooms))} have a noisy reference")
    scored = [result for result in results if result.rooms]
    for title, style, values in (
            ("room beyond noise", ".1%", [result.excess for result in scored]),
            ("error at points", ".1%", [result.error[0] for result in scored]),
            ("CPU seconds", ".1f", [result.seconds for result in scored]),
            ("MiB", ".0f", [result.mebibytes for result in scored])):
        worst = sorted(zip(values, (result.seed for result in scored)), reverse=True)[:5]
        print(f"worst {title}:", ", ".join(f"{x:{style}} (seed {seed})" for x, seed in worst))
    if pairs := [(result.stated, result.verified) for result in results
                 if result.stated is not None and result.verified is not None]:
        close = sum(max(pair) <= STATED_FACTOR * min(pair) for pair in pairs)
        print(f"the stated error is within a factor of {STATED_FACTOR} on {close} of {len(pairs)}")


def seed_range(text: str) -> range:
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)


def main() -> int:
    parser = argparse.ArgumentParser(usage=str(__doc__).replace("%", "%%"), allow_abbrev=False)
    parser.add_argument("kiln", type=Path)
    parser.add_argument("seeds", type=seed_range, nargs="+")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--retrace", action="store_true")
    parser.add_argument("--verify", action="store_true")
    parser.add_argument("--most-paths", type=int, default=1024)
    parser.add_argument("--cpu-limit", type=int, default=MOST_SECONDS)
    parser.add_argument("--memory", default="1G")
    options = parser.parse_args()
    options.cache = options.cache or options.kiln.parent / "sweep-cache"
    options.cache.mkdir(parents=True, exist_ok=True)
    results = []
    # A child's peak memory starts at its parent's, so each seed gets a fresh, small process.
    with multiprocessing.Pool(options.jobs, maxtasksperchild=1) as pool:
        for result in pool.imap(partial(try_seed, options), itertools.chain(*options.seeds)):
            print(describe(result), flush=True)
            results.append(result)
    summarise(results)
    return 0 if all(result.holds for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
