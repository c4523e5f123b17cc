import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from earcore._core import surface as core
from earcore.errors import InvalidInput
from earcore.surface import Surface
from reference import surface as reference


def hills(x, y):
    return 5 * np.sin(x / 6) * np.cos(y / 8) + 3 * np.cos((x + 2 * y) / 9)


def hill_points(spacing, reach=60):
    x, y = np.meshgrid(*[np.arange(-reach, reach, spacing) + 0.013] * 2)
    return np.dstack([x, y, hills(x, y)]).astype(np.float32)


def motion(degrees, shift):
    transform = np.eye(4)
    transform[:3, :3], transform[:3, 3] = Rotation.from_rotvec(degrees, degrees=True).as_matrix(), shift
    return transform


@pytest.mark.parametrize("seed", range(12))
def test_a_network_equals_its_convolutions(seed):
    rng = np.random.default_rng(seed)
    tensor = rng.normal(size=(*rng.integers(9, 24, 2), rng.integers(1, 9))).astype(np.float32)
    network, expected = core.Network(), tensor
    wide = 16 * int(rng.integers(1, 9))
    for kernel, outputs, *options in [
        ((3, 3), wide, 2, 1, False, True),
        ((3, 3), wide, 1, 1, True, True),
        ((3, 3), 48, 1, 1, False, False),
        ((5, 5), 48, 1, 2, True, True),
        ((5, 4), 32, 1, 0, False, True),
        ((1, 1), 16, 1, 0, False, False),
    ]:
        weights = rng.normal(0, 0.1, (*kernel, expected.shape[2], outputs)).astype(np.float32)
        bias = rng.normal(size=outputs).astype(np.float32)
        network.add_layer(weights, bias, *options)
        expected = reference.convolve(expected, weights, bias, *options)
    np.testing.assert_allclose(network.run(tensor), expected, atol=1e-4 * abs(expected).max())


def test_a_network_refuses_shapes_that_do_not_fit():
    network = core.Network()
    with pytest.raises(InvalidInput, match="shape"):
        network.add_layer(np.zeros((3, 3, 4, 16)), np.zeros(15), 1, 1, False, True)
    network.add_layer(np.zeros((3, 3, 4, 16)), np.zeros(16), 1, 0, False, True)
    for shape in [(8, 8, 3), (2, 8, 4)]:
        with pytest.raises(InvalidInput, match="does not fit"):
            network.run(np.zeros(shape))


@pytest.mark.parametrize(("spacing", "pitch"), [(0.6, 1), (1.1, 1), (2.0, 1), (1.4, 2)])
def test_render_equals_its_definition(spacing, pitch):
    rng = np.random.default_rng(1)
    points = hill_points(spacing, 25)
    points[..., 2] += 12 * (points[..., 0] > 3)
    points[rng.random(points.shape[:2]) < 0.3] = np.nan
    transform = motion([15, -25, 40], [1, 2, 3])
    moved = points.reshape(-1, 3) @ transform[:3, :3].T + transform[:3, 3]
    expected = reference.render(moved, spacing, 20, 24, pitch)
    assert np.isfinite(expected).mean() > 0.5
    depth = core.render(points, spacing, np.linalg.inv(transform), 20, 24, pitch, 100)
    np.testing.assert_allclose(depth, expected, atol=2e-3)


def test_render_reads_a_strided_slice_as_its_copy():
    part = hill_points(0.3)[5::2, ::-3]
    maps = [core.render(points, 0.9, np.eye(4), 30, 30, 1, 50) for points in (part, part.copy())]
    np.testing.assert_array_equal(*maps)


def test_a_sparse_cloud_hides_its_back():
    front = hill_points(1.3).reshape(-1, 3)
    back = hill_points(0.9).reshape(-1, 3) + np.float32([0, 0, 25])
    depth = core.render(np.vstack([front, back]), 1.3, np.eye(4), 40, 40, 1, 50)
    assert abs(depth - hills(*np.meshgrid(*[np.arange(40) - 19.5] * 2))).max() < 0.6


def surveyed_steps(seed):
    """A survey of hills at four depths, and its samples as rows of x, y, z, column and row."""
    rng = np.random.default_rng(seed)
    points = hill_points(1.0)
    points[..., 2] += np.repeat(rng.uniform(-150, 150, 4), 30)[:, None]
    points[np.kron(rng.random((20, 20)) < 0.3, np.ones((6, 6), bool))] = np.nan
    samples = np.dstack([points, *np.meshgrid(*[np.arange(120)] * 2)])[::3, ::3].reshape(-1, 5)
    return core.Survey(points, 3, 4), samples[np.isfinite(samples[:, 2])]


