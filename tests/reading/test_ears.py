"""One simulated scan, saved every way, shows the same ear on the same side."""

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

import earcore
from earcore import EarcoreError, Intrinsics, Scan, read_scan
from reading import writers as w


class Clean:
    """A sample, cut down to the side of the head to keep the files small."""

    def __init__(self, row):
        (x, y), full = np.round(row["pit"]).astype(int), read_scan(row["path"]).points
        self.grid = full[y - 110 : y + 90, x - 70 : x + 100].astype(float)
        self.depth = np.nan_to_num(self.grid[..., 2])
        self.lens = Intrinsics(3420, 3420, 319.5 - (x - 70), 239.5 - (y - 110))
        self.template = earcore.extract(row["path"])
        self.pixel_mm = row["pixel_mm"]

    def heights(self):
        """As an orthographic scanner would see it, with z towards it."""
        from scipy.interpolate import griddata

        cloud = w.cloud_of(self.grid)
        (left, top, _), (right, bottom, far) = cloud.min(axis=0), cloud.max(axis=0)
        y, x = np.mgrid[top:bottom:0.6, left:right:0.6]
        return far + 1 - griddata(cloud[:, :2], cloud[:, 2], (x, y), "nearest")

    def check(self, scan):
        ear = earcore.detect(scan)
        assert ear.side == "left"
        assert earcore.compare(ear, self.template).match


@pytest.fixture(scope="module")
def clean(truth):
    return Clean(truth[0])


ONE_OF_EACH_KIND = ["grid.abs.gz", "grid.pcd", "grid-big.ply", "grid.mat", "cloud.xyz", "mesh.glb"]


@pytest.mark.parametrize(("name", "scale"), list(zip(ONE_OF_EACH_KIND, [1, 0.1, 0.001] * 2, strict=True)))
def test_files_that_state_no_unit(name, scale, clean, put):
    files = w.one_of_each(clean.depth, clean.lens, scale, (1, -1, -1), longest_mm=3)
    clean.check(read_scan(put(name, files[name]())))


@pytest.mark.parametrize("mm", [0.1, 0.25, 1])
def test_depth_scales(mm, clean, put):
    scan = read_scan(put("a.png", w.picture(np.round(clean.depth / mm).astype("u2"))), intrinsics=clean.lens)
    w.assert_same(scan.points, clean.grid, 0.51)


@pytest.mark.parametrize("signs", [(1, -1, 1), (1, 1, -1)], ids=["y up, z away", "y down, z towards"])
def test_left_handed_axes_give_no_mirror_image(signs, clean, put):
    w.assert_same(read_scan(put("a.ply", w.range_grid(clean.grid * signs))).points, clean.grid)
    w.assert_same(Scan.from_points(clean.grid * signs).points, clean.grid)
    w.assert_same(Scan.from_points(w.cloud_of(clean.grid) * signs).points, w.cloud_of(clean.grid))


@pytest.mark.parametrize(("signs", "axes"), [((1, -1, 1), "right,up,away"), ((1, 1, -1), "right,down,towards")])
@pytest.mark.filterwarnings("error")
def test_a_shuffled_cloud_that_may_be_left_handed_says_so(signs, axes, clean):
    cloud = np.random.default_rng(0).permutation(w.cloud_of(clean.grid))
    with pytest.warns(UserWarning, match=f"mirror image; give --axes {axes}"):
        earcore.detect(Scan.from_points(cloud * signs))
    for scan in (Scan.from_points(cloud * signs, axes=axes), *map(Scan.from_points, (cloud, cloud * (1, -1, -1)))):
        assert earcore.detect(scan).side == "left"


def test_rows_stored_bottom_up_give_no_mirror_image(clean, put):
    bottom_up = clean.grid[::-1] * [1, -1, -1]
    with pytest.raises(EarcoreError, match="give --axes"):
        Scan.from_points(bottom_up)
    w.assert_same(read_scan(put("a.ply", w.range_grid(bottom_up))).points, clean.grid)
    clean.check(Scan.from_points(w.cloud_of(bottom_up)))


@pytest.mark.parametrize("towards", [1, -1])
def test_a_height_map_is_never_inside_out(towards, clean, put):
    heights = towards * clean.heights()
    clean.check(read_scan(put("a.npy", w.npy(heights / 1000)), pixel_size=0.6))
    y, x = np.indices(heights.shape) * 0.6
    clean.check(Scan.from_points(np.dstack([x, -y, heights])))


def test_a_turned_cloud_far_from_the_origin_with_strays_and_duplicates(clean):
    rng, cloud = np.random.default_rng(0), w.cloud_of(clean.grid)
    cloud = np.vstack([cloud, cloud[::2], rng.normal(cloud[0], 3000, (50, 3))])
    clean.check(Scan.from_points(rng.permutation(cloud) @ Rotation.random(None, 0).as_matrix() / 1000 + 5e5))


def test_an_unusual_unit_is_asked_for(clean, put):
    path = put("a.ply", w.ply(w.cloud_of(clean.grid) / 25.4))
    with pytest.raises(EarcoreError, match=r"a\.ply: .*give --unit"):
        read_scan(path)
    clean.check(read_scan(path, "in"))


def test_files_from_real_scanners(shared_data):
    bunny = read_scan(shared_data / "formats/bun000.ply")
    assert bunny.points.shape == (400, 512, 3) and len(w.cloud_of(bunny.points)) == 40256
    assert np.nanmin(bunny.points[..., 0]) == pytest.approx(-94.75)
    assert np.nanmedian(np.diff(bunny.points[..., 1], axis=0)) > 0
    person = read_scan(shared_data / "formats/person.pcd")
    assert person.points.shape == (480, 640, 3) and 1000 < np.nanmedian(person.points[..., 2]) < 5000
    room = shared_data / "formats/frame-000000.depth.png"
    np.testing.assert_array_equal(
        np.nan_to_num(read_scan(room, "mm").points[..., 2]), np.asarray(Image.open(room)) % 65535
    )
    head = read_scan(shared_data / "heads/P039_gradedL.ply")
    assert head.points.shape == (19377, 3) and head.triangles.shape == (38750, 3) and head.reading["unit"][:2] == "mm"
    with pytest.raises(EarcoreError, match="give --unit"):
        read_scan(shared_data / "heads/LeePerrySmith.glb")
