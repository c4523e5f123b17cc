"""The baseline of Ding, Zhang and Li (section 3.2): 3D ICP against every gallery scan."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from earcore._core import papers as core
from earcore.arrays import Doubles, Floats
from earcore.batch import map_in_order
from earcore.ear import Ear
from earcore.methods import Enrolled, Ranking
from earcore.model import Model, Part
from earcore.papers import extraction
from earcore.papers.region import CORNER_MM, PITCH_MM, lattice, shift
from earcore.papers.scores import People, best_of, calibrated, fit_scale
from earcore.surface import Surface
from earcore.template import Template

SCALES_MM = (4.0, 3.0, 2.0, 1.5, 1.0, 1.0, 1.0, 1.0)
OVERLAP_POWER = 0.35
SMOOTHING_CELLS = 0.8
MOST_FITTED_PROBES = 400


class IcpMethod:
    name = "icp"
    detector = "pit"
    capacity: int | None = 20_000

    def __init__(self, model: Model) -> None:
        self._extractor, self._model = extraction.Extractor(model), model
        self.fingerprint = "1"
        y, x = np.indices(self._extractor.mean.inside.shape)
        self._sampled = self._extractor.mean.inside & (y % 2 == 0) & ((x + y) % 4 == 0)

    def extract(self, ear: Ear) -> Template:
        side, quality, surface = self._extractor.region(ear)
        depth = core.smooth(surface.depth_mm, SMOOTHING_CELLS, 0.3)
        surface = Surface.from_depth(depth, surface.pitch_mm, surface.spacing_mm)
        return Template(self.name, self.fingerprint, side, quality, surface, self._thumbnail(surface))

    def refresh(self, template: Template) -> Template:
        return replace(template, fingerprint=self.fingerprint, features=self._thumbnail(template.surface))

    def check_enrolment(self, template: Template) -> None:
        extraction.check_enrolment(template.quality, template.surface)

    def compare(self, probe: Template, references: Sequence[Template]) -> Doubles:
        return self.scores(probe, Targets(references))

    def verify(self, probe: Template, references: Sequence[Template]) -> float:
        return float(best_of(self.compare(probe, references).max(), len(references)))

    def searcher(self, enrolled: Enrolled) -> "IcpSearcher":
        return IcpSearcher(self, enrolled)

    def scores(self, probe: Template, targets: "Targets") -> Doubles:
        return calibrated(self.similarities(probe, targets), self._model.part("icp")["scale"])

    def similarities(self, probe: Template, targets: "Targets") -> Doubles:
        """1 for surfaces that coincide. A small overlap can agree by chance, so it counts for less."""
        points = lattice(extraction.depth_of(probe.surface))[self._sampled]
        start = shift(-CORNER_MM[0], -CORNER_MM[1], 0)
        error_mm, overlap = core.register_points(points, targets.depths, PITCH_MM, start, SCALES_MM)[:, 12:].T
        evidence = np.minimum(targets.evidence, extraction.evidence(probe.quality, probe.surface))
        similarities: Doubles = (1 - error_mm / SCALES_MM[-1]) * overlap**OVERLAP_POWER * evidence
        return similarities

    def _thumbnail(self, surface: Surface) -> Floats:
        """Matching needs no features. A gallery looks for duplicates among the nearest of these."""
        mean = self._extractor.mean
        deviations: Floats = np.nan_to_num(extraction.depth_of(surface) - mean.depth)
        return deviations[::4, ::4][mean.inside[::4, ::4]]


class Targets:
    def __init__(self, templates: Sequence[Template]) -> None:
        self.depths = [extraction.depth_of(template.surface) for template in templates]
        self.evidence = np.array([extraction.evidence(template.quality, template.surface) for template in templates])


class IcpSearcher:
    def __init__(self, method: IcpMethod, enrolled: Enrolled) -> None:
        self._method, self._people = method, People(enrolled.people)
        self._targets = Targets(enrolled.templates(range(len(enrolled.people))))

    def search(self, probes: Sequence[Template], top: int, stranger_rate: float, threads: int) -> list[Ranking]:
        def rank(probe: Template) -> Ranking:
            return self._people.rank(self._method.scores(probe, self._targets), top, stranger_rate)

        return list(map_in_order(rank, probes, min(threads, len(probes))))


def fit_icp(templates: Sequence[Template], names: Sequence[str], model: Model) -> Part:
    method, targets, people = IcpMethod(model), Targets(templates), np.array(names)
    probes = range(0, len(templates), len(templates) // MOST_FITTED_PROBES + 1)
    impostors = [method.similarities(templates[row], targets)[people != people[row]] for row in probes]
    return {"scale": fit_scale(np.concatenate(impostors))}
