"""The describer: from an ear's height map to its descriptor, its quality, and which cells are skin."""

import numpy as np
import torch
from bench.train.captures import Capture
from bench.train.datasets import SCANS_PER_PERSON
from bench.train.layers import Conv, fit, reliefs
from bench.train.views import jitters, points_of
from torch import nn
from torch.nn import functional

from earcore.methods.surface.describer import DESCRIPTOR_LENGTH, TEMPLATE_SPACING_MM, TRUST_CELLS
from earcore.networks import TEMPLATE_MAP, Patch

GROUPS, GROUP_SIZE = 6, 8  # a batch is a few groups of people who look alike
SHARPNESS, MARGIN = 16.0, 0.12


def network() -> nn.ModuleDict:
    return nn.ModuleDict(
        {
            "trunk": nn.Sequential(Conv(4, 16, 2), Conv(16, 48, 2), Conv(48, 48), Conv(48, 48)),
            "trust": nn.Sequential(Conv(48, TRUST_CELLS**2, kernel=1, last=True)),
            "descriptor": nn.Sequential(
                Conv(48, 96, 2), Conv(96, 96), Conv(96, 96, 2), Conv(96, 192, kernel=(5, 4)),
                Conv(192, DESCRIPTOR_LENGTH + 16, kernel=1, last=True),
            ),
        }
    )  # fmt: skip


def rough_poses(captures: list[Capture], rng: np.random.Generator) -> np.ndarray:
    """The true poses, with errors like the detector's."""
    sizes = rng.uniform(0.4, 1.4, len(captures))
    return np.array([capture.pose for capture in captures]) @ jitters(len(captures), 2.5 * sizes, 0.8 * sizes, rng)


def height_map(capture: Capture, pose: np.ndarray, counts: np.ndarray | None = None) -> np.ndarray:
    stride = max(1, int(TEMPLATE_SPACING_MM / capture.pixel_mm))
    return TEMPLATE_MAP.render(Patch(points_of(capture, counts)[::stride, ::stride], stride * capture.pixel_mm), pose)


def _example(capture: Capture, pose: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A height map, sometimes with a part cut off, and which of its cells are skin."""
    depth = height_map(capture, pose)
    occluded = np.unpackbits(capture.occluded, count=capture.counts.size).reshape(capture.counts.shape)
    skin = ~(np.abs(height_map(capture, pose, capture.counts * occluded) - depth) < 1)
    if rng.random() < 0.2:
        angle, (y, x) = rng.uniform(0, 2 * np.pi), np.ogrid[-40:40, -32:32]
        depth[x * np.cos(angle) + y * np.sin(angle) > rng.uniform(-5, 35)] = np.nan
    return depth, skin


def train(net: nn.ModuleDict, ears: list[Capture], steps: int, pace: float) -> None:
    rng = np.random.default_rng(13)
    latest = functional.normalize(torch.randn(len(ears) // SCANS_PER_PERSON, DESCRIPTOR_LENGTH))

    def losses() -> dict[str, torch.Tensor]:
        likeness = latest[rng.integers(len(latest), size=GROUPS)] @ latest.T
        nearest = likeness.topk(5 * GROUP_SIZE).indices.numpy()
        people = np.unique(np.hstack([nearest[:, :1], rng.permuted(nearest[:, 1:], axis=1)[:, : GROUP_SIZE - 1]]))
        captures = [ears[person * SCANS_PER_PERSON + n] for person in people for n in range(SCANS_PER_PERSON)]
        # Stretching all the scans of a batch alike makes new people of them, who still look alike.
        stretch = np.eye(4)
        stretch[:3, :3] += rng.normal(0, 0.03, (3, 3)) + np.eye(3) * rng.normal(0, 0.03)
        poses = np.array([c.pose for c in captures])
        poses = poses @ stretch @ np.linalg.inv(poses) @ rough_poses(captures, rng)
        maps, skins = zip(
            *(_example(capture, pose, rng) for capture, pose in zip(captures, poses, strict=True)), strict=True
        )
        inputs = reliefs(list(maps), TEMPLATE_MAP)
        features = net["trunk"](inputs)
        output = net["descriptor"](features).flatten(1)
        trust = functional.pixel_shuffle(net["trust"](features), TRUST_CELLS)[:, 0]

        with torch.autocast("cpu", enabled=False):
            descriptors = functional.normalize(output[:, :DESCRIPTOR_LENGTH])
            cosines = descriptors @ descriptors.T
        latest[people] = functional.normalize(descriptors.detach().view(len(people), SCANS_PER_PERSON, -1).sum(dim=1))
        person = torch.arange(len(captures)) // SCANS_PER_PERSON
        other_ear = torch.tensor([capture.other_ear for capture in captures])
        same = person[:, None] == person
        mates = (same & ~torch.eye(len(same), dtype=torch.bool)) * torch.where(other_ear[:, None] | other_ear, 0.4, 1)
        rivals = (SHARPNESS * cosines).masked_fill(same, -torch.inf).logsumexp(dim=1, keepdim=True)
        misses = functional.softplus(rivals - SHARPNESS * (cosines - MARGIN))
        agreement = (cosines.detach() * mates).sum(dim=1) / mates.sum(dim=1)
        return {
            "identity": (misses * mates).sum() / mates.sum(),
            "quality": 10
            * (functional.mse_loss(output[:, DESCRIPTOR_LENGTH], agreement, reduction="none") * ~other_ear).mean(),
            "trust": 6
            * functional.binary_cross_entropy_with_logits(
                trust, torch.from_numpy(np.stack(skins)).float(), inputs[:, 0]
            ),
        }

    fit(net, losses, steps, pace)
