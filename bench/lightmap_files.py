"""Reads what `kiln bake --lightmap SIZE --light-only` writes, as an engine would."""

import json
import struct
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

Floats = npt.NDArray[np.float64]


@dataclass
class Mesh:
    """Each array has a row per triangle."""

    corners: Floats
    uvs: Floats  # v runs downward
    albedo: Floats
    emission: Floats


def read_glb(path: Path) -> Mesh:
    """For scenes with one page and no textures."""
    data = path.read_bytes()
    length = struct.unpack_from("<I", data, 12)[0]
    gltf = json.loads(data[20:20 + length])

    def array(index: int) -> Any:
        accessor = gltf["accessors"][index]
        start = 28 + length + gltf["bufferViews"][accessor["bufferView"]]["byteOffset"]
        width = {"SCALAR": 1, "VEC2": 2, "VEC3": 3}[accessor["type"]]
        kind = {5123: "<u2", 5125: "<u4", 5126: "<f4"}[accessor["componentType"]]
        return np.frombuffer(data, kind, accessor["count"] * width, start).reshape(-1, width)

    parts = []
    for node in gltf["nodes"]:
        for primitive in gltf["meshes"][node["mesh"]]["primitives"]:
            triangles = array(primitive["indices"]).reshape(-1, 3)
            positions, uvs = (array(primitive["attributes"][name])[triangles]
                              for name in ("POSITION", "TEXCOORD_1"))
            material = gltf["materials"][primitive["material"]]
            strength = material.get("extensions", {}).get("KHR_materials_emissive_strength", {})
            albedo = material["pbrMetallicRoughness"]["baseColorFactor"][:3]
            emission = np.multiply(material.get("emissiveFactor", [0, 0, 0]),
                                   strength.get("emissiveStrength", 1))
            parts.append((positions + np.array(node.get("translation", [0, 0, 0])), uvs,
                          *(np.tile(color, (len(triangles), 1)) for color in (albedo, emission))))
    return Mesh(*(np.concatenate(column).astype(np.float64) for column in zip(*parts)))


def read_exr(path: Path) -> Floats:
    """A square picture of B, G and R floats in ZIP blocks of 16 rows; rows from the top."""
    data, at, attributes = path.read_bytes(), 8, {}
    while data[at]:
        name, kind, _ = data[at:at + 512].split(b"\0", 2)
        at += len(name) + len(kind) + 6
        length = struct.unpack_from("<I", data, at - 4)[0]
        attributes[name] = data[at:at + length]
        at += length
    size = struct.unpack("<4i", attributes[b"dataWindow"])[2] + 1
    blocks = []
    for start in struct.unpack_from(f"<{(size + 15) // 16}Q", data, at + 1):
        row, length = struct.unpack_from("<2i", data, start)
        block = data[start + 8:start + 8 + length]
        if length < 12 * size * min(16, size - row):
            steps = np.frombuffer(zlib.decompress(block), np.uint8) ^ 128
            halves = np.cumsum(steps, dtype=np.uint8) ^ 128
            block = halves.reshape(2, -1).T.tobytes()
        blocks.append(block)
    planes = np.frombuffer(b"".join(blocks), "<f4").reshape(size, 3, size)
    return planes.transpose(0, 2, 1)[:, :, ::-1].astype(np.float64)


def bilinear(page: Floats, uv: Floats) -> Floats:
    at = np.clip(uv * len(page) - 0.5, 0, len(page) - 1.000001)
    (x, y), (s, t) = at.astype(int), at % 1
    rows = (1 - s) * page[y:y + 2, x] + s * page[y:y + 2, x + 1]
    return np.asarray((1 - t) * rows[0] + t * rows[1])


def locate(mesh: Mesh, probes: Floats) -> list[tuple[int, Floats] | None]:
    """For rows that start `x y z nx ny nz`: the nearest triangle that faces that way, and a UV."""
    reach = 1e-4 * np.linalg.norm(np.ptp(mesh.corners.reshape(-1, 3), axis=0))
    low, high = (mesh.corners.min(1) - reach).T.copy(), (mesh.corners.max(1) + reach).T.copy()
    places: list[tuple[int, Floats] | None] = []
    for point, normal in zip(probes[:, :3], probes[:, 3:6]):
        near = np.flatnonzero(((low <= point[:, None]) & (point[:, None] <= high)).all(0))
        offsets = mesh.corners[near] - point
        spans = np.cross(np.roll(offsets, -1, 1), np.roll(offsets, -2, 1))
        fronts = spans.sum(1)
        shares = np.einsum("ikj,ij->ik", spans, fronts).clip(0)
        shares /= np.maximum(shares.sum(1, keepdims=True), 1e-300)
        misses = np.linalg.norm(np.einsum("ik,ikj->ij", shares, offsets), axis=1)
        misses[fronts @ normal <= 0.5 * np.linalg.norm(fronts, axis=1)] = np.inf
        best = int(misses.argmin()) if len(near) and misses.min() <= reach else None
        places.append(None if best is None else (near[best], shares[best] @ mesh.uvs[near[best]]))
    return places


def radiance_at(mesh: Mesh, page: Floats, probes: Floats) -> Floats:
    """Zero where no triangle faces the probe."""
    return np.array([
        mesh.emission[place[0]] + mesh.albedo[place[0]] * bilinear(page, place[1])
        if place else np.zeros(3) for place in locate(mesh, probes)])
