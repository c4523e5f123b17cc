"""What a file holds, before its unit and axes are settled."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from earcore.errors import InvalidInput
from earcore.io.limits import MAX_TRIANGLES, check_count
from earcore.scan import Intrinsics

NOT_DEPTH = "it is an 8-bit or colour picture, which holds no measurements; save the raw 16-bit or float depth"


@dataclass(frozen=True)
class Camera:
    """What turns an image into points."""

    intrinsics: Intrinsics | None = None
    pixel_mm: float | None = None
    unit_mm: float | None = None
    mm_per_count: float | None = None
    """A depth scale. Unlike `unit_mm`, it speaks only for whole numbers."""
    source: str = "given"
    unit_source: str = ""

    @property
    def has_geometry(self) -> bool:
        return self.intrinsics is not None or self.pixel_mm is not None

    @property
    def has_unit(self) -> bool:
        return self.unit_mm is not None or self.mm_per_count is not None

    def with_unit_of(self, other: "Camera") -> "Camera":
        return replace(self, unit_mm=other.unit_mm, mm_per_count=other.mm_per_count, unit_source=other.unit_source)


@dataclass(frozen=True)
class Raw:
    format: str
    values: NDArray[Any]
    """(H, W) for an image; otherwise (H, W, 3) or (N, 3)."""
    is_image: bool = False
    triangles: NDArray[Any] | None = None
    camera: Camera | None = None
    unit_mm: float | None = None
    """What the file states."""
    usual_unit_mm: float | None = None
    usual_axes: str | None = None
    usually_bottom_up: bool = False
    """What files of this format hold, as a rule."""


def numbers(values: ArrayLike) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except (ValueError, TypeError) as error:
        raise InvalidInput(f"expected an array of numbers: {error}") from None
    if array.dtype.kind not in "iuf":
        raise InvalidInput(f"expected an array of real numbers, not of {array.dtype}")
    mask = getattr(values, "_mask", False)  # Naming numpy.ma would import it.
    return np.where(mask, np.nan, array) if mask is not False else array


def as_intrinsics(given: Intrinsics | ArrayLike) -> Intrinsics:
    """Takes fx, fy, cx, cy; or a camera matrix, by rows or by columns, 3 × 3 or padded to 4 × 4."""
    if isinstance(given, Intrinsics):
        return given
    values = numbers(given).astype(float).ravel()
    if values.size == 4:
        return Intrinsics(*values.tolist())
    if values.size in (9, 12, 16):
        matrix = values.reshape(4 if values.size == 16 else 3, -1)[:3, :3]
        (fx, skew, cx), (zero, fy, cy), last_row = (matrix.T if matrix[2, :2].any() else matrix).tolist()
        if last_row == [0, 0, 1] and abs(skew) + abs(zero) <= 0.01 * abs(fx):
            return Intrinsics(fx, fy, cx, cy)
    raise InvalidInput("intrinsics are fx, fy, cx, cy, or the matrix [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]")


def fan_triangles(lengths: NDArray[np.int32], corners: NDArray[np.int32]) -> NDArray[np.int32]:
    """Polygons, given as their lengths and all their corners in a row."""
    if (lengths == 3).all():
        return corners.reshape(-1, 3)
    counts = np.maximum(lengths - 2, 0)
    check_count(int(counts.sum()), "triangles", MAX_TRIANGLES)
    first = np.repeat(np.cumsum(lengths) - lengths, counts)
    second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.column_stack([corners[first], corners[second], corners[second + 1]])
