"""The compiled kernels: arrays in, arrays out.

They take any real dtype and any memory layout, and release the GIL. Where there is a `threads`, None means every
core, and the result does not depend on it.
"""

import math
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from earcore import _core
from earcore.arrays import Doubles, Floats, Indices
from earcore.errors import InvalidInput
from earcore.threads import thread_count

__all__ = [
    "SIMD_LEVEL",
    "Dalm",
    "DalmResult",
    "IcpResult",
    "Shortlist",
    "dalm",
    "icp2d",
    "local_pca",
    "pit_candidates",
    "pit_pattern",
    "shape_index",
    "shortlist",
]

SIMD_LEVEL: str = _core.level
"""The build in use: "baseline", "avx2" or "avx512"."""

_PIT_RADIUS_PIXELS = 30
_PIT_SAMPLES = 150
_DALM_ITERATIONS = 5000
_DALM_TOLERANCE = 2e-3
_Scalar = TypeVar("_Scalar", bound=np.generic)


@dataclass(frozen=True, eq=False)
class IcpResult:
    """`source @ rotation.T + translation` lies on the target."""

    rotation: Doubles
    translation: Doubles
    rmse: float
    """Of the pairs at that pose; infinite if there are none."""
    iterations: int
    converged: bool
    pairs: int
    """The source points that have a target point within `max_distance`."""


@dataclass(frozen=True, eq=False)
class DalmResult:
    """For one probe. For k probes each field has a last axis of length k."""

    x: Floats
    error: Floats
    """The e in Ax + e = b. Zero without the error term."""
    iterations: int | NDArray[np.int32]
    converged: bool | NDArray[np.bool_]


class Shortlist(NamedTuple):
    rows: Indices
    scores: NDArray[np.int32]


def pit_pattern(radius: int = _PIT_RADIUS_PIXELS, samples: int = _PIT_SAMPLES) -> NDArray[np.int32]:
    """The (x, y) offsets that `pit_candidates` samples: a fixed random draw from a disc."""
    return _core.kernels.pit_pattern(_whole(radius, "radius"), _whole(samples, "samples"))


def pit_candidates(
    depth: ArrayLike, radius: int = _PIT_RADIUS_PIXELS, samples: int = _PIT_SAMPLES
) -> NDArray[np.int32]:
    """(k, 2): the (x, y) of each pixel with no deeper pixel under the pattern, and at least one nearer.

    `depth` is (H, W), grows away from the camera, and is NaN where missing.
    """
    image = _array(depth, np.float32, "depth", ("H", "W"))
    return _core.kernels.pit_candidates(image, _whole(radius, "radius"), _whole(samples, "samples"))


def icp2d(
    source: ArrayLike,
    target: ArrayLike,
    max_iterations: int = 30,
    tolerance: float = 1e-6,
    max_distance: float = math.inf,
) -> IcpResult:
    """Moves `source` (N, 2) rigidly onto `target` (M, 2), starting from where it is. Rows with NaN are ignored.

    It has converged once a step moves the source by less than `tolerance`, root mean square. Pairs more than
    `max_distance` apart are left out of a step.
    """
    fields = _core.kernels.icp2d(
        _array(source, np.float64, "source", ("N", 2)),
        _array(target, np.float64, "target", ("M", 2)),
        _whole(max_iterations, "max_iterations"),
        _real(tolerance, "tolerance"),
        _real(max_distance, "max_distance"),
    )
    return IcpResult(*fields)


def local_pca(points: ArrayLike, radius: float = 5.0, threads: int | None = None) -> Floats:
    """The extent of each point's neighbours along their first principal axis, less that along the second.

    (H, W, 3) gives (H, W), and (N, 3) gives (N,). NaN where the point is missing.
    """
    cloud = _array(points, np.float32, "points", ("H", "W", 3), ("N", 3))
    return _core.kernels.local_pca(cloud, _real(radius, "radius"), _threads(threads))


def shape_index(points: ArrayLike, window: int = 7, threads: int | None = None) -> Floats:
    """(H, W, 3) gives (H, W): 0 for a cup, 0.5 for a saddle or a plane, 1 for a dome that faces the camera.

    NaN where the point is missing, or the valid points of its window do not determine a quadric.
    """
    grid = _array(points, np.float32, "points", ("H", "W", 3))
    return _core.kernels.shape_index(grid, _whole(window, "window"), _threads(threads))


