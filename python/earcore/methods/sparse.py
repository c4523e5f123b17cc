"""The method of Ding, Zhang and Li (sections 2.2 and 2.3): a probe as a sparse sum of the gallery's features."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from earcore import kernels
from earcore.arrays import Doubles, Floats, Indices
from earcore.ear import Ear
from earcore.errors import InvalidInput
from earcore.methods import Enrolled, Ranking
from earcore.model import Model, Part
from earcore.papers import extraction
from earcore.papers.projection import DIMENSIONS, Projection, fit_projection, unit
from earcore.papers.scores import People, best_of, calibrated, fit_scale
from earcore.surface import Surface
from earcore.template import Template

FEWEST_PEOPLE = 30
"""Below this the concentration index says little, and people are ranked by their calibrated similarity."""
MOST_ROWS = 2000
"""Above this each probe is coded over a shortlist."""
SHORTLIST_PEOPLE = 60
SHORTLIST_ROWS = 600
SURE_QUALITY = 0.6
"""Below it an ear may be misplaced, and two that are misplaced alike have similar features."""
SIMILARITY_ALLOWANCE = 0.5
FEWEST_TO_FIT = 60
TOLERANCE = 2e-2
"""Tighter changes the coefficients, but not who is named."""


class SparseMethod:
    name = "sparse"
    detector = "pit"
    capacity: int | None = 100_000

    def __init__(self, model: Model) -> None:
        part = model.part("sparse")
        self._extractor, self._project, self._scale = extraction.Extractor(model), Projection(part), part["scale"]
        self.fingerprint = model.fingerprint("sparse")

    def extract(self, ear: Ear) -> Template:
        side, quality, surface = self._extractor.region(ear)
        return Template(self.name, self.fingerprint, side, quality, surface, self._features(quality, surface))

    def refresh(self, template: Template) -> Template:
        features = self._features(template.quality, template.surface)
        return replace(template, fingerprint=self.fingerprint, features=features)

    def check_enrolment(self, template: Template) -> None:
        extraction.check_enrolment(template.quality, template.surface)

    def compare(self, probe: Template, references: Sequence[Template]) -> Doubles:
        features = np.reshape([reference.features for reference in references], (-1, DIMENSIONS))
        return calibrated(features @ probe.features, self._scale)

    def verify(self, probe: Template, references: Sequence[Template]) -> float:
        return float(best_of(self.compare(probe, references).max(), len(references)))

    def searcher(self, enrolled: Enrolled) -> "SparseSearcher":
        return SparseSearcher(enrolled.features, enrolled.people, self._scale)

    def _features(self, quality: float, surface: Surface) -> Floats:
        maps = self._extractor.maps(surface)
        # Two ears that lack the same cells agree by chance more widely, by the root of the share that is left.
        evidence = extraction.evidence(quality, surface, SURE_QUALITY) * np.isfinite(maps).mean() ** 0.25
        return self._project(maps) * np.float32(evidence)


class SparseSearcher:
    def __init__(self, features: Floats, people: Indices, scale: Doubles) -> None:
        self._features, self._people, self._scale = features, People(people), scale
        self._few = len(self._people.numbers) < FEWEST_PEOPLE
        self._whole = None if self._few or len(features) > MOST_ROWS else Dictionary(features, people)

    def search(self, probes: Sequence[Template], top: int, stranger_rate: float, threads: int) -> list[Ranking]:
        vectors = np.array([probe.features for probe in probes])
        if self._whole:
            codes = self._whole.code(vectors, threads)
        elif self._few:
            scores = calibrated(vectors @ self._features.T, self._scale)
            return [self._people.rank(row, top, stranger_rate) for row in scores]
        else:
            pairs = zip(vectors, vectors @ self._features.T, strict=True)
            codes = [self._shortlist(row, top).code(vector[None], 1)[0] for vector, row in pairs]
        return [self._rank(*pair, top, stranger_rate) for pair in zip(codes, vectors, strict=True)]

    def _shortlist(self, similarities: Floats, top: int) -> "Dictionary":
        """The people with the most similar scans. If they have too many scans, then each one's best."""
        people = self._people
        best = people.reduce(np.maximum, similarities)
        chosen = np.argsort(-best, kind="stable")[: max(SHORTLIST_PEOPLE, top)]
        rows = np.flatnonzero(np.isin(people.of_rows, chosen))
        behind = best[people.of_rows[rows]] - similarities[rows]
        rows = rows[np.argsort(behind, kind="stable")[: SHORTLIST_ROWS + len(chosen)]]
        return Dictionary(self._features[rows], people.numbers[people.of_rows[rows]])

    def _rank(self, code: "Code", vector: Floats, top: int, stranger_rate: float) -> Ranking:
        order = np.argsort(code.residuals, kind="stable")[:top]
        numbers, first = code.people.numbers[order], int(order[0])
        own = self._people.of_rows == np.searchsorted(self._people.numbers, numbers[0])
        score, decades = calibrated(self._features[own] @ vector, self._scale).max(), -math.log10(stranger_rate)
        concentrated = code.concentration(first) >= stranger_concentration(code.people.counts, first, decades)
        # The index alone would name a gallery's only blurred ear for any blurred probe, and a patch of cheek for
        # another. Nor does it see the chances that a stranger had among the rows outside a shortlist.
        similar = score >= decades - SIMILARITY_ALLOWANCE + max(math.log10(len(self._features) / MOST_ROWS), 0)
        return Ranking(numbers, 1 - code.residuals[order], bool(concentrated and similar))


