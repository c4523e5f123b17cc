"""Things that hide an ear or lie about it, beyond the benchmark sets' one hairstyle and one earring."""

import numpy as np
from bench.simulator.scanner import smooth_noise
from scipy import ndimage


def _grid_mm(
    shape: tuple[int, ...], centre: np.ndarray, pixel_mm: float, angle: float
) -> tuple[np.ndarray, np.ndarray]:
    y, x = (
        (np.arange(n, dtype=np.float32) - np.float32(c)) * pixel_mm for n, c in zip(shape, centre[::-1], strict=True)
    )
    cos, sin = float(np.cos(angle)), float(np.sin(angle))
    return cos * x + sin * y[:, None], cos * y[:, None] - sin * x


def add_drape(depth: np.ndarray, pinna: np.ndarray, pixel_mm: float, rng: np.random.Generator) -> np.ndarray:
    """Hair, a hat's edge, a strand or a spectacle arm, from smooth to ragged. Returns its mask."""
    rows, columns = np.nonzero(pinna)
    along, across = _grid_mm(depth.shape, np.array([columns.mean(), rows.mean()]), pixel_mm, rng.uniform(0, 2 * np.pi))
    along += rng.uniform(0, 4) * np.cos(across * rng.uniform(0.05, 0.4) + rng.uniform(0, 6))
    edge = np.quantile(along[pinna], 1 - rng.uniform(0.02, 0.5))
    mask = (along > edge) & (along < edge + (rng.uniform(2, 12) if rng.random() < 0.4 else 200)) & np.isfinite(depth)
    envelope = ndimage.minimum_filter(
        np.where(np.isnan(depth), np.nanmax(depth), depth), int(rng.uniform(6, 20) / pixel_mm)
    )
    drape = np.minimum(ndimage.uniform_filter(envelope, int(rng.uniform(5, 14) / pixel_mm)), depth) - rng.uniform(1, 6)
    texture = smooth_noise(rng, depth.shape, tuple(rng.uniform(0.3, 2, 2) / pixel_mm))
    drape += texture * rng.uniform(0, 1.3) ** 2
    if rng.random() < 0.5:
        drape[texture[::-1, ::-1] > rng.uniform(-1.5, 2)] = np.nan
    depth[mask] = drape[mask]
    return mask


def add_jewel(depth: np.ndarray, pinna: np.ndarray, pixel_mm: float, rng: np.random.Generator) -> np.ndarray:
    """A stud, a ring or an earphone, anywhere on the pinna. Returns its mask."""
    place = rng.choice(np.argwhere(pinna))[::-1]
    x, y = _grid_mm(depth.shape, place, pixel_mm, rng.uniform(0, np.pi))
    off, radius = np.hypot(x, y * rng.uniform(1, 2)), rng.uniform(2, 8)
    if rng.random() < 0.3:
        off, radius = np.abs(off - radius - 2), rng.uniform(1, 2)
    mask = (off < radius) & np.isfinite(depth)
    if mask.any():
        depth[mask] = depth[mask].min() - rng.uniform(0.3, 1) * np.sqrt(radius**2 - off[mask] ** 2)
    return mask


def clutter(shape: tuple[int, int], pixel_mm: float, rng: np.random.Generator) -> np.ndarray:
    """Relief in millimetres that is no ear: folds, bowls, rims, blocks and lumps of about its size."""
    relief = sum(
        rng.uniform(0, 1.1) ** 3 * size * smooth_noise(rng, shape, size / pixel_mm) for size in (rng.uniform(3, 8), 15)
    )
    if rng.random() < 0.4:
        relief = np.abs(relief) * rng.choice([-1, 1])
    for _ in range(rng.integers(0, 25)):
        x, y = _grid_mm(shape, rng.uniform(0, shape[0], 2), pixel_mm, rng.uniform(0, 2 * np.pi))
        x, y = x / rng.uniform(6, 35), y / rng.uniform(12, 70)
        off = np.maximum(np.abs(x), np.abs(y)) if rng.random() < 0.3 else np.hypot(x, y)
        profile = (
            rng.uniform(-1, 1) * np.sqrt(np.maximum(1 - off**2, 0)) + rng.uniform(0, 1.2) + rng.uniform(0, 0.6) * x
        )
        relief = relief - np.where(off < 1, rng.uniform(5, 30) * profile, 0)
    return relief.astype(np.float32)
