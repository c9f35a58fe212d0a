"""The part of bench/against_cycles.py that runs in Blender, on a diffuse OBJ scene of triangles.

Usage: blender -b --factory-startup -P cycles_still.py -- SCENE OUT.npz [OPTION VALUE]...

The options are Kiln's, for the size, camera, sky and sun. With --samples, Cycles renders the same
problem: all bounces, a box filter, and no clamping or adaptive sampling. It saves the passes that a
denoiser takes, and the CPU time of the render, which leaves out loading the scene. With --stride,
it saves the ambient occlusion of the pixels that Kiln renders with that option.
"""

import math
import sys
import time
from pathlib import Path
from typing import Any

import bpy  # type: ignore[import]
import numpy as np
from mathutils import Matrix, Vector, bvhtree  # type: ignore[import]

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parent))
from stills import Pixels, fixed_pixels  # noqa: E402

PASSES = {"color": "Image", "albedo": "Denoising Albedo", "normal": "Denoising Normal"}
OCCLUSION_RAYS, OCCLUSION_REACH, LIFT = 64, 0.15, 1e-4


def lines_of(path: Path) -> list[list[str]]:
    return [line.split() for line in path.read_text().splitlines() if line.strip()]


def add_materials(path: Path, mesh: Any) -> None:
    for key, *values in lines_of(path):
        if key == "newmtl":
            material = bpy.data.materials.new(values[0])
            material.use_nodes = True
            mesh.materials.append(material)
        elif key == "Kd":
            tree = material.node_tree
            diffuse = tree.nodes.new("ShaderNodeBsdfDiffuse")
            diffuse.inputs[0].default_value = (*map(float, values), 1)
            tree.links.new(diffuse.outputs[0], tree.nodes["Material Output"].inputs[0])


def add_object(name: str, data: Any) -> Any:
    added = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(added)
    return added


def add_mesh(path: Path) -> Any:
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
    return bvhtree.BVHTree.FromPolygons(positions, faces)


def add_camera(eye: list[float], target: list[float], fov: float) -> None:
    lens = bpy.data.cameras.new("camera")
    lens.sensor_fit, lens.clip_start = "VERTICAL", 1e-3
    lens.angle_y = math.radians(fov)
    back = (Vector(eye) - Vector(target)).normalized()
    right = Vector((0, 1, 0)).cross(back).normalized()
    camera = bpy.context.scene.camera = add_object("camera", lens)
    camera.location = eye
    camera.rotation_euler = Matrix((right, back.cross(right), back)).transposed().to_euler()


def add_daylight(options: dict[str, list[float]]) -> None:
    if "--sky" in options:
        world = bpy.context.scene.world = bpy.data.worlds.new("sky")
        world.use_nodes = True
        world.node_tree.nodes["Background"].inputs[0].default_value = (*options["--sky"], 1)
    if "--sun" in options:
        light = bpy.data.lights.new("sun", "SUN")
        light.energy, light.angle = max(options["--sun-irradiance"]), math.radians(0.53)
        light.color = [value / light.energy for value in options["--sun-irradiance"]]
        turn = Vector(options["--sun"]).to_track_quat("Z", "Y")
        add_object("sun", light).rotation_euler = turn.to_euler()


def render(width: int, height: int, samples: int, output: Path) -> None:
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = width, height
    cycles = scene.cycles
    cycles.samples = samples
    cycles.max_bounces = cycles.diffuse_bounces = 64
    cycles.sample_clamp_indirect = cycles.light_sampling_threshold = 0
    cycles.use_adaptive_sampling = cycles.use_denoising = False
    cycles.pixel_filter_type, cycles.filter_width = "BOX", 1
    bpy.context.view_layer.cycles.denoising_store_passes = True
    scene.use_nodes = True  # only the compositor can write passes, here as NAME0001.exr
    writer = scene.node_tree.nodes.new("CompositorNodeOutputFile")
    writer.base_path = str(output.parent)
    writer.format.file_format, writer.format.color_depth = "OPEN_EXR", "32"
    for name, socket in PASSES.items():
        scene.node_tree.links.new(scene.node_tree.nodes["Render Layers"].outputs[socket],
                                  writer.file_slots.new(name))
    start = time.process_time()
    bpy.ops.render.render()
    saved: dict[str, Any] = {"seconds": time.process_time() - start}
    for name in PASSES:
        pixels = np.zeros(4 * width * height, np.float32)
        bpy.data.images.load(str(output.with_name(f"{name}0001.exr"))).pixels.foreach_get(pixels)
        saved[name] = pixels.reshape(height, width, 4)[::-1, :, :3]
    np.savez(output, **saved)


def occlusion_seen(tree: Any, eye: Any, direction: Any) -> float:
    """The share of a cosine-weighted spiral of short rays that meet a surface."""
    point, normal, _, _ = tree.ray_cast(eye, direction.normalized())
    if point is None:
        return 0
    normal *= -math.copysign(1, normal.dot(direction))
    turn, blocked = normal.to_track_quat("Z", "Y"), 0
    for i in range(OCCLUSION_RAYS):
        radius, angle = math.sqrt((i + 0.5) / OCCLUSION_RAYS), i * math.pi * (3 - math.sqrt(5))
        ray = Vector((radius * math.cos(angle), radius * math.sin(angle), math.sqrt(1 - radius**2)))
        blocked += tree.ray_cast(point + LIFT * normal, turn @ ray, OCCLUSION_REACH)[0] is not None
    return blocked / OCCLUSION_RAYS


def occlusion(tree: Any, width: int, height: int, stride: int) -> Pixels:
    camera = bpy.context.scene.camera
    turn, pixel = camera.rotation_euler.to_matrix(), 2 * math.tan(camera.data.angle_y / 2) / height
    across, up = np.arange(width) + (1 - width) / 2, (height - 1) / 2 - np.arange(height)
    places = pixel * fixed_pixels(np.dstack(np.meshgrid(across, up)), stride)
    return np.array([[occlusion_seen(tree, camera.location, turn @ Vector((x, y, -1)))
                      for x, y in row] for row in places])


def main(source: str, output: str, *words: str) -> None:
    options = {name: [float(number) for number in value.replace("x", ",").split(",")]
               for name, value in zip(words[::2], words[1::2])}
    width, height = map(int, options["--size"])
    bpy.ops.wm.read_factory_settings(use_empty=True)
    tree = add_mesh(Path(source))
    add_camera(options["--eye"], options["--look-at"], options["--fov"][0])
    add_daylight(options)
    if "--stride" in options:
        np.savez(output, occlusion=occlusion(tree, width, height, int(options["--stride"][0])))
    else:
        render(width, height, int(options["--samples"][0]), Path(output).resolve())


if __name__ == "__main__":
    main(*sys.argv[sys.argv.index("--") + 1:])
