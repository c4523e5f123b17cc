"""Running one method on one split: searches through a real gallery, and a score for each pair of scans."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from earcore.arrays import Floats
from earcore.batch import map_in_order
from earcore.errors import EarcoreError
from earcore.evaluation.protocols import Split
from earcore.gallery import Gallery
from earcore.pipeline import Pipeline
from earcore.results import Candidate
from earcore.template import Template

MOST_RANKS = 20
FAILED_SCORE = -1.0
"""Of a genuine pair with a scan that failed: below every real score."""
Progress = Callable[[Iterable[Any], str, int], Iterator[Any]]


class Search(NamedTuple):
    scan: int
    person: str
    enrolled: bool
    """Whether the person has scans in the gallery, even if they all failed to enrol."""
    named: str | None
    candidates: list[Candidate]
    """Empty if the scan failed."""

    @property
    def rank(self) -> int | None:
        """Behind everybody who ties. None beyond MOST_RANKS."""
        own = next((score for name, score in self.candidates if name == self.person), -math.inf)
        rank = sum(score >= own for _, score in self.candidates)
        return rank if own > -math.inf and rank <= MOST_RANKS else None

    @property
    def best_score(self) -> float:
        return self.candidates[0].score if self.candidates else -math.inf


class Pairs(NamedTuple):
    scores: Floats
    scans: NDArray[np.int32]
    """(2, n): the probe and the reference."""

    @classmethod
    def joined(cls, parts: Sequence["Pairs"]) -> "Pairs":
        parts = [cls(np.empty(0, np.float32), np.empty((2, 0), np.int32)), *parts]
        return cls(np.hstack([part.scores for part in parts]), np.hstack([part.scans for part in parts]))


@dataclass
class Trials:
    """Pooled over a protocol's splits."""

    pipeline: Pipeline
    names: Sequence[str]
    templates: Sequence[Template | EarcoreError]
    threads: int
    progress: Progress
    enrolments: list[tuple[int, EarcoreError | None]] = field(default_factory=list)
    searches: list[Search] = field(default_factory=list)
    genuine: list[Pairs] = field(default_factory=list)
    impostor: list[Pairs] = field(default_factory=list)
    search_seconds: float = 0.0
    compare_seconds: float = 0.0

    def run(self, split: Split, pairs: bool) -> None:
        references = self._search(split) if split.gallery else self._usable(split.probes)
        if pairs or not split.gallery:
            started = time.process_time()
            self._compare(split, references)
            self.compare_seconds += time.process_time() - started

    def _usable(self, scans: Sequence[int]) -> dict[int, Template]:
        return {scan: template for scan in scans if isinstance(template := self.templates[scan], Template)}

    def _search(self, split: Split) -> dict[int, Template]:
        """Returns what was enrolled."""
        pipeline, offered = self.pipeline, self._usable(split.gallery)
        with Gallery(None, pipeline.method_name, model=pipeline.own_model, threads=self.threads) as gallery:
            named = [(self.names[scan], template) for scan, template in offered.items()]
            outcomes = dict(zip(offered, gallery.enroll_many(named, check_duplicates=False), strict=True))
            for scan in split.gallery:
                outcome = outcomes.get(scan, self.templates[scan])
                self.enrolments.append((scan, outcome if isinstance(outcome, EarcoreError) else None))
            queries = self._usable(split.probes + split.strangers)
            started = time.process_time()
            found = gallery.identify_many(queries.values(), MOST_RANKS + 1)
            answers = dict(
                zip(queries, self.progress(found, f"{gallery.method}: searching", len(queries)), strict=True)
            )
            self.search_seconds += time.process_time() - started
        for scans, enrolled in ((split.probes, True), (split.strangers, False)):
            for scan in scans:
                if isinstance(answer := answers.get(scan), EarcoreError):
                    raise answer
                named_as, candidates = (None, []) if answer is None else (answer.name, answer.candidates)
                self.searches.append(Search(scan, self.names[scan], enrolled, named_as, candidates))
        return {scan: template for scan, template in offered.items() if not isinstance(outcomes[scan], EarcoreError)}

    def _compare(self, split: Split, references: dict[int, Template]) -> None:
        """A genuine pair that could not be compared is an error. An impostor pair is left out, to earn no credit."""
        columns = np.array(split.gallery or split.probes, np.int32)
        people = np.unique(self.names, return_inverse=True)[1]
        usable, templates = np.isin(columns, list(references)), list(references.values())
        method = self.pipeline.method

        def row(at: int) -> tuple[Pairs, Pairs]:
            probe, count = split.probes[at], len(columns) if split.gallery else at
            scores = np.full(count, FAILED_SCORE, np.float32)
            template, compared = self.templates[probe], np.flatnonzero(usable[:count])
            if isinstance(template, Template) and len(compared):
                scores[compared] = method.compare(template, templates[: len(compared)])
            scans = np.stack([np.full(count, probe, np.int32), columns[:count]])
            same = people[columns[:count]] == people[probe]
            other = ~same & (scores != FAILED_SCORE)
            return Pairs(scores[same], scans[:, same]), Pairs(scores[other], scans[:, other])

        rows = map_in_order(row, range(len(split.probes)), self.threads)
        for genuine, impostor in self.progress(rows, f"{method.name}: comparing", len(split.probes)):
            self.genuine.append(genuine)
            self.impostor.append(impostor)
