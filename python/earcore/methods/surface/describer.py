"""From an ear's height map to its template: a descriptor, a quality figure, and which cells are skin."""

import numpy as np

from earcore.arrays import Floats
from earcore.ear import Side
from earcore.model import Model
from earcore.networks import TEMPLATE_MAP, load_network, sigmoid
from earcore.surface import TRUST_LEVELS, Surface
from earcore.template import Template

TEMPLATE_SPACING_MM = 0.6
DESCRIPTOR_LENGTH = 128
DESCRIPTOR_SCALE = 360.0  # of a unit vector in int8: four standard deviations fit
TRUST_CELLS = 4
BLUR_UNIT_MM = 7.0
COARSE_SPACING_MM = (2.0, 4.0)  # quality falls to nothing over this range, which training does not cover
# How well the descriptor is expected to agree with one from another scan, at quality 0 and at quality 1.
_AGREEMENT = (0.5, 0.85)
_VISIBLE_SHARE = (0.1, 0.75)  # likewise
_RELIEF_MM = (2.0, 6.0)  # likewise
_BLUR_MM = (0.5, 5.5)  # from full quality to none, as the next
_LOG_SIZE = (0.15, 0.8)  # from the usual size, either way
_MIDDLE = slice(14, -14), slice(18, -18)


class Describer:
    def __init__(self, model: Model) -> None:
        self._trunk, self._trust, self._descriptor = (
            load_network(model, "describer", name) for name in ("trunk", "trust", "descriptor")
        )
        self.fingerprint = model.fingerprint("describer")

    def template(self, depth: Floats, spacing_mm: float, side: Side | None) -> Template:
        features = TEMPLATE_MAP.run(self._trunk, depth)
        output = self._descriptor.run(features).ravel()
        direction = output[:DESCRIPTOR_LENGTH]
        descriptor = np.rint(direction * (DESCRIPTOR_SCALE / np.sqrt(direction @ direction))).clip(-127, 127)
        blocks = self._trust.run(features).reshape(*features.shape[:2], TRUST_CELLS, TRUST_CELLS)
        trust = sigmoid(blocks.transpose(0, 2, 1, 3).reshape(depth.shape))
        surface = Surface.from_depth(depth, TEMPLATE_MAP.pitch_mm, spacing_mm, trust)
        agreement, blur, log_size = output[DESCRIPTOR_LENGTH : DESCRIPTOR_LENGTH + 3].tolist()
        quality = (
            _ramp(agreement, *_AGREEMENT)
            * (1 - _ramp(blur * BLUR_UNIT_MM, *_BLUR_MM))
            * (1 - _ramp(abs(log_size), *_LOG_SIZE))
            * _ramp(_relief_mm(depth), *_RELIEF_MM)
            * _ramp(visible_share(surface), *_VISIBLE_SHARE)
            * (1 - _ramp(spacing_mm, *COARSE_SPACING_MM))
        )
        return Template("surface", self.fingerprint, side, quality, surface, descriptor.astype(np.int8))


def visible_share(surface: Surface) -> float:
    """How much of the middle of the map, where any pinna lies, is measured skin."""
    trust = surface.cells[_MIDDLE] & TRUST_LEVELS
    return int(trust.sum()) / (TRUST_LEVELS * trust.size)


def _relief_mm(depth: Floats) -> float:
    middle = depth[_MIDDLE].ravel()
    return float(np.fmax.reduce(middle, initial=-np.inf) - np.fmin.reduce(middle, initial=np.inf))


def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)
