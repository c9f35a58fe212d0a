#!/usr/bin/env python3
"""Hands 2,000 instances of one mesh back with a lightmap.

Usage: bench/hand_back.py KILN [OPTION...]

Crates stand on a ground, once as nodes and once as GPU instances. They must come back as one mesh
beside the ground's, each with a tile that overlaps no other. The OPTIONs go to `kiln bake`.
"""

import json
import struct
import sys
import tempfile
from base64 import b64encode
from pathlib import Path
from typing import Any

from instances import measure

COLUMNS, ROWS, SIZE = 50, 40, 1024
PLACES = [(2.0 * (i % COLUMNS), 0.0, 2.0 * (i // COLUMNS)) for i in range(COLUMNS * ROWS)]
CORNERS = [(i & 1, i >> 1 & 1, i >> 2) for i in range(8)]
CRATE = [CORNERS[int(i)] for i in "021123456576014154263367042246135375"]
GROUND = [(-2, 0, -2), (-2, 0, 2 * ROWS), (2 * COLUMNS, 0, 2 * ROWS),
          (-2, 0, -2), (2 * COLUMNS, 0, 2 * ROWS), (2 * COLUMNS, 0, -2)]


def document(on_gpu: bool) -> dict[str, Any]:
    arrays: list[Any] = [CRATE, GROUND, PLACES]
    blobs = [b"".join(struct.pack("<3f", *point) for point in array) for array in arrays]
    instancing = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 2}}}
    crates: list[Any] = [{"mesh": 0, "translation": place} for place in PLACES]
    return {
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": len(blob), "uri": "data:;base64," + b64encode(blob).decode()}
                    for blob in blobs],
        "bufferViews": [{"buffer": i, "byteLength": len(blob)} for i, blob in enumerate(blobs)],
        "accessors": [{"bufferView": i, "componentType": 5126, "type": "VEC3", "count": len(array)}
                      for i, array in enumerate(arrays)],
        "meshes": [{"primitives": [{"attributes": {"POSITION": i}}]} for i in range(2)],
        "nodes": [{"mesh": 1}, *([{"mesh": 0, "extensions": instancing}] if on_gpu else crates)],
    }


def tiles_of(nodes: list[Any]) -> list[list[int]]:
    """Left, top, width and height, in texels."""
    tiles = []
    for node in nodes:
        light = node["extras"]["lightmap"]
        pair = light["offset"], light["scale"]
        for offset, scale in zip(*pair) if "extensions" in node else [pair]:
            tiles.append([round(SIZE * value) for value in offset + scale])
    return tiles


def main(kiln: Path, options: list[str], scratch: Path) -> bool:
    held = True
    print("job                   CPU s  wall s   MiB")
    for on_gpu in (False, True):
        (scratch / "in.gltf").write_text(json.dumps(document(on_gpu)))
        status, _, _ = measure("GPU instances" if on_gpu else "nodes", kiln, "bake",
                               scratch / "in.gltf", f"--lightmap={SIZE}", "--light-only",
                               "--quality=draft", *options, "-o", scratch / "out.gltf")
        if status:
            return False
        back = json.loads((scratch / "out.gltf").read_text())
        tiles = tiles_of(back["nodes"])
        texels = [(top + y) * SIZE + left + x for left, top, width, height in tiles
                  for y in range(height) for x in range(width)]
        print(f"  {len(back['meshes'])} meshes in {back['buffers'][0]['byteLength']} bytes, and",
              f"{len(tiles)} tiles on {len(texels) / SIZE ** 2:.0%} of the page")
        held &= len(back["meshes"]) == 2 and len(tiles) == len(PLACES) + 1
        held &= len(set(texels)) == len(texels)
    print("One mesh, and a tile for each instance:", "held." if held else "missed.")
    return held


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(Path(sys.argv[1]).resolve(), sys.argv[2:], Path(folder)) else 1)
