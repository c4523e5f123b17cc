"""The default detector's and method's small networks, and the height maps that they look at."""

from typing import NamedTuple

import numpy as np

from earcore._core import surface as core
from earcore.arrays import Doubles, Floats
from earcore.model import Model


class Patch(NamedTuple):
    """Points of a scan, as a cloud or a slice of its grid, and the distance between them."""

    points: Floats
    spacing_mm: float


class MapShape(NamedTuple):
    height: int
    width: int
    pitch_mm: float
    reach_mm: float
    depth_gain: float

    def render(self, patch: Patch, T_scan_map: Doubles) -> Floats:
        """The patch as seen along the z axis of a frame at the map's middle."""
        return core.render(*patch, T_scan_map, self.height, self.width, self.pitch_mm, self.reach_mm)

    def run(self, network: core.Network, depth: Floats) -> Floats:
        return network.run_on_relief(depth, self.pitch_mm, self.depth_gain)


SEARCH_MAP = MapShape(48, 48, pitch_mm=3.0, reach_mm=400.0, depth_gain=0.0)
POSE_MAP = MapShape(48, 48, pitch_mm=2.0, reach_mm=50.0, depth_gain=1 / 15)
TEMPLATE_MAP = MapShape(80, 64, pitch_mm=1.0, reach_mm=40.0, depth_gain=1 / 10)


def load_network(model: Model, part: str, name: str) -> core.Network:
    """`NAME.layers` has a row a layer: stride, padding, residual, ReLU."""
    arrays, network = model.part(part), core.Network()
    for index, (stride, padding, residual, relu) in enumerate(arrays[f"{name}.layers"].tolist()):
        weights, bias = arrays[f"{name}.weights{index}"], arrays[f"{name}.bias{index}"]
        network.add_layer(weights, bias, stride, padding, bool(residual), bool(relu))
    return network


def sigmoid(logits: Floats) -> Floats:
    chances: Floats = 0.5 + 0.5 * np.tanh(0.5 * logits)
    return chances
