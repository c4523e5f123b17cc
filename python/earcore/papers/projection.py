"""From feature maps to the vectors that sparse coding works on."""

import numpy as np

from earcore.arrays import Floats, Indices
from earcore.model import Part

DIMENSIONS = 1024
DAMPED_DIRECTIONS = 160
BETWEEN_PEOPLE_SHARE = 0.08
COHORT_SCANS = 400
NEAREST_IN_COHORT = 12


class Projection:
    """A vector's direction is the ear's shape. Its length is less for an ear that many others resemble, so that one
    threshold on the inner product suits every ear."""

    def __init__(self, part: Part) -> None:
        self._mean, self._spread = part["mean"], part["spread"]
        self._targets, self._signs = part["targets"], part["signs"]
        self._damped, self._cohort = part["damped"].astype(np.float32), unit(part["cohort"].astype(np.float32))

    def __call__(self, maps: Floats) -> Floats:
        direction = self.direction(maps)
        resemblance = np.sort(self._cohort @ direction)[-NEAREST_IN_COHORT:].mean()
        vector: Floats = direction * np.float32(max(10 * resemblance, 1) ** -0.5)
        return vector

    def direction(self, maps: Floats) -> Floats:
        """A missing cell counts as the mean ear's, and so speaks for nobody."""
        deviations = np.where(np.isnan(maps), 0, np.tanh((maps - self._mean) / self._spread))
        vector = np.bincount(self._targets, deviations.ravel() * self._signs, DIMENSIONS).astype(np.float32)
        return unit(vector - (self._damped @ vector) @ self._damped)


def unit(vectors: Floats) -> Floats:
    """Zero stays zero."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-9))
    return scaled


def fit_projection(maps: Floats, people: Indices) -> Part:
    """A sparse random projection, then less weight on the directions in which one person's scans differ most."""
    random = np.random.default_rng(0)
    known = np.ma.masked_invalid(maps)
    part = {
        "mean": known.mean(axis=0).filled(0).astype(np.float32),
        "spread": known.std(axis=0).mean(axis=1, keepdims=True).filled(1).astype(np.float32),
        "targets": (random.permutation(maps[0].size) % DIMENSIONS).astype(np.int16),
        "signs": random.choice([-1, 1], maps[0].size).astype(np.int8),
        "damped": np.zeros((0, DIMENSIONS), np.float16),
        "cohort": np.zeros((0, DIMENSIONS), np.int8),
    }
    vectors = np.array(list(map(Projection(part).direction, maps)))
    within = vectors.copy()
    for person in np.unique(people):
        within[people == person] -= vectors[people == person].mean(axis=0)
    scatter = (1 - BETWEEN_PEOPLE_SHARE) * within.T @ within + BETWEEN_PEOPLE_SHARE * vectors.T @ vectors
    count = min(DAMPED_DIRECTIONS, len(maps) // 4)
    variances, directions = (array[..., -count:] for array in np.linalg.eigh(scatter))
    part["damped"] = np.ascontiguousarray((directions * np.sqrt(1 - np.sqrt(variances[0] / variances))).T, np.float16)
    cohort = np.array(list(map(Projection(part).direction, random.permutation(maps)[:COHORT_SCANS])))
    return part | {"cohort": np.rint(cohort * (127 / np.abs(cohort).max())).astype(np.int8)}
