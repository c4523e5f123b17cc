import math

import numpy as np
import pytest

import earcore
from earcore import EarNotFound, InvalidInput, Scan


@pytest.fixture(scope="module")
def scans(truth):
    return [(earcore.read_scan(row["path"]), row) for row in truth]


def mirrored(scan):
    return Scan(np.ascontiguousarray(scan.points[:, ::-1] * np.float32([-1, 1, 1])))


def iou(a, b):
    def area(box):
        return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)

    both = area([*np.maximum(a[:2], b[:2]), *np.minimum(a[2:], b[2:])])
    return both / (area(a) + area(b) - both)


@pytest.mark.parametrize("side", ["left", "right"])
def test_the_pit_detector_finds_pit_side_and_pose(scans, side):
    for scan, row in scans:
        x, y = row["pit"]
        if side == "right":
            scan, x = mirrored(scan), scan.points.shape[1] - 1 - x
        ear = earcore.detect(scan, "pit")
        assert ear.side == side
        assert math.dist(ear.pit, (x, y)) * row["pixel_mm"] < 9
        sign = 1 if side == "left" else -1
        assert np.linalg.det(ear.pose) == pytest.approx(sign, abs=1e-3)
        assert (ear.pose.diagonal()[:3] * [sign, 1, 1] > 0.8).all()
        assert np.nanmin(np.linalg.norm(scan.points - ear.pose[:3, 3], axis=-1)) < 6


@pytest.mark.parametrize("detector", ["pit", "histogram"])
@pytest.mark.parametrize("step", [1, 2])
def test_boxes_at_any_resolution(scans, detector, step):
    boxes = [earcore.detect(Scan(scan.points[::step, ::step].copy()), detector).box for scan, _ in scans]
    assert sum(iou(np.multiply(box, step), row["box"]) >= 0.5 for box, (_, row) in zip(boxes, scans, strict=True)) >= 9


@pytest.mark.parametrize("detector", ["pit", "histogram"])
def test_a_wall_changes_nothing(scans, detector):
    scan, _ = scans[0]
    y, x = np.indices(scan.points.shape[:2])
    wall = np.dstack([(x - 320) * 0.8, (y - 240) * 0.8, np.full(x.shape, 2800)]).astype(np.float32)
    walled = Scan(np.where(np.isnan(scan.points), wall, scan.points))
    assert earcore.detect(walled, detector).box == pytest.approx(earcore.detect(scan, detector).box, abs=1)


def test_a_hint_stands_in_for_a_nose_that_is_out_of_view(scans):
    scan, row = scans[0]
    left, top, right, bottom = (int(edge) for edge in row["box"])
    crop = Scan(scan.points[top - 20 : bottom + 20, left - 20 : right + 20].copy())
    pit = row["pit"][0] - left + 20, row["pit"][1] - top + 20
    assert earcore.detect(crop, "pit", pit=pit).pit == pit
    ear = earcore.detect(crop, "pit", box=(20, 20, right - left + 20, bottom - top + 20))
    assert ear.side == "left"
    assert math.dist(ear.pit, pit) * row["pixel_mm"] < 9


@pytest.mark.parametrize("detector", ["pit", "histogram"])
@pytest.mark.parametrize("hint", [{"box": (0, 0, 30, 30)}, {"pit": (-500, 9000)}, {"pit": (3, 3)}])
def test_a_hint_off_the_head_finds_nothing(scans, detector, hint):
    with pytest.raises(EarNotFound):
        earcore.detect(scans[0][0], detector, **hint)


@pytest.mark.parametrize("detector", ["pit", "histogram"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (2, 2), (5, 300), (300, 4), (300, 300)])
@pytest.mark.parametrize("depth", [900.0, np.nan])
@pytest.mark.parametrize("pixel_mm", [0.0, 0.5, 50.0])
def test_scans_with_no_ear_are_refused(detector, shape, depth, pixel_mm):
    y, x = np.indices(shape) * pixel_mm
    with pytest.raises(EarNotFound):
        earcore.detect(Scan(np.dstack([x, y, np.full(shape, depth)]).astype(np.float32)), detector)


@pytest.mark.parametrize("detector", ["pit", "histogram"])
def test_a_cloud_is_refused_by_name(detector):
    with pytest.raises(InvalidInput, match="no grid"):
        earcore.detect(Scan(np.zeros((100, 3), np.float32)), detector)


@pytest.mark.parametrize("detector", ["pit", "histogram"])
def test_stages_are_kept_on_request(scans, detector):
    assert not earcore.detect(scans[0][0], detector).stages
    stages = earcore.detect(scans[0][0], detector, stages=True).stages
    assert len(stages) >= 3
    assert all(stage.ndim == 2 and np.nanmax(stage) > 0 for stage in stages.values())
