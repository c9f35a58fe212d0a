#!/usr/bin/env python3
"""Draws the manual's plot of each solver's residual per sweep.

Usage: bench/residual_plot.py BENCH_SOLVER ROOM.obj > docs/images/residuals.svg
"""

import math
import subprocess
import sys
from collections.abc import Iterator

LEFT, TOP, WIDTH, HEIGHT = 64, 16, 520, 240
DECADES = 6
# Each solver's label, colour and dot radius. The dense sweep's dots lie inside the sparse one's.
STYLES = {
    "plain": ("Gauss-Seidel without mixing", "#777", 2),
    "sparse": ("Gauss-Seidel, sparse rows", "#0072b2", 5),
    "dense": ("Gauss-Seidel, dense blocks", "#e69f00", 2),
    "direct": ("Direct: factors, then refinement", "#009e73", 5),
}


def text(x: float, y: float, anchor: str, words: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'


def axes(sweeps: int) -> Iterator[str]:
    for decade in range(DECADES + 1):
        y = TOP + HEIGHT * decade / DECADES
        yield f'<path d="M{LEFT} {y:.0f}h{WIDTH}" stroke="#ddd"/>'
        yield text(LEFT - 8, y + 4, "end", f"1e-{decade}" if decade else "1")
    for sweep in range(0, sweeps + 1, 10):
        yield text(LEFT + WIDTH * sweep / sweeps, TOP + HEIGHT + 18, "middle", str(sweep))
    yield text(LEFT + WIDTH / 2, TOP + HEIGHT + 36, "middle", "Sweeps")
    yield f'<g transform="rotate(-90)">{text(-TOP - HEIGHT / 2, 16, "middle", "Residual")}</g>'


def curve(row: int, name: str, residuals: list[float], sweeps: int) -> Iterator[str]:
    label, colour, radius = STYLES[name]
    points = [
        (
            LEFT + WIDTH * sweep / sweeps,
            TOP + HEIGHT * min(-math.log10(max(residual, 1e-30)) / DECADES, 1),
        )
        for sweep, residual in enumerate(residuals, 1)
    ]
    line = " ".join(f"{x:.0f},{y:.0f}" for x, y in points)
    yield f'<polyline points="{line}" fill="none" stroke="{colour}"/>'
    key = (LEFT + WIDTH - 200, TOP + 12 + 18 * row)
    dots = "".join(f"M{x:.0f} {y:.0f}h0" for x, y in [*points, key])
    yield f'<path d="{dots}" stroke="{colour}" stroke-width="{2 * radius}" stroke-linecap="round"/>'
    yield text(key[0] + 12, key[1] + 4, "start", label)


def plot(solvers: dict[str, list[float]]) -> Iterator[str]:
    sweeps = 10 * math.ceil(max(map(len, solvers.values())) / 10)
    size = f'width="{LEFT + WIDTH + 20}" height="{TOP + HEIGHT + 46}"'
    yield f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    yield f'<rect {size} fill="#fff"/>'
    yield from axes(sweeps)
    for row, (name, residuals) in enumerate(solvers.items()):
        yield from curve(row, name, residuals, sweeps)
    yield "</svg>"


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    output = subprocess.check_output([*sys.argv[1:], "--residuals"], text=True)
    rows = [line.split() for line in output.splitlines()]
    print("\n".join(plot({name: list(map(float, values)) for name, *values in rows})))
