"""Makes the sweep's scene for a seed, and the points at which it is scored."""

import math
from dataclasses import dataclass
from random import Random

import numpy as np

from sweep_house import House, Room
from sweep_lights import EMITTERS, POINT_LAMPS, SKIES, add_lamp, add_sky
from sweep_model import X, Z, Array, Frame, Model, dot, rotation, unit, vector

UNITS_PER_METRE = {"m": 1, "cm": 100, "mm": 1000, "in": 1 / 0.0254, "ft": 1 / 0.3048, "km": 0.001}
POINTS_PER_ROOM = 400


@dataclass
class Points:
    positions: Array  # on the surfaces
    sensors: Array  # the same, but in front of whatever a layer is flush with
    normals: Array
    albedos: Array


@dataclass
class Scene:
    model: Model
    rooms: list[Points]


def choose_frame(random: Random, may_tilt: bool) -> tuple[Frame, list[str]]:
    name, up = random.choice(["m", "m", "m", *UNITS_PER_METRE]), random.choice("yz")
    decimals = random.randint(6 if name == "km" else 3, 7)  # never coarser than a millimetre
    turn = random.choice(["square", "turned", "turned", "tilted" if may_tilt else "turned"])
    axis = vector(*(random.gauss(0, 1) for _ in range(3))) if turn == "tilted" else Z
    axes = rotation(axis, 0 if turn == "square" else random.uniform(0, math.tau))
    if up == "y":
        axes = rotation(X, -math.pi / 2).round() @ axes
    return Frame(axes, UNITS_PER_METRE[name], decimals, up), [f"{name}.{decimals}", turn]


def let_in_daylight(house: House, room: Room, sky: str, sun: Array, glass: str) -> bool:
    """Returns whether the room is sure to get some."""
    kinds = ["skylight", "hole"] if "sun" in sky else ["skylight"]
    is_lit = False
    for kind in house.random.sample(["window"] * 3 + kinds, house.random.choice([1, 1, 2])):
        middle = house.opening(room, kind, glass)
        if middle is not None and kind == "hole":
            house.model.hot_spots.append((middle, middle - 12 * sun, 0.4))
        is_lit |= middle is not None and (sky != "bare-sun" or kind != "window")
    return is_lit


def build_house(random: Random) -> House:
    sky = random.choice(SKIES)
    frame, parts = choose_frame(random, may_tilt=sky != "hdr")
    has_ground = random.random() < (0.3 if sky == "none" else 0.85)
    ground_side = random.choice([60, 200, 1000, 5000, 20000])
    ground_centre = ground_side * vector(random.uniform(-0.05, 0.3), random.uniform(-0.3, 0.3), 0)
    if has_ground and random.random() < 0.25:
        frame.origin = ground_centre
        parts.append("off-origin")
    model = Model(frame, parts)
    house = House(random, model)
    if has_ground:
        house.ground(ground_side, ground_centre)
    sun = add_sky(random, model, sky)

    # A room borrows its light only from one that has its own, through a door that is not shut.
    borrowers: list[Room] = []
    for room in house.rooms[1:]:
        side = random.choice([side for side in (0, 3) if side in room.neighbours])
        door = random.choice(["doorway", "doorway", "door-ajar", "door-shut"])
        house.door(room, side, door)
        if door != "door-shut" and room.neighbours[side] not in borrowers and random.random() < 0.4:
            borrowers.append(room)

    # Paths cannot find a point lamp in a pane's reflection, so beside one the panes have none.
    kinds = EMITTERS + POINT_LAMPS if random.random() < 0.7 else EMITTERS
    glass = f"illum 7\nTf 0.85 0.9 0.88\nNi {1.5 if kinds is EMITTERS else 1}\n"
    lamps = []
    for room in house.rooms:
        if room not in borrowers:
            is_lit = (sky != "none" and random.random() < 0.75 and
                      let_in_daylight(house, room, sky, sun, glass))
            if not is_lit or random.random() < 0.25:
                lamps.append((room, random.choice(kinds)))
        house.furnish(room)
    house.close()
    for room, kind in lamps:
        add_lamp(house, room, kind)
    return house


def visible_points(random: Random, model: Model, room: Room) -> Points:
    """What eyes all over the room's free air see of the room itself, lamps and panes aside."""
    shares = np.array([[random.random() for _ in range(3)] for _ in range(2 * POINTS_PER_ROOM)])
    eyes = room.low + 0.3 + shares * (room.high - room.low - 0.6)
    for low, high in room.solids:
        eyes = eyes[~((low < eyes) & (eyes < high)).all(1)]
    directions = unit(np.array([[random.gauss(0, 1) for _ in range(3)] for _ in eyes]))
    hits = model.cast(eyes, directions)
    points = eyes + np.minimum(hits.distances, 1000)[:, None] * directions
    is_kept = ((room.low - 0.01 < points) & (points < room.high + 0.01)).all(1)
    is_kept &= np.array([material.is_scored for material in hits.materials])
    for start, end, radius in model.hot_spots:
        along = (dot(points - start, end - start) / (dot(end - start, end - start) or 1)).clip(0, 1)
        is_kept &= np.linalg.norm(points - start - along[:, None] * (end - start), axis=1) > radius
    kept = np.flatnonzero(is_kept)[:POINTS_PER_ROOM]
    # Making faces flush moves them by up to two steps, which may be more than a probe allows for.
    is_coarse = model.frame.step > 5e-4
    lifts = np.array([[2 * model.frame.step * (material.is_layer or is_coarse)]
                      for material in hits.materials])
    return Points(points[kept], (points + lifts * hits.normals)[kept], hits.normals[kept],
                  np.array([material.albedo for material in hits.materials])[kept])


def generate(seed: int) -> Scene:
    random = Random(seed)
    house = build_house(random)
    model = house.model
    for number, room in enumerate(house.rooms, 1):
        model.parts.append(f"{number}:[{' '.join(room.parts)}]")
        eye, target = room.low + vector(0.2, 0.2, 2.05), room.high - (house.height - 0.6) * Z
        model.cameras.append(f'camera {{ {model.place(eye)}, {model.place(target)}, fov = 75, '
                             f'name = "room{number}" }}')
    return Scene(model, [visible_points(random, model, room) for room in house.rooms])
