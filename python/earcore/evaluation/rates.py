"""Rates with 95% intervals, resampled by person."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from earcore.arrays import Doubles, Indices

RESAMPLES = 1000
MOST_GROUPS = 2000
"""More people than this are resampled in groups, which bounds the memory and keeps each person whole."""
FEWEST_PEOPLE = 10
_Z = 1.96


class Rate(NamedTuple):
    value: float | None
    """From 0 to 1. None if the data cannot give it."""
    low: float | None = None
    high: float | None = None
    trials: int = 0
    note: str | None = None
    """Why the data is too small for it, if it is."""

    def __str__(self) -> str:
        if self.value is None:
            return "n/a"
        interval = "" if self.low is None or self.high is None else f" [{_percent(self.low)}, {_percent(self.high)}]"
        return f"{_percent(self.value)}%{interval}"


def _percent(share: float) -> str:
    """With two significant digits at least."""
    return f"{100 * share:.{max(2, -1 - math.floor(math.log10(share))) if share else 2}f}"


def resamples(groups: int, seed: int) -> Doubles:
    """(RESAMPLES, groups): how often each group is drawn."""
    draws = np.random.default_rng(seed).integers(groups, size=(RESAMPLES, groups))
    counts = np.bincount((draws + groups * np.arange(RESAMPLES)[:, None]).ravel(), minlength=RESAMPLES * groups)
    return counts.reshape(RESAMPLES, groups).astype(np.float64)


def mean_rate(values: ArrayLike, people: ArrayLike, seed: int, kind: str = "scans") -> Rate:
    """The mean of outcomes or shares, given the person behind each."""
    values = np.asarray(values, np.float64)
    if not values.size:
        return Rate(None, note=f"there are no {kind}")
    names, numbers = np.unique(people, return_inverse=True)
    groups: Indices = numbers % MOST_GROUPS
    weights = resamples(min(len(names), MOST_GROUPS), seed)
    replicates = (weights @ np.bincount(groups, values)) / (weights @ np.bincount(groups))
    binary = bool(np.isin(values, (0, 1)).all())
    return with_interval(float(values.mean()), replicates, values.size, len(names), binary=binary)


def with_interval(
    value: float, replicates: Doubles, trials: int, people: int, note: str | None = None, binary: bool = True
) -> Rate:
    """Resampling cannot show errors that never happened, so the interval is at least as wide as Wilson's."""
    if people < 2:
        return Rate(value, trials=trials, note="one person is too few for an interval")
    bounds = [value, *np.quantile(replicates, [0.025, 0.975]).tolist()]
    if binary:
        bounds += _wilson(value, people if value in (0, 1) else trials)
    note = note or (f"{people} people are too few for a reliable interval" if people < FEWEST_PEOPLE else None)
    return Rate(value, max(min(bounds), 0.0), min(max(bounds), 1.0), trials, note)


def _wilson(share: float, count: int) -> list[float]:
    centre, spread = share + _Z**2 / (2 * count), _Z * math.sqrt((share * (1 - share) + _Z**2 / (4 * count)) / count)
    return [(centre + sign * spread) / (1 + _Z**2 / count) for sign in (-1, 1)]
