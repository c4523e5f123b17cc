"""Second stage: from a guess at an ear's frame to the frame itself, its landmarks, and whether it is an ear at all."""

import math
from typing import NamedTuple

import numpy as np

from earcore.arrays import Doubles, Floats
from earcore.model import Model
from earcore.networks import POSE_MAP, Patch, load_network

POSE_SPACING_MM = 1.4
LANDMARKS = 13
SHIFT_UNIT_MM = 4.0
TURN_UNIT_RADIANS = 0.2
LANDMARK_UNIT_MM = 15.0
_MOST_STEPS = 4
_HOPELESS_LOGIT = -4.0
_SETTLED = 0.4  # in the units above


class Fit(NamedTuple):
    logit: float
    T_scan_ear: Doubles
    """At the pinna's middle."""
    landmarks: Doubles
    """The pit, then points round the outline, in the scan's frame."""
    depth: Floats


class Poser:
    def __init__(self, model: Model) -> None:
        self._network = load_network(model, "detector", "poser")

    def refine(self, patch: Patch, T_scan_guess: Doubles) -> Fit:
        for step in range(_MOST_STEPS):
            depth = POSE_MAP.render(patch, T_scan_guess)
            output = POSE_MAP.run(self._network, depth).ravel()
            logit, *motion = output[:7].tolist()
            T_scan_map, T_scan_guess = T_scan_guess, T_scan_guess @ _motion(motion)
            if logit < _HOPELESS_LOGIT or (step and max(map(abs, motion)) < _SETTLED):
                break
        landmarks = output[7 : 7 + 3 * LANDMARKS].reshape(-1, 3) * LANDMARK_UNIT_MM
        return Fit(logit, T_scan_guess, landmarks @ T_scan_map[:3, :3].T + T_scan_map[:3, 3], depth)


def _motion(output: list[float]) -> Doubles:
    """From a shift and a rotation vector."""
    tx, ty, tz = (value * SHIFT_UNIT_MM for value in output[:3])
    length = math.hypot(*output[3:]) or 1e-9
    x, y, z = (value / length for value in output[3:])
    cos, sin = math.cos(length * TURN_UNIT_RADIANS), math.sin(length * TURN_UNIT_RADIANS)
    rest = 1 - cos
    return np.array(
        [
            [cos + x * x * rest, x * y * rest - z * sin, x * z * rest + y * sin, tx],
            [x * y * rest + z * sin, cos + y * y * rest, y * z * rest - x * sin, ty],
            [x * z * rest - y * sin, y * z * rest + x * sin, cos + z * z * rest, tz],
            [0, 0, 0, 1],
        ]
    )
