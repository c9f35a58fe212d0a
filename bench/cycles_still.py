"""Renders a diffuse OBJ scene at 1280x720 with Cycles, for bench/stills.py.

Usage: blender -b --factory-startup -P cycles_still.py -- SCENE OUT.npz SAMPLES [OPTION VALUE]...

The options are Kiln's, for the camera, sky and sun. Cycles gets the same problem: all bounces, a
box filter, lamps that emit from the front, and no clamping, adaptive sampling or denoising. The
time saved is that of the samples alone: a render of one sample is taken off as the set-up.
"""

import math
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import bpy  # type: ignore[import]
import mathutils  # type: ignore[import]
import numpy as np

WIDTH, HEIGHT = 1280, 720


def lines_of(path: Path) -> list[list[str]]:
    return [line.split() for line in path.read_text().splitlines() if line.strip()]


def add_material(mesh: Any, name: str, albedo: Iterable[float], emission: Iterable[float]) -> Any:
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    mesh.materials.append(material)
    tree = material.node_tree
    tree.nodes.clear()
    diffuse, output = (
        tree.nodes.new("ShaderNode" + kind) for kind in ("BsdfDiffuse", "OutputMaterial"))
    tree.links.new(diffuse.outputs[0], output.inputs[0])
    diffuse.inputs[0].default_value = (*albedo, 1)
    if any(emission):
        geometry, lamp, front, total = (
            tree.nodes.new("ShaderNode" + kind)
            for kind in ("NewGeometry", "Emission", "MixShader", "AddShader"))
        lamp.inputs[0].default_value = (*emission, 1)
        for source, target in ((geometry.outputs["Backfacing"], front.inputs[0]),
                               (lamp.outputs[0], front.inputs[1]),
                               (front.outputs[0], total.inputs[0]),
                               (diffuse.outputs[0], total.inputs[1]),
                               (total.outputs[0], output.inputs[0])):
            tree.links.new(source, target)
    return material


def add_materials(path: Path, mesh: Any) -> None:
    materials: dict[str, dict[str, list[float]]] = {}
    for key, *values in lines_of(path):
        if key == "newmtl":
            colors = materials[values[0]] = {"Ke": [0, 0, 0]}
        elif key in ("Kd", "Ke"):
            colors[key] = [float(value) for value in values]
    for name, colors in materials.items():
        add_material(mesh, name, colors["Kd"], colors["Ke"])


def add_object(name: str, data: Any) -> Any:
    added = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(added)
    return added


def add_mesh(path: Path) -> None:
    mesh = bpy.data.meshes.new("scene")
    add_materials(path.with_suffix(".mtl"), mesh)
    positions, faces, slots, slot = [], [], [], 0
    for key, *values in lines_of(path):
        if key == "v":
            positions.append([float(value) for value in values])
        elif key == "usemtl":
            slot = mesh.materials.find(values[0])
        elif key == "f":
            faces.append([int(value) - 1 for value in values])
            slots.append(slot)
    mesh.from_pydata(positions, [], faces)
    mesh.polygons.foreach_set("material_index", slots)
    add_object("scene", mesh)


def add_camera(eye: list[float], target: list[float], fov: float) -> None:
    lens = bpy.data.cameras.new("camera")
    lens.sensor_fit, lens.clip_start = "VERTICAL", 1e-3
    lens.angle_y = math.radians(fov)
    back = (mathutils.Vector(eye) - mathutils.Vector(target)).normalized()
    right = mathutils.Vector((0, 1, 0)).cross(back).normalized()
    camera = bpy.context.scene.camera = add_object("camera", lens)
    camera.location = eye
    camera.rotation_euler = mathutils.Matrix(
        (right, back.cross(right), back)).transposed().to_euler()


def add_daylight(options: dict[str, list[float]]) -> None:
    if "--sky" in options:
        world = bpy.context.scene.world = bpy.data.worlds.new("sky")
        world.use_nodes = True
        world.node_tree.nodes["Background"].inputs[0].default_value = (*options["--sky"], 1)
    if "--sun" in options:
        light = bpy.data.lights.new("sun", "SUN")
        light.energy, light.angle = max(options["--sun-irradiance"]), math.radians(0.53)
        light.color = [value / light.energy for value in options["--sun-irradiance"]]
        turn = mathutils.Vector(options["--sun"]).to_track_quat("Z", "Y")
        add_object("sun", light).rotation_euler = turn.to_euler()


def trace_plainly() -> None:
    bpy.context.scene.render.engine = "CYCLES"
    cycles = bpy.context.scene.cycles
    cycles.max_bounces = cycles.diffuse_bounces = 64
    cycles.sample_clamp_indirect = cycles.light_sampling_threshold = 0
    cycles.use_adaptive_sampling = cycles.use_denoising = False


def timed_render(samples: int) -> float:
    bpy.context.scene.cycles.samples = samples
    start = time.process_time()
    bpy.ops.render.render(write_still=True)
    return time.process_time() - start


def main(source: str, output: str, samples: str, *words: str) -> None:
    options = {name: [float(number) for number in value.split(",")]
               for name, value in zip(words[::2], words[1::2])}
    bpy.ops.wm.read_factory_settings(use_empty=True)
    add_mesh(Path(source))
    add_camera(options["--eye"], options["--look-at"], options["--fov"][0])
    add_daylight(options)
    render, cycles = bpy.context.scene.render, bpy.context.scene.cycles
    render.resolution_x, render.resolution_y = WIDTH, HEIGHT
    render.image_settings.file_format, render.image_settings.color_depth = "OPEN_EXR", "32"
    render.filepath = str(Path(output).resolve().with_suffix(".exr"))
    trace_plainly()
    cycles.pixel_filter_type, cycles.filter_width = "BOX", 1
    count = int(samples)
    first = timed_render(1)
    seconds = (timed_render(count) - first) * count / (count - 1)
    pixels = np.zeros(4 * WIDTH * HEIGHT, np.float32)
    bpy.data.images.load(render.filepath).pixels.foreach_get(pixels)
    np.savez(output, picture=pixels.reshape(HEIGHT, WIDTH, 4)[::-1, :, :3], seconds=seconds)


if __name__ == "__main__":
    main(*sys.argv[sys.argv.index("--") + 1:])
