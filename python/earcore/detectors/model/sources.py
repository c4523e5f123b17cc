"""Range images, clouds and meshes behind one interface: where to search, and the points about a place."""

import math
from collections.abc import Iterator
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from earcore._core import surface as core
from earcore.arrays import Doubles, Floats
from earcore.detectors.model.finder import SEARCH_SPACING_MM, View
from earcore.ear import Pixel
from earcore.errors import EarNotFound
from earcore.networks import Patch
from earcore.scan import Scan

COARSEST_SPACING_MM = 4.0
LARGEST_SCENE_MM = 3000.0
SMALLEST_EAR_MM = 30.0
_LAYER_GAP_MM = 60.0
_MOST_LAYERS = 12
_LEAST_JOINED_SHARE = 0.2
_LARGEST_BLOCK = 4
_NEAR_SAMPLES = 24
_CAMERA_SAMPLES = 96
_DIRECTIONS = 26
_HEAD_SCENE_MM = 800.0
_CUBE_MM = 80.0
_EAR_RADIUS_MM = 30.0


class Source(Protocol):
    all_round: bool
    """Whether the scan may show both sides of a head."""

    def rounds(self) -> Iterator[list[View]]:
        """Views to search together, the likeliest round first."""

    def around(self, centre: Doubles, radius_mm: float, spacing_mm: float) -> Patch:
        """The points within a radius at least, thinned towards a spacing."""

    def spacing_at(self, centre: Doubles) -> float:
        """The scan's own resolution there."""

    def project(self, points: Doubles) -> Doubles:
        """Points that lie near each other on the surface, in the units of `Ear.pit`."""

    def point_at(self, place: Pixel) -> Doubles:
        """The inverse of `project`, roughly."""


def source_of(scan: Scan) -> Source:
    if scan.organised:
        return Grid(scan.points)
    return Cloud(scan.points) if scan.triangles is None else Mesh(scan.points, scan.triangles)


def _view(patch: Patch, axes: Doubles, low: Floats, high: Floats) -> View:
    T_scan_view = np.eye(4)
    T_scan_view[:3, :3], T_scan_view[:3, 3] = axes, axes @ (low + high) / 2
    size = (high - low).astype(np.float64)
    size[:2] = np.minimum(size[:2], LARGEST_SCENE_MM)
    return View(patch, T_scan_view, size)


