"""A method whose "ears" are random patterns, for testing the gallery with many people and known answers."""

from dataclasses import replace

import numpy as np

from earcore import Model, PoorScan, Template
from earcore.methods import Ranking
from earcore.surface import Surface

OTHER_MODEL = Model({"toy": {"shift": np.array(1)}})


class ToyMethod:
    name = "toy"
    detector = "model"
    capacity = None

    def __init__(self, model):
        self._shift = int(model.parts.get("toy", {}).get("shift", 0))
        self.fingerprint = f"shift-{self._shift}"

    def refresh(self, template):
        features = (template.surface.cells.ravel()[self._shift :][:128] >> 8).astype(np.int16) - 128
        return replace(template, fingerprint=self.fingerprint, features=features.astype(np.int8))

    def check_enrolment(self, template):
        if template.quality < 0.5:
            raise PoorScan("too blurred")

    def compare(self, probe, references):
        assert {template.fingerprint for template in (probe, *references)} == {self.fingerprint}
        distances = [np.abs(probe.features.astype(float) - reference.features).mean() for reference in references]
        return 20 / (1 + np.array(distances))

    def verify(self, probe, references):
        return self.compare(probe, references).max()

    def searcher(self, enrolled):
        return ToySearcher(self, enrolled)


class ToySearcher:
    def __init__(self, method, enrolled):
        self.method, self.enrolled = method, enrolled

    def search(self, probes, top, stranger_rate, threads):
        return [self.rank(probe, top, stranger_rate) for probe in probes]

    def rank(self, probe, top, stranger_rate):
        rows = np.argsort(-(self.enrolled.features @ probe.features.astype(np.float32)))[:10]
        scores = self.method.compare(probe, self.enrolled.templates(rows.tolist()))
        best = {}
        for index in np.argsort(-scores):
            best.setdefault(self.enrolled.people[rows[index]], scores[index])
        accepted = scores.max() >= -np.log10(stranger_rate / self.enrolled.person_count)
        return Ranking(np.array(list(best))[:top], np.array(list(best.values()))[:top], accepted)


def ear(person, scan=0, quality=0.9):
    """Scans of one person differ a little, and score about 13 against each other."""
    cells = np.random.default_rng([1, person]).integers(1000, 64000, (80, 64))
    cells += np.random.default_rng([2, person, scan]).integers(-200, 200, cells.shape)
    template = Template("toy", "", "left", quality, Surface(cells.astype(np.uint16), 1.0, 0.6), np.empty(0, np.int8))
    return ToyMethod(Model()).refresh(template)


def enrol(gallery, people):
    """Person n is named "person n"."""
    results = gallery.enroll_many(((f"person {n}", ear(n)) for n in people), check_duplicates=False)
    assert all(result.added == 1 for result in results)
    return gallery
