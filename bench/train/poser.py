"""The poser: from a map in a guessed frame to the true frame, or to a refusal."""

import numpy as np
import torch
from bench.train.captures import COUNTS_PER_MM, SCENE_WINDOW_MM, Capture
from bench.train.layers import Conv, fit, reliefs
from bench.train.people import moved
from bench.train.views import INSIDE_OUT, MIRROR, faces_camera, frame, jitters, points_of, thinned
from scipy.spatial.transform import Rotation
from torch import nn
from torch.nn import functional

from earcore.detectors.model import poser
from earcore.detectors.model.finder import Finder, View
from earcore.networks import POSE_MAP, Patch

EARS, DECOYS = 92, 36  # in a batch
Place = tuple[Capture, np.ndarray]


def network() -> nn.Sequential:
    return nn.Sequential(
        Conv(4, 16, 2), Conv(16, 48, 2), Conv(48, 48), Conv(48, 96, 2), Conv(96, 96), Conv(96, 96, 2),
        Conv(96, 128, pad=False), Conv(128, 48, kernel=1, last=True),
    )  # fmt: skip


def false_proposals(finder: Finder, scenes: list[Capture]) -> list[Place]:
    """Where the finder would send the poser in vain, in each scene and in the scene turned inside out."""
    places = []
    for scene in scenes:
        patch, middle = Patch(points_of(scene), scene.pixel_mm), frame(np.array([0, 0, 1000]))
        for view, most in ((middle, 3), (middle @ INSIDE_OUT, 1)):
            for _, guess in finder.search(View(patch, view, np.full(3, SCENE_WINDOW_MM + 20)), most).proposals:
                if scene.pose is None or view is not middle or np.linalg.norm((guess - scene.pose)[:2, 3]) > 40:
                    places.append((scene, guess))
    return places


def enlarged(capture: Capture, rng: np.random.Generator) -> Capture:
    """An ear read in too large a unit, whose bowl alone then looks much like an ear."""
    factor, measured = rng.uniform(2, 4), capture.counts > 0
    depth = 1000 + factor * (capture.counts / COUNTS_PER_MM - capture.focal * capture.pixel_mm)
    counts = np.where(measured, depth.clip(1) * COUNTS_PER_MM, 0).astype(np.uint16)
    return Capture(counts, 1000 / (factor * capture.pixel_mm), factor * capture.pixel_mm)


def _first_guess(capture: Capture, rng: np.random.Generator) -> np.ndarray:
    roll = np.arctan2(capture.pose[1, 0] - capture.pose[0, 1], capture.pose[0, 0] + capture.pose[1, 1])
    error = rng.uniform(0.5, 1.5)
    return frame(
        capture.pose[:3, 3] + error * rng.normal(0, [3.5, 3.5, 5]),
        roll + np.clip(error * rng.normal(0, 0.28), -0.9, 0.9),
    )


def _decoy(ears: list[Capture], scenes: list[Capture], false: list[Place], rng: np.random.Generator) -> Place:
    kind = rng.random()
    if kind < 0.4:
        return false[rng.integers(len(false))]
    while kind < 0.65:
        scene = scenes[rng.integers(len(scenes))]
        point = points_of(scene)[tuple((len(scene.counts) * rng.normal(0.5, 0.13, 2).clip(0, 0.99)).astype(int))]
        if np.isfinite(point[2]) and (scene.pose is None or np.linalg.norm(point[:2] - scene.pose[:2, 3]) > 40):
            return scene, frame(point, rng.uniform(0, 2 * np.pi)) @ (MIRROR if rng.random() < 0.5 else np.eye(4))
    capture = ears[rng.integers(len(ears))]
    turned = frame(np.zeros(3), rng.uniform(1.6, 2 * np.pi - 1.6))
    resized = np.diag([*[rng.uniform(2, 4) ** rng.choice([-1, 1])] * 3, 1])
    wrong = [MIRROR, MIRROR @ turned, turned, INSIDE_OUT, INSIDE_OUT @ MIRROR, INSIDE_OUT @ turned, resized]
    return capture, _first_guess(capture, rng) @ wrong[rng.integers(len(wrong))]


def train(
    net: nn.Sequential, ears: list[Capture], scenes: list[Capture], finder: Finder, steps: int, pace: float
) -> None:
    rng = np.random.default_rng(12)
    false = false_proposals(finder, scenes)
    ears = ears + [scene for scene in scenes if faces_camera(scene)]

    def losses() -> dict[str, torch.Tensor]:
        captures = [ears[index] for index in rng.integers(len(ears), size=EARS)]
        sizes = rng.uniform(0.2, 1.6, EARS + DECOYS) ** 2
        noise = jitters(EARS + DECOYS, 5 * sizes, 2 * sizes, rng)
        places = [(c, _first_guess(c, rng) if n % 5 < 2 else c.pose @ noise[n]) for n, c in enumerate(captures)]
        motions = np.array([np.linalg.inv(guess) @ capture.pose for capture, guess in places])
        places += [(c, guess @ motion) for motion in noise[EARS:] for c, guess in [_decoy(ears, scenes, false, rng)]]
        maps = [POSE_MAP.render(thinned(capture, poser.POSE_SPACING_MM, rng), guess) for capture, guess in places]
        output = net(reliefs(maps, POSE_MAP)).flatten(1)

        def error(first: int, truth: np.ndarray) -> torch.Tensor:
            wanted = torch.tensor(truth, dtype=torch.float32).flatten(1)
            return functional.smooth_l1_loss(output[:EARS, first : first + wanted.shape[1]], wanted, beta=0.05)

        landmarks = np.array(
            [moved(motion, capture.landmarks) for motion, capture in zip(motions, captures, strict=True)]
        )
        return {
            "ear": 2
            * functional.binary_cross_entropy_with_logits(output[:, 0], (torch.arange(len(maps)) < EARS).float()),
            "shift": error(1, motions[:, :3, 3] / poser.SHIFT_UNIT_MM),
            "turn": error(4, Rotation.from_matrix(motions[:, :3, :3]).as_rotvec() / poser.TURN_UNIT_RADIANS),
            "pit": error(7, landmarks[:, 0] / poser.LANDMARK_UNIT_MM),
            "outline": 2 * error(10, landmarks[:, 1:] / poser.LANDMARK_UNIT_MM),
        }

    fit(net, losses, steps, pace)
