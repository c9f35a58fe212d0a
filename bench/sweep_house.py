"""The rooms of the sweep's scenes, with their openings, layers and props, and the ground."""

import itertools
import math
from dataclasses import dataclass, field
from random import Random

import numpy as np

from sweep_model import X, Y, Z, Array, Material, Model, Panel, Rectangle, level, vector

CLEAR_HEIGHT = 2.15  # no door, window or prop reaches above it


@dataclass(eq=False)
class Room:
    low: Array
    high: Array
    thickness: float  # of its own share of each wall
    wall_material: str
    floor: Panel
    ceiling: Panel
    walls: list[Panel]  # at -y, +x, +y and -x
    neighbours: dict[int, "Room"] = field(default_factory=dict)  # by wall
    solids: list[tuple[Array, Array]] = field(default_factory=list)  # bounds that hold no eye
    parts: list[str] = field(default_factory=list)

    def outer_walls(self) -> list[Panel]:
        return [wall for side, wall in enumerate(self.walls) if side not in self.neighbours]


def paint(random: Random, low: float, high: float) -> Array:
    saturation = random.choice([0, 0.15, 0.15, 0.8])
    color = vector(*(1 - saturation * random.random() for _ in range(3)))
    return np.asarray((min(random.uniform(low, high), 0.9) * color / color.max()).round(3))


