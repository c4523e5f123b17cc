"""The method of Ding, Zhang and Li (sections 2.2 and 2.3): a probe as a sparse sum of the gallery's features."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from earcore import kernels
from earcore.arrays import Doubles, Floats, Indices
from earcore.ear import Ear
from earcore.methods import Enrolled, Ranking
from earcore.model import Model, Part
from earcore.papers import extraction
from earcore.papers.projection import DIMENSIONS, Projection, fit_projection
from earcore.papers.scores import People, best_of, calibrated, fit_scale
from earcore.surface import Surface
from earcore.template import Template

FEWEST_PEOPLE = 30
"""Below this the concentration index says little, and people are ranked by their calibrated similarity."""
MOST_ROWS = 2000
"""Above this each probe is coded over a shortlist."""
SHORTLIST_PEOPLE = 60
SHORTLIST_ROWS = 600
TOLERANCE = 1e-2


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
        extraction.check_enrolment(template)

    def compare(self, probe: Template, references: Sequence[Template]) -> Doubles:
        features = np.reshape([reference.features for reference in references], (-1, DIMENSIONS))
        return calibrated(features @ probe.features, self._scale)

    def verify(self, probe: Template, references: Sequence[Template]) -> float:
        return float(best_of(self.compare(probe, references).max(), len(references)))

    def searcher(self, enrolled: Enrolled) -> "SparseSearcher":
        return SparseSearcher(enrolled.features, enrolled.people, self._scale)

    def _features(self, quality: float, surface: Surface) -> Floats:
        if not extraction.usable(quality, surface):
            return np.zeros(DIMENSIONS, np.float32)
        return self._project(self._extractor.maps(surface))


class SparseSearcher:
    def __init__(self, features: Floats, people: Indices, scale: Doubles) -> None:
        self._features, self._people, self._scale = features, People(people), scale
        whole = len(self._people.numbers) >= FEWEST_PEOPLE and len(features) <= MOST_ROWS
        self._whole = Dictionary(features, self._people) if whole else None

    def search(self, probes: Sequence[Template], top: int, stranger_rate: float, threads: int) -> list[Ranking]:
        vectors = np.array([probe.features for probe in probes])
        similarities = vectors @ self._features.T
        if len(self._people.numbers) < FEWEST_PEOPLE:
            return [self._people.rank(row, top, stranger_rate) for row in calibrated(similarities, self._scale)]
        if self._whole:
            codes = self._whole.code(vectors, threads)
        else:
            codes = [self._code_shortlist(*pair, top) for pair in zip(vectors, similarities, strict=True)]
        return [self._rank(*pair, top, stranger_rate) for pair in zip(codes, similarities, strict=True)]

    def _code_shortlist(self, vector: Floats, similarities: Floats, top: int) -> "Code":
        """Over the people with the most similar scans. Where they have too many scans, over each one's best."""
        best = self._people.reduce(np.maximum, similarities)
        chosen = np.argsort(-best, kind="stable")[: max(SHORTLIST_PEOPLE, top)]
        rows = np.flatnonzero(np.isin(self._people.of_rows, chosen))
        behind = best[self._people.of_rows[rows]] - similarities[rows]
        rows = rows[np.argsort(behind, kind="stable")[: SHORTLIST_ROWS + len(chosen)]]
        return Dictionary(self._features[rows], People(self._people.numbers[self._people.of_rows[rows]])).code(
            vector[None], threads=1
        )[0]

    def _rank(self, code: "Code", similarities: Floats, top: int, stranger_rate: float) -> Ranking:
        order = np.argsort(code.residuals, kind="stable")[:top]
        people, first = code.people, order[0]
        own = self._people.numbers[self._people.of_rows] == people.numbers[first]
        score = calibrated(similarities[own], self._scale).max()
        decades = -math.log10(stranger_rate)
        if self._whole:
            accepted = score >= decades - 1 and code.concentration(first) >= stranger_concentration(
                people.counts, first, decades
            )
        else:
            accepted = score >= decades + math.log10(len(self._features))
        return Ranking(people.numbers[order], 1 - code.residuals[order], bool(accepted))


class Code:
    def __init__(self, people: People, residuals: Doubles, weights: Doubles) -> None:
        self.people, self.residuals, self.weights = people, residuals, weights

    def concentration(self, person: int) -> float:
        """Wright's sparsity concentration index: 1 if this person holds all the weight, 0 if it is spread evenly."""
        count = len(self.weights)
        return float((count * self.weights[person] / max(self.weights.sum(), 1e-9) - 1) / (count - 1))


class Dictionary:
    def __init__(self, features: Floats, people: People) -> None:
        self._features, self._people, self._solver = features, people, kernels.Dalm(features.T)

    def code(self, vectors: Floats, threads: int) -> list[Code]:
        """Equations 7 and 8. Residuals are shares of the probe without its error term."""
        solution = self._solver.solve(vectors.T, tolerance=TOLERANCE, threads=threads)
        codes = []
        for x, cleaned in zip(solution.x.T, vectors - solution.error.T, strict=True):
            explained = self._people.reduce(np.add, x[:, None] * self._features)
            residuals = (np.linalg.norm(cleaned - explained, axis=1) + 1e-6) / (np.linalg.norm(cleaned) + 1e-6)
            codes.append(Code(self._people, residuals.astype(np.float64), self._people.reduce(np.add, np.abs(x))))
        return codes


def stranger_concentration(counts: Indices, person: int, decades: float) -> float:
    median = 1.75 * len(counts) ** -0.67 * counts.mean() ** -0.48
    return float(median * (0.95 + 0.55 * decades) * max(counts[person] / counts.mean(), 1) ** 0.5)


def fit_sparse(templates: Sequence[Template], names: Sequence[str], model: Model) -> Part:
    """The scale comes from people whom the projection was not fitted on."""
    extractor = extraction.Extractor(model)
    maps = np.array([extractor.maps(template.surface) for template in templates])
    people = np.unique(names, return_inverse=True)[1]
    impostors = []
    for held_out in (people % 2 == 0, people % 2 == 1):
        project = Projection(fit_projection(maps[~held_out], people[~held_out]))
        vectors = np.array(list(map(project, maps[held_out])))
        impostors.append((vectors @ vectors.T)[people[held_out, None] < people[held_out]])
    return {**fit_projection(maps, people), "scale": fit_scale(np.concatenate(impostors))}