class Dalm:
    """Minimises ‖x‖₁ + ‖e‖₁ subject to Ax + e = b, for a dictionary A (m, n) that is factorised once.

    Without the error term e is zero, and a probe outside A's range is fitted by least squares. Safe to share between
    threads.
    """

    def __init__(self, dictionary: ArrayLike, error_term: bool = True) -> None:
        self._solver = _core.kernels.Dalm(_array(dictionary, np.float32, "dictionary", ("m", "n")), bool(error_term))

    def solve(
        self,
        probes: ArrayLike,
        max_iterations: int = _DALM_ITERATIONS,
        tolerance: float = _DALM_TOLERANCE,
        threads: int | None = None,
    ) -> DalmResult:
        """`probes` is (m,) or (m, k). Each stops once its primal and dual steps are below `tolerance` × ‖[x, e]‖."""
        columns = _array(probes, np.float32, "probes", ("m",), ("m", "k"))
        x, error, iterations, converged = self._solver.solve(
            np.atleast_2d(columns.T),
            _whole(max_iterations, "max_iterations"),
            _real(tolerance, "tolerance"),
            _threads(threads),
        )
        if columns.ndim == 1:
            return DalmResult(x[0], error[0], int(iterations[0]), bool(converged[0]))
        return DalmResult(x.T, error.T, iterations, converged)


def dalm(
    dictionary: ArrayLike,
    probes: ArrayLike,
    error_term: bool = True,
    max_iterations: int = _DALM_ITERATIONS,
    tolerance: float = _DALM_TOLERANCE,
    threads: int | None = None,
) -> DalmResult:
    """`Dalm` for a dictionary that is used once."""
    return Dalm(dictionary, error_term).solve(probes, max_iterations, tolerance, threads)


def shortlist(descriptors: ArrayLike, probes: ArrayLike, count: int, threads: int | None = None) -> Shortlist:
    """For each of `probes` (k, d), the `count` rows of `descriptors` (n, d) with the highest inner product.

    Both hold 8-bit integers. The results are (k, min(count, n)), best first, and the lower row first in a tie.
    """
    rows = _array(descriptors, np.int8, "descriptors", ("n", "d"))
    queries = _array(probes, np.int8, "probes", ("k", "d"))
    return Shortlist(*_core.kernels.shortlist(rows, queries, _whole(count, "count"), _threads(threads)))


def _array(values: ArrayLike, dtype: type[_Scalar], name: str, *shapes: tuple[str | int, ...]) -> NDArray[_Scalar]:
    """In a shape, a letter stands for any length. Masked values are missing."""
    try:
        array = np.asanyarray(values)
    except ValueError as error:
        raise InvalidInput(f"{name} is not an array: {error}") from error
    if array.dtype.kind not in "biuf":
        raise InvalidInput(f"{name} must hold real numbers, not {array.dtype}")
    if not any(_fits(array.shape, shape) for shape in shapes):
        expected = " or ".join(str(shape).replace("'", "") for shape in shapes)
        raise InvalidInput(f"{name} must have shape {expected}, not {array.shape}")
    if hasattr(array, "filled"):
        array = np.ma.filled(array.astype(np.float64), np.nan)
    if array.dtype == dtype and array.flags.aligned:
        return np.asarray(array)
    with np.errstate(over="ignore", invalid="ignore"):
        converted = np.array(array, dtype, order="C")
    if dtype is np.int8 and not np.array_equal(converted, array):
        raise InvalidInput(f"{name} must hold whole numbers from -128 to 127")
    return converted


def _fits(actual: tuple[int, ...], shape: tuple[str | int, ...]) -> bool:
    return len(actual) == len(shape) and (isinstance(shape[-1], str) or shape[-1] == actual[-1])


def _real(value: Any, name: str) -> float:
    if not isinstance(value, Real):
        raise InvalidInput(f"{name} must be a number, not {value!r}")
    return float(value)


def _whole(value: Any, name: str) -> int:
    """Cut to the range of the core's integers, in which it checks its own limits."""
    if not isinstance(value, Integral) and not _real(value, name).is_integer():
        raise InvalidInput(f"{name} must be a whole number, not {value!r}")
    return max(-1, min(int(value), 2**31 - 1))


def _threads(threads: int | None) -> int:
    return _whole(thread_count(threads), "threads")
