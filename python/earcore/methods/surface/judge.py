"""The evidence that two templates show one person: a network reads what is left after registering them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from earcore.arrays import Doubles, Indices
from earcore.methods.surface.describer import DESCRIPTOR_SCALE
from earcore.model import Model
from earcore.networks import load_network
from earcore.template import Template

Pair = tuple[Template, Template]


class Evidence(NamedTuple):
    """A value for each pair."""

    strength: Doubles
    quality: Doubles
    opposite: Indices
    """1 for a left ear against a right one, which differ even in one person; else 0."""


def in_order(a: Template, b: Template) -> Pair:
    """The better surface first, as the one to move, so that a score does not depend on the order given."""
    if a.quality == b.quality:
        return (a, b) if a.surface.cells.tobytes() > b.surface.cells.tobytes() else (b, a)
    return (a, b) if a.quality > b.quality else (b, a)


def cosine(a: Template, b: Template) -> float:
    return int(a.features.astype(np.int32) @ b.features) / DESCRIPTOR_SCALE**2


def pair_quality(a: Doubles, b: Doubles) -> Doubles:
    return np.sqrt(a * b)


class Judge:
    def __init__(self, model: Model) -> None:
        self._network = load_network(model, "judge", "judge")
        self._descriptor_weight = model.part("judge")["descriptor_weight"].tolist()

    def weigh(self, pairs: Iterable[Pair]) -> Evidence:
        rows = []
        for pair in pairs:
            a, b = in_order(*pair)
            opposite = int(a.side != b.side)
            logit = self._network.run_on_pair(a.surface.cells, b.surface.cells).item(opposite)
            rows.append((logit + self._descriptor_weight[opposite] * cosine(a, b), a.quality, b.quality, opposite))
        strength, first, second, opposites = np.array(rows).reshape(-1, 4).T
        return Evidence(strength, pair_quality(first, second), opposites.astype(np.int64))
