"""Building the contour template: the pit, 30 points on the helix and 10 on the antihelix."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from earcore._core import papers as core
from earcore.arrays import Doubles, Floats
from earcore.ear import Box, Pixel, Side
from earcore.errors import InvalidInput
from earcore.model import Part
from earcore.papers.range_image import RangeImage
from earcore.papers.region import CORNER_MM, MIRROR, PITCH_MM, MeanEar, Patch, Skin, lattice, shift
from earcore.scan import Scan

HELIX_DEGREES = np.linspace(-100, 115, 30)
ANTIHELIX_DEGREES = np.linspace(-45, 100, 10)
CONCHA_MM = (4.0, 0.0)
RIM_MM = 4.0
ROUNDS = 4


class Example(NamedTuple):
    patch: Patch
    pose: Doubles
    """At the labelled pit, facing the camera."""
    box_mm: Doubles
    """From the pit, as a left ear."""

    @classmethod
    def of(cls, scan: Scan, side: Side | None, pit: Pixel, box: Box) -> "Example":
        """With no `side`, the pit is taken to lie in the half of the box that is nearer to the face."""
        side = side or ("left" if 2 * pit[0] < box[0] + box[2] else "right")
        image = RangeImage.of(scan, "pit")
        patch = Patch.of_range_image(scan, box)
        box_mm = (np.array(box) - np.tile(pit, 2)) * patch.spacing_mm
        if side == "right":
            box_mm[[0, 2]] = -box_mm[[2, 0]]
        return cls(patch, shift(*image.point_at(pit)) @ (MIRROR if side == "right" else np.eye(4)), box_mm)


def fit_contour(examples: Sequence[Example]) -> Part:
    """Aligns the ears to their own mean, and reads the contour off that mean."""
    labelled = np.array([example.pose for example in examples])
    box_mm = np.median([example.box_mm for example in examples], axis=0)
    poses = labelled
    for _ in range(ROUNDS):
        mean = MeanEar(_mean_surface(examples, poses, box_mm))
        poses = np.array([example.patch.align(mean, pose).pose for example, pose in zip(examples, poses, strict=True)])
        poses = poses @ _typical(np.linalg.inv(poses) @ labelled)
    part = _mean_surface(examples, poses, box_mm)
    depth = part["depth"]
    helix = _steepest(depth, (box_mm[:2] + box_mm[2:]) / 2, HELIX_DEGREES, 1.0)
    antihelix = _steepest(depth, np.array(CONCHA_MM), ANTIHELIX_DEGREES, -1.0)
    contour = np.vstack([[0, 0], helix, antihelix])
    margins = box_mm - np.concatenate([contour.min(axis=0), contour.max(axis=0)])
    return {**part, "contour": contour.astype(np.float32), "box_margins": margins.astype(np.float32)}


def _mean_surface(examples: Sequence[Example], poses: Doubles, box_mm: Doubles) -> Part:
    regions = [example.patch.resample(pose) for example, pose in zip(examples, poses, strict=True)]
    depths = np.ma.masked_invalid([Skin.of(region, PITCH_MM).depth for region in regions])
    median = np.ma.median(depths, axis=0).filled(np.nan)  # type: ignore[no-untyped-call]
    depth = np.where(np.isnan(median), core.smooth(median, 20.0, 0.0), median).astype(np.float32)
    if np.isnan(depth).any():
        raise InvalidInput("the labelled pits have too little surface round them to build a contour template")
    from_centre = (lattice(depth)[..., :2] - (box_mm[:2] + box_mm[2:]) / 2) / ((box_mm[2:] - box_mm[:2]) / 2 + RIM_MM)
    return {"depth": depth, "inside": np.linalg.norm(from_centre, axis=-1) < 1}


def _typical(transforms: Doubles) -> Doubles:
    """The rigid transform nearest to their median. Undoing it keeps the mean upright and on the labelled pits."""
    median: Doubles = np.median(transforms, axis=0)
    left, _, right = np.linalg.svd(median[:3, :3])
    median[:3, :3] = left @ right
    return median


def _steepest(depth: Floats, centre: Doubles, degrees: Doubles, sign: float) -> Doubles:
    """On each ray from `centre`, where the surface falls away (`sign` 1) or rises (−1) the most."""
    directions = np.stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))], axis=-1)
    rays = centre + directions[:, None] * np.arange(2, 40, 0.25)[:, None]
    x, y = np.rint((rays - CORNER_MM) / PITCH_MM).astype(np.intp).transpose(2, 0, 1)
    slopes = np.dstack([np.gradient(depth, axis=1), np.gradient(depth, axis=0)])[
        y.clip(0, depth.shape[0] - 1), x.clip(0, depth.shape[1] - 1)
    ]
    steepest = (sign * slopes * directions[:, None]).sum(axis=-1).argmax(axis=1)
    points: Doubles = rays[np.arange(len(rays)), steepest]
    return points