class Grid:
    all_round = False

    def __init__(self, points: Floats) -> None:
        # Depth that was registered to a finer camera, or interlaced, has gaps or repeats that larger pixels close.
        for self._block in range(1, _LARGEST_BLOCK + 1):
            self._points = _block_means(points, self._block)
            self._stride = min(max(min(self._points.shape[:2]) // 60, 1), 8)
            self._survey = core.Survey(self._points, self._stride, COARSEST_SPACING_MM)
            if self._survey.joined_share() > _LEAST_JOINED_SHARE:
                break
        if len(self._survey) < 4:
            measured = np.isfinite(points[..., 2]).sum() > 100
            raise EarNotFound(
                f"no ear found: the scan's points lie more than {COARSEST_SPACING_MM:g} mm apart, or are scattered"
                if measured
                else "no ear found: the scan has almost no depth"
            )

    def rounds(self) -> Iterator[list[View]]:
        """Surfaces that stand apart in depth, nearest first: a wall is searched only if the head has no ear."""
        largest = sorted(self._survey.layers(_LAYER_GAP_MM), key=lambda layer: -layer[3])[:_MOST_LAYERS]
        for low, high, spacing, _ in sorted(largest, key=lambda layer: layer[0][2]):
            if max(high[0] - low[0], high[1] - low[1]) + 2 * self._stride * spacing >= SMALLEST_EAR_MM:
                patch = self._window(low[3:5], high[3:5], self._stride, spacing, SEARCH_SPACING_MM)
                yield [_view(patch, np.eye(3), np.array(low[:3]), np.array(high[:3]))]

    def around(self, centre: Doubles, radius_mm: float, spacing_mm: float) -> Patch:
        place = centre.tolist()
        x, y, _, column, row, spacing = self._survey.around(place, _NEAR_SAMPLES)[0]
        middle = column + (place[0] - x) / spacing, row + (place[1] - y) / spacing
        return self._window(middle, middle, radius_mm / spacing, spacing, spacing_mm)

    def spacing_at(self, centre: Doubles) -> float:
        return self._survey.around(centre.tolist(), _NEAR_SAMPLES)[0][5]

    def project(self, points: Doubles) -> Doubles:
        """A scan need not come with a camera, so one is fitted to the samples nearby."""
        middle, *camera = self._survey.around((points.sum(axis=0) / len(points)).tolist(), _CAMERA_SAMPLES)
        pixels: Doubles = (points - middle[:3]) @ np.array(camera).T + middle[3:5]
        return (pixels + 0.5) * self._block - 0.5

    def point_at(self, place: Pixel) -> Doubles:
        across, down = ((value + 0.5) / self._block - 0.5 for value in place)
        x, y, z, column, row, spacing = self._survey.nearest_to_pixel(across, down)
        return np.array([x + (across - column) * spacing, y + (down - row) * spacing, z])

    def _window(self, low: Pixel, high: Pixel, margin: float, spacing_mm: float, wanted_mm: float) -> Patch:
        edges = low[0] - margin, low[1] - margin, high[0] + margin, high[1] + margin
        left, top, right, bottom = (max(int(edge), 0) for edge in edges)
        stride = max(1, int(wanted_mm / spacing_mm))
        return Patch(self._points[top : bottom + 1 : stride, left : right + 1 : stride], stride * spacing_mm)


def _block_means(points: Floats, block: int) -> Floats:
    if block == 1:
        return points
    height, width = (size // block for size in points.shape[:2])
    sums, counts = np.zeros((2, height, width, 3), np.float32)
    for row, column in np.ndindex(block, block):
        part = points[row::block, column::block][:height, :width]
        measured = np.isfinite(part)
        sums += np.where(measured, part, 0)
        counts += measured
    means: Floats = sums / np.where(counts > 0, counts, np.float32(np.nan))
    return means


class Cloud:
    all_round = True

    def __init__(self, points: Floats) -> None:
        self._points = points
        self.low, self.high = _extent(points)

    def whole(self, spacing_mm: float) -> Patch:
        middle, radius = (self.low + self.high) / 2, math.dist(self.low, self.high) / 2
        return self.around(middle.astype(np.float64), radius + SMALLEST_EAR_MM, spacing_mm)

    def rounds(self) -> Iterator[list[View]]:
        patch = self.whole(SEARCH_SPACING_MM)
        few = patch.points[:: len(patch.points) // 4000 + 1]
        views = []
        for axes in _directions():
            turned = axes.T.astype(np.float32) @ few.T
            views.append(_view(patch, axes, turned.min(axis=1), turned.max(axis=1)))
        yield views

    def around(self, centre: Doubles, radius_mm: float, spacing_mm: float) -> Patch:
        return Patch(*core.thin_cloud(self._points, centre.tolist(), radius_mm, spacing_mm))

    def spacing_at(self, centre: Doubles) -> float:
        return self.around(centre, _EAR_RADIUS_MM, 0.1).spacing_mm

    def project(self, points: Doubles) -> Doubles:
        return points[:, :2]

    def point_at(self, place: Pixel) -> Doubles:
        distances = np.hypot(self._points[:, 0] - place[0], self._points[:, 1] - place[1])
        return np.array([*place, self._points[distances <= distances.min() + 3, 2].min()])


class Mesh(Cloud):
    def __init__(self, points: Floats, triangles: NDArray[np.int32]) -> None:
        super().__init__(points)
        self._triangles = triangles

    def around(self, centre: Doubles, radius_mm: float, spacing_mm: float) -> Patch:
        # Samples of a mesh fall less evenly than a sensor's, so more are taken.
        spacing_mm *= 0.7
        return Patch(
            core.sample_mesh(self._points, self._triangles, centre.tolist(), radius_mm, spacing_mm), spacing_mm
        )

    def spacing_at(self, centre: Doubles) -> float:
        area = len(core.sample_mesh(self._points, self._triangles, centre.tolist(), _EAR_RADIUS_MM, 1.0))
        vertices = len(core.thin_cloud(self._points, centre.tolist(), _EAR_RADIUS_MM, 0.1)[0])
        return math.sqrt(max(area, 1) / max(vertices, 1))


def _extent(points: Floats) -> tuple[Floats, Floats]:
    """The box round all but stray points; in a large scene, round the parts dense enough to hold an ear."""
    if len(points) < 100:
        raise EarNotFound(f"no ear found: the scan has only {len(points)} points")
    step = len(points) // 50000 + 1
    few = points[::step]
    if np.ptp(few.T.copy(), axis=1).max() > _HEAD_SCENE_MM:
        _, cube, counts = np.unique(
            np.floor(few / _CUBE_MM) @ (1.0, 2.0**17, 2.0**34), return_inverse=True, return_counts=True
        )
        dense = counts[cube] * step > (_CUBE_MM / COARSEST_SPACING_MM) ** 2
        few = few[dense] if dense.any() else few
    ordered = np.sort(few, axis=0)
    strays = len(ordered) // 200
    low, high = ordered[strays], ordered[-1 - strays]
    size = float((high - low).max())
    if not SMALLEST_EAR_MM <= size <= LARGEST_SCENE_MM:
        raise EarNotFound(
            f"no ear found: the scan is {size:.3g} mm across, and one with no grid must be "
            f"{SMALLEST_EAR_MM:g} to {LARGEST_SCENE_MM:g} mm; check its unit, or crop it"
        )
    return low, high


def _directions() -> Iterator[Doubles]:
    """Right-handed axes whose z axes are spread over the sphere on a Fibonacci spiral."""
    for index in range(_DIRECTIONS):
        height, angle = 1 - (2 * index + 1) / _DIRECTIONS, index * math.pi * (3 - math.sqrt(5))
        ring, cos, sin = math.sqrt(1 - height**2), math.cos(angle), math.sin(angle)
        yield np.array([[height * cos, -sin, ring * cos], [height * sin, cos, ring * sin], [-ring, 0, height]])
