"""The .abs.gz reader beside gzip and `numpy.loadtxt`."""

import gzip
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from bench.speed_common import LEAST_SPEEDUP, SCALES, Scans, best_times, milliseconds, print_table, speedup
from tests.reading.writers import abs_text

import earcore

ABS_AXES = np.array([1, -1, -1])


def loadtxt(path: Path) -> np.ndarray:
    with gzip.open(path, "rt") as file:
        return np.loadtxt(file, skiprows=3)


def rows(scans: Scans, path: Path) -> Iterator[tuple[str, ...]]:
    for scale in SCALES:
        grid = scans.grid(scale)
        path.write_bytes(gzip.compress(abs_text(grid * ABS_AXES), 6))
        ours, peer = best_times(partial(earcore.read_scan, path), partial(loadtxt, path))
        read = earcore.read_scan(path).points, loadtxt(path)[1:].T.reshape(grid.shape) * ABS_AXES
        errors = [f"{np.abs(points - grid)[np.isfinite(grid)].max():.1g} mm" for points in read]
        cells = milliseconds(ours), errors[0], milliseconds(peer), errors[1]
        yield f"{grid.shape[1]} × {grid.shape[0]}", *cells, *speedup(ours, peer, 3 if scale == 1 else LEAST_SPEEDUP)


def main(sets: Path) -> None:
    header = ["Size", "earcore", "Error", "gzip and loadtxt", "Error", "Ratio", "Target"]
    with tempfile.TemporaryDirectory() as folder:
        print_table("Reading one .abs.gz", header, rows(Scans(sets / "single"), Path(folder, "scan.abs.gz")))
