import json

import numpy as np
import pytest

from earcore import read_scan
from earcore.errors import ReadError
from reading import writers as w
from reading.writers import DEPTH, GRID, LENS, OPEN3D, K, assert_same

REALSENSE = {"width": 96, "height": 72, "fx": 150, "fy": 152, "ppx": 47.5, "ppy": 35.5, "coeffs": [0] * 5}
OTHER = {"fx": 300, "fy": 300, "cx": 48, "cy": 36, "depth_scale": 1000}


@pytest.fixture
def image(put):
    return put("a.png", w.picture(DEPTH))


@pytest.mark.parametrize(
    "content",
    [
        OPEN3D,
        json.dumps(OPEN3D, indent=2).encode("utf-16"),
        json.dumps(OPEN3D).encode("utf-8-sig"),
        REALSENSE | {"depth_scale": 9.999999747378752e-05},
        {"color": OTHER, "depth": {"intrinsics": REALSENSE}, "depth_units": "0.0001"},
        {f"rectified.{mode}.{key}": str(value * mode) for mode in (2, 1) for key, value in REALSENSE.items()}
        | {"unit": "0.1 mm"},
        {"camera_matrix": {"rows": 3, "cols": 3, "data": np.ravel(K).tolist()}, "depthScale": 10000},
    ],
)
def test_json_layouts(content, put, image):
    put("camera.json", content)
    assert_same(read_scan(image).points, GRID)


@pytest.mark.parametrize(
    "text",
    [
        w.lines(K, "%.18e"),
        w.lines(K, "%g", ", ").replace("\n", "\r\n"),
        w.lines(K, "%.2f", ";").replace(".", ","),
        f"# the depth camera, 96 x 72\n{np.array(K)}",
        "K = [150 0 47.5; 0 152 35.5; 0 0 1];",
        "150 152 47.5 35.5",
    ],
)
def test_text_matrices(text, put, image):
    assert_same(read_scan(image, 0.1, put("k.txt", text)).points, GRID)


def test_the_nearest_description_wins(put, image):
    put("camera.json", OTHER)
    put("a.json", OPEN3D)
    assert_same(read_scan(image).points, GRID)
    put("camera.json", OPEN3D)
    put("a.json", {"photographer": "nobody"})
    assert_same(read_scan(image).points, GRID)
    put("camera.json", OTHER | {"depth_scale": 10000})
    assert_same(read_scan(image, intrinsics=LENS).points, GRID)


def test_a_stated_unit_wins_with_a_warning(image, camera_json):
    with pytest.warns(UserWarning, match="state theirs as 0.1 mm"):
        assert_same(read_scan(image, "mm").points, GRID)


def test_a_depth_scale_does_not_bind_depth_that_was_converted(put, camera_json):
    assert_same(read_scan(put("a.npy", w.npy(DEPTH / 10000))).points, GRID)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("camera.json", OPEN3D | {"width": 640, "height": 480}, "images of 640 × 480, but this one is 96 × 72"),
        ("camera.json", OPEN3D | {"depth_scale": 0}, "above 0"),
        ("camera.json", OPEN3D | {"intrinsic_matrix": [1] * 9}, "the matrix"),
        ("camera.json", {"fx": 150, "cx": 48, "cy": 36}, "fy must be a number"),
        ("a.json", '{"width": 96,', "valid JSON"),
        ("camera-intrinsics.txt", "300 0 95.5\n0 304 71.5\n0 0 1", "another resolution"),
        ("intrinsics.txt", "150 0 47.5\n0 152 35.5\n", "3 × 3"),
    ],
)
def test_faults_name_both_files(name, content, cause, put, image):
    put(name, content)
    with pytest.raises(ReadError, match=rf"a\.png: .*{name}: .*{cause}"):
        read_scan(image)
