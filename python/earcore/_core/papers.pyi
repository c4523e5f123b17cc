from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from earcore.arrays import Floats

def measure_foreground(points: Floats, thickness_mm: float, /) -> tuple[float, float]: ...
def bin_depth(points: Floats, cell_pixels: float, far_mm: float, /) -> Floats: ...
def smooth(image: ArrayLike, sigma: float, min_support: float, /) -> Floats: ...
def roughness(depth: Floats, /) -> Floats: ...
def canny(depth: Floats, low: float, high: float, /) -> NDArray[np.uint8]: ...
def step_edges(depth: Floats, radius: int, /) -> Floats: ...
def dilate(mask: ArrayLike, radius: int, /) -> NDArray[np.uint8]: ...
def label(mask: ArrayLike, /) -> tuple[NDArray[np.int32], Floats]: ...
def grow_regions(
    bins: NDArray[np.uint8],
    components: Floats,
    model: Floats,
    step: int,
    reach: int,
    smallest: tuple[int, int],
    largest: tuple[int, int],
    /,
) -> Floats: ...
def height_map(
    points: Floats,
    T_map_points: ArrayLike,
    width: int,
    height: int,
    pitch_mm: float,
    reach_mm: float,
    thickness_mm: float,
    /,
) -> Floats: ...
def register_points(
    points: Floats, maps: Sequence[Floats], pitch_mm: float, start: ArrayLike, scales_mm: ArrayLike, /
) -> Floats: ...
