"""The shortlist search beside FAISS's exact one, on one core."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import faiss
import numpy as np
from bench.speed_common import best_times, milliseconds, print_table, speedup

from earcore import kernels

LENGTH = 128
COUNT = 50
BATCH = 64


def to_descriptors(vectors: np.ndarray) -> np.ndarray:
    return np.rint(vectors * (400 / np.linalg.norm(vectors, axis=1, keepdims=True))).clip(-127, 127).astype(np.int8)


def rows() -> Iterator[tuple[str, ...]]:
    """The descriptors are random, as an exhaustive search's time does not depend on them. Probe i is a noisy row i."""
    rng = np.random.default_rng(0)
    faiss.omp_set_num_threads(1)
    everyone = np.vstack([to_descriptors(rng.standard_normal((10_000, LENGTH), np.float32)) for _ in range(100)])
    probes = to_descriptors(everyone[:BATCH] + rng.normal(0, 90, (BATCH, LENGTH)))
    for size in (1_000, 10_000, 100_000, 1_000_000):
        index = faiss.IndexFlatIP(LENGTH)
        index.add(everyone[:size].astype(np.float32))
        found = kernels.shortlist(everyone[:size], probes, COUNT).rows, index.search(np.float32(probes), COUNT)[1]
        recall = [f"{(shortlists == np.arange(BATCH)[:, None]).sum()} of {BATCH}" for shortlists in found]
        for batch in (1, BATCH):
            ours, peer = best_times(
                partial(kernels.shortlist, everyone[:size], probes[:batch], COUNT, 1),
                partial(index.search, probes[:batch].astype(np.float32), COUNT),
            )
            times = milliseconds(ours / batch), recall[0], milliseconds(peer / batch), recall[1]
            yield f"{size:,}", str(batch), *times, *speedup(ours, peer, 2 if size >= 100_000 else None)


def main(_sets: Path) -> None:
    header = [
        "Templates",
        "Probes",
        "earcore, a probe",
        "True row listed",
        "FAISS",
        "True row listed",
        "Ratio",
        "Target",
    ]
    print_table(f"Shortlist of {COUNT}, {kernels.SIMD_LEVEL}", header, rows())
