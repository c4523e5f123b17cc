"""From evidence to a score: −log10 of the chance that another person's ear, scanned as well, gives as much."""

import math

import numpy as np

from earcore.arrays import Doubles
from earcore.errors import InvalidInput
from earcore.methods.surface.judge import Evidence
from earcore.model import Model, Part

SCORES = np.array([0, 0.01, 0.05, 0.15, 0.3, 0.6, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 5.5, 6, 7, 8])


class Calibration:
    """`strengths` is (2, qualities, SCORES): the strength that earns each score, for ears of one side and of two."""

    def __init__(self, part: Part) -> None:
        self._qualities, self._strengths = part["qualities"], part["strengths"]

    def scores(self, evidence: Evidence) -> Doubles:
        position = np.interp(evidence.quality, self._qualities, np.arange(len(self._qualities)))
        below = np.minimum(position.astype(np.int64), len(self._qualities) - 2)
        poorer, better = self._strengths[evidence.opposite, below], self._strengths[evidence.opposite, below + 1]
        ladders = poorer + (position - below)[:, None] * (better - poorer)
        scores = [along(*pair, SCORES) for pair in zip(evidence.strength.tolist(), ladders, strict=True)]
        # Nothing was measured below the first quality, so scores fade there.
        return np.asarray(np.minimum(evidence.quality / self._qualities[0], 1) * scores)


def networks_fingerprint(model: Model) -> str:
    return model.fingerprint("describer", "judge")


def calibration_of(model: Model) -> Calibration:
    part = model.part("calibration")
    if "measured_with" in part and str(part["measured_with"]) != networks_fingerprint(model):
        raise InvalidInput("the model's calibration was measured with other networks; run `earcore fit` again")
    return Calibration(part)


def along(value: float, knots: Doubles, values: Doubles) -> float:
    """Linear interpolation that carries on past the last knot."""
    if value <= knots[-1]:
        return float(np.interp(value, knots, values))
    return float(values[-1] + (value - knots[-1]) * (values[-1] - values[-2]) / (knots[-1] - knots[-2]))


def best_of(score: float, chances: int) -> float:
    """The score of the best among several, each of which was a chance for an impostor."""
    if chances == 1 or score <= 0:
        return score
    if score > 12:
        return score - math.log10(chances)
    miss = (1 - 10**-score) ** chances
    return -math.log1p(-miss) / math.log(10)
