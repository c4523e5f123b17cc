import numpy as np
import pytest

from earcore import kernels
from reference import kernels as reference


@pytest.mark.parametrize(
    ("shape", "radius", "samples"),
    [((120, 161), 30, 150), ((50, 64), 5, 17), ((9, 7), 30, 150), ((1, 90), 4, 1000), ((90, 1), 4, 1000)],
)
def test_agrees_with_the_reference(shape, radius, samples):
    rng = np.random.default_rng(0)
    depth = rng.normal(900, 20, shape).round()
    depth[rng.random(shape) < 0.2] = np.nan
    expected = reference.pit_candidates(depth, kernels.pit_pattern(radius, samples))
    assert len(expected) > 0
    np.testing.assert_array_equal(kernels.pit_candidates(depth, radius, samples), expected)


def test_candidates_gather_at_the_deepest_point():
    y, x = np.indices((100, 140))
    candidates = kernels.pit_candidates(1000 + 10 * np.exp(-np.hypot(x - 90, y - 40) / 40))
    assert [90, 40] in candidates.tolist()
    assert np.linalg.norm(candidates - (90, 40), axis=1).max() < 8


def test_the_pattern_is_distinct_offsets_in_the_disc():
    pattern = kernels.pit_pattern()
    assert len(np.unique(pattern, axis=0)) == 150
    assert 0 < np.hypot(*pattern.T).min() < np.hypot(*pattern.T).max() <= 30
    assert sorted(kernels.pit_pattern(1, 100).tolist()) == [[-1, 0], [0, -1], [0, 1], [1, 0]]


@pytest.mark.parametrize("depth", [np.ones((40, 40)), np.full((40, 40), np.nan), np.ones((0, 5)), np.ones((1, 1))])
def test_flat_or_empty_images_have_no_pit(depth):
    assert kernels.pit_candidates(depth).shape == (0, 2)


def test_infinite_depth_is_missing():
    depth = np.random.default_rng(1).random((40, 40))
    holes = depth > 0.9
    np.testing.assert_array_equal(
        kernels.pit_candidates(np.where(holes, np.inf, depth)), kernels.pit_candidates(np.where(holes, np.nan, depth))
    )
