"""The lamps and skies of the sweep's scenes."""

import itertools
import math
import struct
import zlib
from random import Random

import numpy as np

from sweep_house import CLEAR_HEIGHT, House, Room, paint
from sweep_model import Z, Array, Material, Model, Panel, level, lua, unit, vector

EMITTERS = ["flush-panel", "hanging-panel", "tiny-emitter", "strip", "painted-map"]
POINT_LAMPS = ["point", "point-at-wall", "narrow-spot", "wide-spot"]
SKIES = ["none", "none", "uniform", "gradient", "sun", "sun", "bare-sun", "hdr", "dome"]


def glow(radiance: Array) -> str:
    return f"Ke {' '.join(f'{x:.6g}' for x in radiance)}\n"


def grey_png(rows: list[bytes]) -> bytes:
    chunks = [b"IHDR" + struct.pack(">IIBxxxx", len(rows[0]), len(rows), 8),
              b"IDAT" + zlib.compress(b"".join(b"\0" + row for row in rows)), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks)


def radiance_hdr(pixels: Array) -> bytes:
    exponents = np.frexp(pixels.max(2, keepdims=True))[1]
    rgbe = np.concatenate([pixels * 2.0**(8 - exponents), exponents + 128], axis=2)
    header = f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {len(pixels)} +X {len(pixels[0])}\n"
    return header.encode() + bytes(rgbe.astype(np.uint8))


def painted_lamps(random: Random, model: Model) -> tuple[str, float]:
    """Returns an image of a few lamps on black, and the share of it that they cover."""
    name, side = f"glow{len(model.images)}.png", random.choice([2, 4, 8])
    pixels = np.zeros((64, 64), np.uint8)
    for _ in range(random.randint(2, 8)):
        row, column = random.randint(2, 62 - side), random.randint(2, 62 - side)
        pixels[row:row + side, column:column + side] = 255
    model.images[name] = grey_png([row.tobytes() for row in pixels])
    return name, float(pixels.mean()) / 255


def emitter(house: House, room: Room, kind: str, power: Array) -> bool:
    random, model = house.random, house.model
    tiny = max(random.choice([0.005, 0.02]), 10 * model.frame.step)
    width, height = {"tiny-emitter": (tiny, tiny), "strip": (random.uniform(1, 2), 2 * tiny),
                     "painted-map": (2, 2)}.get(kind, (random.uniform(0.3, 1.2), 0.6))
    place = room.ceiling.reserve(random, width, height)
    if not place:
        return False
    image, share = painted_lamps(random, model) if kind == "painted-map" else ("", 1)
    statements = glow(power / (math.pi * width * height * share)) + (image and f"map_Ke {image}\n")
    material = Material(vector(1, 1, 1) * random.choice([0, 0.7]), statements, is_scored=False,
                        is_layer=True)
    drop = 0 if kind == "flush-panel" else random.choice([0, 0.01, 0.05])
    facing = 1
    if kind == "hanging-panel":
        drop, facing = house.height - 2.12, random.choice([1, 1, -1])
    model.face(model.material("lamp", material), room.ceiling.corners(place, drop)[::facing])
    return True


def stand_in(model: Model, centre: Array, normal: Array, half_side: float, power: Array) -> None:
    """Few paths meet a hot spot of millimetres, so path tracing would miss the light that it
    reflects, and show no noise for it. The reference covers the spot with a black square that emits
    the same `power`, which is known in closed form."""
    radiance = power / (math.pi * (2 * half_side)**2)
    model.stand_ins.append(
        f"rectangle {{ {model.place(centre)}, {model.place(centre + normal)}, {lua(radiance)}, "
        f"size = {2 * half_side * model.frame.units_per_metre:.9g} }}")


def point_lamp(model: Model, position: Array, intensity: Array, cone: str = "",
               target: Array | None = None) -> None:
    strength = lua(intensity * model.frame.units_per_metre**2)
    model.lights.append(f"light {{ {model.place(position)}, {strength} }}" if target is None else
                        f"spot {{ {model.place(position)}, {model.place(target)}, {strength}, "
                        f"{cone} }}")
    model.hot_spots.append((position, position, 0.4))


