import math

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.transform import Rotation

import earcore
from earcore.draw import cut_out, draw_ear
from earcore.scan import Scan


@pytest.fixture(scope="module")
def scan(truth):
    return earcore.read_scan(truth[0]["path"])


@pytest.fixture(scope="module")
def ear(scan):
    return earcore.detect(scan)


def reshaped(scan, points):
    return Scan(np.ascontiguousarray(points, np.float32), source=scan.source)


def pit_of(ear):
    return ear.pose[:3, 3]


def test_finds_the_pit_and_box_of_each_sample(truth):
    for row in truth:
        ear = earcore.detect(row["path"])
        assert ear.side == row["side"]
        assert math.dist(ear.pit, row["pit"]) * row["pixel_mm"] < 4
        assert abs(np.subtract(ear.box, row["box"])).max() * row["pixel_mm"] < 5


@pytest.mark.parametrize("quarters", range(4))
@pytest.mark.parametrize("mirrored", [False, True])
def test_any_roll_and_either_side(scan, ear, quarters, mirrored):
    points = scan.points
    for _ in range(quarters):
        points = np.rot90(points)[..., [1, 0, 2]] * (1, -1, 1)
    found = earcore.detect(reshaped(scan, points[:, ::-1] * (-1, 1, 1) if mirrored else points))
    assert found.side == ("right" if mirrored else "left")
    assert earcore.compare(found, ear).match


@pytest.mark.parametrize("step", [2, 3])
def test_coarser_scans(scan, ear, step):
    assert math.dist(pit_of(earcore.detect(reshaped(scan, scan.points[::step, ::step]))), pit_of(ear)) < 3


def every_third_pixel(points):
    sparse = np.full_like(points, np.nan)
    sparse[1::3, 1::3] = points[1::3, 1::3]
    return sparse


GAPS = {
    "registered": every_third_pixel,
    "interlaced": lambda points: np.where(np.arange(len(points))[:, None, None] % 2, points, np.nan),
    "repeated": lambda points: points[::2, ::2].repeat(2, axis=0).repeat(2, axis=1),
    "scattered": lambda points: np.where(
        np.random.default_rng(0).random((*points.shape[:2], 1)) < 0.25, points, np.nan
    ),
}


@pytest.mark.parametrize("kind", GAPS)
def test_a_grid_whose_pixels_have_no_measured_neighbours(scan, ear, kind):
    gappy = reshaped(scan, GAPS[kind](scan.points))
    for found in (earcore.detect(gappy), earcore.detect(gappy, pit=ear.pit)):
        assert abs(np.subtract(found.box, ear.box)).max() < 5
        assert earcore.compare(found, ear).match


def test_a_crop_of_the_ear_alone(scan, ear):
    left, top, right, bottom = map(round, ear.box)
    found = earcore.detect(reshaped(scan, scan.points[top - 4 : bottom + 4, left - 8 : right + 4]))
    assert math.dist(pit_of(found), pit_of(ear)) < 3


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("whole", [False, True])
def test_a_cloud_in_any_orientation(scan, ear, seed, whole):
    rotation = Rotation.random(random_state=seed).as_matrix()
    points = scan.points[np.isfinite(scan.points[..., 2])] if whole else cut_out(ear)
    (found,) = earcore.detect_all(reshaped(scan, points @ rotation.T))
    assert found.side == "left"
    assert math.dist(pit_of(found), rotation @ pit_of(ear)) < 3
    assert earcore.compare(found, ear).match


def test_both_ears_of_a_head(scan, ear):
    points = scan.points[np.isfinite(scan.points[..., 2])]
    half = (points - pit_of(ear)) @ ear.pose[:3, :3] - (0, 0, 68)
    half = half[half[:, 2] < 0]
    ears = earcore.detect_all(reshaped(scan, np.vstack([half, half * (1, 1, -1)])))
    assert sorted(found.side for found in ears) == ["left", "right"]


def test_refuses_what_is_no_ear(scan, ear):
    left = round(ear.box[0])
    rng = np.random.default_rng(0)
    lumps = np.dstack(
        [*np.meshgrid(*[np.arange(300.0)] * 2), 100 * ndimage.gaussian_filter(rng.normal(size=(300, 300)), 5)]
    )
    for points in (scan.points[:, : left - 30], scan.points * (1, 1, -1), lumps, lumps * (1, 1, 0), scan.points / 4):
        with pytest.raises(earcore.EarNotFound, match=r"1\.png: no ear found"):
            earcore.detect(reshaped(scan, points))


@pytest.mark.parametrize(
    ("points", "reason"),
    [
        (np.full((50, 50, 3), np.nan), "almost no depth"),
        (np.dstack(np.meshgrid(np.arange(50), np.arange(50), [90])) * 10, "mm apart"),
        (np.zeros((5, 3)), "only 5 points"),
        (np.random.default_rng(0).random((500, 3)), "check its unit"),
    ],
)
def test_says_why(scan, points, reason):
    with pytest.raises(earcore.EarNotFound, match=reason):
        earcore.detect(reshaped(scan, points))


def test_a_hint_chooses_between_two_heads(scan, ear):
    width = scan.points.shape[1]
    shift = width * ear.template.surface.spacing_mm
    pair = reshaped(scan, np.hstack([scan.points, scan.points + np.array([shift, 0, 0])]))
    for head in (0, 1):
        by_pit = earcore.detect(pair, pit=(ear.pit[0] + head * width, ear.pit[1]))
        by_box = earcore.detect(pair, box=np.add(ear.box, (head * width, 0) * 2))
        for found in (by_pit, by_box):
            assert found.pose[0, 3] - ear.pose[0, 3] == pytest.approx(head * shift, abs=3)
    with pytest.raises(earcore.EarNotFound, match="at the place given"):
        earcore.detect(scan, pit=(ear.pit[0] - 130, ear.pit[1] + 40))


def test_stages_come_on_request_and_can_be_drawn(scan, ear):
    assert not ear.stages
    staged = earcore.detect(scan, stages=True)
    assert set(staged.stages) == {"search_map", "ear_likeness", "pose_map", "outline", "surface", "trust"}
    assert draw_ear(staged).width > draw_ear(ear).width


def test_a_real_phone_frame(shared_data):
    ear = earcore.detect(shared_data / "truedepth" / "frame00.png")
    assert ear.side == "left"
    assert ear.box[0] < 130 < ear.box[2]
    assert ear.box[1] < 181 < ear.box[3]


def test_refuses_a_real_room_and_the_bunny(shared_data):
    formats = shared_data / "formats"
    room = earcore.read_scan(
        formats / "frame-000000.depth.png", unit="mm", intrinsics=formats / "camera-intrinsics.txt"
    )
    for scan in (room, formats / "bun000.ply"):
        with pytest.raises(earcore.EarNotFound):
            earcore.detect(scan)


def test_real_heads_in_any_orientation_match_only_themselves(shared_data):
    ears = {}
    for seed, path in enumerate(sorted((shared_data / "heads").glob("P*.ply"))):
        mesh = earcore.read_scan(path)
        turned = Scan((mesh.points @ Rotation.random(random_state=seed).as_matrix()).astype(np.float32), mesh.triangles)
        ears[path.stem] = ear = earcore.detect(turned)
        assert ear.side[0] == path.stem[-1].lower()
        assert earcore.compare(ear, mesh).match
    assert len(ears) == 8
    assert not any(earcore.compare(ears[a], ears[b]).match for a in ears for b in ears if a[:4] != b[:4])
