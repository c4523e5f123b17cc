"""A scan: points in millimetres, x right, y down, z away from the camera."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from earcore._core import io as core
from earcore.arrays import Floats

Unit = str | float
_MM = {"mm": 1.0, "cm": 10.0, "m": 1000.0}


@dataclass(frozen=True)
class Intrinsics:
    """A pinhole camera, in pixels."""

    fx: float
    fy: float
    cx: float
    cy: float


@dataclass(frozen=True, eq=False)
class Scan:
    points: Floats
    """C-contiguous (H, W, 3), NaN where missing; or (N, 3), all finite, for a cloud or a mesh."""
    triangles: NDArray[np.int32] | None = None
    source: str | None = None
    """The file that it was read from."""

    @property
    def organised(self) -> bool:
        return self.points.ndim == 3

    @classmethod
    def from_depth(cls, depth: ArrayLike, intrinsics: Intrinsics, unit: Unit = "mm") -> "Scan":
        depth = np.asarray(depth)
        unproject = core.unproject_counts if depth.dtype == np.uint16 else core.unproject
        camera = intrinsics.fx, intrinsics.fy, intrinsics.cx, intrinsics.cy
        return cls(unproject(depth, *camera, _MM[unit] if isinstance(unit, str) else unit))

    @classmethod
    def from_points(cls, points: ArrayLike, unit: Unit = "mm", *, triangles: ArrayLike | None = None) -> "Scan":
        scaled = np.ascontiguousarray(np.asarray(points) * (_MM[unit] if isinstance(unit, str) else unit), np.float32)
        return cls(scaled, None if triangles is None else np.ascontiguousarray(triangles, np.int32))
