"""The check for an ear that is already enrolled under another name."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from earcore.arrays import Indices
from earcore.gallery.snapshot import Snapshot
from earcore.kernels import shortlist
from earcore.methods import Method
from earcore.results import Candidate
from earcore.template import Template

_NEAREST_ROWS = 32  # the person's own rows are among them
_COMPARED_ROWS = 3


class Stored(NamedTuple):
    template: Template
    entry: int
    person: int


def earlier_matches(
    snapshot: Snapshot, method: Method, ears: Sequence[Stored], rate: float, threads: int
) -> list[Candidate | None]:
    """For each ear, the other person enrolled before it who matches it best, if chance would not explain the match."""
    threshold = -math.log10(rate / snapshot.person_count)
    matches: list[Candidate | None] = []
    for ear, nearest in zip(ears, _nearest_rows(snapshot, ears, threads), strict=True):
        others = (snapshot.people[nearest] != ear.person) & (snapshot.entries[nearest] < ear.entry)
        rows = nearest[others][:_COMPARED_ROWS].tolist()
        scores = method.compare(ear.template, snapshot.templates(rows)).tolist() if rows else []
        score, row = max(zip(scores, rows, strict=True), default=(0.0, 0))
        matches.append(Candidate(snapshot.names([int(snapshot.people[row])])[0], score) if score >= threshold else None)
    return matches


def _nearest_rows(snapshot: Snapshot, ears: Sequence[Stored], threads: int) -> Indices:
    """Nearest first. 8-bit descriptors all have the same length, so their inner product orders them."""
    features, probes = snapshot.features, np.stack([ear.template.features for ear in ears])
    count = min(_NEAREST_ROWS, len(features))
    if features.dtype == np.int8:
        return shortlist(features, probes, count, threads).rows
    squares = np.einsum("ij,ij->i", features, features)
    return np.stack([np.argsort(squares - 2 * (features @ probe))[:count].copy() for probe in probes])
