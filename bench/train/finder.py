"""The finder: from a coarse map to where ears are, and which way they point."""

import numpy as np
import torch
from bench.train.captures import Capture
from bench.train.layers import Conv, fit, reliefs
from bench.train.people import moved
from bench.train.views import INSIDE_OUT, MIRROR, faces_camera, frame, thinned
from torch import nn
from torch.nn import functional

from earcore.detectors.model.finder import CELL_PIXELS, OFFSET_UNIT_MM, SEARCH_SPACING_MM
from earcore.networks import SEARCH_MAP

BATCH = 96


def network() -> nn.Sequential:
    return nn.Sequential(
        Conv(4, 16, 2), Conv(16, 32, 2), *(Conv(32, 32) for _ in range(4)), Conv(32, 16, kernel=1, last=True)
    )


def _example(capture: Capture, whole_scene: bool, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A map, and its truth: whether there is an ear (1; or 0.5 for one seen edge-on), its place, its down and back."""
    centre = np.array([*rng.uniform(-90, 90, 2), 1000])
    if capture.pose is not None and not (whole_scene and rng.random() < 0.5):
        centre = capture.pose[:3, 3] + rng.uniform(-40, 40, 3)
    view = frame(centre, rng.uniform(0, 2 * np.pi)) @ (MIRROR if rng.random() < 0.5 else np.eye(4))
    inside_out = rng.random() < 0.08
    depth = SEARCH_MAP.render(thinned(capture, SEARCH_SPACING_MM, rng), view @ INSIDE_OUT if inside_out else view)
    if capture.pose is None or inside_out:
        return depth, np.zeros(7)
    pose = np.linalg.inv(view) @ capture.pose
    return depth, np.array(
        [1 if faces_camera(capture) else 0.5, *moved(pose, np.zeros(3))[:2], *pose[:2, 1], *pose[:2, 0]]
    )


def train(net: nn.Sequential, ears: list[Capture], scenes: list[Capture], steps: int, pace: float) -> None:
    rng = np.random.default_rng(11)
    along = (torch.arange(0, SEARCH_MAP.width, CELL_PIXELS) - (SEARCH_MAP.width - 1) / 2) * SEARCH_MAP.pitch_mm
    cells = torch.stack(torch.meshgrid(along, along, indexing="xy"))

    def losses() -> dict[str, torch.Tensor]:
        sources = [scenes if n % 5 < 2 else ears for n in range(BATCH)]
        maps, truths = zip(
            *(_example(source[rng.integers(len(source))], source is scenes, rng) for source in sources), strict=True
        )
        truth = torch.tensor(np.array(truths), dtype=torch.float32)[..., None, None]
        output = net(reliefs(list(maps), SEARCH_MAP))
        offset = truth[:, 1:3] - cells
        distance, clear = offset.norm(dim=1), truth[:, 0] == 1
        hit, miss, near = clear & (distance < 10), (truth[:, 0] == 0) | (distance > 22), clear & (distance < 18)
        wanted = torch.cat([offset / OFFSET_UNIT_MM, truth[:, 3:].expand(-1, -1, *distance.shape[1:])], dim=1)
        errors = functional.smooth_l1_loss(output[:, 1:7], wanted, reduction="none", beta=0.2).permute(0, 2, 3, 1)[near]
        heat = functional.softplus(-output[:, 0])[hit].sum() + functional.softplus(output[:, 0])[miss].sum()
        return {"heat": heat / hit.sum(), "place": errors[:, :2].mean(), "axes": 3 * errors[:, 2:].mean()}

    fit(net, losses, steps, pace)
