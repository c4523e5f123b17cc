"""A scan's depth on a grid of millimetres, so that the papers' constants hold at any distance and resolution."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earcore._core import papers as core
from earcore.arrays import Doubles, Floats
from earcore.ear import Box, Hint, Pixel
from earcore.errors import EarNotFound, InvalidInput
from earcore.scan import Scan

HEAD_DEPTH_MM = 220.0
"""Whatever lies this far behind the nearest surface is background."""
NEAR_SIDE_MM = 100.0
PIXEL_RANGE_MM = (0.02, 3.0)
WIDEST_VIEW_MM = 2500.0
FLAT_MM = 0.15
"""A `bend` below this is noise."""
HOLE_REACH_MM = 10.0
HAIR_ROUGHNESS_MM = 0.3
NOISE_FACTOR = 1.25
HAIR_SCALE_MM = 4.0
HAIR_SHARE = 0.19
HOLE_VOTE = 0.25
HAIR_AREA_MM2 = 250

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class RangeImage:
    scan: Scan
    depth: Floats
    """Behind the nearest surface. A cell is 1 mm wide."""
    cell_pixels: float
    mirrored: bool = False

    @classmethod
    def of(cls, scan: Scan, detector: str) -> "RangeImage":
        if not scan.organised:
            raise InvalidInput(
                f"the {detector!r} detector needs a range image, and this scan has no grid; use the 'model' detector"
            )
        near_mm, pixel_mm = core.measure_foreground(scan.points, NEAR_SIDE_MM)
        if np.isnan(pixel_mm):
            raise EarNotFound("the scan holds no surface")
        if not PIXEL_RANGE_MM[0] <= pixel_mm <= PIXEL_RANGE_MM[1]:
            raise EarNotFound(f"at {pixel_mm:.2g} mm a pixel, the {detector!r} detector cannot see an ear")
        if max(scan.points.shape) * pixel_mm > WIDEST_VIEW_MM:
            raise EarNotFound(
                f"the {detector!r} detector needs a view of one head, at most {WIDEST_VIEW_MM:.0f} mm wide"
            )
        depth = core.bin_depth(scan.points, 1 / pixel_mm, near_mm + HEAD_DEPTH_MM)
        if np.isnan(depth).all():
            raise EarNotFound("the scan is too small to hold an ear")
        return cls(scan, depth - np.float32(near_mm), 1 / pixel_mm)

    def mirror(self) -> "RangeImage":
        return RangeImage(self.scan, np.ascontiguousarray(self.depth[:, ::-1]), self.cell_pixels, not self.mirrored)

    def to_pixels(self, cells: NDArray[np.number] | Pixel) -> Doubles:
        return (self._unmirrored(np.array(cells, np.float64)) + 0.5) * self.cell_pixels - 0.5

    def to_cells(self, pixels: NDArray[np.number] | Pixel) -> Doubles:
        return self._unmirrored((np.array(pixels, np.float64) + 0.5) / self.cell_pixels - 0.5)

    def box_around(self, cells: NDArray[np.number]) -> Box:
        """In the scan's pixels, and within its frame."""
        pixels = self.to_pixels(cells).clip(0, np.array(self.scan.points.shape[1::-1]) - 1)
        (left, top), (right, bottom) = pixels.min(axis=0).tolist(), pixels.max(axis=0).tolist()
        return left, top, right, bottom

    def hinted(self, hint: Hint) -> Mask:
        """The cells at the hint's pit, or else in its box, or else all."""
        if hint.pit is None and hint.box is None:
            return np.ones(self.depth.shape, bool)
        corners = np.rint(self.to_cells(np.reshape(hint.pit or hint.box or (), (-1, 2))))
        (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
        y, x = np.arange(len(self.depth))[:, None], np.arange(self.depth.shape[1])
        area: Mask = ((x >= left) & (x <= right)) & ((y >= top) & (y <= bottom))
        return area

    def panel(self, cells: NDArray[Any]) -> NDArray[Any]:
        """An intermediate image, the same way round as the scan."""
        return cells[:, ::-1] if self.mirrored else cells

    def point_at(self, pixel: Pixel) -> Doubles:
        """In the scan's frame. In a hole, such as the ear canal, it lies at the depth of the nearest surface."""
        reach = int(HOLE_REACH_MM * self.cell_pixels) + 1
        left, top = (max(round(place) - reach, 0) for place in pixel)
        around = self.scan.points[top : top + 2 * reach, left : left + 2 * reach]
        y, x = np.nonzero(np.isfinite(around[..., 2]))
        if not len(x):
            raise EarNotFound(f"nothing was measured near pixel ({pixel[0]:.0f}, {pixel[1]:.0f})")
        offsets = np.stack([pixel[0] - left - x, pixel[1] - top - y, np.zeros(len(x))], axis=1)
        nearest = np.argsort(np.hypot(offsets[:, 0], offsets[:, 1]), kind="stable")[:15]
        estimates = around[y[nearest], x[nearest]] + offsets[nearest] / self.cell_pixels
        point: Doubles = np.sort(estimates, axis=0)[len(estimates) // 2]
        return point

    def _unmirrored(self, cells: Doubles) -> Doubles:
        if self.mirrored:
            cells[..., 0] = self.depth.shape[1] - 1 - cells[..., 0]
        return cells


def bend(depth: Floats, scale_cells: float) -> Floats:
    """How far the surface round each cell is from flat."""
    return core.smooth(np.abs(depth - core.smooth(depth, scale_cells, 0.0)), scale_cells / 2, 0.0)


def hair_mask(depth: Floats) -> Mask:
    """Wide areas that are rough or full of holes. The ear's own ridges and shadows are too thin to count."""
    rough = core.roughness(depth)
    roughest_skin = max(HAIR_ROUGHNESS_MM, NOISE_FACTOR * _noise(depth))
    votes = np.where(np.isnan(rough), np.float32(HOLE_VOTE), rough > roughest_skin)
    labels, areas = core.label(core.smooth(votes, HAIR_SCALE_MM, 0.0) > HAIR_SHARE)
    return core.dilate(np.append(False, areas[:, 0] > HAIR_AREA_MM2).take(labels), 1).view(np.bool_)


def _noise(depth: Floats) -> float:
    """The mean second difference along the smoother stretches of the rows, which are skin."""
    bends = np.abs(np.diff(depth[::4], 2))
    means = bends[:, : bends.shape[1] // 16 * 16].reshape(-1, 16).mean(axis=1)
    means = np.sort(means[np.isfinite(means)])
    return float(means[len(means) // 7]) if len(means) else 0.0
