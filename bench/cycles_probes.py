"""Turns any interior into a scene for bench/bake.py, with answers from Cycles.

Usage: blender -b --factory-startup -P bench/cycles_probes.py -- SCENE.obj X,Y,Z FOLDER [SAMPLES]

Every surface becomes flat, diffuse and grey, under a sun and a sky. The probes are where random
walks from the point X,Y,Z end, on the fronts of faces.
"""

import math
import random
import sys
from pathlib import Path
from typing import Any

import bpy  # type: ignore[import]
from mathutils import Vector, bvhtree  # type: ignore[import]

ALBEDO, PROBES, BOUNCES = 0.6, 200, 3
SKY, SUN, SUN_IRRADIANCE = 1.0, (0.8, 0.6, 0.3), 6.0


def read_triangles(path: Path) -> tuple[list[Any], list[list[int]]]:
    positions, triangles = [], []
    for words in map(str.split, path.read_text(errors="replace").splitlines()):
        if words[:1] == ["v"]:
            positions.append([float(word) for word in words[1:4]])
        elif words[:1] == ["f"]:
            corners = [int(word.split("/")[0]) - 1 for word in words[1:]]
            triangles += [[corners[0], a, b] for a, b in zip(corners[1:], corners[2:])]
    return positions, triangles


def random_direction() -> Any:
    return Vector([random.gauss(0, 1) for _ in range(3)]).normalized()


def walk(tree: Any, point: Any) -> Any:
    """The position and normal where a walk ends, or None if it escapes or ends on a back."""
    direction = random_direction()
    for _ in range(random.randint(1, BOUNCES)):
        point, normal, _, _ = tree.ray_cast(point, direction)
        if point is None or normal.dot(direction) > 0:
            return None
        end = point, normal
        point, direction = point + 1e-4 * normal, (normal + random_direction()).normalized()
    return end


def add_object(positions: list[Any], triangles: list[list[int]]) -> Any:
    material = bpy.data.materials.new("grey")
    material.use_nodes = True
    nodes = material.node_tree.nodes
    surface = nodes.new("ShaderNodeBsdfDiffuse")
    surface.inputs[0].default_value = (ALBEDO, ALBEDO, ALBEDO, 1)
    material.node_tree.links.new(surface.outputs[0], nodes["Material Output"].inputs[0])
    mesh = bpy.data.meshes.new("mesh")
    mesh.from_pydata(positions, [], triangles)
    mesh.materials.append(material)
    thing = bpy.data.objects.new("object", mesh)
    bpy.context.scene.collection.objects.link(thing)
    return thing


def set_up(samples: int) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.cycles.samples = samples
    scene.cycles.max_bounces = scene.cycles.diffuse_bounces = 64
    scene.cycles.sample_clamp_indirect = scene.cycles.light_sampling_threshold = 0
    scene.cycles.use_adaptive_sampling = scene.cycles.use_denoising = False
    scene.world = bpy.data.worlds.new("sky")
    scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (SKY, SKY, SKY, 1)
    light = bpy.data.lights.new("sun", "SUN")
    light.energy, light.angle = SUN_IRRADIANCE, math.radians(0.53)
    sun = bpy.data.objects.new("sun", light)
    sun.rotation_euler = Vector(SUN).to_track_quat("Z", "Y").to_euler()
    scene.collection.objects.link(sun)


def radiance_at(probes: list[Any]) -> list[float]:
    """Bakes a tiny triangle that no ray can hit at each probe, and averages its corners."""
    corners = []
    for point, normal in probes:
        across = 5e-4 * normal.orthogonal().normalized()
        start = point + 1e-4 * normal
        corners += [start, start + across, start + normal.cross(across)]
    target = add_object(corners, [[i, i + 1, i + 2] for i in range(0, len(corners), 3)])
    target.visible_diffuse = target.visible_shadow = False
    colours = target.data.color_attributes.new("light", "FLOAT_COLOR", "POINT")
    target.data.color_attributes.active_color = colours
    bpy.context.view_layer.objects.active = target
    target.select_set(True)
    bpy.ops.object.bake(type="DIFFUSE", pass_filter={"DIRECT", "INDIRECT", "COLOR"},
                        target="VERTEX_COLORS")
    values = [corner.color[0] for corner in target.data.color_attributes["light"].data]
    return [sum(values[i:i + 3]) / 3 for i in range(0, len(values), 3)]


def main(source: str, eye: str, destination: str, samples: str = "8192") -> None:
    random.seed(1)
    positions, triangles = read_triangles(Path(source))
    tree = bvhtree.BVHTree.FromPolygons(positions, triangles)
    probes: list[Any] = []
    while len(probes) < PROBES:
        probes += filter(None, [walk(tree, Vector([float(x) for x in eye.split(",")]))])
    set_up(int(samples))
    add_object(positions, triangles)
    folder = Path(destination)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "probes.tsv").write_text("".join(
        "\t".join(map(str, [*point, *normal, value, value, value])) + "\n"
        for (point, normal), value in zip(probes, radiance_at(probes))))
    (folder / "lighting.txt").write_text(
        f"--sky {SKY} --sun {SUN[0]},{SUN[1]},{SUN[2]} --sun-irradiance {SUN_IRRADIANCE}\n")
    (folder / "scene.obj").write_text(
        "".join(f"v {x} {y} {z}\n" for x, y, z in positions)
        + "".join(f"f {a + 1} {b + 1} {c + 1}\n" for a, b, c in triangles))


main(*sys.argv[sys.argv.index("--") + 1:])
