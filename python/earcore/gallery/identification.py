"""From a searcher's rankings to names."""

import math
from collections.abc import Sequence

from earcore.gallery.snapshot import Snapshot
from earcore.methods import Ranking
from earcore.results import Candidate, Identification
from earcore.template import Template

_CLEAR_LEAD = 2.0  # in score, over a second person who matches too


def identify_scans(
    snapshot: Snapshot, scans: Sequence[list[Template]], top: int, stranger_rate: float, threads: int
) -> list[Identification]:
    """Each scan is the templates of its ears. Two ears give a stranger two chances, so each gets half the rate."""
    ranked = max(top, 2)  # the second person may leave the first in doubt
    rankings = {}
    for ears in {len(scan) for scan in scans}:
        probes = [template for scan in scans if len(scan) == ears for template in scan]
        snapshot.layout.check_features(probes)
        rankings[ears] = iter(snapshot.searcher.search(probes, ranked, stranger_rate / ears, threads))
    threshold = math.log10(snapshot.person_count / stranger_rate)
    return [_answer(snapshot, [next(rankings[len(scan)]) for _ in scan], top, threshold) for scan in scans]


def _answer(snapshot: Snapshot, rankings: list[Ranking], top: int, threshold: float) -> Identification:
    scores: dict[int, float] = {}
    for ranking in rankings:
        for person, score in zip(ranking.people.tolist(), ranking.scores.tolist(), strict=True):
            scores[person] = max(score, scores.get(person, -math.inf))
    people = sorted(scores, key=scores.__getitem__, reverse=True)
    candidates = list(map(Candidate, snapshot.names(people[:top]), map(scores.__getitem__, people)))
    accepted = {int(ranking.people[0]) for ranking in rankings if ranking.accepted}
    best, second, *_ = *map(scores.__getitem__, people[:2]), -math.inf, -math.inf
    in_doubt = best == second or (second >= threshold and best - second < _CLEAR_LEAD)
    return Identification(candidates[0].name if accepted == set(people[:1]) and not in_doubt else None, candidates)
