"""Timing and tables for the speed benchmarks."""

import csv
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

DATA = Path(__file__).parents[2] / "shared/data"
ROUNDS = 3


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
    return f"{peer / ours:.1f}×", verdict(peer / ours >= target, f"{target:g}×") if target else ""


def print_table(title: str, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """In Markdown, a row as soon as it is measured."""
    names = list(header)
    print(f"\n### {title}\n\n| {' | '.join(names)} |\n|{'---|' * len(names)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def truth(folder: Path, role: str) -> list[dict[str, str]]:
    with (folder / "truth.csv").open() as file:
        return [row for row in csv.DictReader(file) if row["role"] == role]
