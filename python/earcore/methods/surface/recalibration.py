"""Measures the scores of different people in labelled scans, and corrects the calibration by them."""

from collections.abc import Iterator, Sequence

import numpy as np

from earcore.arrays import Doubles, Indices
from earcore.errors import InvalidInput
from earcore.methods.surface.calibration import SCORES, Calibration, along, networks_fingerprint
from earcore.methods.surface.judge import Judge, Pair, pair_quality, unit_descriptors
from earcore.model import Model, Part
from earcore.template import Template

FEWEST_PEOPLE = 20
_PAIRS_IN_TAIL = 10  # a rate is trusted if so many pairs show it
_COSINE_BINS = 512
_CHUNK_ROWS = 256


def impostor_pairs(
    templates: Sequence[Template], people: Indices, fully_judged: int, qualities: tuple[float, float] = (0, np.inf)
) -> tuple[list[Pair], Doubles]:
    """A sample of the pairs of different people in a range of quality, and how many pairs each stands for.

    Registering them all would take hours. Those whose descriptors are most alike are all taken, and the rest ever
    more thinly, so that the tail is measured best.
    """
    descriptors = unit_descriptors(templates).astype(np.float32)
    quality = np.array([template.quality for template in templates])

    def chunks() -> Iterator[tuple[Indices, Indices, Indices]]:
        for first in range(0, len(templates), _CHUNK_ROWS):
            rows = np.arange(first, min(first + _CHUNK_ROWS, len(templates)))[:, None]
            shared = pair_quality(quality[rows], quality[first:])
            wanted = (rows < np.arange(first, len(templates))) & (people[rows] != people[first:])
            a, b = np.nonzero(wanted & (shared >= qualities[0]) & (shared < qualities[1]))
            cosines = (descriptors[rows[:, 0]] @ descriptors[first:].T)[a, b]
            yield a + first, b + first, ((1.1 - cosines) * (_COSINE_BINS / 2.2)).astype(np.int64)

    ranks = np.cumsum([np.bincount(bins, minlength=_COSINE_BINS) for _, _, bins in chunks()], axis=1).sum(axis=0)
    chances, rng = fully_judged / np.maximum(ranks, fully_judged), np.random.default_rng(0)
    pairs, weights = [], []
    for a, b, bins in chunks():
        taken = rng.random(len(bins)) < chances[bins]
        pairs += [(templates[i], templates[j]) for i, j in zip(a[taken], b[taken], strict=True)]
        weights.append(1 / chances[bins[taken]])
    return pairs, np.concatenate(weights)


def tail_values(values: Doubles, weights: Doubles) -> Doubles:
    """For each of the first SCORES that the pairs can show, the value that a share of 10^−score of them reach."""
    order = np.argsort(-values)
    counts = weights.sum() * 10**-SCORES
    return np.asarray(np.interp(counts[counts >= _PAIRS_IN_TAIL], np.cumsum(weights[order]), values[order]))


def recalibrate(templates: Sequence[Template], names: Sequence[str], model: Model) -> Part:
    """Rates too rare for the scans to show move as the rarest one that they do show."""
    known, people = np.unique(np.array(names, object), return_inverse=True)
    if len(known) < FEWEST_PEOPLE:
        raise InvalidInput(f"calibration needs scans of at least {FEWEST_PEOPLE} people, not {len(known)}")
    part = model.part("calibration")
    pairs, weights = impostor_pairs(templates, people, fully_judged=5000)
    seen = tail_values(Calibration(part).scores(Judge(model).weigh(pairs)), weights)
    old_scores = np.concatenate([[0], seen[1:], SCORES[len(seen) :] + seen[-1] - SCORES[len(seen) - 1]])
    old_scores = np.maximum.accumulate(old_scores) + 1e-6 * np.arange(len(SCORES))
    strengths = np.apply_along_axis(
        lambda ladder: [along(score, SCORES, ladder) for score in old_scores], -1, part["strengths"]
    )
    return {
        "qualities": part["qualities"],
        "strengths": strengths,
        "measured_with": np.array(networks_fingerprint(model)),
    }