@pytest.mark.parametrize("seed", range(8))
def test_layers_are_the_sorted_samples_cut_at_each_gap(seed):
    survey, samples = surveyed_steps(seed)
    samples = samples[samples[:, 2].argsort()]
    expected = np.split(samples, np.flatnonzero(np.diff(samples[:, 2]) > 40) + 1)
    for (low, high, spacing, count), layer in zip(survey.layers(40), expected, strict=True):
        np.testing.assert_array_equal([low[:5], high[:5]], [layer.min(axis=0), layer.max(axis=0)])
        assert (spacing, count) == (pytest.approx(1, abs=1e-4), len(layer))


@pytest.mark.parametrize(("centre", "count"), [((3, -8, 20), 24), ((40, 9, -900), 96), ((0, 0, 0), 10**6)])
def test_a_neighbourhood_is_the_mean_and_the_camera_of_the_nearest_samples(centre, count):
    survey, samples = surveyed_steps(0)
    near = samples[np.linalg.norm(samples[:, :3] - centre, axis=1).argsort()[:count]]
    middle, *camera = survey.around(centre, count)
    np.testing.assert_allclose(middle[:5], near.mean(axis=0), atol=1e-3)
    offsets, pixels = np.hsplit(near - near.mean(axis=0), [3])
    expected = np.linalg.solve(offsets.T @ offsets + 0.1 * np.eye(3), offsets.T @ pixels)
    np.testing.assert_allclose(camera, expected.T, atol=1e-4)
    np.testing.assert_array_equal(survey.nearest_to_pixel(*near[0, 3:] + 1)[:5], near[0])


def test_a_survey_refuses_a_query_that_has_no_answer():
    with pytest.raises(InvalidInput, match="finite centre"):
        surveyed_steps(0)[0].around((np.nan, 0, 0), 5)
    with pytest.raises(InvalidInput, match="one sample"):
        core.Survey(np.full((9, 9, 3), np.nan), 1, 4).around((0, 0, 0), 5)


def test_relief_equals_its_definition():
    rng = np.random.default_rng(2)
    depth = np.where(rng.random((17, 23)) < 0.3, np.nan, rng.normal(0, 3, (17, 23))).astype(np.float32)
    np.testing.assert_allclose(core.relief(depth, 2, 0.1), reference.relief(depth, 2, 0.1), atol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_registration_undoes_a_motion_in_spite_of_an_outlying_patch(seed):
    rng = np.random.default_rng(seed)
    views = np.eye(4), motion(rng.normal(0, 3, 3), rng.normal(0, 1, 3))
    still, moved = (core.render(hill_points(0.5), 0.5, view, 80, 64, 1, 40) for view in views)
    moved[:18] -= 6
    differences = core.differences(*(Surface.from_depth(depth, 1, 0.5).cells for depth in (still, moved)))
    bounded_gap = abs(differences[..., 0])
    assert np.percentile(bounded_gap[30:70, 10:54], 95) < 0.15  # 0.06 mm
    assert np.median(bounded_gap[8:10, 10:54]) > 1.5


def test_surfaces_with_nothing_in_common_give_no_evidence():
    full = Surface.from_depth(np.ones((80, 64), np.float32), 1, 1).cells
    assert not core.differences(full, np.zeros_like(full))[..., :3].any()


def test_a_mesh_is_sampled_by_area():
    vertices = np.float32([[0, 0, 0], [100, 0, 0], [100, 100, 0], [0, 100, 0]])
    samples = core.sample_mesh(vertices, np.int32([[0, 1, 2], [0, 2, 3]]), (50, 50, 0), 30, 0.5)
    assert len(samples) == pytest.approx(np.pi * 30**2 / 0.25, rel=0.02)
    assert np.linalg.norm(samples - (50, 50, 0), axis=1).max() < 30.001
    with pytest.raises(InvalidInput, match="missing vertex"):
        core.sample_mesh(vertices, np.int32([[0, 1, 4]]), (0, 0, 0), 30, 1)


def test_thinning_ignores_duplicates_and_measures_the_spacing():
    points = hill_points(1.0).reshape(-1, 3)
    once, spacing = core.thin_cloud(points, (0, 0, 0), 30, 0.1)
    twice, _ = core.thin_cloud(np.vstack([points, points]), (0, 0, 0), 30, 0.1)
    np.testing.assert_allclose(once, twice, atol=1e-5)
    assert spacing == pytest.approx(1.1, rel=0.2)


def test_a_surface_keeps_depth_trust_and_holes():
    depth, trust = np.float32([[-40.9, 0.013, np.nan, 55]]), np.float32([[0, 0.4, 1, 1]])
    surface = Surface.from_depth(depth, 1, 1, trust)
    np.testing.assert_allclose(surface.depth_mm, [[-40.9, 0.013, np.nan, np.nan]], atol=0.01)
    np.testing.assert_allclose(surface.trust, [[0, 0.4, 0, 0]], atol=0.04)
