import os

import numpy as np
import pytest

from earcore import read_scan
from earcore.errors import ReadError
from earcore.io import find_scans
from reading import writers as w

GREY = np.zeros((20, 20), np.uint8)
PHOTO = np.dstack([GREY] * 3)


def listed(root):
    return {scan.path.relative_to(root).as_posix(): scan.name for scan in find_scans(root)}


@pytest.mark.parametrize(
    "names",
    [
        {"007/1.ply": "007", "Zoë/a.PLY": "Zoë", "loose.ply": None, "02463d677.abs.gz": "02463"},
        {"alice/left/1.ply": "alice", "gallery/bob/1.ply": "bob", "session2/eve/Right Ear/1.ply": "eve"},
        {"lab/alice/1.ply": None, "depth/1.ply": None},
        {"alice/02463d677.abs": "alice", "alice/02463d678.abs": "alice", "bob/04201d1.abs": "bob"},
        {"disc1/02463d677.abs": "02463", "disc1/04201d1.abs": "04201", "disc2/05000d1.abs": "05000"},
        {"disc1/02463d677.abs": "02463", "disc2/02463d678.abs": "02463"},
        {"Spring2004range/02463d677.abs": "02463"},
    ],
)
def test_names(names, put, tmp_path):
    for file in names:
        put(file)
    assert listed(tmp_path) == names


def test_a_file_or_folder_given_directly_takes_no_name_from_its_path(put):
    plain, und = put("Downloads/1.ply"), put("Downloads/02463d677.abs")
    assert find_scans([plain, und, plain.parent]) == [(plain, None), (und, "02463")]


def test_photos_sidecars_and_litter_are_passed_over(put, tmp_path):
    scans = {
        "a/1.png": w.picture(w.DEPTH),
        "a/2.txt": w.lines(w.CLOUD),
        "a/3.tif": w.tiff(w.DEPTH),
        "b/depth/1.npy": w.npy(w.DEPTH),
    }
    others = dict.fromkeys(
        [".DS_Store", "a/._1.png", "__MACOSX/a/1.png", "a/1.ppm", "a/1.jpg", "a/1.json", "a/1.mtl"], "-"
    )
    others |= dict.fromkeys(["a/photo.png", "b/color/1.png", "plan.png"], w.picture(PHOTO))
    others |= {"a/photo.tif": w.tiff(PHOTO), "a/1_mask.png": w.picture(GREY), "a/K.npy": w.npy(w.K)}
    others |= {"a/camera-intrinsics.txt": w.lines(w.K), "truth.csv": "file,x,y,z\n" + "a/1.png,1,2,3\n" * 999}
    for name, content in (scans | others).items():
        put(name, content)
    assert list(listed(tmp_path)) == list(scans)


def test_what_was_meant_as_a_scan_is_listed_and_then_refused(put, tmp_path):
    put("a/good.ply", w.ply(w.CLOUD))
    bad = [put("a/8bit.png", w.picture(GREY)), put("a/depth.png", w.picture(PHOTO)), put("b/1.png", w.picture(PHOTO))]
    bad += [put("a/empty.png", b""), tmp_path / "a/broken.ply", tmp_path / "a/pipe.png", tmp_path / "absent"]
    bad[-3].symlink_to("nowhere")
    os.mkfifo(bad[-2])
    assert set(bad) < {scan.path for scan in find_scans([tmp_path, bad[-1]])}
    for path in bad:
        with pytest.raises(ReadError, match=path.name):
            read_scan(path)


def test_linked_folders_are_followed_but_not_in_circles(put, tmp_path):
    store = put("store/1.ply").parent
    (store / "again").symlink_to(store)
    (tmp_path / "people").mkdir()
    (tmp_path / "people/alice").symlink_to(store)
    assert listed(tmp_path / "people") == {"alice/1.ply": "alice"}
