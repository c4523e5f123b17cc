"""The compiled stages against slow, obvious versions."""

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.transform import Rotation

from earcore._core import papers as core
from earcore.detectors.pit import cluster_pits
from earcore.papers.range_image import hair_mask

SHAPES = [(1, 1), (1, 9), (8, 1), (23, 37), (40, 70)]


def holey(shape, seed=0):
    random = np.random.default_rng(seed)
    return np.where(random.random(shape) < 0.2, np.nan, random.normal(size=shape)).astype(np.float32)


def hills(x, y):
    return 4 * np.sin(x / 6) * np.cos(y / 8) + 3 * np.cos((x + 2 * y) / 11)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("sigma", [0.8, 5.0])
def test_smoothing_is_a_gaussian_mean_of_the_valid_pixels(shape, sigma):
    image = holey(shape)
    sums, weights = (
        ndimage.gaussian_filter(layer, sigma, mode="constant", radius=int(np.ceil(2.5 * sigma)))
        for layer in (np.nan_to_num(image).astype(float), np.isfinite(image).astype(float))
    )
    expected = sums / np.where(weights > 0.3, weights, np.nan)
    np.testing.assert_allclose(core.smooth(image, sigma, 0.3), expected, atol=1e-5)


@pytest.mark.parametrize("shape", SHAPES)
def test_step_edges_follow_equation_2(shape):
    depth = holey(shape)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(depth, 2, constant_values=np.nan), (5, 5))
    expected = np.nan_to_num(np.abs(windows - depth[..., None, None])).max(axis=(2, 3))
    np.testing.assert_array_equal(core.step_edges(depth, 2), expected)


@pytest.mark.parametrize("shape", SHAPES)
def test_dilation(shape):
    mask = holey(shape) > 1.5
    np.testing.assert_array_equal(core.dilate(mask, 2), ndimage.binary_dilation(mask, np.ones((5, 5))))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("level", [-0.5, 0.0, 0.5])
def test_components_and_their_moments(shape, level):
    mask = holey(shape) > level
    labels, components = core.label(mask)
    expected, count = ndimage.label(mask, np.ones((3, 3)))
    np.testing.assert_array_equal(labels, expected)
    assert len(components) == count
    for number, (area, centre_x, centre_y, angle, *box) in enumerate(components, 1):
        y, x = np.nonzero(expected == number)
        assert (area, *box) == (len(x), x.min(), y.min(), x.max(), y.max())
        assert (centre_x, centre_y) == pytest.approx((x.mean(), y.mean()))
        places = np.stack([x - x.mean(), y.mean() - y])
        along = np.array([np.cos(angle), np.sin(angle)]) @ places
        assert along @ along == pytest.approx(np.linalg.eigvalsh(places @ places.T)[1], abs=1e-3, rel=1e-5)


def test_canny_keeps_a_weak_edge_only_if_it_joins_a_strong_one():
    y, x = np.indices((40, 60))
    fading, weak = np.tanh((x - 20) / 1.5) * (3 - y / 20), np.tanh((x - 45) / 1.5) * 1.1
    edges = core.canny((fading + weak).astype(np.float32), 0.5, 1.0)
    np.testing.assert_array_equal(np.argwhere(edges), [(row, 20) for row in range(1, 39)])


def test_binning_averages_the_foreground():
    points = np.dstack([holey((12, 18), seed) for seed in range(3)])
    cells = np.ma.masked_invalid(np.where(points[..., 2] < 1, points[..., 2], np.nan)).reshape(4, 3, 6, 3)
    np.testing.assert_allclose(core.bin_depth(points, 3, 1), cells.mean(axis=(1, 3)).filled(np.nan), atol=1e-6)


def test_the_nose_is_found_beside_a_shoulder_that_juts_out_further():
    y, x = np.indices((300, 300))
    outline = np.where(y > 285, 5, 110 - 30 * np.exp(-(((y - 140) / 15) ** 2)) - 20 * (np.abs(y - 140) < 70))
    depth = np.where(x >= outline, 0, np.nan).astype(np.float32)
    nose = core.nose_tip(depth, 57, 34)
    assert nose == [60, 140]
    distance, angle = np.hypot(x - 60, y - 140), np.arctan2(y - 140, x - 60)
    expected = (distance >= 40.5) & (distance <= 160.5) & (np.abs(angle) <= 0.5)
    np.testing.assert_array_equal(core.sector(depth, nose, 0.5, 40.5, 160.5), expected)


