"""The model that the sweep's generator fills in, and its files.

A model is built in metres with Z up. Its frame turns that into the file's axes, unit and digits.
Corners are rounded as they are added, so the model always holds what the file will say.
"""

import itertools
import math
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[np.float64]
Rectangle = tuple[float, float, float, float]  # left, bottom, right, top
X, Y, Z = np.eye(3)


def vector(*components: float) -> Array:
    return np.array(components, dtype=np.float64)


def unit(direction: Array) -> Array:
    return np.asarray(direction / np.linalg.norm(direction, axis=-1, keepdims=True))


def dot(a: Array, b: Array) -> Array:
    return np.asarray((a * b).sum(-1))


def level(angle: float) -> Array:
    return vector(math.cos(angle), math.sin(angle), 0)


def rotation(axis: Array, angle: float) -> Array:
    """Rodrigues' formula."""
    cross = np.cross(np.eye(3), unit(axis))
    return np.asarray(np.eye(3) + math.sin(angle) * cross + (1 - math.cos(angle)) * cross @ cross)


def lua(values: Array) -> str:
    return "{" + ", ".join(f"{value:.12g}" for value in values) + "}"


@dataclass
class Frame:
    axes: Array
    units_per_metre: float
    decimals: int
    up: str
    origin: Array = field(default_factory=lambda: vector(0, 0, 0))

    @property
    def step(self) -> float:
        """The last digit of a coordinate, in metres."""
        return 10.0**-self.decimals / self.units_per_metre

    def direction(self, direction: Array) -> Array:
        return direction @ self.axes.T

    def to_file(self, points: Array) -> Array:
        return self.direction(points - self.origin) * self.units_per_metre

    def from_file(self, points: Array) -> Array:
        return points @ self.axes / self.units_per_metre + self.origin


@dataclass
class Material:
    albedo: Array
    statements: str = ""  # further lines of the MTL file
    is_scored: bool = True
    is_layer: bool = False  # it shows over whatever it is flush with
    is_outdoors: bool = False


@dataclass(eq=False)
class Panel:
    """A rectangle that faces u x v, on which parts reserve their places."""
    corner: Array
    u: Array
    v: Array
    width: float
    height: float
    taken: list[Rectangle] = field(default_factory=list)
    holes: list[Rectangle] = field(default_factory=list)

    @property
    def normal(self) -> Array:
        return np.cross(self.u, self.v)

    def at(self, u: float, v: float, lift: float = 0) -> Array:
        return np.asarray(self.corner + u * self.u + v * self.v + lift * self.normal)

    def middle(self, place: Rectangle, lift: float = 0) -> Array:
        return self.at((place[0] + place[2]) / 2, (place[1] + place[3]) / 2, lift)

    def corners(self, place: Rectangle, lift: float = 0) -> list[Array]:
        return [self.at(place[u], place[v], lift) for u, v in ((0, 1), (2, 1), (2, 3), (0, 3))]

    def footprint(self, points: list[Array]) -> Rectangle:
        flat = (np.array(points) - self.corner) @ np.array([self.u, self.v]).T
        return flat[:, 0].min(), flat[:, 1].min(), flat[:, 0].max(), flat[:, 1].max()

    def is_free(self, place: Rectangle) -> bool:
        return not any(place[0] < other[2] + 0.05 and other[0] < place[2] + 0.05 and
                       place[1] < other[3] + 0.05 and other[1] < place[3] + 0.05
                       for other in self.taken)

    def reserve(self, random: Random, width: float, height: float,
                bottom: float | None = None) -> Rectangle | None:
        margin = 0.25
        for _ in range(40 if width + 2 * margin <= self.width else 0):
            u = random.uniform(margin, self.width - width - margin)
            v = random.uniform(margin, self.height - height - margin) if bottom is None else bottom
            if self.is_free(place := (u, v, u + width, v + height)):
                self.taken.append(place)
                return place
        return None

    def pieces(self) -> list[list[Array]]:
        """Rectangles that cover all but the holes, with no T-junction among them."""
        us = sorted({0, self.width, *(hole[i] for hole in self.holes for i in (0, 2))})
        vs = sorted({0, self.height, *(hole[i] for hole in self.holes for i in (1, 3))})
        return [self.corners((left, bottom, right, top))
                for left, right in itertools.pairwise(us) for bottom, top in itertools.pairwise(vs)
                if not any(hole[0] <= left < hole[2] and hole[1] <= bottom < hole[3]
                           for hole in self.holes)]


@dataclass
class Hits:
    distances: Array  # infinite where a ray meets nothing
    normals: Array  # toward the ray
    materials: list[Material]


