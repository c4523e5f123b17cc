"""A training capture as points, and random frames to look at it from."""

import numpy as np
from bench.train.captures import COUNTS_PER_MM, Capture
from bench.train.people import moved
from scipy.spatial.transform import Rotation

from earcore._core import io as core
from earcore.networks import Patch

MIRROR = np.diag([-1.0, 1, 1, 1])
INSIDE_OUT = np.diag([1.0, 1, -1, 1])


def points_of(capture: Capture, counts: np.ndarray | None = None) -> np.ndarray:
    middle = (len(capture.counts) - 1) / 2
    return core.unproject_counts(
        capture.counts if counts is None else counts, capture.focal, capture.focal, middle, middle, 1 / COUNTS_PER_MM
    )


def thinned(capture: Capture, spacing_mm: float, rng: np.random.Generator) -> Patch:
    """At most `spacing_mm` apart, if the sensor allows. One time in five, cut down to the ear."""
    points = points_of(capture)
    if capture.pose is not None and rng.random() < 0.2:
        pixels = moved(capture.pose, capture.landmarks)[:, :2] / capture.pixel_mm + len(points) / 2
        margins = rng.uniform(0, 18, (2, 2)) / capture.pixel_mm
        (left, top), (right, bottom) = (
            np.array([pixels.min(axis=0) - margins[0], pixels.max(axis=0) + margins[1]]).clip(0).astype(int)
        )
        points = points[top:bottom, left:right]
    stride = max(1, int(spacing_mm / capture.pixel_mm))
    return Patch(points[::stride, ::stride], stride * capture.pixel_mm)


def frame(position: np.ndarray, roll: float = 0) -> np.ndarray:
    cos, sin = np.cos(roll), np.sin(roll)
    return np.array([[cos, -sin, 0, position[0]], [sin, cos, 0, position[1]], [0, 0, 1, position[2]], [0, 0, 0, 1]])


def jitters(count: int, degrees: np.ndarray, mm: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(count, 4, 4) small rigid motions, with a standard deviation each."""
    motions = np.tile(np.eye(4), (count, 1, 1))
    motions[:, :3, :3] = Rotation.from_rotvec(rng.normal(size=(count, 3)) * degrees[:, None], degrees=True).as_matrix()
    motions[:, :3, 3] = rng.normal(size=(count, 3)) * mm[:, None]
    return motions


def faces_camera(capture: Capture) -> bool:
    return capture.pose is not None and capture.pose[2, 2] > np.cos(np.radians(55))
