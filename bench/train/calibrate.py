"""The bundled calibration, from simulated people whom no network has seen."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.optimize import minimize
from bench.train.captures import Capture
from bench.train.datasets import SCANS_PER_PERSON
from bench.train.views import points_of

from earcore.detectors.model import ModelDetector
from earcore.ear import Hint
from earcore.errors import EarNotFound
from earcore.methods.surface.calibration import SCORES
from earcore.methods.surface.judge import Judge, cosine
from earcore.methods.surface.recalibration import impostor_pairs, tail_values
from earcore.model import Model, Part
from earcore.scan import Scan
from earcore.template import Template

QUALITY_EDGES = (0, 0.4, 0.58, 0.7, 0.8, 0.88, 1.01)
LEAST_STRENGTH = -200
IMPOSTOR_ODDS = 1000


def detected(captures: list[Capture], model: Model) -> tuple[list[Template], np.ndarray]:
    """Templates as users get them, and their people."""
    detector, templates, people = ModelDetector(model), [], []
    for index, capture in enumerate(captures):
        try:
            ear = detector.find(Scan(points_of(capture)), Hint(), False)[0]
        except EarNotFound:
            continue
        templates.append(replace(ear.template, side="right" if capture.other_ear else "left"))
        people.append(index // SCANS_PER_PERSON)
    return templates, np.array(people)


def descriptor_weights(templates: list[Template], people: np.ndarray, model: Model) -> np.ndarray:
    """What the descriptors' cosine adds to the judge's logit, by logistic regression at long odds."""
    judge = Judge(Model({"judge": {**model.part("judge"), "descriptor_weight": np.zeros(2)}}))
    impostors, weights = impostor_pairs(templates, people, 2000)
    genuine = [(templates[row], templates[row + gap]) for gap in (1, 2) for row in np.flatnonzero(people[gap:] == people[:-gap])]
    ratios = []
    for side in ("left", "right"):
        own = [(a, b) for a, b in genuine if b.side == side]
        pairs = [(replace(a, side="left"), replace(b, side=side)) for a, b in own + impostors]
        terms = np.c_[judge.weigh(pairs).strength, [cosine(a, b) for a, b in pairs], np.ones(len(pairs))]
        terms[len(own) :] *= -1
        shares = np.r_[np.full(len(own), 1 / len(own)), IMPOSTOR_ODDS * weights / weights.sum()]
        best = minimize(lambda w, x, share: share @ np.logaddexp(0, -x @ w), [1, 0, 0], (terms, shares)).x
        ratios.append(best[1] / best[0])
    return np.array(ratios)


def _ladder(strengths: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Past the rarest rate measured, it climbs as over the two decades before. True steps shrink, so it errs low."""
    measured = tail_values(strengths, weights)
    last = SCORES[len(measured) - 1]
    slope = (measured[-1] - np.interp(last - 2, SCORES[: len(measured)], measured)) / 2
    return np.concatenate([[LEAST_STRENGTH], measured[1:], measured[-1] + slope * (SCORES[len(measured) :] - last)])


def calibrate(templates: list[Template], people: np.ndarray, model: Model) -> Part:
    judge, qualities, ladders = Judge(model), [], []
    for edges in pairwise(QUALITY_EDGES):
        pairs, weights = impostor_pairs(templates, people, 2000, edges)
        both = [
            judge.weigh((replace(a, side="left"), replace(b, side=side)) for a, b in pairs)
            for side in ("left", "right")
        ]
        qualities.append(np.average(both[0].quality, weights=weights))
        ladders.append([_ladder(evidence.strength, weights) for evidence in both])
    return {"qualities": np.array(qualities), "strengths": np.array(ladders).swapaxes(0, 1)}
