"""Files that earcore writes. They hold biometrics, so they are their owner's alone."""

import os
import stat
from contextlib import suppress
from typing import BinaryIO

import numpy as np
from numpy.typing import ArrayLike

from earcore.errors import EarcoreError, InvalidInput

_OWNER_ONLY = 0o600


def private_file(path: str | os.PathLike[str]) -> BinaryIO:
    """Opens a file for binary writing, emptied, and readable by its owner alone even if it was there before."""
    try:
        file = open(path, "wb", opener=lambda name, flags: os.open(name, flags, _OWNER_ONLY))  # noqa: SIM115
        mode = os.fstat(file.fileno()).st_mode
        if os.name == "posix" and stat.S_ISREG(mode) and stat.S_IMODE(mode) != _OWNER_ONLY:
            with suppress(PermissionError):  # FAT and some network drives have no modes
                os.fchmod(file.fileno(), _OWNER_ONLY)
    except OSError as error:
        raise EarcoreError(f"{os.fspath(path)}: cannot be written: {error.strerror}") from error
    return file


def write_ply(path: str | os.PathLike[str], points: ArrayLike) -> None:
    """Saves the measured points of an (N, 3) or (H, W, 3) array in mm, as a binary PLY that states its unit."""
    points = np.asarray(points, "<f4")
    if points.ndim < 2 or points.shape[-1] != 3:
        raise InvalidInput(f"expected points of shape (N, 3) or (H, W, 3), not {points.shape}")
    points = points[np.isfinite(points).all(axis=-1)]
    header = [
        "ply",
        "format binary_little_endian 1.0",
        "comment written by earcore; unit mm",
        f"element vertex {len(points)}",
    ]
    header += [f"property float {axis}" for axis in "xyz"] + ["end_header", ""]
    with private_file(path) as file:
        file.write("\n".join(header).encode() + points.tobytes())
