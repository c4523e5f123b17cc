"""Arrays as users hold them: missing points, memory layouts, units and axes that geometry alone can tell."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from earcore import Intrinsics, Scan
from earcore.errors import InvalidInput
from reading import writers as w
from reading.writers import CLOUD, DEPTH, GRID, LENS, TRIANGLES, assert_same


@pytest.mark.parametrize("blank", [np.nan, np.inf, -np.inf, 0, 65535, -1, 3.4e38])
def test_missing_depth(blank):
    assert_same(Scan.from_depth(np.where(DEPTH > 0, DEPTH / 10, blank).astype("f4"), LENS, "mm").points, GRID)


def test_saturated_masked_and_negative_depth():
    for depth in (
        np.where(DEPTH > 0, DEPTH, np.uint16(65535)),
        np.ma.array(DEPTH | (DEPTH == 0), mask=DEPTH == 0),
        -1.0 * DEPTH,
    ):
        assert_same(Scan.from_depth(depth, LENS, "0.1mm").points, GRID)


@pytest.mark.parametrize("blank", [np.nan, np.inf, 0, 65535, -999999, 3.4e38])
@pytest.mark.parametrize("z_alone", [False, True])
def test_missing_points(blank, z_alone):
    grid = np.where(np.isnan(GRID), [5, 5, blank] if z_alone else blank, GRID)
    assert_same(Scan.from_points(grid).points, GRID)
    assert_same(Scan.from_points(grid.reshape(-1, 3)).points, CLOUD)


def test_a_surface_may_cross_zero():
    centred = np.round(CLOUD - [0.5, 0.5, 380])
    assert (centred[:, 2] == 0).sum() > 10
    assert_same(Scan.from_points(centred, "mm").points, centred)


def test_triangles_follow_their_vertices_when_some_are_missing():
    vertices = CLOUD.copy()
    vertices[::50, 1] = np.nan
    scan = Scan.from_points(vertices, triangles=TRIANGLES)
    assert_same(scan.points[scan.triangles], CLOUD[TRIANGLES[(TRIANGLES % 50 != 0).all(axis=1)]])


LAYOUTS = {
    "sliced": lambda array: np.repeat(array, 2, axis=1)[:, ::2],
    "reversed": lambda array: array[::-1].copy()[::-1],
    "transposed": lambda array: array.T.copy().T,
    "read-only": lambda array: np.broadcast_to(array, array.shape),
    "big-endian": lambda array: array.astype(array.dtype.newbyteorder(">")),
    "list": lambda array: array.tolist(),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_memory_layouts(layout):
    assert_same(Scan.from_depth(layout(DEPTH), LENS, 0.1).points, GRID)
    assert_same(Scan.from_points(layout(GRID)).points, GRID)
    assert_same(Scan.from_points(layout(CLOUD.astype("f4"))).points, CLOUD)


@pytest.mark.parametrize("mm", [1, 1000])
def test_isolated_and_duplicate_points_do_not_sway_the_unit_or_axes(mm):
    rng = np.random.default_rng(0)
    grid = GRID.copy()
    grid[rng.integers(72, size=30), rng.integers(96, size=30)] = rng.normal(0, 20_000, (30, 3))
    assert_same(Scan.from_points(grid * [1, -1, -1] / mm).points, grid, 0.01)
    cloud = np.repeat(w.cloud_of(grid), 2, axis=0)
    assert_same(Scan.from_points(cloud / mm).points, cloud, 0.01)


def test_coordinates_far_from_the_origin():
    far = GRID / 1000 + [512_345, 5_412_345, 300]
    points = Scan.from_points(far).points
    assert_same(points - points[36, 48], GRID - GRID[36, 48], 0.01)
    with pytest.raises(InvalidInput, match="so far from the origin"):
        Scan.from_points(far.astype("f4"), "m")


@pytest.mark.parametrize(
    "rearranged",
    [
        lambda grid: grid * [1, -1, -1],
        lambda grid: grid[..., [2, 0, 1]] * [1, -1, -1],
        lambda grid: grid.swapaxes(0, 1),
        np.fliplr,
    ],
    ids=["y up", "x forward", "transposed", "flipped"],
)
def test_a_grid_shows_its_own_axes(rearranged):
    assert_same(Scan.from_points(rearranged(GRID)).points, GRID)


def test_a_grid_in_any_frame_is_turned_to_face_the_camera():
    for turn in Rotation.random(10, 0).as_matrix():
        points = Scan.from_points(GRID @ turn.T + [900, -50, 20]).points
        assert_same(points - points[36, 48], GRID - GRID[36, 48], 0.01)


def test_a_grid_that_is_no_image_becomes_a_cloud():
    shuffled = np.random.default_rng(0).permutation(CLOUD)[:4000]
    assert_same(Scan.from_points(shuffled.reshape(50, 80, 3)).points, shuffled)


def test_given_axes():
    assert_same(Scan.from_points(GRID * [1, -1, 1], axes="right,up,away").points, GRID)
    assert_same(Scan.from_points(GRID[::-1] * [1, -1, -1], axes="right up towards").points, GRID)
    assert_same(Scan.from_points(CLOUD[:, [2, 0, 1]] * [1, 1, -1], axes="away,right,up").points, CLOUD)


def test_a_height_map():
    y, x = np.indices(DEPTH.shape)
    expected = np.dstack([2.5 * x, 2.5 * y, GRID[..., 2] - 500]) + 0 * GRID
    heights = np.where(DEPTH > 0, 5000 - DEPTH, 0).astype("u2")
    assert_same(Scan.from_depth(heights, unit=0.1, pixel_size=2.5, axes="right,down,towards").points, expected)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Scan.from_depth(DEPTH), "intrinsics"),
        (lambda: Scan.from_depth(DEPTH.T, LENS, 0.1), "centred for 96 × 72"),
        (lambda: Scan.from_depth(DEPTH, LENS, "m"), "too coarse"),
        (lambda: Scan.from_depth(DEPTH, LENS, "feet"), "unknown unit"),
        (lambda: Scan.from_depth(DEPTH, LENS, -1), "unknown unit"),
        (lambda: Scan.from_depth(DEPTH, pixel_size=2), "give --unit"),
        (lambda: Scan.from_depth(DEPTH, unit=1, pixel_size=0.0005), "pixel size is in millimetres"),
        (lambda: Scan.from_depth(GRID, LENS), r"shape \(H, W\)"),
        (lambda: Scan.from_points(DEPTH), r"shape \(H, W, 3\)"),
        (lambda: Scan.from_points(np.empty((0, 3))), "no points"),
        (lambda: Scan.from_points([[1, 2, 3], [4]]), "array of numbers"),
        (lambda: Scan.from_points("scan.ply"), "real numbers"),
        (lambda: Scan.from_points(CLOUD, triangles=TRIANGLES + 9), "not among"),
        (lambda: Scan.from_points(CLOUD, axes="right,left,up"), "unknown axes"),
        (lambda: Intrinsics(0.9, 1.2, 0.5, 0.5), "in pixels"),
    ],
)
def test_bad_arrays_and_options(make, cause):
    with pytest.raises(InvalidInput, match=cause):
        make()