class House:
    def __init__(self, random: Random, model: Model):
        self.random, self.model = random, model
        count, in_a_row = random.randint(1, 4), random.random() < 0.3
        self.walls = random.choice(["thick", "thick", "sheets", "twin-sheets"])
        self.plinth = 0.0
        self.height = random.uniform(2.7, 3.6)
        thickness = random.uniform(0.05, 0.2) if self.walls == "thick" else 0
        xs, ys = (np.cumsum([0, *(random.uniform(3.2, 6.5) for _ in range(4))]) for _ in range(2))
        cells = [(i, 0) if in_a_row else (i % 2, i // 2) for i in range(count)]
        inset = vector(thickness, thickness, 0)
        self.rooms = [self.lay_out(vector(xs[i], ys[j], 0) + inset,
                                   vector(xs[i + 1], ys[j + 1], self.height) - inset, thickness)
                      for i, j in cells]
        for (i, j), room in zip(cells, self.rooms):
            for side, cell in enumerate([(i, j - 1), (i + 1, j), (i, j + 1), (i - 1, j)]):
                if cell in cells:
                    room.neighbours[side] = self.rooms[cells.index(cell)]
        model.parts.append(self.walls)

    def lay_out(self, low: Array, high: Array, thickness: float) -> Room:
        width, depth, height = high - low
        walls = [Panel(low + width * X, -X, Z, width, height),
                 Panel(high - height * Z, -Y, Z, depth, height),
                 Panel(low + depth * Y, X, Z, width, height), Panel(low, Y, Z, depth, height)]
        return Room(low, high, thickness, self.painted("wall", 0.3, 1.05),
                    Panel(low, X, Y, width, depth), Panel(low + height * Z, Y, X, depth, width),
                    walls)

    def painted(self, kind: str, low: float = 0.1, high: float = 0.9,
                is_layer: bool = False) -> str:
        return self.model.material(kind, Material(paint(self.random, low, high), is_layer=is_layer))

    def mountable_walls(self, room: Room) -> list[Panel]:
        """What is flush with a single sheet belongs to neither of its sides."""
        walls = room.outer_walls() if self.walls == "sheets" else list(room.walls)
        self.random.shuffle(walls)
        return walls

    def solid(self, room: Room, material: str, base: list[Array], rise: Array) -> None:
        self.model.prism(material, base, rise)
        corners = np.array(base + [corner + rise for corner in base])
        room.solids.append((corners.min(0) - 0.02, corners.max(0) + 0.02))

    def pierce(self, room: Room, panel: Panel, place: Rectangle) -> None:
        panel.holes.append(place)
        panel.taken.append(place)
        rim, back = panel.corners(place), -room.thickness * panel.normal
        for a, b in itertools.pairwise([*rim, rim[0]] if room.thickness else []):
            self.model.face(room.wall_material, [a, b, b + back, a + back])

    def door(self, room: Room, side: int, kind: str) -> None:
        wall, other = room.walls[side], room.neighbours[side]
        place = wall.reserve(self.random, self.random.uniform(0.75, 1), 2, bottom=0)
        assert place  # doors come first
        opposite = other.walls[(side + 2) % 4]
        left, _, right, _ = opposite.footprint(wall.corners(place))
        self.pierce(room, wall, place)
        self.pierce(other, opposite, (left, 0, right, 2))
        for floor in room.floor, other.floor:
            floor.taken.append(floor.footprint(wall.corners(place, 1) + wall.corners(place, -1.3)))
        if kind != "doorway":
            angle = math.radians(self.random.uniform(15, 70)) if kind == "door-ajar" else 0
            along = math.cos(angle) * wall.u + math.sin(angle) * wall.normal
            leaf = Panel(wall.at(place[0], 0), along, Z, place[2] - place[0], 2)
            self.solid(room, self.painted("door"), leaf.pieces()[0], 0.04 * leaf.normal)
        room.parts.append(kind)

    def opening(self, room: Room, kind: str, glass: str) -> Array | None:
        """Cuts a window, a skylight or a hole, and returns its middle."""
        random, panel = self.random, room.ceiling
        if kind == "window":
            panel, height = random.choice(room.outer_walls()), random.uniform(0.7, 1.4)
            place = panel.reserve(random, random.uniform(0.7, 2.2), height, bottom=2.1 - height)
        else:
            side = random.uniform(0.5, 1.2) if kind == "skylight" else random.uniform(0.1, 0.25)
            place = panel.reserve(random, side, side)
        if not place:
            return None
        self.pierce(room, panel, place)
        if kind != "hole" and random.random() < 0.5:
            kind = "glazed-" + kind
            pane = self.model.material("pane", Material(vector(0, 0, 0), glass, is_scored=False))
            self.model.face(pane, panel.corners(place, -room.thickness / 2))
        room.parts.append(kind)
        if panel is not room.ceiling and random.random() < 0.4:
            self.blind(room, panel, place)
        return panel.middle(place)

    def blind(self, room: Room, wall: Panel, place: Rectangle) -> None:
        width, tilt = self.random.choice([0.025, 0.05, 0.08]), self.random.uniform(-0.9, 0.9)
        across = width / 2 * (math.cos(tilt) * wall.normal + math.sin(tilt) * Z)
        material = self.painted("slat", 0.5, 1)
        for height in np.arange(place[1], place[3], 0.85 * width):
            a, b = (wall.at(place[i], float(height), 0.06) for i in (0, 2))
            self.model.face(material, [a - across, a + across, b + across, b - across])
        room.parts.append("blind")

    def layer(self, room: Room, kind: str) -> None:
        random = self.random
        panel = self.mountable_walls(room)[0] if kind == "poster" else room.floor
        lift = random.choice([0.05, 0.1] if kind == "deck" else [0, 0, 0.002, 0.01])
        size = (0.4, 1.2) if kind == "poster" else (1, 2.4)
        if place := panel.reserve(random, random.uniform(*size), random.uniform(*size)):
            self.model.face(self.painted(kind, is_layer=True), panel.corners(place, lift))
            room.parts.append(f"{kind}+{1000 * lift:g}mm" if lift else "flush-" + kind)

    def shelves(self, room: Room) -> None:
        wall, depth = self.random.choice(room.walls), self.random.uniform(0.2, 0.4)
        place = wall.reserve(self.random, self.random.uniform(0.6, 1.6), 1.9, bottom=0)
        if not place:
            return
        base = room.floor.footprint(wall.corners(place) + wall.corners(place, depth))
        if room.floor.is_free(base):
            room.floor.taken.append(base)
            material = self.painted("shelf")
            for height in np.linspace(0.3, 1.8, self.random.randint(3, 5)):
                self.solid(room, material, room.floor.corners(base, height), 0.025 * Z)
            room.parts.append("shelves")

    def prop(self, room: Room, kind: str) -> None:
        random, floor = self.random, room.floor
        width = random.uniform(0.5, 1.4)
        place = floor.reserve(random, width, 0.8 if kind == "table" else width)
        if not place:
            return
        material = self.painted(kind)
        if kind == "table":
            self.solid(room, material, floor.corners(place, 0.72), 0.04 * Z)
            for u in place[0] + 0.04, place[2] - 0.09:
                for v in place[1] + 0.04, place[3] - 0.09:
                    self.solid(room, material, floor.corners((u, v, u + 0.05, v + 0.05)), 0.72 * Z)
        else:
            sides, turn = 4 if kind == "box" else 20, random.uniform(0, math.pi)
            base = [floor.middle(place) + width / 2 * level(turn + math.tau * i / sides)
                    for i in range(sides)]
            self.solid(room, material, base, random.uniform(0.3, 1.8) * Z)
        room.parts.append(kind)

    def furnish(self, room: Room) -> None:
        kinds = ["rug", "rug", "deck", "poster", "poster", "shelves", "table", "box", "cylinder"]
        for kind in self.random.sample(kinds, self.random.randint(0, 4)):
            if kind in ("rug", "deck", "poster"):
                self.layer(room, kind)
            elif kind == "shelves":
                self.shelves(room)
            else:
                self.prop(room, kind)

    def ground(self, side: float, centre: Array) -> None:
        self.plinth = self.random.choice([0, 0.01, 0.15, 0.15])
        cells = self.random.choice([1, 1, 8, 30])
        material = self.model.material("ground", Material(paint(self.random, 0.1, 0.6),
                                                          is_outdoors=True))
        panel = Panel(centre - vector(side / 2, side / 2, self.plinth), X, Y, side, side)
        steps = list(itertools.pairwise(np.linspace(0, side, cells + 1)))
        for (left, right), (bottom, top) in itertools.product(steps, steps):
            self.model.face(material, panel.corners((left, bottom, right, top)))
        self.model.parts.append(f"ground-{side:.0f}m/{cells}" + ("" if self.plinth else "-flush"))

    def outside_of(self, room: Room, panel: Panel) -> Panel:
        """The outer face of a thick wall or roof, facing in."""
        reach = room.thickness
        below = reach if panel is room.ceiling else self.plinth
        return Panel(panel.at(-reach, -below, -reach), panel.u, panel.v, panel.width + 2 * reach,
                     panel.height + below + reach,
                     holes=[(left + reach, bottom + below, right + reach, top + below)
                            for left, bottom, right, top in panel.holes])

    def close(self) -> None:
        """Adds the floors, walls and ceilings, once all holes are cut."""
        facade = self.painted("facade") if self.walls == "thick" else ""
        for room in self.rooms:
            walls = [wall for side, wall in enumerate(room.walls)
                     if not (self.walls == "sheets" and side in (1, 2) and side in room.neighbours)]
            for material, panels in ((self.painted("floor"), [room.floor]),
                                     (self.painted("ceiling", 0.6, 1.05), [room.ceiling]),
                                     (room.wall_material, walls)):
                for piece in (piece for panel in panels for piece in panel.pieces()):
                    self.model.face(material, piece)
            for panel in [room.ceiling, *room.outer_walls()] if facade else []:
                for piece in self.outside_of(room, panel).pieces():
                    self.model.face(facade, piece[::-1])
