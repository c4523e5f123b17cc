"""A scan: points in millimetres, x right, y down, z away from the camera."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earcore.arrays import Floats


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
