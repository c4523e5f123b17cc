"""Search in two steps: descriptors make a shortlist, and registration scores it."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from earcore.arrays import Doubles, Indices
from earcore.kernels import shortlist
from earcore.methods import Enrolled, Ranking
from earcore.methods.surface.calibration import best_of
from earcore.template import Template

FIRST_PEOPLE = 3
FURTHER_PEOPLE = 13  # tried only if none of the first is the probe beyond doubt
ROWS_PER_PERSON = 4  # those with the likeliest descriptors
_BEYOND_DOUBT = 1.0  # score above the threshold


class SurfaceSearcher:
    def __init__(self, enrolled: Enrolled, compare: Callable[[Template, Sequence[Template]], Doubles]) -> None:
        self._enrolled, self._compare = enrolled, compare
        self._row_counts = np.bincount(enrolled.people)

    def search(self, probes: Sequence[Template], top: int, stranger_rate: float, threads: int) -> list[Ranking]:
        threshold = math.log10(self._enrolled.person_count / stranger_rate)
        wanted = min(max(top, FIRST_PEOPLE + FURTHER_PEOPLE), self._enrolled.person_count)

        def rank(probe: Template, shortlisted: list[tuple[int, list[int]]]) -> Ranking:
            first = max(top, FIRST_PEOPLE)
            scores = self._scores(probe, shortlisted[:first])
            if max(scores) < threshold + _BEYOND_DOUBT:
                scores += self._scores(probe, shortlisted[first:])
            best = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)[:top]
            people, ranked = np.array([shortlisted[n][0] for n in best]), np.array([scores[n] for n in best])
            return Ranking(people, ranked, bool(ranked[0] >= threshold))

        shortlists = self._shortlists(probes, wanted, threads)
        if threads == 1 or len(probes) == 1:
            return list(map(rank, probes, shortlists))
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(rank, probes, shortlists))

    def _shortlists(self, probes: Sequence[Template], wanted: int, threads: int) -> list[list[tuple[int, list[int]]]]:
        """For each probe, `wanted` people with their rows, likeliest first."""
        descriptors, features = np.array([probe.features for probe in probes]), self._enrolled.features
        count = 2 * wanted * math.ceil(len(features) / self._enrolled.person_count)
        lists = []
        for descriptor, rows in zip(descriptors, shortlist(features, descriptors, count, threads).rows, strict=True):
            while len(people := self._by_person(rows)) < wanted:
                rows = shortlist(features, descriptor[None], 4 * len(rows), threads).rows[0]
            lists.append(list(people.items())[:wanted])
        return lists

    def _by_person(self, rows: Indices) -> dict[int, list[int]]:
        people: dict[int, list[int]] = {}
        for row, person in zip(rows.tolist(), self._enrolled.people[rows].tolist(), strict=True):
            people.setdefault(person, []).append(row)
        return people

    def _scores(self, probe: Template, people: list[tuple[int, list[int]]]) -> list[float]:
        rows = [row for _, own in people for row in own[:ROWS_PER_PERSON]]
        scores = iter(self._compare(probe, self._enrolled.templates(rows)).tolist())
        return [
            best_of(max(next(scores) for _ in own[:ROWS_PER_PERSON]), int(self._row_counts[person]))
            for person, own in people
        ]
