"""Cut, lying, oversized and mutated files. EARCORE_MUTATIONS sets how many mutations each sample gets."""

import gzip
import json
import os
import struct
import subprocess
import sys
import zipfile
import zlib
from contextlib import suppress

import numpy as np
import pytest

from earcore import read_scan
from earcore.errors import EarcoreError, ReadError
from earcore.io import read_labels
from reading import writers as w
from reading.writers import CLOUD, DEPTH, FILES, GRID, assert_same

MUTATIONS = int(os.environ.get("EARCORE_MUTATIONS", "40"))
STATE_NO_SIZE = ("cloud.xyz", "cloud.csv", "depth.csv", "mesh.obj")


@pytest.mark.parametrize("name", [name for name in FILES if name not in STATE_NO_SIZE])
def test_a_truncated_file_is_refused(name, put, camera_json):
    data = FILES[name]()
    for size in (0, 3, 70, len(data) // 3, len(data) * 7 // 10):
        with pytest.raises(ReadError, match=name):
            read_scan(put(name, data[:size]), 0.1)


@pytest.mark.parametrize("name", ["depth.png", "grid.abs.gz", "depth.npz", "grid.mat"])
def test_a_flipped_bit_never_gives_other_points_where_there_is_a_checksum(name, put, camera_json):
    data, rng = FILES[name](), np.random.default_rng(0)
    for at in rng.integers(len(data), size=60):
        damaged = bytearray(data)
        damaged[at] ^= 1 << int(rng.integers(8))
        with suppress(ReadError):
            assert_same(read_scan(put(name, bytes(damaged))).points, GRID)


def zeros_deflated(megabytes: int) -> bytes:
    packer = zlib.compressobj(9, wbits=-15)
    return (packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)) * megabytes


def npy_header(shape) -> bytes:
    return w.saved(np.lib.format.write_array_header_1_0, {"descr": "<f4", "fortran_order": False, "shape": shape})


