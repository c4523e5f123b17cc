"""The sparse method from a scan in memory to the answer, beside the same steps in NumPy, SciPy and OpenCV."""

import time
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from bench import speed_sparse_peer as peer
from bench.speed_common import milliseconds, print_table, speedup, truth

import earcore

PROBES = 30
TARGET = 5
LARGE_GALLERY = 20_000


def gallery_of(named: list[tuple[str, earcore.Template]]) -> earcore.Gallery:
    gallery = earcore.Gallery(method="sparse", threads=1)
    gallery.enroll_many(named, check_duplicates=False)
    return gallery


def answers(gallery: earcore.Gallery, scans: list[earcore.Scan]) -> tuple[float, list[str | None]]:
    """The mean of each scan's best CPU time, and the best candidates."""
    times, names = np.zeros((3, len(scans))), {}
    for attempt, number in np.ndindex(times.shape):
        started = time.process_time()
        try:
            names[number] = gallery.identify(scans[number]).candidates[0].name
        except earcore.EarNotFound:
            names[number] = None
        times[attempt, number] = time.process_time() - started
    return float(times.min(axis=0).mean()), list(names.values())


def padded(named: list[tuple[str, earcore.Template]], size: int) -> list[tuple[str, earcore.Template]]:
    """With copies whose features are shuffled, as other people: good for timing only."""
    random = np.random.default_rng(0)
    orders = [random.permutation(len(named[0][1].features)) for _ in range(size // len(named))]
    copies = [
        (
            f"{name} copy {n}",
            replace(template, quality=template.quality + 1e-6 * (n + 1), features=template.features[order]),
        )
        for n, order in enumerate(orders)
        for name, template in named
    ]
    return (named + copies)[:size]


def main(sets: Path) -> None:
    folder = sets / "paper5"
    rows, probes = truth(folder, "gallery"), truth(folder, "probes")[::20][:PROBES]
    templates = earcore.extract_many([folder / row["file"] for row in rows], method="sparse")
    named = [(row["name"], t) for row, t in zip(rows, templates, strict=True) if isinstance(t, earcore.Template)]
    scans = [earcore.read_scan(folder / row["file"]) for row in probes]

    def right(names: list[str | None]) -> str:
        return f"{sum(name == row['name'] for name, row in zip(names, probes, strict=True))} of {len(probes)}"

    ours, our_names = answers(gallery_of(named), scans)
    table = []
    for how, local_pca in (("SciPy's k-d tree", peer.local_pca_by_tree), ("earcore's grid window", peer.local_pca)):
        with peer.swapped_in(), patch.object(peer, "local_pca", local_pca):
            theirs, names = answers(gallery_of(named), scans)
        ratio = speedup(ours, theirs, TARGET)
        table.append([len(rows), milliseconds(ours), right(our_names), how, milliseconds(theirs), right(names), *ratio])
    large, names = answers(gallery_of(padded(named, LARGE_GALLERY)), scans)
    table.append([f"{LARGE_GALLERY:,} (shuffled copies)", milliseconds(large), right(names), *[""] * 5])
    print_table(
        "The sparse method, from a scan in memory to the answer, on one core",
        ["Gallery scans", "earcore", "Rank-1", "Peer's local PCA", "NumPy, SciPy, OpenCV", "Rank-1", "Ratio", "Target"],
        table,
    )
