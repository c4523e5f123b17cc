"""A few hundred of a scan's points, which are enough to tell its size and its axes."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from earcore.arrays import Doubles

BLANKS = (-999999.0, 999999.0, -9999.0, 65535.0, -65535.0, 65.535, -65.535, 6553.5)
"""Values of z that scanners write for a missing point, 65535 among them in each unit that it gets converted to."""
_ENOUGH = 400
_NEIGHBOURS = 8


class Sample(NamedTuple):
    points: Doubles
    pixels: Doubles | None
    """Column and row, for a grid."""
    extent: float
    """The diagonal of the box that holds all but stray points."""
    spacing: float
    """Between neighbouring points, where they lie closest."""


def median(values: NDArray[Any]) -> Any:
    """Along the first axis. numpy.median is slower, and imports numpy.ma."""
    return np.partition(values, len(values) // 2, axis=0)[len(values) // 2]


def measured(points: NDArray[Any]) -> NDArray[np.bool_]:
    with np.errstate(all="ignore"):
        blank = (points[..., 2, None].astype(np.float32) == np.array(BLANKS, np.float32)).any(axis=-1)
        return np.asarray((np.abs(points) < 1e15).all(axis=-1) & ~blank)


def take_sample(xyz: NDArray[Any]) -> Sample:
    flat = xyz.reshape(-1, 3)
    for wanted in (3 * _ENOUGH, 50 * _ENOUGH, 1000 * _ENOUGH):
        # Steps of the golden ratio cover a grid evenly, and fall in step with no row length.
        spread = np.arange(wanted) * ((math.sqrt(5) - 1) / 2) % 1
        index = (spread * len(flat)).astype(np.intp) if wanted < len(flat) else np.arange(len(flat))
        found = measured(flat[index])
        if found.sum() >= _ENOUGH:
            break
    index = index[found][: 3 * _ENOUGH if wanted < len(flat) else None]
    points = flat[index].astype(np.float64)
    if len(points) == 0:
        return Sample(points, None, 0, 0)
    ordered, strays = np.sort(points, axis=0), len(points) // 50
    extent = float(np.linalg.norm(ordered[-1 - strays] - ordered[strays]))
    if xyz.ndim == 2:
        return Sample(points, None, extent, _cloud_spacing(points, found.mean() * len(flat)))
    neighbours = flat[np.maximum(index - 1, 0)]
    steps = np.sort(np.linalg.norm((neighbours - points)[measured(neighbours)], axis=1))
    pixels = np.column_stack(np.divmod(index, xyz.shape[1])[::-1]).astype(np.float64)
    return Sample(points, pixels, extent, float(steps[len(steps) // 20]) if len(steps) else extent)


def _cloud_spacing(points: Doubles, count: float) -> float:
    """Each sampled point stands for many, so the disc that holds its nearest few tells the surface's density."""
    few = points[:: max(len(points) // _ENOUGH, 1)]
    few = few - median(few)
    squares = (few**2).sum(axis=1)
    nearest = min(_NEIGHBOURS, len(few) - 1)
    radii_squared = np.partition(squares[:, None] + squares - 2 * few @ few.T, nearest, axis=1)[:, nearest]
    area = math.pi * abs(np.sort(radii_squared)[len(few) // 5])
    return math.sqrt(area / _NEIGHBOURS * len(few) / count)


def without_zeros(xyz: NDArray[Any]) -> NDArray[Any]:
    """Makes NaN of the zeros that stand for missing points, and leaves those where a surface crosses z = 0."""
    z = xyz[..., 2]
    zero = z == 0
    if z.size < _ENOUGH or not zero.any():
        return xyz
    rest = z[~zero & measured(xyz)]
    if rest.size == 0 or rest.min() < 0 < rest.max():
        zero &= (xyz[..., 0] == 0) & (xyz[..., 1] == 0)
        if zero.sum() < 2:
            return xyz
    return np.where(zero[..., None], np.float32(np.nan), xyz)