def zipped(content: bytes) -> bytes:
    def save(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("depth.npy", content)

    return w.saved(save)


def tiff_of_size(size: int) -> bytes:
    data = FILES["depth.tif"]()
    for tag, old in ((256, 96), (257, 72)):
        data = data.replace(struct.pack("<HHII", tag, 4, 1, old), struct.pack("<HHII", tag, 4, 1, size))
    return data


def lies() -> dict[str, bytes]:
    text, mesh, grid, count = FILES["grid.abs"](), FILES["mesh.ply"](), FILES["grid.pcd"](), b"%d" % len(CLOUD)
    packed_header = FILES["grid-compressed.pcd"]().partition(b"compressed\n")[0] + b"compressed\n"
    bomb = zeros_deflated(2000)
    return {
        "huge.abs": text.replace(b"72 rows", b"999999999 rows"),
        "more.abs": text.replace(b"72 rows", b"73 rows"),
        "fewer.abs": text.replace(b"72 rows", b"71 rows"),
        "bomb.abs.gz": gzip.compress(text[:99]) + gzip.compress(b"")[:10] + bomb + b"\3\0" + bytes(8),
        "huge.png": w.png_from(60000, 60000, bytes(99)),
        "more.png": w.png_from(4000, 4000, bytes(99)),
        "fewer.png": w.png_from(20, 20, bytes(10**7)),
        "huge.tif": tiff_of_size(60000),
        "bomb.tif": w.tiff(iter([b"\x78\x9c" + bomb]), shape=(72, 96), dtype="u2", compression="zlib"),
        "more.tif": tiff_of_size(4000),
        "huge.npy": npy_header((10**6, 10**6)) + bytes(99),
        "axes.npy": npy_header((16,) * 12) + bytes(99),
        "more.npy": npy_header((4000, 4000, 3)) + bytes(99),
        "fewer.npy": npy_header((50, 50)) + bytes(10**5),
        "huge.npz": zipped(npy_header((10**6, 10**6))),
        "bomb.mat": w.mat(D=DEPTH)[:128] + struct.pack("<II", 15, len(bomb) + 2) + b"\x78\x9c" + bomb,
        "huge.mat": w.mat(False, D=DEPTH).replace(struct.pack("<ii", 72, 96), struct.pack("<ii", 10**6, 10**6)),
        "huge.ply": mesh.replace(b"vertex " + count, b"vertex 4000000000"),
        "more.ply": mesh.replace(b"vertex " + count, b"vertex 16000000"),
        "fewer.ply": FILES["cloud.ply"]().replace(b"vertex " + count, b"vertex 1000"),
        "negative.ply": mesh.replace(b"vertex " + count, b"vertex -1"),
        "index.ply": w.ply(CLOUD, [[0, 1, 10**9]]),
        "columns.ply": w.ply(CLOUD, encoding="ascii").replace(
            b"property float z", b"property float z\nproperty float a"
        ),
        "grid.ply": FILES["grid.ply"]().replace(b"num_rows 72", b"num_rows 7200000"),
        "huge.pcd": grid.replace(b"HEIGHT 72", b"HEIGHT 720000000").replace(b"POINTS 6912", b"POINTS 69120000000"),
        "points.pcd": grid.replace(b"POINTS 6912", b"POINTS 6000"),
        "count.pcd": grid.replace(b"COUNT 2", b"COUNT 2000000000"),
        "unpacked.pcd": packed_header + struct.pack("<II", 9, 2**32 - 1) + bytes(9),
        "huge.stl": bytes(80) + struct.pack("<I", 4 * 10**9) + bytes(500),
        "index.obj": b"v 0 0 1\nv 0 1 1\nv 1 0 1\nf 1 2 999999999\n",
        "huge.glb": w.glb_with(
            lambda gltf: gltf["accessors"].append({"count": 10**10, "componentType": 5126, "type": "VEC3"})
        ),
        "draco.glb": w.glb_with(lambda gltf: gltf.update(extensionsRequired=["KHR_draco_mesh_compression"])),
        "outside.glb": w.glb_with(lambda gltf: gltf["buffers"][0].update(uri="other.bin")),
        "lines.xyz": b"1 2 3\n" + b"\n" * 17_000_000,
    }


CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
from earcore import EarcoreError, read_scan
for path in sys.argv[1:]:
    try:
        read_scan(path, 0.1)
    except EarcoreError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a memory cap")
def test_lies_and_excess_are_refused_under_a_memory_cap(put, camera_json):
    paths = [put(name, content) for name, content in lies().items()] + [put("large.ply")]
    os.truncate(paths[-1], 1 << 31)
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    run = subprocess.run([sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True, env=environment)
    assert run.returncode == 0, run.stderr
    assert [line.partition(": ")[0] for line in run.stdout.splitlines()] == list(map(str, paths))
    assert "not enough memory" not in run.stdout


WORDS = [
    b"0",
    b"-1",
    b"nan",
    b"1e999",
    b"4294967295",
    b"9" * 30,
    b"\n",
    b" ",
    b",",
    b'"',
    b"[",
    b"\0",
    b"\xff\xff\xff\x7f",
]


def mutations(data: bytes):
    rng = np.random.default_rng(zlib.crc32(data[:8]))
    for _ in range(MUTATIONS):
        mutant = bytearray(data)
        for _ in range(rng.integers(1, 4)):
            at = int(rng.integers(min(len(mutant) + 1, rng.choice([200, 600, 10**9]))))
            new = WORDS[rng.integers(len(WORDS))] if rng.random() < 0.5 else rng.bytes(1)
            mutant[at : at + (len(new) if rng.random() < 0.7 else int(rng.integers(9)))] = new
        yield bytes(mutant)


SMALL = w.one_of_each(DEPTH[30:38, 2:11] / 10) | w.depth_files(DEPTH[20:40, :24])


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", SMALL)
def test_a_mutated_scan_is_valid_or_refused(name, put):
    for mutant in mutations(SMALL[name]()):
        with suppress(EarcoreError):
            scan = read_scan(put(name, mutant), "mm", w.LENS, axes="right,down,away")
            assert scan.points.dtype == np.float32 and not np.isinf(scan.points).any()
            assert scan.organised or np.isfinite(scan.points).all()
            assert scan.triangles is None or 0 <= scan.triangles.min() <= scan.triangles.max() < len(scan.points)


@pytest.mark.parametrize(
    ("name", "text"), [("k.json", json.dumps(w.OPEN3D)), ("k.txt", w.lines(w.K))], ids=["json", "text"]
)
def test_mutated_intrinsics_are_valid_or_refused(name, text, put):
    image = put("a.png", w.picture(DEPTH))
    for mutant in mutations(text.encode()):
        with suppress(ReadError):
            assert read_scan(image, 0.1, put(name, mutant)).points.shape == GRID.shape


def test_a_mutated_label_list_is_valid_or_refused(put):
    for mutant in mutations(b'file,name,side\na/1.png,007,left\n"b,2.png",bob,right\n'):
        with suppress(ReadError):
            assert all(label.name for label in read_labels(put("labels.csv", mutant)))
