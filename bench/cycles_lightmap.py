"""Bakes a lightmap of a lamp-lit mesh with Cycles, for bench/lightmaps.py.

Usage: blender -b --factory-startup -P cycles_lightmap.py -- MESH.npz OUT.npz SIZE SAMPLES

Cycles gets the mesh and its UVs for free, all bounces, and no clamping, adaptive sampling or
denoising. The time saved is that of the samples alone: a bake of one is taken off as the set-up.
"""

import sys
import time
from pathlib import Path
from typing import Any

import bpy  # type: ignore[import]
import numpy as np

sys.path.insert(0, str(Path(__file__).parent))
from cycles_still import add_material, add_object, trace_plainly  # noqa: E402


def add_mesh(given: Any, image: Any) -> None:
    """The backs of sheets lie on their fronts, and Cycles would take one for the other's roof."""
    corners = given["corners"]
    _, first = np.unique(np.sort(corners, axis=1).reshape(-1, 9), axis=0, return_index=True)
    fronts = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    fronts /= np.maximum(np.linalg.norm(fronts, axis=1, keepdims=True), 1e-300)
    lift = np.full(len(corners), 2e-5 * np.ptp(corners.reshape(-1, 3), axis=0).max())
    lift[first] = 0
    mesh = bpy.data.meshes.new("scene")
    mesh.from_pydata((corners + (lift[:, None] * fronts)[:, None]).reshape(-1, 3).tolist(), [],
                     np.arange(3 * len(corners)).reshape(-1, 3).tolist())
    mesh.uv_layers.new().data.foreach_set("uv", given["uvs"].ravel())
    colors, slots = np.unique(
        np.hstack([given["albedo"], given["emission"]]), axis=0, return_inverse=True)
    for color in colors:
        nodes = add_material(mesh, "surface", color[:3], color[3:]).node_tree.nodes
        nodes.active = nodes.new("ShaderNodeTexImage")
        nodes.active.image = image
    mesh.polygons.foreach_set("material_index", slots)
    target = bpy.context.view_layer.objects.active = add_object("scene", mesh)
    target.select_set(True)


def timed_bake(samples: int) -> float:
    bpy.context.scene.cycles.samples = samples
    start = time.process_time()
    bpy.ops.object.bake(type="DIFFUSE", pass_filter={"DIRECT", "INDIRECT"}, margin=4,
                        margin_type="EXTEND")
    return time.process_time() - start


def main(source: str, output: str, size_text: str, samples: str) -> None:
    size, count = int(size_text), int(samples)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    trace_plainly()
    image = bpy.data.images.new("lightmap", size, size, float_buffer=True)
    with np.load(source) as given:
        add_mesh(given, image)
    first = timed_bake(1)
    seconds = (timed_bake(count) - first) * count / (count - 1)
    pixels = np.zeros(4 * size * size, np.float32)
    image.pixels.foreach_get(pixels)
    np.savez(output, page=pixels.reshape(size, size, 4)[:, :, :3], seconds=seconds)


main(*sys.argv[sys.argv.index("--") + 1:])
