"""The bundled calibration, from simulated people whom no network has seen."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from bench.train.captures import Capture
from bench.train.datasets import SCANS_PER_PERSON
from bench.train.oddities import Oddity
from bench.train.views import points_of
from scipy.optimize import minimize

from earcore.detectors.model import ModelDetector
from earcore.ear import Hint, Side
from earcore.errors import EarNotFound
from earcore.methods.surface.calibration import SCORES, along
from earcore.methods.surface.describer import Describer
from earcore.methods.surface.judge import Judge, Pair, unit_descriptors
from earcore.methods.surface.recalibration import impostor_pairs, tail_values
from earcore.model import Model, Part
from earcore.networks import TEMPLATE_MAP, Patch
from earcore.scan import Scan
from earcore.template import Template

QUALITY_EDGES = (0.2, 0.4, 0.55, 0.68, 0.78, 0.87, 1.01)
LEAST_STRENGTH = -200
IMPOSTOR_ODDS = 1000
# A factor of four in the rate, for real ears and sensors are not the simulated ones. The odd populations, which are
# extremes already, get none.
MARGIN = 0.6
SIDES = ("left", "right")
ODDITIES = (
    *(Oddity(size=size) for size in (0.65, 0.8, 1.25)),
    *(Oddity(blur_mm=blur) for blur in (2, 3.5, 5, 7)),
    Oddity(shape=np.diag([1, 1, 0.65])),
    Oddity(blur_mm=1, step_mm=3),
    *(Oddity(cover=(angle, 0, True)) for angle in (-np.pi / 2, np.pi / 2)),
)
FEWEST_ODD_PAIRS = 40_000  # fewer are the stragglers of a population that lies at another quality
Population = tuple[list[Template], np.ndarray]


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


def _as_sides(pairs: list[Pair], second_side: Side) -> list[Pair]:
    return [(replace(a, side="left"), replace(b, side=second_side)) for a, b in pairs]


def _oddity_directions(templates: list[Template], odd: list[Population]) -> np.ndarray:
    """A column for each oddity that moves descriptors far: the unit vector along which it moves them."""
    shifts = np.array([unit_descriptors(group).mean(axis=0) for group, _ in odd]) - unit_descriptors(templates).mean(
        axis=0
    )
    lengths = np.linalg.norm(shifts, axis=1)
    return (shifts.T / lengths)[:, lengths > 0.25]


def _descriptor_weights(templates: list[Template], people: np.ndarray, part: Part) -> np.ndarray:
    """What the descriptors' likeness adds to the judge's logit, by logistic regression at long odds."""
    without, with_one = (Judge(Model({"judge": {**part, "descriptor_weight": np.full(2, w)}})) for w in (0, 1))
    impostors, weights = impostor_pairs(templates, people, 1000)
    genuine = [
        (templates[row], templates[row + gap])
        for gap in (1, 2)
        for row in np.flatnonzero(people[gap:] == people[:-gap])
    ]
    ratios = []
    for side in SIDES:
        own = [(a, b) for a, b in genuine if b.side == side]
        pairs = _as_sides(own + impostors, side)
        logits = without.weigh(pairs).strength
        terms = np.c_[logits, with_one.weigh(pairs).strength - logits, np.ones(len(pairs))]
        terms[len(own) :] *= -1
        shares = np.r_[np.full(len(own), 1 / len(own)), IMPOSTOR_ODDS * weights / weights.sum()]
        best = minimize(lambda w, x, share: share @ np.logaddexp(0, -x @ w), [1, 0, 0], (terms, shares)).x
        ratios.append(best[1] / best[0])
    return np.array(ratios)


def _ladder(strengths: np.ndarray, weights: np.ndarray, usual: np.ndarray | None) -> np.ndarray:
    """Past the rarest rate measured, it climbs as the usual ladder does; and that one as over the two decades before.

    The true steps shrink, so this errs towards low scores.
    """
    measured = tail_values(strengths, weights)
    known = len(measured)
    if usual is None:
        usual = SCORES * (measured[-1] - np.interp(SCORES[known - 1] - 2, SCORES[:known], measured)) / 2
    return np.concatenate([[LEAST_STRENGTH], measured[1:], measured[-1] + usual[known:] - usual[known - 1]])


def _odd_populations(templates: list[Template], people: np.ndarray, model: Model) -> Iterator[Population]:
    """Some of the same people, all under one odd condition at a time."""
    describer, rng = Describer(model), np.random.default_rng(17)
    for oddity in ODDITIES:
        rows, odd = rng.permutation(len(templates))[:1000], []
        for surface in (templates[row].surface for row in rows):
            stretch = np.diag([*oddity.size * np.diag(oddity.shape), 1])
            depth = TEMPLATE_MAP.render(Patch(surface.points, oddity.size), np.linalg.inv(stretch))
            oddity.spoil(depth, rng)
            odd.append(describer.template(depth, surface.spacing_mm, "left"))
        yield odd, people[rows]


def _strengths(templates: list[Template], people: np.ndarray, odd: list[Population], judge: Judge) -> np.ndarray:
    """At each quality, the most that any population asks for a score."""

    def ladders(pairs: list[Pair], weights: np.ndarray, usual: Sequence[np.ndarray | None]) -> list[np.ndarray]:
        sided = zip(SIDES, usual, strict=True)
        return [_ladder(judge.weigh(_as_sides(pairs, side)).strength, weights, ladder) for side, ladder in sided]

    strengths = []
    for edges in pairwise(QUALITY_EDGES):
        usual = ladders(*impostor_pairs(templates, people, 1500, edges), (None, None))
        samples = (impostor_pairs(*population, 150, edges) for population in odd)
        others = [ladders(pairs, weights, usual) for pairs, weights in samples if weights.sum() > FEWEST_ODD_PAIRS]
        cautious = [[along(score, SCORES, ladder) for score in SCORES + MARGIN * SCORES.clip(0, 1)] for ladder in usual]
        strengths.append(np.max([cautious, *others], axis=0))
    return np.array(strengths).swapaxes(0, 1)


def calibrate(templates: list[Template], people: np.ndarray, model: Model) -> dict[str, Part]:
    """The judge's part, completed, and the calibration."""
    odd = list(_odd_populations(templates, people, model))
    part = {**model.part("judge"), "oddities": _oddity_directions(templates, odd)}
    part["descriptor_weight"] = _descriptor_weights(templates, people, part)
    strengths = _strengths(templates, people, odd, Judge(Model({"judge": part})))
    return {
        "judge": part,
        "calibration": {"qualities": np.convolve(QUALITY_EDGES, [0.5, 0.5], "valid"), "strengths": strengths},
    }
