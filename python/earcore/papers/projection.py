"""From feature maps to the vectors that sparse coding works on."""

import numpy as np

from earcore.arrays import Floats, Indices
from earcore.model import Part

DIMENSIONS = 1024
DAMPED_DIRECTIONS = 200
BETWEEN_PEOPLE_SHARE = 0.25


class Projection:
    def __init__(self, part: Part) -> None:
        self._mean, self._targets, self._signs = part["mean"], part["targets"], part["signs"]
        self._damped = part["damped"].astype(np.float32)

    def __call__(self, maps: Floats) -> Floats:
        """Of unit length. A missing cell counts as the mean ear's, and so speaks for nobody."""
        deviations = np.where(np.isnan(maps), 0, maps - self._mean) * self._signs
        vector = np.bincount(self._targets, deviations, DIMENSIONS).astype(np.float32)
        vector -= (self._damped @ vector) @ self._damped
        unit: Floats = vector / max(np.linalg.norm(vector), np.float32(1e-9))
        return unit


def fit_projection(maps: Floats, people: Indices) -> Part:
    """A sparse random projection, then less weight on the directions in which scans vary most for any other reason."""
    random = np.random.default_rng(0)
    cells = maps.shape[1]
    part = {
        "mean": np.ma.masked_invalid(maps).mean(axis=0).filled(0).astype(np.float32),
        "targets": (random.permutation(cells) % DIMENSIONS).astype(np.int16),
        "signs": random.choice([-1, 1], cells).astype(np.int8),
        "damped": np.zeros((0, DIMENSIONS), np.float16),
    }
    vectors = np.array(list(map(Projection(part), maps)))
    within = vectors.copy()
    for person in np.unique(people):
        within[people == person] -= vectors[people == person].mean(axis=0)
    scatter = (1 - BETWEEN_PEOPLE_SHARE) * within.T @ within + BETWEEN_PEOPLE_SHARE * vectors.T @ vectors
    count = min(DAMPED_DIRECTIONS, len(maps) // 4)
    variances, directions = (array[..., -count:] for array in np.linalg.eigh(scatter))
    damped = directions * np.sqrt(1 - np.sqrt(variances[0] / variances))
    return part | {"damped": np.ascontiguousarray(damped.T, np.float16)}
