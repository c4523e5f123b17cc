"""Each format gives the points that were saved."""

import base64
import gzip
import io
import locale
import struct

import numpy as np
import pytest
from PIL import Image

from earcore import read_scan
from earcore._core import io as core
from earcore.errors import ReadError
from earcore.io import write_ply
from reading import writers as w
from reading.writers import CLOUD, DEPTH, FILES, GRID, TRIANGLES, assert_same


def assert_is_the_dome(scan, name):
    if name.startswith("mesh"):
        assert_same(scan.points[scan.triangles], CLOUD[TRIANGLES])
    else:
        assert_same(scan.points, CLOUD if name.startswith("cloud") else GRID)


@pytest.mark.parametrize("name", FILES)
def test_every_format_under_an_awkward_path(name, put):
    put("Zoë's 耳 أذن/CAMERA.JSON", w.OPEN3D)
    path = put(f"Zoë's 耳 أذن/é 1 {name.upper()}", FILES[name]())
    scan = read_scan(path, None if name.startswith("depth") else "mm")
    assert_is_the_dome(scan, name)
    assert scan.source == str(path)


TEXT = ["grid.abs", "grid-ascii.pcd", "grid.ply", "cloud.xyz", "mesh-ascii.ply", "mesh.obj", "mesh-ascii.stl"]


@pytest.mark.parametrize("name", TEXT)
@pytest.mark.parametrize(("old", "new"), [(b"\n", b"\r\n"), (b"\n", b" \n"), (b" ", b"\t"), (b".", b",")])
def test_text_with_other_line_ends_spacing_or_decimal_commas(name, old, new, put):
    assert_is_the_dome(read_scan(put(name, FILES[name]().replace(old, new)), "mm"), name)


@pytest.mark.parametrize(("name", "last"), [("mesh.ply", b"end_header\n"), ("grid.pcd", b"DATA binary\n")])
def test_crlf_in_the_header_of_a_binary_file(name, last, put):
    header, _, body = FILES[name]().partition(last)
    assert_is_the_dome(read_scan(put(name, (header + last).replace(b"\n", b"\r\n") + body), "mm"), name)


def test_a_decimal_comma_locale(put):
    before = locale.setlocale(locale.LC_NUMERIC)
    try:
        locale.setlocale(locale.LC_NUMERIC, "de_DE.UTF-8")
    except locale.Error:
        pytest.skip("the locale de_DE.UTF-8 is not installed")
    try:
        for name in TEXT:
            assert_is_the_dome(read_scan(put(name, FILES[name]()), "mm"), name)
    finally:
        locale.setlocale(locale.LC_NUMERIC, before)


@pytest.mark.parametrize("number", ["%f", "%.9g", "%+.8e", "%20.4f"])
def test_abs_number_styles(number, put):
    assert_same(read_scan(put("a.abs", w.abs_text(GRID * [1, -1, -1], number))).points, GRID)


def test_abs_gz_in_several_members_or_already_unpacked(put):
    text = w.abs_text(GRID * [1, -1, -1])
    assert_same(read_scan(put("a.abs.gz", gzip.compress(text[:-99]) + gzip.compress(text[-99:]))).points, GRID)
    assert_same(read_scan(put("b.abs.gz", text)).points, GRID)


def test_a_tiny_abs_has_the_axes_of_the_format(put):
    text = "1 rows\n3 columns\npixels (flag X Y Z):\n1 0 1\n1 -999999 4\n2 -999999 5\n-3 -999999 -6\n"
    assert_same(read_scan(put("a.abs", text), "mm").points, np.array([[1, -2, 3], [4, -5, 6]]))


@pytest.mark.parametrize("interlace", [0, 1])
def test_png_filters_and_interlacing_agree_with_pillow(interlace):
    rng = np.random.default_rng(0)
    adam7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)]
    for width, height in [(1, 1), (2, 9), (5, 3), (150, 130)]:
        passes = adam7 if interlace else [(0, 0, 1, 1)]
        widths = [len(range(x, width, across)) for x, y, across, down in passes for _ in range(y, height, down)]
        rows = b"".join(bytes([rng.integers(5)]) + rng.bytes(2 * count) for count in widths if count)
        file = w.png_from(width, height, rows, interlace)
        np.testing.assert_array_equal(core.decode_depth_png(file, 10**6), Image.open(io.BytesIO(file)))


@pytest.mark.parametrize(("single", "byte", "index"), [("float", "uchar", "int"), ("float32", "uint8", "uint32")])
def test_ply_type_names_extra_properties_and_polygons(single, byte, index, put):
    header = (
        f"ply\nformat binary_little_endian 1.0\ncomment Größe\ncomment units: cm\n"
        f"element material 1\nproperty {byte} x\n"
        f"element vertex 5\nproperty {single} z\nproperty {byte} red\nproperty list {byte} {single} uv\n"
        f"property {single} x\nproperty {single} y\n"
        f"element face 2\nproperty {byte} flags\nproperty list {byte} {index} vertex_index\nend_header\n"
    )
    points = np.arange(15.0).reshape(5, 3)
    body = b"\n" + b"".join(struct.pack("<fBBfff", z, 9, 1, 0.5, x, y) for x, y, z in points)
    body += struct.pack("<BB4iBB3i", 0, 4, 0, 1, 2, 3, 0, 3, 2, 3, 4)
    scan = read_scan(put("a.ply", header.encode() + body))
    assert_same(scan.points, 10 * points)
    assert scan.triangles.tolist() == [[0, 1, 2], [0, 2, 3], [2, 3, 4]]


