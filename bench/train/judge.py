"""The judge: from what is left after registering two surfaces to whether they are one person's."""

import numpy as np
import torch
from bench.train.captures import Capture
from bench.train.datasets import SCANS_PER_PERSON
from bench.train.describer import rough_poses
from bench.train.layers import Conv, as_batch, fit
from bench.train.oddities import Oddity
from torch import nn
from torch.nn import functional

from earcore._core import surface as core
from earcore.kernels import shortlist
from earcore.methods.surface.describer import Describer
from earcore.methods.surface.judge import in_order
from earcore.template import Template

BATCH = 128
LOOK_ALIKES = 300
BLOCK = 100 * SCANS_PER_PERSON


def network() -> nn.Sequential:
    """Its first output is for ears of one side, and its second for a left ear against a right."""
    return nn.Sequential(
        Conv(8, 16, 2), Conv(16, 32, 2), Conv(32, 48, 2), Conv(48, 48), Conv(48, 48, 2),
        Conv(48, 64, kernel=(5, 4)), Conv(64, 16, kernel=1, last=True),
    )  # fmt: skip


def templates_of(captures: list[Capture], describer: Describer, odd_share: float) -> list[Template]:
    """Each block of scans shares one condition."""
    rng, templates = np.random.default_rng(14), []
    for index, (capture, pose) in enumerate(zip(captures, rough_poses(captures, rng), strict=True)):
        if index % BLOCK == 0:
            oddity = Oddity.random(rng) if rng.random() < odd_share else Oddity()
        depth = oddity.height_map(capture, pose)
        oddity.spoil(depth, rng)
        templates.append(describer.template(depth, capture.pixel_mm, "right" if capture.other_ear else "left"))
    return templates


def train(net: nn.Sequential, templates: list[Template], steps: int, pace: float) -> None:
    rng = np.random.default_rng(15)
    descriptors = np.stack([template.features for template in templates])
    look_alikes = shortlist(descriptors, descriptors, LOOK_ALIKES + SCANS_PER_PERSON, threads=1).rows

    def partner(row: int, genuine: bool) -> int:
        person = row // SCANS_PER_PERSON
        if genuine:
            return person * SCANS_PER_PERSON + (row + rng.integers(1, SCANS_PER_PERSON)) % SCANS_PER_PERSON
        others = look_alikes[row]
        if rng.random() < 0.5:
            block = np.arange(BLOCK) + row // BLOCK * BLOCK
            others = block[np.argsort(descriptors[block] @ -descriptors[row].astype(np.float32))]
        others = others[others // SCANS_PER_PERSON != person]
        return others[int(len(others) ** rng.random()) - 1] if rng.random() < 0.85 else rng.integers(len(templates))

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
