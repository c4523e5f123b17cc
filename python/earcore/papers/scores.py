"""From similarities to scores that mean a false-match rate, and from scores to a ranking of people."""

import math

import numpy as np
from numpy.typing import NDArray

from earcore.arrays import Doubles, Indices
from earcore.errors import InvalidInput
from earcore.methods import Ranking

LEAST_PAIRS = 2000
MARGIN = 0.4
"""Off every score: the rate may be 2.5 times what it was among the fitted scans."""


def fit_scale(impostors: NDArray[np.floating]) -> Doubles:
    """Knots, as a row of similarities and a row of scores. Beyond the data the tail is taken to be exponential."""
    if len(impostors) < LEAST_PAIRS:
        raise InvalidInput(f"a calibration needs {LEAST_PAIRS:,} pairs of different people, not {len(impostors):,}")
    scores = np.append(math.log10(2), np.arange(1, math.log10(len(impostors)) - 1.2, 0.5))
    similarities = np.quantile(impostors, 1 - 10**-scores)
    if not (np.diff(similarities, append=1) > 0).all():
        raise InvalidInput("scans of different people are identical; are the names right?")
    last = scores[-1] + (1 - similarities[-1]) / (similarities[-1] - similarities[-3])
    return np.array([[-1, *similarities, 1], [0, scores[0] / 2, *(scores[1:] - MARGIN), last - MARGIN]])


def calibrated(similarities: NDArray[np.floating], scale: Doubles) -> Doubles:
    scores: Doubles = np.interp(similarities, scale[0], scale[1])
    return scores


def best_of(scores: Doubles, chances: Indices | int) -> Doubles:
    """The best of several scores, lowered by the extra chances that they gave an impostor. The order is kept."""
    lowered: Doubles = scores - np.log10(1 + (chances - 1) * (1 - 10.0**-scores))
    return lowered


class People:
    """Gathers values of a gallery's rows by person."""

    def __init__(self, of_rows: Indices) -> None:
        self.numbers, self.of_rows, self.counts = np.unique(of_rows, return_inverse=True, return_counts=True)
        self._order, self._starts = np.argsort(of_rows, kind="stable"), np.cumsum(self.counts) - self.counts

    def reduce(self, operation: np.ufunc, values: NDArray[np.floating]) -> Doubles:
        reduced: Doubles = operation.reduceat(values[self._order], self._starts)
        return reduced

    def rank(self, scores: Doubles, top: int, stranger_rate: float) -> Ranking:
        """By calibrated scores, one for each row."""
        best = best_of(self.reduce(np.maximum, scores), self.counts)
        order = np.argsort(-best, kind="stable")[:top]
        return Ranking(self.numbers[order], best[order], bool(best.max() >= math.log10(len(best) / stranger_rate)))
