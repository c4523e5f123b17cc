"""A scan: points in millimetres, x right, y down, z away from the camera."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from earcore.arrays import Floats
from earcore.errors import InvalidInput

Unit = str | float
"""A length such as "mm", "cm", "m" or "0.25mm", or a number of millimetres."""


@dataclass(frozen=True)
class Intrinsics:
    """A pinhole camera, in pixels."""

    fx: float
    fy: float
    cx: float
    cy: float

    def __post_init__(self) -> None:
        try:
            valid = all(map(math.isfinite, (self.fx, self.fy, self.cx, self.cy))) and min(self.fx, self.fy) > 10
        except TypeError:
            valid = False
        if not valid:
            raise InvalidInput(f"intrinsics are four finite numbers in pixels, with fx and fy above 10, not {self}")


@dataclass(frozen=True, eq=False)
class Scan:
    points: Floats = field(repr=False)
    """C-contiguous (H, W, 3), NaN where missing; or (N, 3), all finite, for a cloud or a mesh."""
    triangles: NDArray[np.int32] | None = field(default=None, repr=False)
    source: str | None = None
    """The file that it was read from."""
    reading: dict[str, str] = field(default_factory=dict)
    """How it was read, in words: the format, unit, axes and camera, and how each was known."""

    @property
    def organised(self) -> bool:
        return self.points.ndim == 3

    @staticmethod
    def from_depth(
        depth: ArrayLike,
        intrinsics: Intrinsics | ArrayLike | None = None,
        unit: Unit | None = None,
        *,
        pixel_size: float | None = None,
        axes: str | None = None,
    ) -> "Scan":
        """An (H, W) depth image with its intrinsics, or an orthographic height map with its pixel size in mm.

        The options are those of `read_scan`. Giving `unit` saves working it out for each frame."""
        from earcore.io.images import scan_from_image
        from earcore.io.raw import Camera, Raw, as_intrinsics, numbers

        camera = Camera(None if intrinsics is None else as_intrinsics(intrinsics), pixel_size)
        return scan_from_image(Raw("array", numbers(depth), is_image=True, usual_unit_mm=1), camera, unit, axes)

    @staticmethod
    def from_points(
        points: ArrayLike, unit: Unit | None = None, *, triangles: ArrayLike | None = None, axes: str | None = None
    ) -> "Scan":
        """An (H, W, 3) range image, or an (N, 3) cloud, which (M, 3) `triangles` make a mesh.

        The options are those of `read_scan`."""
        from earcore.io.points import scan_from_points
        from earcore.io.raw import Raw, numbers

        corners = None if triangles is None else numbers(triangles)
        return scan_from_points(Raw("array", numbers(points), triangles=corners, usual_unit_mm=1), unit, axes)
