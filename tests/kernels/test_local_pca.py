import numpy as np
import pytest

from earcore import kernels
from reference import kernels as reference


def assert_agrees(points, radius):
    expected = reference.local_pca(points, radius)
    settled = np.isfinite(expected)
    assert settled.mean() > 0.8
    np.testing.assert_allclose(kernels.local_pca(points, radius)[settled], expected[settled], atol=1e-3 * radius)


@pytest.mark.parametrize("unit", [1, 1e-3, 1e3])
def test_agrees_with_the_reference_two_metres_from_the_camera(grid, unit):
    points = grid[np.isfinite(grid[..., 0])][:1500]
    assert_agrees(points * np.float32(unit), 5 * unit)


@pytest.mark.parametrize("count", [15, 16, 17, 700])
def test_agrees_with_the_reference_in_a_volume(count):
    assert_agrees(np.random.default_rng(count).random((count, 3), np.float32) * count ** (1 / 3), 2.0)


def test_a_grid_and_its_shuffled_points_agree(grid):
    order = np.random.default_rng(0).permutation(grid.size // 3)
    features = kernels.local_pca(grid)
    np.testing.assert_array_equal(np.isnan(features), np.isnan(grid[..., 0]))
    np.testing.assert_allclose(kernels.local_pca(grid.reshape(-1, 3)[order]), features.ravel()[order], atol=5e-3)


def test_degenerate_neighbourhoods():
    assert kernels.local_pca(np.empty((0, 3))).shape == (0,)
    assert kernels.local_pca(np.empty((4, 0, 3))).shape == (4, 0)
    np.testing.assert_array_equal(kernels.local_pca([[0, 0, 0], [99, 0, 0], [0, np.inf, 0]]), [0, 0, np.nan])
    np.testing.assert_array_equal(kernels.local_pca(np.zeros((50_000, 3))), 0)
    np.testing.assert_allclose(kernels.local_pca(np.outer([0, 1, 2], [2, 1, 2]), 4), [3, 6, 3], atol=1e-5)
