from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from earcore.arrays import Doubles, Floats

def unproject_counts(depth: ArrayLike, fx: float, fy: float, cx: float, cy: float, mm_per_unit: float, /) -> Floats: ...
def unproject(depth: ArrayLike, fx: float, fy: float, cx: float, cy: float, mm_per_unit: float, /) -> Floats: ...
def place_floats(
    xyz: ArrayLike, matrix: Sequence[float], origin: Sequence[float], blanks: Sequence[float], /
) -> Floats: ...
def place_doubles(
    xyz: ArrayLike, matrix: Sequence[float], origin: Sequence[float], blanks: Sequence[float], /
) -> Floats: ...
def decode_depth_png(file: bytes, max_pixels: int, /) -> NDArray[np.uint16]: ...
def parse_abs(file: bytes, offset: int, rows: int, columns: int, gunzip_limit: int | None, /) -> Floats: ...
def unpack_lzf(file: bytes, offset: int, packed_size: int, size: int, /) -> NDArray[np.uint8]: ...
def read_records(
    file: bytes,
    offset: int,
    encoding: str,
    fields: Sequence[tuple[str, str, bool]],
    count: int,
    max_list_items: int,
    /,
) -> tuple[Doubles, NDArray[np.int32], NDArray[np.int32], int]:
    """`encoding` is "text", "<" or ">"; a field is (type, a list's length type or "-", wanted).
    Gives the wanted values, the wanted lists' lengths and items, and the offset after the last record."""
