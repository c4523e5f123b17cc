"""The judge: from what is left after registering two surfaces to whether they are one person's."""

import numpy as np
import torch
from bench.train.captures import Capture
from bench.train.datasets import SCANS_PER_PERSON
from bench.train.describer import height_map, rough_poses
from bench.train.layers import Conv, as_batch, fit
from torch import nn
from torch.nn import functional

from earcore._core import surface as core
from earcore.kernels import shortlist
from earcore.methods.surface.describer import Describer
from earcore.methods.surface.judge import in_order
from earcore.template import Template

BATCH = 128
LOOK_ALIKES = 300


def network() -> nn.Sequential:
    """Its first output is for ears of one side, and its second for a left ear against a right."""
    return nn.Sequential(
        Conv(8, 16, 2), Conv(16, 32, 2), Conv(32, 48, 2), Conv(48, 48), Conv(48, 48, 2),
        Conv(48, 64, kernel=(5, 4)), Conv(64, 16, kernel=1, last=True),
    )  # fmt: skip


def templates_of(captures: list[Capture], describer: Describer) -> list[Template]:
    poses = rough_poses(captures, np.random.default_rng(14))
    return [
        describer.template(height_map(capture, pose), capture.pixel_mm, "right" if capture.other_ear else "left")
        for capture, pose in zip(captures, poses, strict=True)
    ]


def train(net: nn.Sequential, templates: list[Template], steps: int, pace: float) -> None:
    rng = np.random.default_rng(15)
    descriptors = np.stack([template.features for template in templates])
    look_alikes = shortlist(descriptors, descriptors, LOOK_ALIKES + SCANS_PER_PERSON, threads=1).rows

    def partner(row: int, genuine: bool) -> int:
        person = row // SCANS_PER_PERSON
        if genuine:
            return person * SCANS_PER_PERSON + (row + rng.integers(1, SCANS_PER_PERSON)) % SCANS_PER_PERSON
        others = look_alikes[row][look_alikes[row] // SCANS_PER_PERSON != person]
        return others[int(LOOK_ALIKES ** rng.random()) - 1] if rng.random() < 0.85 else rng.integers(len(templates))

    def losses() -> dict[str, torch.Tensor]:
        genuine = torch.arange(BATCH) < 0.4 * BATCH
        rows = rng.integers(len(templates), size=BATCH)
        pairs = [
            in_order(templates[row], templates[partner(row, same)])
            for row, same in zip(rows, genuine.tolist(), strict=True)
        ]
        differences = as_batch([core.differences(a.surface.cells, b.surface.cells) for a, b in pairs])
        opposite = torch.tensor([a.side != b.side for a, b in pairs])
        logits = net(differences).flatten(1)[:, :2]
        misses = functional.binary_cross_entropy_with_logits(
            logits, genuine[:, None].float().expand(-1, 2), reduction="none"
        )
        return {
            "same side": misses[~(genuine & opposite), 0].mean(),
            "opposite": 0.5 * misses[~genuine | opposite, 1].mean(),
        }

    fit(net, losses, steps, pace)
