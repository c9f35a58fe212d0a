"""Reads a bake at the sweep's points, and compares it with path tracing."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import numpy.typing as npt

from sweep_generator import Points
from sweep_model import Array, Frame, dot, vector

Indices = npt.NDArray[np.int64]
LUMINANCE = vector(0.2126, 0.7152, 0.0722)


class Bake:
    """One of Kiln's PLY files, in the model's own coordinates."""

    def __init__(self, path: Path, frame: Frame):
        header, body = path.read_bytes().split(b"end_header\n", 1)
        count = int(re.findall(rb"element vertex (\d+)", header)[0])
        real = "<f8" if b"property double x" in header else "<f4"
        vertices = np.frombuffer(body, [("position", real, 3), ("normal", "<f4", 3),
                                        ("color", "u1", 3), ("radiance", "<f4", 3)], count)
        self.triangles = np.frombuffer(body, [("count", "u1"), ("corners", "<u4", 3)],
                                       offset=vertices.nbytes)["corners"]
        self.radiance = vertices["radiance"]
        self.positions = frame.from_file(vertices["position"].astype(np.float64))
        corners = self.positions[self.triangles]
        self.low, self.high = corners.min(1), corners.max(1)
        # Repairs move a face by the file's rounding, and the PLY rounds it again.
        self.reach = 3 * frame.step + 2e-4 + np.finfo(real).eps * np.linalg.norm(frame.origin)

    def radiance_at(self, point: Array, normal: Array, near: Indices) -> Array:
        """What a viewer sees: the foremost triangle that faces that way. NaN if there is none."""
        a, b, c = (self.positions[self.triangles[near]] - point).transpose(1, 0, 2)
        fronts = np.cross(b - a, c - a)
        shares = (np.cross([b, c, a], [c, a, b]) @ normal).T.clip(0)
        shares /= shares.sum(1, keepdims=True) + 1e-300
        offsets = shares[:, :1] * a + shares[:, 1:2] * b + shares[:, 2:] * c
        heights = offsets @ normal
        aside = np.linalg.norm(offsets - heights[:, None] * normal, axis=1)
        found = np.flatnonzero((fronts @ normal > 0.9 * np.linalg.norm(fronts, axis=1)) &
                               (np.maximum(abs(heights), aside) <= self.reach))
        if not len(found):
            return vector(np.nan, np.nan, np.nan)
        best = found[(1000 * aside - heights)[found].argmin()]
        return np.asarray(shares[best] @ self.radiance[self.triangles[near[best]]])

    def read(self, points: Array, normals: Array, among: Indices | None = None) -> Array:
        """Halves the points along their longest side, and narrows down the triangles as it goes."""
        near: Indices = np.arange(len(self.triangles)) if among is None else among
        near = near[((self.low[near] <= points.max(0) + self.reach) &
                     (self.high[near] >= points.min(0) - self.reach)).all(1)]
        if len(points) == 1:
            return self.radiance_at(points[0], normals[0], near)[None]
        radiance = np.empty_like(points)
        for half in np.array_split(points[:, np.ptp(points, axis=0).argmax()].argsort(), 2):
            radiance[half] = self.read(points[half], normals[half], near)
        return radiance


@dataclass
class Reference:
    radiance: Array
    noise: Array  # the standard error at each point, as a share of its light

    @staticmethod
    def of(rows: Array, albedos: Array) -> "Reference":
        """From the rows that `kiln probe --method path` writes."""
        return Reference(albedos * rows[:, 6:9] / np.pi, rows[:, 10] / (rows[:, 9] + 1e-300))

    @property
    def total(self) -> float:
        return float(dot(self.radiance, LUMINANCE).sum())

    @property
    def total_noise(self) -> float:
        return float(np.linalg.norm(self.noise * dot(self.radiance, LUMINANCE)) / (self.total or 1))


@dataclass
class RoomScore:
    deviation: float  # of the bake's mean luminance, as a share of the reference's
    noise: float  # the standard error of that
    missing: int  # points with no surface in the bake, which count as black

    @property
    def excess(self) -> float:
        """How much of the deviation two standard errors leave unexplained."""
        return max(abs(self.deviation) - 2 * self.noise * max(1 + self.deviation, 1), 0)


def score_room(bake: Bake, points: Points, reference: Reference) -> RoomScore:
    baked = dot(bake.read(points.positions, points.normals), LUMINANCE)
    return RoomScore(float(np.nansum(baked)) / reference.total - 1, reference.total_noise,
                     int(np.isnan(baked).sum()))


def mean_error(bake: Bake, points: Points, reference: Reference) -> tuple[float, float]:
    """The mean that --verify defines, and what the reference's noise alone would make of it."""
    baked = np.nan_to_num(bake.read(points.positions, points.normals))
    peaks = reference.radiance.max(1)
    levels = np.maximum(baked.max(1), peaks) + 0.1 * np.median(peaks) + 1e-300
    return (float((abs(baked - reference.radiance).max(1) / levels).mean()),
            float((np.sqrt(2 / np.pi) * reference.noise * peaks / levels).mean()))