@dataclass
class Model:
    frame: Frame
    parts: list[str] = field(default_factory=list)
    materials: dict[str, Material] = field(default_factory=dict)
    faces: list[tuple[str, Array]] = field(default_factory=list)
    lights: list[str] = field(default_factory=list)  # in Lua
    stand_ins: list[str] = field(default_factory=list)  # lights of the reference alone
    cameras: list[str] = field(default_factory=list)
    images: dict[str, bytes] = field(default_factory=dict)
    # No point is scored within a radius of these segments, where the light is singular.
    hot_spots: list[tuple[Array, Array, float]] = field(default_factory=list)

    def material(self, kind: str, material: Material) -> str:
        name = f"{kind}{len(self.materials)}"
        self.materials[name] = material
        return name

    def face(self, material: str, corners: list[Array]) -> None:
        written = self.frame.to_file(np.array(corners)).round(self.frame.decimals)
        self.faces.append((material, self.frame.from_file(written)))

    def prism(self, material: str, base: list[Array], rise: Array) -> None:
        """`base` runs counter-clockwise about `rise`."""
        self.face(material, base[::-1])
        self.face(material, [corner + rise for corner in base])
        for a, b in itertools.pairwise([*base, base[0]]):
            self.face(material, [a, b, b + rise, a + rise])

    def place(self, point: Array) -> str:
        return lua(self.frame.to_file(point))

    def cast(self, origins: Array, directions: Array) -> Hits:
        """Meets the faces of the house (Moller and Trumbore, 1997). Of faces that coincide within
        the rounding, a ray meets one that faces it, and a layer before the rest."""
        triangles, materials = [], []
        for name, corners in self.faces:
            if len(corners) == 4 and math.dist(*corners[1::2]) < math.dist(*corners[::2]):
                corners = np.roll(corners, 1, axis=0)  # Kiln splits along the shorter diagonal
            for i in range(2, 0 if self.materials[name].is_outdoors else len(corners)):
                triangles.append(corners[[0, i - 1, i]])
                materials.append(self.materials[name])
        a, b, c = np.array(triangles).transpose(1, 0, 2)
        normals, moments = np.cross(b - a, c - a), np.cross(origins, directions)
        slope = directions @ normals.T
        slack = np.linalg.norm(normals, axis=1) * (2 * self.frame.step + 1e-6)
        with np.errstate(all="ignore"):
            u = -(moments @ (c - a).T - directions @ np.cross(c - a, a).T) / slope
            v = (moments @ (b - a).T - directions @ np.cross(b - a, a).T) / slope
            distances = (dot(a, normals) - origins @ normals.T) / slope
            distances[~((u >= 0) & (v >= 0) & (u + v <= 1) & (distances > 0))] = np.inf
            lead = np.where(slope < 0, slack * [1 + m.is_layer for m in materials] / -slope, 0)
        first, rays = (distances - lead).argmin(1), np.arange(len(origins))
        return Hits(distances[rays, first],
                    unit(normals[first]) * -np.sign(slope[rays, first])[:, None],
                    [materials[i] for i in first])

    def obj_text(self) -> str:
        indices: dict[str, int] = {}
        lines = []
        for name in self.materials:
            lines += [f"o {name}", f"usemtl {name}"]
            is_mapped = "map_" in self.materials[name].statements
            for corners in (corners for material, corners in self.faces if material == name):
                words = []
                for i, corner in enumerate(self.frame.to_file(corners)):
                    text = "v " + " ".join(f"{x:z.{self.frame.decimals}f}" for x in corner)
                    index = indices.setdefault(text, len(indices) + 1)
                    words.append(f"{index}/{i + 1}" if is_mapped else str(index))
                lines.append("f " + " ".join(words))
        unit_square = "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1"
        return "\n".join(["mtllib house.mtl", *indices, unit_square, *lines, ""])

    def scene_text(self, lights: list[str]) -> str:
        lists = (f"  {name} = {{\n" + "".join(f"    {item},\n" for item in items) + "  },\n"
                 for name, items in (("objects", ['mesh { "house.obj" }']), ("lights", lights),
                                     ("cameras", self.cameras)))
        return f'scene = {{\n  up = "{self.frame.up}",\n{"".join(lists)}}}\n'

    def write(self, folder: Path) -> bytes:
        """Returns all that it wrote."""
        library = "".join(f"newmtl {name}\nKd {' '.join(f'{x:g}' for x in material.albedo)}\n"
                          f"{material.statements}\n" for name, material in self.materials.items())
        texts = {"house.obj": self.obj_text(), "house.mtl": library,
                 "house.scene": self.scene_text(self.lights),
                 "reference.scene": self.scene_text(self.lights + self.stand_ins)}
        files = {name: text.encode() for name, text in texts.items()} | self.images
        for name, content in files.items():
            (folder / name).write_bytes(content)
        return b"".join(files.values())
