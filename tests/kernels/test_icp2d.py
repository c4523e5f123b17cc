import numpy as np
import pytest

from earcore import kernels
from reference import kernels as reference


def turn(angle):
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def spiral(count, seed):
    t = np.random.default_rng(seed).uniform(0, 8, count)
    return np.c_[np.cos(t), 1.6 * np.sin(t)] * (10 + 4 * t[:, None])


@pytest.mark.parametrize(("sources", "targets"), [(3, 5), (16, 17), (100, 33), (130, 700)])
@pytest.mark.parametrize("max_distance", [np.inf, 30])
def test_agrees_with_the_reference(sources, targets, max_distance):
    source, target = spiral(sources, 0) @ turn(0.2) + (3, -2), spiral(targets, 1)
    rotation, translation, rmse = reference.icp2d(source, target, 8, max_distance)
    result = kernels.icp2d(source, target, 8, tolerance=0, max_distance=max_distance)
    assert (result.iterations, result.converged) == (8, False)
    np.testing.assert_allclose(result.rotation, rotation, atol=1e-9)
    np.testing.assert_allclose(result.translation, translation, atol=1e-9)
    assert result.rmse == pytest.approx(rmse)


@pytest.mark.parametrize("offset", [0, 1e7])
def test_recovers_a_known_motion(offset):
    target = np.random.default_rng(2).uniform(-50, 50, (300, 2))
    source = (target[:100] - (1, 2)) @ turn(0.04) + offset
    result = kernels.icp2d(source, target + offset)
    assert result.converged
    assert result.pairs == 100
    np.testing.assert_allclose(source @ result.rotation.T + result.translation, target[:100] + offset, atol=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_search_is_exact_among_duplicates_and_lines(seed):
    rng = np.random.default_rng(seed)
    target = rng.integers(0, rng.integers(1, 30, 2), (rng.integers(1, 900), 2))
    source = rng.normal(10, 20, (rng.integers(1, 100), 2))
    assert kernels.icp2d(source, target, 0).rmse == pytest.approx(reference.icp2d(source, target, 0)[2])


def test_rows_that_are_not_finite_are_ignored():
    source, target, junk = spiral(50, 0) + 1, spiral(200, 1), [[np.nan, 0], [1, np.inf]]
    result = kernels.icp2d(np.r_[junk, source], np.r_[target, junk])
    np.testing.assert_array_equal(result.translation, kernels.icp2d(source, target).translation)


def test_one_target_point_gives_a_translation():
    source = spiral(20, 0)
    result = kernels.icp2d(source, [[5, 6]])
    np.testing.assert_array_equal(result.rotation, np.eye(2))
    np.testing.assert_allclose(result.translation, (5, 6) - source.mean(axis=0))


def test_nothing_in_reach_is_not_convergence():
    result = kernels.icp2d(spiral(20, 0), spiral(20, 0) + 1000, max_distance=1)
    assert (result.pairs, result.rmse, result.converged) == (0, np.inf, False)
