"""Conditions that many people's scans may share: children's ears, a sensor that smooths or flattens, a hat.

Networks that have not met them take what is shared for identity, and match strangers.
"""

from dataclasses import dataclass, field

import numpy as np
from bench.train.captures import Capture
from bench.train.views import points_of
from scipy import ndimage

from earcore.methods.surface.describer import TEMPLATE_SPACING_MM
from earcore.networks import TEMPLATE_MAP, Patch

_Y, _X = np.ogrid[-40:40, -32:32]


@dataclass(frozen=True)
class Oddity:
    size: float = 1
    shape: np.ndarray = field(default_factory=lambda: np.eye(3))
    blur_mm: float = 0
    step_mm: float = 0
    cover: tuple[float, float, bool] | None = None
    """The direction of a covered half-plane, its distance from the middle, and whether the cover gives depth."""

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Oddity":
        size, shape, blur, step, cover = rng.random(5) < [0.45, 0.4, 0.35, 0.1, 0.2]
        return cls(
            np.exp(rng.uniform(-0.6, 0.33)) if size else 1,
            np.diag([1, 1, rng.uniform(0.55, 1.3)]) + rng.normal(0, 0.09, (3, 3)) if shape else np.eye(3),
            rng.uniform(1, 7) if blur else 0,
            rng.uniform(1, 3.5) if step else 0,
            (rng.uniform(0, 2 * np.pi), rng.uniform(-6, 10), rng.random() < 0.6) if cover else None,
        )

    def height_map(self, capture: Capture, pose: np.ndarray, counts: np.ndarray | None = None) -> np.ndarray:
        """Resized and reshaped, but not yet spoilt."""
        stretch = np.eye(4)
        stretch[:3, :3] = np.linalg.inv(self.size * self.shape)
        spacing = capture.pixel_mm * self.size
        stride = max(1, int(TEMPLATE_SPACING_MM / spacing))
        return TEMPLATE_MAP.render(
            Patch(points_of(capture, counts)[::stride, ::stride], stride * spacing), pose @ stretch
        )

    def spoil(self, depth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Changes `depth`, and returns the cells that it covered."""
        if self.blur_mm:
            sigma, measured = self.blur_mm * rng.uniform(0.85, 1), np.isfinite(depth)
            total, weight = ndimage.gaussian_filter(
                np.float32([np.nan_to_num(depth), measured]), (0, sigma, sigma), truncate=2.5
            )
            depth[:] = np.where(weight > 0.4, total / np.maximum(weight, 0.4), np.nan)
        if self.step_mm:
            slant = rng.normal(0, 0.2) * _X + rng.normal(0, 0.15) * _Y
            depth[:] = np.round((depth + slant) / self.step_mm) * self.step_mm - slant
        if self.cover is None:
            return np.zeros(depth.shape, bool)
        angle, distance, solid = self.cover
        covered = _X * np.cos(angle) + _Y * np.sin(angle) > distance + rng.normal(0, 2)
        depth[covered] = np.nanmin(depth, initial=0) - rng.uniform(0, 4) if solid else np.nan
        return covered
