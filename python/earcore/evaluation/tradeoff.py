"""False matches against false non-matches, as the threshold moves."""

import math
from bisect import bisect_left
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from earcore.arrays import Doubles
from earcore.errors import InvalidInput
from earcore.evaluation.rates import MOST_GROUPS, Rate, resamples, with_interval
from earcore.methods import FALSE_MATCH_RATE

MATCH_SCORE = -math.log10(FALSE_MATCH_RATE)
SUPPORTING_ERRORS = 3
_GRID_POINTS = 400
_CHUNK = 1 << 20


class Tradeoff:
    """A score at or above the threshold is a match.

    `genuine_people` numbers the person behind each genuine score, from 0. `impostor_people` does so for each impostor
    score, or has a row for each of its two people. Without them, each score is taken to be another person's.
    """

    def __init__(
        self,
        genuine: ArrayLike,
        impostor: ArrayLike,
        genuine_people: ArrayLike | None = None,
        impostor_people: ArrayLike | None = None,
        seed: int = 0,
        threshold: float = MATCH_SCORE,
    ) -> None:
        self.threshold = threshold
        scores = [np.ravel(genuine), np.ravel(impostor)]
        people = [_numbers(*pair) for pair in zip((genuine_people, impostor_people), scores, strict=True)]
        self.genuine, self.impostor = (np.sort(part).astype(np.float64, copy=False) for part in scores)
        if np.isnan(self.genuine[-1:]).any() or np.isnan(self.impostor[-1:]).any():
            raise InvalidInput("a score is NaN; give a failed comparison a score below all the others")
        self._lacking = "genuine" if not self.genuine.size else None if self.impostor.size else "impostor"
        if self._lacking:
            return
        self._people = int(np.count_nonzero(np.bincount(people[0][0])))
        self._grid = self._thresholds()
        groups = min(int(max(part.max() for part in people)) + 1, MOST_GROUPS)
        weights = resamples(groups, seed)
        accepted, self._resampled_fmr = (self._resampled(*pair, weights) for pair in zip(scores, people, strict=True))
        self._resampled_fnmr = 1 - accepted

    def errors_at(self, thresholds: ArrayLike) -> tuple[Doubles, Doubles]:
        """The false-match and false-non-match rates."""
        at = np.asarray(thresholds, np.float64)
        impostors = self.impostor.size
        return (impostors - self.impostor.searchsorted(at)) / impostors, self.genuine.searchsorted(
            at
        ) / self.genuine.size

    def curve(self) -> tuple[Doubles, Doubles]:
        """The DET curve, exact at each of up to 800 thresholds."""
        return (np.empty(0), np.empty(0)) if self._lacking else self.errors_at(self._grid)

    def eer(self) -> Rate:
        """The mean of the two rates at the threshold where they are nearest, and the higher threshold in a tie."""
        if self._lacking:
            return Rate(None, note=f"there are no {self._lacking} scores")
        both = (self.genuine, self.impostor)
        crossed = (part[bisect_left(part, True, key=lambda at: self._excess(at) <= 0) :][:1] for part in both)
        after = np.concatenate([*crossed, [np.inf]]).min()
        before = np.concatenate([part[: part.searchsorted(after)][-1:] for part in both]).max()
        threshold = after if -self._excess(after) <= self._excess(before) else before
        nearest = np.abs(self._resampled_fmr - self._resampled_fnmr).argmin(axis=1)
        replicates = (self._resampled_fmr + self._resampled_fnmr)[np.arange(len(nearest)), nearest] / 2
        value = float(sum(self.errors_at(threshold))) / 2
        return with_interval(value, replicates, self.genuine.size, self._people)

    def fnmr_at(self, fmr: float, kind: str = "impostor scores") -> Rate:
        """At the lowest threshold that lets through no more than `fmr` of the impostors."""
        if not 0 < fmr < 1:
            raise InvalidInput(f"the rate must lie between 0 and 1, not {fmr}")
        if self._lacking == "genuine":
            return Rate(None, note="there are no genuine scores")
        count = self.impostor.size
        allowed = min(math.floor(count * fmr + 1e-9), count - 1)
        note = self._shortfall(fmr, kind)
        if allowed < 1:
            return Rate(None, note=note)
        value = float(self.genuine.searchsorted(self.impostor[-1 - allowed], "right") / self.genuine.size)
        lowest = (self._resampled_fmr <= fmr + 1e-12).argmax(axis=1)
        replicates = self._resampled_fnmr[np.arange(len(lowest)), lowest]
        return with_interval(value, replicates, self.genuine.size, self._people, note)

    def at_threshold(self) -> tuple[Rate, Rate]:
        """The false-match and false-non-match rates at `threshold`."""
        if self._lacking:
            return self.eer(), self.eer()
        column = self._grid.searchsorted(self.threshold)
        fmr, fnmr = self.errors_at(self.threshold)
        note = self._shortfall(float(fmr) or FALSE_MATCH_RATE)
        return (
            with_interval(float(fmr), self._resampled_fmr[:, column], self.impostor.size, self._people, note),
            with_interval(float(fnmr), self._resampled_fnmr[:, column], self.genuine.size, self._people),
        )

    def _shortfall(self, fmr: float, kind: str = "impostor scores") -> str | None:
        needed = math.ceil(SUPPORTING_ERRORS / fmr - 1e-6)
        return f"it needs {needed:,} {kind}, not {self.impostor.size:,}" if self.impostor.size < needed else None

    def _excess(self, threshold: float) -> int:
        """FMR less FNMR, times both counts, so that a tie is exact."""
        false_matches = self.impostor.size - int(self.impostor.searchsorted(threshold))
        return false_matches * self.genuine.size - int(self.genuine.searchsorted(threshold)) * self.impostor.size

    def _thresholds(self) -> Doubles:
        """Dense among the lowest genuine and the highest impostor scores, where the figures are read."""
        genuine, impostor = (
            part[np.geomspace(1, len(part), _GRID_POINTS).round().astype(np.intp) - 1]
            for part in (self.genuine, self.impostor[::-1])
        )
        return np.unique(np.concatenate([genuine, np.nextafter(impostor, np.inf), [self.threshold, np.inf]]))

    def _resampled(self, scores: NDArray[Any], people: NDArray[np.integer], weights: Doubles) -> Doubles:
        """(resamples, thresholds): the share of scores at or above each threshold.

        A pair of people who were drawn a and b times counts a + b − 1 times. That is the product ab to first order,
        and needs only each person's totals.
        """
        groups, bins = weights.shape[1], len(self._grid) + 1
        counts = np.zeros(groups * bins)
        for start in range(0, len(scores), _CHUNK):
            binned = self._grid.searchsorted(scores[start : start + _CHUNK], "right")
            for row in people[:, start : start + _CHUNK]:
                counts += np.bincount(row.astype(np.intp) % groups * bins + binned, minlength=len(counts))
        above = counts.reshape(groups, bins)[:, ::-1].cumsum(axis=1)[:, ::-1]
        drawn = (weights - 1 + 1 / len(people)) @ above.copy()  # NumPy 1 keeps a reversed view from BLAS
        shares: Doubles = (drawn[:, 1:] / np.maximum(drawn[:, :1], 1e-9)).clip(0, 1)
        return shares


def _numbers(people: ArrayLike | None, scores: NDArray[Any]) -> NDArray[np.integer]:
    if scores.dtype.kind not in "iuf":
        raise InvalidInput(f"scores must be numbers, not {scores.dtype}")
    if people is None or not scores.size:
        return np.arange(scores.size, dtype=np.int32)[None]
    numbers = np.atleast_2d(people)
    if numbers.dtype.kind not in "iu" or numbers.shape not in ((1, scores.size), (2, scores.size)) or numbers.min() < 0:
        raise InvalidInput("people must be whole numbers from 0, one for each score or two rows of them")
    return numbers
