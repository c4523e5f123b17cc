"""The default method's stages in slow, obvious NumPy."""

import numpy as np


def convolve(tensor, weights, bias, stride, padding, residual, relu):
    padded = np.pad(tensor.astype(np.float64), ((padding, padding), (padding, padding), (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, weights.shape[:2], axis=(0, 1))[::stride, ::stride]
    output = np.einsum("yxihw,hwio->yxo", windows, weights) + bias + (tensor if residual else 0)
    return np.maximum(output, 0) if relu else output


def render(points, spacing, height, width, pitch):
    """For points of one range image, already in the map's frame."""
    x, y = points[:, 0] / pitch + (width - 1) / 2, points[:, 1] / pitch + (height - 1) / 2
    on_map = (x > -1) & (x < width) & (y > -1) & (y < height)
    x, y, z = x[on_map], y[on_map], points[on_map, 2]
    cells = spacing / pitch
    radius = 1 if cells < 0.8 else min(1.3 * cells, 2)
    depth = np.full((height, width), np.nan)
    for row, column in np.ndindex(height, width):
        own = (np.floor(x + 0.5) == column) & (np.floor(y + 0.5) == row)
        weight = np.maximum(1 - abs(x - column) / radius, 0) * np.maximum(1 - abs(y - row) / radius, 0)
        weight *= z < z[own].min(initial=np.inf) + 2.5 * pitch
        if weight.sum() > 0.12 * (radius / cells) ** 2:
            depth[row, column] = weight @ z / weight.sum()
    return depth


def relief(depth, pitch, depth_gain):
    padded = np.pad(depth, 1, constant_values=np.nan)
    slopes = []
    for before, after in ((padded[1:-1, :-2], padded[1:-1, 2:]), (padded[:-2, 1:-1], padded[2:, 1:-1])):
        sides = np.stack([depth - before, after - depth])
        slopes.append(np.nansum(sides, axis=0) / np.maximum(np.isfinite(sides).sum(axis=0), 1) / pitch)
    bound = 2 / np.sqrt(2 + slopes[0] ** 2 + slopes[1] ** 2)
    return np.dstack([np.isfinite(depth), bound * slopes[0], bound * slopes[1], np.nan_to_num(depth) * depth_gain])
