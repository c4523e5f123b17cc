"""The ear's surface as a template keeps it: a height map in the ear's own frame, mirrored to a left ear."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earcore._core import surface as core
from earcore.arrays import Floats

# cpp/earcore/surface/cells.hpp has the same layout.
DEPTH_STEP_MM = 0.02
TRUST_LEVELS = 15
_ZERO_DEPTH = 2048


@dataclass(frozen=True, eq=False)
class Surface:
    cells: NDArray[np.uint16]
    """(H, W). The top 12 bits are the depth and the low 4 the trust. 0 is a cell that was not measured."""
    pitch_mm: float
    """The distance between cells."""
    spacing_mm: float
    """The distance between the scan's own points on the ear."""

    @classmethod
    def from_depth(cls, depth_mm: Floats, pitch_mm: float, spacing_mm: float, trust: Floats | None = None) -> "Surface":
        """Depths more than 40 mm from zero count as missing."""
        return cls(core.pack_cells(depth_mm, np.ones_like(depth_mm) if trust is None else trust), pitch_mm, spacing_mm)

    @property
    def depth_mm(self) -> Floats:
        """NaN where missing."""
        depth = ((self.cells >> 4).astype(np.float32) - _ZERO_DEPTH) * np.float32(DEPTH_STEP_MM)
        return np.where(self.cells == 0, np.float32(np.nan), depth)

    @property
    def trust(self) -> Floats:
        """1 on skin, falling to 0 on hair and jewellery, and 0 where missing."""
        return (self.cells & TRUST_LEVELS).astype(np.float32) / np.float32(TRUST_LEVELS)

    @property
    def points(self) -> Floats:
        """(H, W, 3), with x and y measured from the middle of the map."""
        y, x = ((np.arange(n, dtype=np.float32) - (n - 1) / 2) * self.pitch_mm for n in self.cells.shape)
        return np.stack(np.broadcast_arrays(x, y[:, None], self.depth_mm), axis=-1).astype(np.float32, copy=False)