def concentrated_lamp(house: House, room: Room, wall: Panel, kind: str, power: Array) -> bool:
    """For a house that is closed, since the lamp keeps its distance from the rounded wall."""
    random, model = house.random, house.model
    place = wall.reserve(random, 0.4, 0.4, bottom=CLEAR_HEIGHT + 0.02)
    if not place:
        return False
    hits = model.cast(wall.middle(place, 0.1)[None], -wall.normal[None])
    spot, normal = wall.middle(place, 0.1 - hits.distances[0]), hits.normals[0]
    albedo, lift = hits.materials[0].albedo, max(5e-4, model.frame.step)
    if kind == "point-at-wall":
        gap, half_side = max(random.choice([0.001, 0.003, 0.01]), 2 * lift), 0.08
        point_lamp(model, spot + gap * normal, power / (4 * math.pi))
        share = math.asin(half_side**2 / (half_side**2 + (gap - lift)**2)) / math.pi
        room.parts.append(f"point-{1000 * gap:.2g}mm-from-wall")
    else:
        angle, half_side, share = random.choice([1, 2, 5]), 0.12, 1
        solid_angle = math.tau * (1 - math.cos(math.radians(angle / 2)))
        point_lamp(model, spot + random.uniform(1, 2) * normal + random.uniform(-0.3, 0.3) * wall.u,
                   power / solid_angle, f"angle = {angle}, blend = 0", spot)
        room.parts.append(f"spot-{angle}deg")
    stand_in(model, spot + lift * normal, normal, half_side, share * albedo * power)
    model.hot_spots.append((spot, spot, 0.6))
    return True


def add_lamp(house: House, room: Room, kind: str) -> None:
    random = house.random
    power = 10**random.uniform(1.5, 2.5) * paint(random, 0.9, 0.9)
    if kind in ("point-at-wall", "narrow-spot"):
        if any(concentrated_lamp(house, room, wall, kind, power)
               for wall in house.mountable_walls(room)):
            return
    elif kind in EMITTERS and emitter(house, room, kind, power):
        room.parts.append(kind)
        return
    position = room.ceiling.at(random.uniform(0.6, room.ceiling.width - 0.6),
                               random.uniform(0.6, room.ceiling.height - 0.6),
                               random.uniform(0.15, 0.5))
    if kind == "wide-spot":
        angle = random.randint(20, 120)
        point_lamp(house.model, position, power / math.radians(angle)**2, f"angle = {angle}",
                   position - Z + random.random() * level(random.uniform(0, math.tau)))
        room.parts.append(f"spot-{angle}deg")
    else:
        point_lamp(house.model, position, power / (4 * math.pi))
        room.parts.append("point")


def dome(random: Random, model: Model, radiance: Array) -> None:
    radius, around = random.choice([50, 200, 2000]), random.choice([4, 12, 32])
    material = model.material("dome", Material(vector(1, 1, 1) * random.choice([0, 0, 0.5]),
                                               glow(radiance), is_outdoors=True))
    heights = np.linspace(-1.2, 1.2, around // 2) if around > 4 else vector(-0.6, 0.6)
    rings = [[radius * (math.cos(height) * level(math.tau * i / around) + math.sin(height) * Z)
              for i in range(around)] for height in heights]
    model.face(material, rings[0])
    model.face(material, rings[-1][::-1])
    for lower, upper in itertools.pairwise(rings):
        for i in range(around):
            model.face(material, [lower[i], lower[i - 1], upper[i - 1], upper[i]])


def panorama(random: Random, radiance: Array) -> bytes:
    pixels = np.tile(radiance, (32, 64, 1)) * np.linspace(1.5, 0.2, 32)[:, None, None]
    pixels[random.randint(3, 11), random.randrange(64)] = random.choice([30, 1000]) * radiance.max()
    return radiance_hdr(pixels)


def add_sky(random: Random, model: Model, kind: str) -> Array:
    """Returns the direction toward the sun, whether or not it shines."""
    radiance = 10**random.uniform(0.3, 2) * paint(random, 0.9, 0.9)
    sun = unit(level(random.uniform(0, math.tau)) + math.tan(random.uniform(0.35, 1.3)) * Z)
    if kind in ("uniform", "sun"):
        model.lights.append(f"sky {{ {lua(radiance)} }}")
    elif kind == "gradient":
        model.lights.append('sky { "gradient" }')
    elif kind == "hdr":
        model.images["sky.hdr"] = panorama(random, radiance)
        model.lights.append('sky { "sky.hdr" }')
    elif kind == "dome":
        dome(random, model, radiance)
    if kind in ("sun", "bare-sun"):
        model.lights.append(f"sun {{ {lua(model.frame.direction(sun))}, "
                            f"{lua(10 * radiance.max() * vector(1, 0.95, 0.85))} }}")
    model.parts.append(f"sky-{kind}")
    return sun
