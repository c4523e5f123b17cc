"""Timing and tables for the speed benchmarks."""

import csv
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

import earcore

DATA = Path(__file__).parents[2] / "shared/data"
ROUNDS = 3
SCALES = (0.1, 1, 10)
LEAST_SPEEDUP = 2


def best_times(
    *jobs: Callable[[], object], seconds: float = 0.3, clock: Callable[[], float] = time.process_time
) -> list[float]:
    """Each job's shortest time, by default in CPU seconds. The jobs take turns, so that a busy moment falls on all."""
    best = [np.inf] * len(jobs)
    for _ in range(ROUNDS):
        for index, job in enumerate(jobs):
            now = clock()
            deadline = now + seconds / ROUNDS
            while now < deadline:
                job()
                start, now = now, clock()
                best[index] = min(best[index], now - start)
    return best


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def verdict(holds: bool, target: str) -> str:
    return target if holds else f"{target}: MISSED"


def speedup(ours: float, peer: float, target: float | None) -> tuple[str, str]:
    """The ratio, and how it stands to its target."""
    return f"{peer / ours:.3g}×", verdict(peer / ours >= target, f"{target:g}×") if target else ""


def print_table(title: str, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """In Markdown, a row as soon as it is measured."""
    names = list(header)
    print(f"\n### {title}\n\n| {' | '.join(names)} |\n|{'---|' * len(names)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def truth(folder: Path, role: str) -> list[dict[str, str]]:
    with (folder / "truth.csv").open() as file:
        return [row for row in csv.DictReader(file) if row["role"] == role]


def enrolled(folder: Path) -> earcore.Gallery:
    """A set's gallery, in memory and searched on one core."""
    gallery = earcore.Gallery(threads=1)
    gallery.enroll_many([(row["name"], folder / row["file"]) for row in truth(folder, "gallery")])
    return gallery


class Scans:
    """Simulated laser scans. A tenth is the part around the ear, and ten times is ten scans side by side."""

    def __init__(self, folder: Path) -> None:
        rows = truth(folder, "gallery")[:10]
        self.grids = [earcore.read_scan(folder / row["file"]).points for row in rows]
        self.pit = int(float(rows[0]["pit_x"])), int(float(rows[0]["pit_y"]))

    def grid(self, scale: float) -> np.ndarray:
        x, y = self.pit
        if scale < 1:
            return self.grids[0][y - 76 : y + 76, x - 101 : x + 101].copy()
        return self.grids[0] if scale == 1 else np.vstack([np.hstack(self.grids[:5]), np.hstack(self.grids[5:])])

    def around_the_ear(self, count: int) -> np.ndarray:
        v, u = np.nonzero(np.isfinite(self.grids[0][..., 2]))
        nearest = np.sort(np.argsort(np.hypot(u - self.pit[0], v - self.pit[1]))[:count])
        return self.grids[0][v[nearest], u[nearest]]
