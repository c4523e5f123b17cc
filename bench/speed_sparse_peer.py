"""The compiled stages of the pit detector and the sparse method, written with NumPy, SciPy and OpenCV.

`swapped_in` runs earcore's own Python over these, so that both sides take exactly the same steps.
"""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from unittest.mock import patch

import cv2
import numpy as np
from bench.speed_peers import opencv_pits, opencv_shape_index
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from earcore.kernels import pit_pattern

Array = np.ndarray
_MODULES = ("detectors.pit", "methods.sparse", "papers.extraction", "papers.range_image", "papers.region")


@contextmanager
def swapped_in() -> Iterator[None]:
    with ExitStack() as stack:
        for module in (sys.modules[f"earcore.{name}"] for name in _MODULES):
            for name in {"core", "kernels"} & set(vars(module)):
                stack.enter_context(patch.object(module, name, sys.modules[__name__]))
        yield


def measure_foreground(points: Array, thickness_mm: float) -> tuple[float, float]:
    step = max(1, int(np.sqrt(points.size / 3) / 48))
    here, beside = points[::step, :-1:step], points[::step, 1::step]
    gaps = beside - here
    valid = np.isfinite(gaps[..., 2])
    sizes, depths = np.hypot(*gaps[valid].T[:2]), here[valid][:, 2]
    near = np.quantile(depths, 0.02)
    return float(near), float(np.median(sizes[depths < near + thickness_mm]))


def bin_depth(points: Array, cell_pixels: float, far_mm: float) -> Array:
    valid = points[..., 2] < far_mm
    rows, columns = (np.rint(np.arange(int(n / cell_pixels) + 1) * cell_pixels).astype(np.intp) for n in valid.shape)
    integrals = cv2.integral(np.where(valid, points[..., 2], 0)), cv2.integral(valid.view(np.uint8))
    sums, counts = (np.diff(np.diff(table[rows], axis=0)[:, columns]) for table in integrals)
    return np.float32(sums / np.where(counts > 0, counts, np.nan))


def smooth(image: Array, sigma: float, min_support: float) -> Array:
    image = np.asarray(image, np.float32)
    valid, size = image == image, (2 * int(np.ceil(2.5 * sigma)) + 1,) * 2
    layers = np.where(valid, image, 0), valid.astype(np.float32)
    sums, weights = (cv2.GaussianBlur(layer, size, sigma, borderType=cv2.BORDER_CONSTANT) for layer in layers)
    return sums / np.where(weights > min_support, weights, np.nan)


def roughness(depth: Array) -> Array:
    centre = depth[1:-1, 1:-1]
    pairs = (depth[1:-1, :-2], depth[1:-1, 2:]), (depth[:-2, 1:-1], depth[2:, 1:-1])
    across, down = (np.maximum(centre - np.maximum(*pair), np.minimum(*pair) - centre) for pair in pairs)
    return cv2.copyMakeBorder(np.maximum(across, down), 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=np.nan)


def canny(depth: Array, low: float, high: float) -> Array:
    counts = 256
    slopes = [cv2.patchNaNs(cv2.Sobel(depth, -1, *order, ksize=1, scale=counts / 2), 0) for order in ((1, 0), (0, 1))]
    return cv2.Canny(*(slope.astype(np.int16) for slope in slopes), low * counts, high * counts, L2gradient=True) > 0


def nose_tip(depth: Array, face_width: float, nose_range: float) -> list[int]:
    valid = np.isfinite(depth)
    rows = np.flatnonzero(valid.any(axis=1))
    first = valid.argmax(axis=1)[rows]
    middle = rows[(first <= first.mean()) & (first >= first.mean() - face_width)].mean()
    tip = np.where(np.abs(rows - middle) <= nose_range, first, depth.shape[1]).argmin()
    return [first[tip], rows[tip]]


def sector(depth: Array, nose: list[int], half_angle: float, nearest: float, farthest: float) -> Array:
    x, y = (np.float32(np.arange(size) - at) for size, at in zip(depth.shape[::-1], nose, strict=True))
    squares = x**2 + y[:, None] ** 2 + np.fmax((depth - depth[nose[1], nose[0]]) ** 2, 0)
    return (
        (np.abs(y[:, None]) <= x * np.float32(np.tan(half_angle))) & (squares >= nearest**2) & (squares <= farthest**2)
    )


