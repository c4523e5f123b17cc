"""Search in two steps: descriptors make a shortlist, and registration scores it."""

import math
from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from earcore.arrays import Doubles
from earcore.kernels import shortlist
from earcore.methods import Enrolled, Ranking
from earcore.methods.surface.calibration import best_of
from earcore.methods.surface.describer import DESCRIPTOR_SCALE
from earcore.template import Template

FIRST_PEOPLE = 3
FURTHER_PEOPLE = 13  # tried only if none of the first is the probe beyond doubt
ROWS_PER_PERSON = 4  # those with the likeliest descriptors
_BEYOND_DOUBT = 1.0  # score above the threshold
_WITHIN_REACH = 0.15  # of the best cosine; registration seldom makes up more


class Listed(NamedTuple):
    person: int
    likeness: int
    """The highest inner product of descriptors."""
    rows: list[int]


class SurfaceSearcher:
    def __init__(self, enrolled: Enrolled, compare: Callable[[Template, Sequence[Template]], Doubles]) -> None:
        self._enrolled, self._compare = enrolled, compare
        self._row_counts = np.bincount(enrolled.people)

    def search(self, probes: Sequence[Template], top: int, stranger_rate: float, threads: int) -> list[Ranking]:
        threshold = math.log10(self._enrolled.person_count / stranger_rate)
        wanted = min(max(top, FIRST_PEOPLE + FURTHER_PEOPLE), self._enrolled.person_count)

        def rank(probe: Template, listed: list[Listed]) -> Ranking:
            first = max(top, FIRST_PEOPLE)
            scores = self._scores(probe, listed[:first])
            if max(scores) < threshold + _BEYOND_DOUBT:
                least = listed[0].likeness - _WITHIN_REACH * DESCRIPTOR_SCALE**2
                scores += self._scores(probe, [entry for entry in listed[first:] if entry.likeness > least])
            best = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)[:top]
            people, ranked = np.array([listed[n].person for n in best]), np.array([scores[n] for n in best])
            return Ranking(people, ranked, bool(ranked[0] >= threshold))

        shortlists = self._shortlists(probes, wanted, threads)
        if threads == 1 or len(probes) == 1:
            return list(map(rank, probes, shortlists))
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(rank, probes, shortlists))

    def _shortlists(self, probes: Sequence[Template], wanted: int, threads: int) -> list[list[Listed]]:
        """For each probe, `wanted` people, likeliest first."""
        descriptors, features = np.array([probe.features for probe in probes]), self._enrolled.features
        count = wanted * math.ceil(len(features) / self._enrolled.person_count)
        lists = []
        for descriptor, rows, likeness in zip(
            descriptors, *shortlist(features, descriptors, count, threads), strict=True
        ):
            while len(listed := self._by_person(rows.tolist(), likeness.tolist())) < wanted:
                (rows,), (likeness,) = shortlist(features, descriptor[None], 4 * len(rows), threads)
            lists.append(listed[:wanted])
        return lists

    def _by_person(self, rows: list[int], likeness: list[int]) -> list[Listed]:
        people: dict[int, Listed] = {}
        for row, product, person in zip(rows, likeness, self._enrolled.people[rows].tolist(), strict=True):
            own = people.setdefault(person, Listed(person, product, [])).rows
            if len(own) < ROWS_PER_PERSON:
                own.append(row)
        return list(people.values())

    def _scores(self, probe: Template, listed: list[Listed]) -> list[float]:
        if not listed:
            return []
        references = self._enrolled.templates([row for entry in listed for row in entry.rows])
        scores = iter(self._compare(probe, references).tolist())
        return [best_of(max(islice(scores, len(rows))), int(self._row_counts[person])) for person, _, rows in listed]
