import numpy as np
import pytest

from earcore import kernels
from reference import kernels as reference


def patch(height):
    y, x = np.mgrid[-20:21, -20:21] * 0.5
    return np.stack([x, y, 500 + height(x, y)], axis=-1)


@pytest.mark.parametrize("window", [3, 7, 11, 33])
def test_agrees_with_the_reference_beside_holes_and_borders(grid, window):
    grid = grid[:30, :53]
    np.testing.assert_allclose(kernels.shape_index(grid, window), reference.shape_index(grid, window), atol=5e-3)


@pytest.mark.parametrize(
    ("height", "expected"),
    [
        (lambda x, y: -np.sqrt(400 - x**2 - y**2), 1),
        (lambda x, y: -np.sqrt(400 - x**2), 0.75),
        (lambda x, y: 0.3 * x - 0.7 * y, 0.5),
        (lambda x, y: np.sqrt(400 - (x + y) ** 2 / 2), 0.25),
        (lambda x, y: np.sqrt(400 - x**2 - y**2), 0),
    ],
    ids=["dome", "ridge", "plane", "rut", "cup"],
)
def test_known_surfaces_with_a_hole(height, expected):
    points = patch(height)
    points[15:22, 12:25] = np.nan
    indices = kernels.shape_index(points)
    np.testing.assert_allclose(indices, np.where(np.isnan(points[..., 0]), np.nan, expected), atol=0.025)


def test_unit_and_mirroring_do_not_matter(grid):
    indices = kernels.shape_index(grid)
    np.testing.assert_allclose(kernels.shape_index(grid / 1024), indices, atol=1e-5)
    np.testing.assert_allclose(kernels.shape_index(grid[:, ::-1])[:, ::-1], indices, atol=5e-3)


def test_too_few_points_give_nan():
    points = patch(lambda x, y: x**2)
    assert np.isnan(kernels.shape_index(points[:2])).all()
    assert np.isnan(kernels.shape_index(np.where(np.eye(41, dtype=bool)[..., None], points, np.nan))).all()
    assert np.isnan(kernels.shape_index(np.ones((9, 9, 3)))).all()
    assert kernels.shape_index(np.empty((0, 5, 3))).shape == (0, 5)
    assert kernels.shape_index(np.empty((5, 0, 3))).shape == (5, 0)
