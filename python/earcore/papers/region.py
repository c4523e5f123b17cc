"""The ear region: a scan resampled in the template's frame (Ding, Zhang and Li, section 2.1.2)."""

import math
from typing import NamedTuple

import numpy as np

from earcore._core import papers as core
from earcore.arrays import Doubles, Floats
from earcore.ear import Box
from earcore.model import Part
from earcore.papers.range_image import Mask, RangeImage, hair_mask
from earcore.scan import Scan

ROWS, COLUMNS = 96, 65
PITCH_MM = 0.85
CORNER_MM = (-16.0, -45.0)
"""Of the first cell, from the pit."""
THICKNESS_MM = 40.0
MARGIN_CELLS = 12
BOX_MARGIN = 0.3
CONCHA_RADIUS_MM = 10.0
SPIKE_MM = 2.0
SKIN_SCALE_MM = 1.2
RELIEF_SCALE_MM = 5.0
RELIEF_LIMIT_MM = 3.0
FAINT_RELIEF_MM = 0.5
SCALES_MM = np.repeat([8.0, 5.0], [4, 8])
PATCH_RADIUS_MM = 65.0
EAR_RADIUS_MM, EAR_AREA_MM2 = 25.0, 2500.0
"""About this much skin lies so near to the pit."""
MIRROR = np.diag([-1.0, 1.0, 1.0, 1.0])


class Fit(NamedTuple):
    pose: Doubles
    likeness: float
    """The correlation between the relief of the surface and that of the mean ear; less if it is faint."""


def shift(x: float, y: float, z: float) -> Doubles:
    transform = np.eye(4)
    transform[:3, 3] = x, y, z
    return transform


def lattice(depth: Floats) -> Floats:
    """A region's cells as points in the ear's frame, (ROWS, COLUMNS, 3)."""
    points = np.empty((ROWS, COLUMNS, 3), np.float32)
    points[..., 0] = CORNER_MM[0] + PITCH_MM * np.arange(COLUMNS)
    points[..., 1] = CORNER_MM[1] + PITCH_MM * np.arange(ROWS)[:, None]
    points[..., 2] = depth
    return points


class Skin(NamedTuple):
    """A height map with its noise smoothed and its narrow holes filled."""

    depth: Floats
    relief: Floats
    """How much deeper each cell is than its surroundings."""
    pitch_mm: float

    @classmethod
    def of(cls, measured: Floats, pitch_mm: float) -> "Skin":
        depth = core.smooth(measured, SKIN_SCALE_MM / pitch_mm, 0.02)
        return cls(depth, depth - core.smooth(depth, RELIEF_SCALE_MM / pitch_mm, 0.0), pitch_mm)


class MeanEar:
    """The mean surface of the ears that the contour template was built from."""

    def __init__(self, part: Part) -> None:
        self.depth: Floats = part["depth"]
        self.inside: Mask = part["inside"]
        """The cells on the ear and just round it."""
        used = np.zeros_like(self.inside)
        used[::3, ::3] = self.inside[::3, ::3]
        self._points = lattice(self.depth)[used]
        relief = Skin.of(self.depth, PITCH_MM).relief[used].clip(-RELIEF_LIMIT_MM, RELIEF_LIMIT_MM)
        near = self._points[np.hypot(*self._points.T[:2]) < CONCHA_RADIUS_MM]
        self.deepest: Floats = near[near[:, 2].argmax(), :2]
        """Where pit sampling fires, which is not quite where people label the pit."""
        self._relief = (relief - relief.mean()) / np.linalg.norm(relief - relief.mean())

    def register(self, skin: Skin, T_map_ear: Doubles) -> Fit:
        [row] = core.register_points(self._points, [skin.depth], skin.pitch_mm, T_map_ear, SCALES_MM)
        pose = np.eye(4)
        pose[:3] = row[:12].reshape(3, 4)
        x, y = np.rint((pose[:2, :3] @ self._points.T + pose[:2, 3:]) / skin.pitch_mm).astype(np.intp)
        found = skin.relief.take(np.ravel_multi_index((y, x), skin.relief.shape, mode="clip"))
        found = np.where(np.isnan(found), 0, found.clip(-RELIEF_LIMIT_MM, RELIEF_LIMIT_MM))
        strength = math.sqrt(found @ found + len(found) * FAINT_RELIEF_MM**2)
        return Fit(pose, float(found @ self._relief) / strength)


class Patch(NamedTuple):
    """The skin round an ear."""

    points: Floats
    spacing_mm: float

    @classmethod
    def of_range_image(cls, scan: Scan, box: Box) -> "Patch":
        margin = BOX_MARGIN * max(box[2] - box[0], box[3] - box[1])
        left, top, right, bottom = (max(int(edge), 0) for edge in np.add(box, [-margin, -margin, margin, margin]))
        points = scan.points[top:bottom, left:right].copy()
        depth = points[..., 2]
        depth[core.roughness(depth) > SPIKE_MM] = np.nan
        image = RangeImage.of(Scan(points), "pit")
        hair = hair_mask(image.depth)
        rows, columns = (
            np.minimum((np.arange(pixels) + 0.5) / image.cell_pixels, cells - 1).astype(np.intp)
            for pixels, cells in zip(depth.shape, hair.shape, strict=True)
        )
        depth[hair[rows][:, columns]] = np.nan
        return cls(points, 1 / image.cell_pixels)

    @classmethod
    def of_cloud(cls, scan: Scan, pit: Doubles) -> "Patch":
        distances = np.linalg.norm(scan.points - pit.astype(np.float32), axis=1)
        spacing_mm = math.sqrt(EAR_AREA_MM2 / max(int((distances < EAR_RADIUS_MM).sum()), 100))
        return cls(scan.points[distances < PATCH_RADIUS_MM], spacing_mm)

    def resample(self, T_scan_ear: Doubles, margin: int = 0) -> Floats:
        """The region's depth, NaN where missing, with `margin` more cells on each side."""
        T_map_scan = np.linalg.inv(T_scan_ear @ _corner(margin))
        size = COLUMNS + 2 * margin, ROWS + 2 * margin
        return core.height_map(self.points, T_map_scan, *size, PITCH_MM, max(PITCH_MM, self.spacing_mm), THICKNESS_MM)

    def align(self, mean: MeanEar, T_scan_ear: Doubles) -> Fit:
        """The pose nearby at which the mean ear fits best."""
        T_ear_map = _corner(MARGIN_CELLS)
        fit = mean.register(Skin.of(self.resample(T_scan_ear, MARGIN_CELLS), PITCH_MM), shift(*-T_ear_map[:3, 3]))
        return fit._replace(pose=T_scan_ear @ T_ear_map @ fit.pose)


def _corner(margin: int) -> Doubles:
    return shift(CORNER_MM[0] - margin * PITCH_MM, CORNER_MM[1] - margin * PITCH_MM, 0)