def dilate(mask: Array, radius: int) -> Array:
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * radius + 1,) * 2, np.uint8))


def label(mask: Array) -> tuple[Array, Array]:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    return labels, stats[1:, [cv2.CC_STAT_AREA]]


def pit_candidates(depth: Array, radius: int, samples: int) -> Array:
    return opencv_pits(depth, pit_pattern(radius, samples))()


def icp2d(source: Array, target: Array, tolerance: float, max_distance: float) -> SimpleNamespace:
    tree, start, goal = cKDTree(target), source @ [1, 1j], target @ [1, 1j]
    turn, move = 1 + 0j, 0j
    for _ in range(30):
        moved = start * turn + move
        distances, nearest = tree.query(moved.view(float).reshape(-1, 2), distance_upper_bound=max_distance)
        paired = np.isfinite(distances)
        if paired.sum() < 2:
            break
        a, b = start[paired], goal[nearest[paired]]
        turn = np.exp(1j * np.angle(np.vdot(a - a.mean(), b - b.mean())))
        move = b.mean() - turn * a.mean()
        if np.linalg.norm(start * turn + move - moved) < tolerance * np.sqrt(len(start)):
            break
    rotation = np.array([[turn.real, -turn.imag], [turn.imag, turn.real]])
    return SimpleNamespace(rotation=rotation, translation=np.array([move.real, move.imag]))


def height_map(
    points: Array, transform: Array, width: int, height: int, pitch_mm: float, reach_mm: float, thickness_mm: float
) -> Array:
    """Each point counts in the four cells round it, which is right for scans at least as fine as the map."""
    x, y, z = cv2.transform(points.reshape(-1, 1, 3), transform[:3]).reshape(-1, 3).T
    x, y = x / pitch_mm + 1, y / pitch_mm + 1
    kept = (x > 0) & (y > 0) & (x < width + 1) & (y < height + 1) & (np.abs(z) < thickness_mm)
    (u, x), (v, y), z = np.modf(x[kept]), np.modf(y[kept]), np.tile(z[kept], 4)
    cells = ((y * (width + 2) + x).astype(np.intp) + np.array([[0], [1], [width + 2], [width + 3]])).ravel()
    front = np.full((height + 2) * (width + 2), thickness_mm, np.float32)
    np.minimum.at(front, cells, z)
    weights = np.ravel([(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v]) * (z < front[cells] + 2.5 * reach_mm)
    sums, totals = (np.bincount(cells, values, len(front)) for values in (weights * z, weights))
    return np.float32(sums / np.where(totals > 0, totals, np.nan)).reshape(height + 2, -1)[1:-1, 1:-1]


def register_points(points: Array, maps: list[Array], pitch_mm: float, start: Array, scales_mm: Array) -> Array:
    [depth], pose = maps, start[:3].copy()
    slopes = [cv2.Sobel(depth, -1, *order, ksize=1, scale=-0.5 / pitch_mm) for order in ((1, 0), (0, 1))]
    table = cv2.merge([*slopes, depth])
    for scale_mm in scales_mm:
        turned = points @ pose[:, :3].T
        places = np.float32((turned[None, :, :2] + pose[:2, 3]) / pitch_mm)
        found = cv2.remap(table, places, None, cv2.INTER_LINEAR, borderValue=(np.nan,) * 3)[0]
        landed = np.isfinite(found.sum(axis=1))
        if not landed.any():
            break
        turned, normals = turned[landed], found[landed]
        gaps, normals[:, 2] = turned[:, 2] + pose[2, 3] - normals[:, 2], 1
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        distances, terms = gaps * normals[:, 2], np.hstack([np.cross(turned, normals), normals])
        weights = (1 + (distances / scale_mm) ** 2) ** -2
        damping = np.diag(1e-3 * weights.sum() * np.repeat([400, 1], 3))
        step = -np.linalg.solve(terms.T * weights @ terms + damping, terms.T @ (weights * distances))
        pose = np.c_[Rotation.from_rotvec(step[:3]).as_matrix() @ pose[:, :3], pose[:, 3] + step[3:]]
    return pose.reshape(1, 12)


def shape_index(points: Array, window: int, threads: int) -> Array:
    return opencv_shape_index(points, window)()


def local_pca(points: Array, radius: float, threads: int) -> Array:
    """By the idea of earcore's own kernel: a window of the grid in place of a search."""
    pitch = points[0, 1, 0] - points[0, 0, 0]
    reach = int(radius / pitch)
    y, x = np.float32(np.mgrid[-reach : reach + 1, -reach : reach + 1]) * pitch
    disc, depth = x * x + y * y <= radius**2, points[..., 2]
    x, y, valid = x[disc], y[disc], np.isfinite(depth)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(depth, reach, constant_values=1e3), disc.shape)
    z = cv2.patchNaNs(np.ascontiguousarray(windows[valid][:, disc]), 1e3) - depth[valid, None]
    inside = np.float32(z * z <= radius**2 - x * x - y * y)
    z *= inside
    count, sx, sy, xx, xy, yy = (inside @ np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=1)).T
    sz, xz, yz = (z @ np.stack([np.ones_like(x), x, y], axis=1)).T
    sums, moments = (
        np.stack([sx, sy, sz], 1),
        np.stack([xx, xy, xz, xy, yy, yz, xz, yz, np.einsum("ij,ij->i", z, z)], 1),
    )
    axes = np.linalg.eigh(moments.reshape(-1, 3, 3) - sums[:, None] * sums[..., None] / count[:, None, None])[1]
    along = [(axes[:, :2, k] @ np.stack([x, y])) * inside + axes[:, 2:, k] * z for k in (2, 1)]
    features = np.full(depth.shape, np.nan, np.float32)
    features[valid] = np.ptp(along[0], axis=1) - np.ptp(along[1], axis=1)
    return features


