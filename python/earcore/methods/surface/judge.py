"""The evidence that two templates show one person: a network reads what is left after registering them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from earcore.arrays import Doubles, Indices
from earcore.methods.surface.describer import DESCRIPTOR_LENGTH, DESCRIPTOR_SCALE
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


def pair_quality(a: Doubles, b: Doubles) -> Doubles:
    return np.sqrt(a * b)


def unit_descriptors(templates: Iterable[Template]) -> Doubles:
    descriptors = np.array([template.features for template in templates], np.float64)
    return descriptors.reshape(-1, DESCRIPTOR_LENGTH) / DESCRIPTOR_SCALE


class Judge:
    def __init__(self, model: Model) -> None:
        self._network = load_network(model, "judge", "judge")
        part = model.part("judge")
        self._descriptor_weight, self._oddities = part["descriptor_weight"], part["oddities"]

    def weigh(self, pairs: Iterable[Pair]) -> Evidence:
        """Two ears that are odd in the same way, such as both small or both flattened, get no credit for that."""
        ordered = [in_order(*pair) for pair in pairs]
        opposite = np.array([a.side != b.side for a, b in ordered], np.int64)
        logits = [
            self._network.run_on_pair(a.surface.cells, b.surface.cells).item(int(a.side != b.side)) for a, b in ordered
        ]
        first, second = unit_descriptors(a for a, _ in ordered), unit_descriptors(b for _, b in ordered)
        shared_oddity = np.minimum(first @ self._oddities, second @ self._oddities).max(axis=1, initial=0)
        likeness = (first * second).sum(axis=1) - shared_oddity**2
        quality = pair_quality(np.array([a.quality for a, _ in ordered]), np.array([b.quality for _, b in ordered]))
        return Evidence(logits + self._descriptor_weight[opposite] * likeness, quality, opposite)