def test_an_organised_pcd_keeps_its_grid_and_one_row_is_a_cloud(put):
    assert read_scan(put("a.pcd", w.pcd(GRID / 1000))).points.shape == GRID.shape
    assert_same(read_scan(put("b.pcd", w.pcd(GRID.reshape(-1, 3) / 1000))).points, CLOUD)


def test_obj_with_materials_seams_quads_and_relative_indices(put):
    text = (
        "# units: mm\nmtllib absent.mtl\no a\nv 0 0 1 1 0 0\nv 1 0 1 1 0 0\nv 1 1 1 1 0 0\nv 0 1 1 1 0 0\n"
        "vt 0 0\nvn 0 0 1\n"
        "usemtl skin\nf -4/1/1 -3/1/1 -2/1/1 -1/1/1\no b\nv 5 5 5 1 0 0\nusemtl hair\nf 1//1 2//1 5//1 # last\n"
    )
    scan = read_scan(put("a.obj", text))
    assert_same(scan.points, np.array([[0, 0, 1], [1, 0, 1], [1, 1, 1], [0, 1, 1], [5, 5, 5]]))
    assert sorted(map(sorted, scan.triangles.tolist())) == [[0, 1, 2], [0, 1, 4], [0, 2, 3]]


def test_obj_of_points_alone(put):
    assert_same(read_scan(put("a.obj", w.lines(CLOUD).replace("\n", "\nv ").join(["v ", ""])[:-2]), "mm").points, CLOUD)


def test_glb_parts_are_placed_by_their_nodes(put):
    import trimesh

    scene = trimesh.Scene()
    scene.add_geometry(trimesh.Trimesh(CLOUD, TRIANGLES, process=False), transform=np.diag([1e-3, -1e-3, -1e-3, 1]))
    assert_same(read_scan(put("a.glb", scene.export(file_type="glb"))).points, CLOUD * [1, -1, -1])


def test_glb_with_its_data_inside_the_json_as_open3d_writes_it(put):
    _, _, body = FILES["mesh.glb"]().partition(b"BIN\0")
    uri = "data:application/octet-stream;base64," + base64.b64encode(body).decode()
    data = w.glb_with(lambda gltf: gltf["buffers"][0].update(uri=uri), keep_body=False)
    assert_is_the_dome(read_scan(put("a.glb", data)), "mesh")


def test_archives_carry_their_camera_unit_and_flags(put):
    assert_same(read_scan(put("a.npz", w.npz(depth=DEPTH, K=w.K, depth_scale=10000))).points, GRID)
    assert_same(read_scan(put("a.mat", w.mat(depth=DEPTH / 100, K=np.transpose(w.K), unit="cm"))).points, GRID)
    x, y, z = np.moveaxis(np.nan_to_num(GRID, nan=77), -1, 0)
    assert_same(read_scan(put("b.mat", w.mat(X=x, Y=y, Z=z, FL=DEPTH > 0))).points, GRID)
    with pytest.raises(ReadError, match=r"which array.*'first', 'second'"):
        read_scan(put("b.npz", w.npz(first=GRID, second=GRID)))


def test_pickles_are_never_loaded(put):
    with pytest.raises(ReadError, match="pickled"):
        read_scan(put("a.npy", w.npy(np.array([{"depth": DEPTH}]))))


GREY = (DEPTH >> 5).astype(np.uint8)
COLOUR = np.dstack([GREY] * 3)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *((f"a.{kind}", w.picture(array, kind)) for kind in ("png", "tiff", "jpeg", "ppm") for array in (GREY, COLOUR)),
        ("a.npy", w.npy(GREY)),
        ("a.npy", w.npy(COLOUR)),
        ("a.png", w.picture(GREY, "JPEG")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_pictures_of_depth_are_refused_by_name(name, content, put, camera_json):
    with pytest.raises(ReadError, match=f"{name}: .*8-bit or colour picture"):
        read_scan(put(name, content))


def test_written_ply_is_private_and_states_its_unit(put):
    path = put("ear.ply")
    path.chmod(0o644)
    write_ply(path, GRID / 50)
    assert path.stat().st_mode & 0o777 == 0o600
    assert_same(read_scan(path).points, CLOUD / 50)


def test_info_says_what_was_read_and_how(put, cli, tmp_path):
    put("a.abs", w.abs_text(GRID * [1, -1, -1] / 1000, "%.9f"))
    put("b.png", w.picture(DEPTH))
    shown = cli("info", tmp_path)
    assert shown.status == 1 and "b.png: a depth image needs its camera's intrinsics" in shown.err
    assert "m (the only one" in shown.out and "x right, y up, z towards" in shown.out and "96 × 72" in shown.out
    (row,) = cli("info", tmp_path / "b.png", "--json", "--intrinsics", "150,152,47.5,35.5", "--unit", "0.1mm").rows
    assert row["points"] == len(CLOUD) and row["z_mm"] == [CLOUD[:, 2].min(), CLOUD[:, 2].max()]
