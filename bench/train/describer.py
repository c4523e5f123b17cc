"""The describer: from an ear's height map to its descriptor, its quality, and which cells are skin."""

import numpy as np
import torch
from bench.train.captures import Capture
from bench.train.datasets import SCANS_PER_PERSON
from bench.train.layers import Conv, fit, reliefs
from bench.train.oddities import Oddity
from bench.train.views import jitters
from torch import nn
from torch.nn import functional

from earcore.methods.surface.describer import BLUR_UNIT_MM, DESCRIPTOR_LENGTH, TRUST_CELLS
from earcore.networks import TEMPLATE_MAP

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


def _example(
    capture: Capture, pose: np.ndarray, oddity: Oddity, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A height map, sometimes with a part cut off, and which of its cells are skin."""
    depth = oddity.height_map(capture, pose)
    occluded = np.unpackbits(capture.occluded, count=capture.counts.size).reshape(capture.counts.shape)
    skin = ~(np.abs(oddity.height_map(capture, pose, capture.counts * occluded) - depth) < 1)
    skin &= ~oddity.spoil(depth, rng)
    if oddity.cover is None and rng.random() < 0.2:
        Oddity(cover=(rng.uniform(0, 2 * np.pi), rng.uniform(-5, 35), False)).spoil(depth, rng)
    return depth, skin


def train(net: nn.ModuleDict, ears: list[Capture], steps: int, pace: float, odd_share: float) -> None:
    rng = np.random.default_rng(13)
    latest = functional.normalize(torch.randn(len(ears) // SCANS_PER_PERSON, DESCRIPTOR_LENGTH))

    def losses() -> dict[str, torch.Tensor]:
        likeness = latest[rng.integers(len(latest), size=GROUPS)] @ latest.T
        nearest = likeness.topk(5 * GROUP_SIZE).indices.numpy()
        groups = np.hstack([nearest[:, :1], rng.permuted(nearest[:, 1:], axis=1)[:, : GROUP_SIZE - 1]])
        people, places = np.unique(groups, return_index=True)
        # Two groups share each of three conditions.
        conditions = [Oddity(shape=np.eye(3) * rng.normal(1, 0.03) + rng.normal(0, 0.03, (3, 3)))]
        conditions += [Oddity.random(rng) if rng.random() < odd_share else conditions[0] for _ in range(2)]
        oddities = [conditions[place // GROUP_SIZE % 3] for place in np.repeat(places, SCANS_PER_PERSON)]
        captures = [ears[person * SCANS_PER_PERSON + n] for person in people for n in range(SCANS_PER_PERSON)]
        examples = zip(captures, rough_poses(captures, rng), oddities, strict=True)
        maps, skins = zip(*(_example(*example, rng) for example in examples), strict=True)
        inputs = reliefs(list(maps), TEMPLATE_MAP)
        features = net["trunk"](inputs)
        output = net["descriptor"](features).flatten(1)
        trust = functional.pixel_shuffle(net["trust"](features), TRUST_CELLS)[:, 0]

        with torch.autocast("cpu", enabled=False):
            descriptors = functional.normalize(output[:, :DESCRIPTOR_LENGTH])
            cosines = descriptors @ descriptors.T
        plain = np.array([oddity is conditions[0] for oddity in oddities[::SCANS_PER_PERSON]])
        means = functional.normalize(descriptors.detach().view(len(people), SCANS_PER_PERSON, -1).sum(dim=1))
        latest[people[plain]] = means[plain]
        person = torch.arange(len(captures)) // SCANS_PER_PERSON
        other_ear = torch.tensor([capture.other_ear for capture in captures])
        same = person[:, None] == person
        mates = (same & ~torch.eye(len(same), dtype=torch.bool)) * torch.where(other_ear[:, None] | other_ear, 0.4, 1)
        rivals = (SHARPNESS * cosines).masked_fill(same, -torch.inf).logsumexp(dim=1, keepdim=True)
        misses = functional.softplus(rivals - SHARPNESS * (cosines - MARGIN))
        agreement = (cosines.detach() * mates).sum(dim=1) / mates.sum(dim=1)
        conditions_met = torch.tensor(
            [(oddity.blur_mm / BLUR_UNIT_MM, np.log(oddity.size)) for oddity in oddities]
        ).float()
        return {
            "condition": 5
            * functional.mse_loss(output[:, DESCRIPTOR_LENGTH + 1 : DESCRIPTOR_LENGTH + 3], conditions_met),
            "identity": (misses * mates).sum() / mates.sum(),
            "quality": 10
            * (functional.mse_loss(output[:, DESCRIPTOR_LENGTH], agreement, reduction="none") * ~other_ear).mean(),
            "trust": 6
            * functional.binary_cross_entropy_with_logits(
                trust, torch.from_numpy(np.stack(skins)).float(), inputs[:, 0]
            ),
        }

    fit(net, losses, steps, pace)