def local_pca_by_tree(points: Array, radius: float, threads: int) -> Array:
    """With SciPy's radius search, and no Python loop over the points."""
    valid = np.isfinite(points[..., 2])
    cloud = points[valid]
    pairs = cKDTree(cloud).query_pairs(radius, output_type="ndarray").T
    centres, gaps = pairs.ravel(), cloud[pairs[::-1].ravel()] - cloud[pairs.ravel()]
    count = np.bincount(centres, minlength=len(cloud)) + 1
    sums = np.stack([np.bincount(centres, gap, len(cloud)) for gap in gaps.T], axis=1)
    moments = np.zeros((len(cloud), 3, 3))
    for row, column in zip(*np.tril_indices(3), strict=True):
        moments[:, row, column] = np.bincount(centres, gaps[:, row] * gaps[:, column], len(cloud))
    axes = np.float32(np.linalg.eigh(moments - sums[:, None] * sums[..., None] / count[:, None, None])[1])
    low, high = np.zeros((2, 2, len(cloud)), np.float32)
    for number, axis in enumerate((2, 1)):
        along = np.einsum("ij,ij->i", gaps, axes[:, :, axis].take(centres, axis=0))
        np.minimum.at(low[number], centres, along)
        np.maximum.at(high[number], centres, along)
    features = np.full(valid.shape, np.nan, np.float32)
    features[valid] = np.subtract(*(high - low))
    return features


class Dalm:
    """For one probe, in float32, with the inverse computed once, and with earcore's penalty and stopping rule."""

    def __init__(self, dictionary: Array) -> None:
        self.atoms = np.ascontiguousarray(dictionary)
        self.inverse = np.linalg.inv(self.atoms @ self.atoms.T + np.eye(len(dictionary), dtype=np.float32))

    def solve(self, probes: Array, tolerance: float, threads: int) -> SimpleNamespace:
        count, b = self.atoms.shape[1], probes[:, 0]
        w, u = np.zeros((2, count + len(b)), np.float32)
        beta = None
        for _ in range(5000):
            s = u + w - np.clip(u + w, -1, 1)
            y = self.inverse @ (b - self.atoms @ s[:count] - s[count:])
            d = np.concatenate([y @ self.atoms, y])
            if beta is None:
                beta = 0.4 * np.abs(d).sum() / len(b)
                b, d = b / beta, d / beta
            step, length = s + d - w, w @ w
            u, w = u + d, s + d
            if step @ step + d @ d < 2 * tolerance**2 * length:
                break
        return SimpleNamespace(x=w[:count, None] * beta, error=w[count:, None] * beta)