class Code(NamedTuple):
    people: People
    residuals: Doubles
    weights: Doubles
    """The ℓ1 norm of each person's coefficients."""

    def concentration(self, person: int) -> float:
        """Wright's index: 1 if this person holds all the weight, 0 if it is spread evenly."""
        count = len(self.weights)
        return float((count * self.weights[person] / max(self.weights.sum(), 1e-9) - 1) / (count - 1))


class Dictionary:
    def __init__(self, features: Floats, people: Indices) -> None:
        self._atoms, self._people = unit(features), People(people)
        self._solver = kernels.Dalm(self._atoms.T)
        # With the inner products among each person's atoms, no residual has to be formed to know its length.
        self._first, self._second = np.nonzero(people[:, None] == people)
        self._products = (self._atoms @ self._atoms.T)[self._first, self._second]

    def code(self, vectors: Floats, threads: int) -> list[Code]:
        """Equations 7 and 8. A residual is a share of the probe without its error term."""
        probes = unit(vectors)
        solution = self._solver.solve(probes.T, tolerance=TOLERANCE, threads=threads)
        cleaned = probes - solution.error.T
        codes = []
        for x, along, length in zip(
            solution.x.T, cleaned @ self._atoms.T, np.linalg.norm(cleaned, axis=1), strict=True
        ):
            own = np.bincount(self._first, self._products * x[self._second])
            explained = self._people.reduce(np.add, x * (2 * along - own)) / max(length**2, 1e-12)
            codes.append(Code(self._people, np.sqrt((1 - explained).clip(0)), self._people.reduce(np.add, np.abs(x))))
        return codes


def stranger_concentration(counts: Indices, person: int, decades: float) -> float:
    """The index that one stranger in 10^decades reaches, in a gallery with these numbers of scans a person.

    Fitted to simulated galleries of 30 to 300 people with 1 to 9 scans each.
    """
    median = 1.65 * len(counts) ** -0.67 * counts.mean() ** -0.48
    return float(median * (0.85 + 0.5 * decades) * max(counts[person] / counts.mean(), 1) ** 0.5)


def fit_sparse(surfaces: Sequence[Surface], names: Sequence[str], model: Model) -> Part:
    """The scale comes from people whom the projection was not fitted on."""
    extractor = extraction.Extractor(model)
    maps = np.array(list(map(extractor.maps, surfaces)))
    people = np.unique(names, return_inverse=True)[1]
    if np.count_nonzero(np.bincount(people) > 1) < FEWEST_TO_FIT:
        raise InvalidInput(f"it needs two or more usable scans of each of {FEWEST_TO_FIT} people")
    impostors = []
    for held_out in (people % 2 == 0, people % 2 == 1):
        project = Projection(fit_projection(maps[~held_out], people[~held_out]))
        vectors = np.array(list(map(project, maps[held_out])))
        impostors.append((vectors @ vectors.T)[people[held_out, None] < people[held_out]])
    return {**fit_projection(maps, people), "scale": fit_scale(np.concatenate(impostors))}
