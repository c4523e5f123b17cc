"""First stage: places on a coarse map that look like an ear, each with a first guess at its frame."""

from typing import NamedTuple

import numpy as np

from earcore.arrays import Doubles, Floats
from earcore.model import Model
from earcore.networks import SEARCH_MAP, Patch, load_network, sigmoid

SEARCH_SPACING_MM = 1.8
CELL_PIXELS = 4
OFFSET_UNIT_MM = 12.0
_MARGIN_MM = 16.0
_LEAST_LOGIT = -4.0
_APART_CELLS = 2


class View(NamedTuple):
    """A box to search, in a frame at its middle that looks along z."""

    patch: Patch
    T_scan_view: Doubles
    size_mm: Doubles


class Proposal(NamedTuple):
    logit: float
    T_scan_ear: Doubles
    """At the pinna's middle, looking along the view. A reflection makes it a right ear."""


class Search(NamedTuple):
    proposals: list[Proposal]
    depth: Floats
    logits: Floats

    @property
    def heat(self) -> Floats:
        return sigmoid(self.logits)


class Finder:
    def __init__(self, model: Model) -> None:
        self._network = load_network(model, "detector", "finder")

    def search(self, view: View, most: int) -> Search:
        width, height = (int((size + 2 * _MARGIN_MM) / SEARCH_MAP.pitch_mm) for size in view.size_mm[:2])
        shape = SEARCH_MAP._replace(height=height, width=width, reach_mm=view.size_mm[2] / 2 + _MARGIN_MM)
        depth = shape.render(view.patch, view.T_scan_view)
        output = shape.run(self._network, depth)
        remaining = output[..., 0].copy()
        proposals = []
        for _ in range(most):
            row, column = divmod(int(remaining.argmax()), remaining.shape[1])
            if remaining[row, column] < _LEAST_LOGIT:
                break
            remaining[_about(row, _APART_CELLS), _about(column, _APART_CELLS)] = -np.inf
            logit, *guess = output[row, column, :7].tolist()
            if (T_view_ear := _guessed_frame(depth, row, column, guess)) is not None:
                proposals.append(Proposal(logit, view.T_scan_view @ T_view_ear))
        return Search(proposals, depth, output[..., 0])


def _about(index: int, reach: int) -> slice:
    return slice(max(index - reach, 0), max(index + reach + 1, 0))


def _guessed_frame(depth: Floats, row: int, column: int, guess: list[float]) -> Doubles | None:
    dx, dy, down_x, down_y, back_x, back_y = guess
    x = column * CELL_PIXELS + dx * OFFSET_UNIT_MM / SEARCH_MAP.pitch_mm
    y = row * CELL_PIXELS + dy * OFFSET_UNIT_MM / SEARCH_MAP.pitch_mm
    near = depth[_about(round(y), 5), _about(round(x), 5)]
    near = np.sort(near[near == near])
    if not near.size:
        return None
    hand = 1.0 if back_x * down_y - back_y * down_x > 0 else -1.0
    # Both axes say which way is down.
    down = complex(down_x - hand * back_y, down_y + hand * back_x) or 1j
    down /= abs(down)
    x_mm, y_mm = (
        (at - (size - 1) / 2) * SEARCH_MAP.pitch_mm for at, size in zip((x, y), depth.shape[::-1], strict=True)
    )
    return np.array(
        [
            [hand * down.imag, down.real, 0, x_mm],
            [-hand * down.real, down.imag, 0, y_mm],
            [0, 0, 1, near[near.size // 2]],
            [0, 0, 0, 1],
        ]
    )