def test_isolated_candidates_are_dropped_and_clusters_come_deepest_first():
    relief = np.zeros((40, 40), np.float32)
    candidates = np.array([(5, 5), (6, 7), (30, 30), (20, 10), (22, 10)])
    relief[candidates[:, 1], candidates[:, 0]] = [1, 2, 9, 4, 3]
    np.testing.assert_array_equal(cluster_pits(candidates, relief), [(20, 10), (6, 7)])


def test_region_growing_finds_the_rectangle_with_the_least_chi_square():
    bins = np.random.default_rng(0).integers(0, 5, (60, 60), dtype=np.uint8)
    model = np.float32([0.1, 0.3, 0.2, 0.15, 0.25])
    leaning_right = np.float32([[100, 38, 30, 1.2, 30, 21, 41, 44]])

    def chi_square(left, top):
        found = np.bincount(bins[top:45, left:42].ravel(), minlength=5) / bins[top:45, left:42].size
        return ((found - model) ** 2 / (found + model)).sum()

    best = min((chi_square(left, top), left, top) for left in range(18, 28, 3) for top in range(9, 22, 3))
    [region] = core.grow_regions(bins, leaning_right, model, 3, 12, (15, 15), (60, 60))
    assert region == pytest.approx([best[1], best[2], 41, 44, best[0]], abs=1e-5)


def test_hair_is_masked_and_a_ridge_with_its_shadow_is_not():
    y, x = np.indices((120, 120))
    random = np.random.default_rng(0)
    depth = random.normal(0, np.where(y < 40, 1.0, 0.12)) - 10 * np.exp(-(((x - 60) / 4) ** 2))
    depth[50:, 66:69] = np.nan
    hair = hair_mask(depth.astype(np.float32))
    assert hair[5:33, 5:-5].mean() > 0.95
    assert not hair[50:].any()


@pytest.mark.parametrize("reach", [1.0, 1.7])
def test_a_height_map_shows_the_nearest_surface(reach):
    y, x = np.mgrid[-5:45:0.25, -5:35:0.25]
    front = np.dstack([x, y, 0.1 * x - 0.2 * y])[(y < 20) | (y > 30)]
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = Rotation.from_rotvec([0.3, -0.2, 1]).as_matrix(), (5, -7, 900)
    points = np.vstack([front + np.array([0, 0, 12]), front, [[np.nan] * 3]]) @ pose[:3, :3].T + pose[:3, 3]
    depth = core.height_map(points, np.linalg.inv(pose), 30, 40, 1.0, reach, 40.0)
    rows, columns = np.indices(depth.shape)
    clear = (rows < 18) | (rows > 32)
    np.testing.assert_allclose(depth[clear], (0.1 * columns - 0.2 * rows)[clear], atol=0.01)
    assert np.isnan(depth[22:29]).all()


def test_registration_recovers_a_pose_despite_outliers_and_holes():
    y, x = np.indices((80, 80), np.float32)
    depth = np.where(y < 25, np.nan, hills(x, y))
    on_map = np.dstack([x, y, hills(x, y)])[15:65:2, 15:65:2].reshape(-1, 3)
    turn, move = Rotation.from_rotvec([0.05, -0.08, 0.1]).as_matrix(), np.array([42, 38.5, 1])
    points = (on_map - move) @ turn
    points[::10, 2] -= 8
    start = np.eye(4)
    start[:2, 3] = 40
    scales = [6] * 4 + [2] * 4 + [0.5] * 8
    found, nowhere = core.register_points(points, [depth, depth * np.nan], 1.0, start, scales)
    np.testing.assert_allclose(found[:12].reshape(3, 4), np.c_[turn, move], atol=0.02)
    assert found[12:] == pytest.approx([0.05, 0.8], abs=0.04)
    assert list(nowhere[12:]) == [0.5, 0]
