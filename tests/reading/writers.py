"""Writes scans as other programs do. Each function gives a file's bytes."""

import gzip
import io
import json
import struct
import zlib

import numpy as np
from PIL import Image

from earcore import Intrinsics

LENS = Intrinsics(150, 152, 47.5, 35.5)
K = [[150, 0, 47.5], [0, 152, 35.5], [0, 0, 1]]
OPEN3D = {"width": 96, "height": 72, "intrinsic_matrix": [150, 0, 0, 0, 152, 0, 47.5, 35.5, 1], "depth_scale": 10000}


def dome() -> np.ndarray:
    """Depth in whole tenths of a millimetre, 0 where missing: a lopsided bulge of a head's size, 400 mm away."""
    y, x = np.indices((72, 96))
    inside = 1 - ((x - 46) / 42) ** 2 - ((y - 37) / 32) ** 2
    depth = 420 - 70 * np.sqrt(np.abs(inside)) + 0.2 * x + 3 * np.sin(y / 3)
    return np.where(inside > 0, np.round(10 * depth), 0).astype(np.uint16)


def unprojected(depth_mm, lens=LENS) -> np.ndarray:
    y, x = np.indices(depth_mm.shape)
    z = np.where(depth_mm > 0, depth_mm, np.nan)
    return np.dstack([(x - lens.cx) / lens.fx * z, (y - lens.cy) / lens.fy * z, z])


def cloud_of(grid) -> np.ndarray:
    return grid[np.isfinite(grid[..., 2])]


def mesh_of(grid, longest_mm=np.inf) -> tuple[np.ndarray, np.ndarray]:
    valid = np.isfinite(grid[..., 2])
    index = np.where(valid, np.cumsum(valid).reshape(valid.shape) - 1, -1)
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    triangles = np.vstack([np.stack(corners, -1).reshape(-1, 3) for corners in ((a, b, c), (a, c, d))])
    triangles, vertices = triangles[(triangles >= 0).all(axis=1)], grid[valid]
    return vertices, triangles[np.ptp(vertices[triangles, 2], axis=1) < longest_mm]


def saved(save, *args, **options) -> bytes:
    file = io.BytesIO()
    save(file, *args, **options)
    return file.getvalue()


def lines(rows, number="%.6f", separator=" ") -> str:
    rows = np.asarray(rows)
    return (separator.join([number] * rows.shape[1]) + "\n") * len(rows) % tuple(rows.ravel().tolist())


def npy(array) -> bytes:
    return saved(np.save, array)


def npz(**arrays) -> bytes:
    return saved(np.savez_compressed, **arrays)


def mat(compress=True, **arrays) -> bytes:
    from scipy.io import savemat

    return saved(savemat, arrays, do_compression=compress)


def mat_73(**arrays) -> bytes:
    import h5py

    file = io.BytesIO()
    with h5py.File(file, "w", userblock_size=512) as store:
        for name, array in arrays.items():
            store.create_dataset(name, data=np.atleast_2d(array).T, compression="gzip")
    return b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + file.getvalue()[128:]


def picture(array, kind="PNG", **options) -> bytes:
    return saved(Image.fromarray(array).save, kind, **options)


def tiff(array, **options) -> bytes:
    import tifffile

    return saved(tifffile.imwrite, array, **options)


def png_from(width, height, rows, interlace=0) -> bytes:
    header, packed = struct.pack(">IIBBBBB", width, height, 16, 0, 0, 0, interlace), zlib.compress(rows)
    chunks = [b"IHDR" + header, b"tEXta\0b", b"IDAT" + packed[:9], b"IDAT" + packed[9:], b"IEND"]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def abs_text(grid, number="%f") -> bytes:
    """Takes the points in the file's own axes."""
    planes = np.nan_to_num(grid, nan=-999999).reshape(-1, 3).T
    header = f"{grid.shape[0]} rows\n{grid.shape[1]} columns\npixels (flag X Y Z):\n"
    return (header + lines(planes[2:] != -999999, "%d") + lines(planes, number)).encode()


def abs_gz(grid) -> bytes:
    return gzip.compress(abs_text(grid), 1)


def lzf(data: bytes) -> bytes:
    """Finds only repeats of the four bytes before, which is enough to use every kind of instruction."""
    packed, at = bytearray(), 0
    while at < len(data):
        length = 0
        while at >= 4 and length < 264 and at + length < len(data) and data[at + length] == data[at + length - 4]:
            length += 1
        if length < 3:
            length = len(data[at : at + 12])
            packed += bytes([length - 1]) + data[at : at + length]
        else:
            packed += bytes([(length - 2) << 5, 3] if length < 9 else [7 << 5, length - 9, 3])
        at += length
    return bytes(packed)


def pcd(points, encoding="binary", size=4) -> bytes:
    height, width = points.shape[:2] if points.ndim == 3 else (1, len(points))
    table = np.column_stack([np.full((height * width, 2), 7), points.reshape(-1, 3)]).astype(f"<f{size}")
    header = (
        f"# .PCD v0.7\nVERSION .7\nFIELDS extra x y z\nSIZE{f' {size}' * 4}\nTYPE F F F F\nCOUNT 2 1 1 1\n"
        f"WIDTH {width}\nHEIGHT {height}\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS {len(table)}\nDATA {encoding}\n"
    ).encode()
    if encoding == "binary_compressed":
        packed = lzf(table[:, :2].tobytes() + table[:, 2:].T.tobytes())
        return header + struct.pack("<II", len(packed), table.nbytes) + packed
    return header + (lines(table).encode() if encoding == "ascii" else table.tobytes())


def ply(points, lists=(), encoding="binary_little_endian", element="face", notes="", size=4) -> bytes:
    order, kind = ">" if "big" in encoding else "<", {4: "float", 8: "double"}[size]
    header = f"ply\nformat {encoding} 1.0\n{notes}element vertex {len(points)}\n"
    header += "".join(f"property {kind} {axis}\n" for axis in "xyz")
    header += f"element {element} {len(lists)}\nproperty list uchar int vertex_indices\nend_header\n"
    lists = lists.tolist() if isinstance(lists, np.ndarray) else lists
    if encoding == "ascii":
        return (header + lines(points) + "".join(" ".join(map(str, [len(i), *i])) + "\n" for i in lists)).encode()
    packed = b"".join(struct.pack(f"{order}B{len(items)}i", len(items), *items) for items in lists)
    return header.encode() + points.astype(f"{order}f{size}").tobytes() + packed


def range_grid(grid, encoding="ascii") -> bytes:
    valid = np.isfinite(grid[..., 2]).ravel()
    cells = [[index] * here for index, here in zip((np.cumsum(valid) - 1).tolist(), valid.tolist(), strict=True)]
    notes = f"obj_info num_cols {grid.shape[1]}\nobj_info num_rows {grid.shape[0]}\n"
    return ply(cloud_of(grid), cells, encoding, "range_grid", notes)


def by_trimesh(vertices, triangles, kind) -> bytes:
    import trimesh

    data = trimesh.Trimesh(vertices, triangles, process=False).export(file_type=kind)
    return data.encode() if isinstance(data, str) else data


def glb_with(change, keep_body=True) -> bytes:
    """The dome's GLB, after `change` has edited its JSON."""
    data = FILES["mesh.glb"]()
    size = struct.unpack_from("<I", data, 12)[0]
    gltf = json.loads(data[20 : 20 + size])
    change(gltf)
    text = json.dumps(gltf).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + data[20 + size :] * keep_body
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def one_of_each(depth, lens=LENS, scale=1.0, signs=(1, 1, 1), longest_mm=np.inf) -> dict:
    """File names, each with a function that gives its bytes: points from `depth` in mm, times `scale` and `signs`."""
    true = unprojected(depth, lens)
    grid, triangles = true * scale * np.array(signs), mesh_of(true, longest_mm)[1]
    cloud, (x, y, z) = cloud_of(grid), np.moveaxis(grid, -1, 0)
    return {
        "grid.abs": lambda: abs_text(grid),
        "grid.abs.gz": lambda: abs_gz(grid),
        "grid.npy": lambda: npy(grid),
        "grid-planes.npy": lambda: npy(np.moveaxis(grid, -1, 0).astype(">f4")),
        "grid.npz": lambda: npz(points=grid, colours=np.zeros(grid.shape)),
        "grid.tif": lambda: tiff(grid.astype("f4"), photometric="rgb"),
        "grid.mat": lambda: mat(X=x, Y=y, Z=z),
        "grid-struct.mat": lambda: mat(False, scan={"xyz": grid, "note": "left"}),
        "grid-73.mat": lambda: mat_73(X=x, Y=y, Z=z),
        "grid-ascii.pcd": lambda: pcd(grid, "ascii"),
        "grid.pcd": lambda: pcd(grid),
        "grid-compressed.pcd": lambda: pcd(grid, "binary_compressed"),
        "grid.ply": lambda: range_grid(grid),
        "grid-big.ply": lambda: range_grid(grid, "binary_big_endian"),
        "cloud.npy": lambda: npy(cloud),
        "cloud.pcd": lambda: pcd(cloud, size=8),
        "cloud.ply": lambda: ply(cloud),
        "cloud.xyz": lambda: lines(cloud).encode(),
        "cloud.csv": lambda: ("x,y,z\n" + lines(cloud, separator=",")).encode(),
        "mesh.ply": lambda: ply(cloud, triangles),
        "mesh-ascii.ply": lambda: ply(cloud, triangles, "ascii"),
        "mesh-big.ply": lambda: ply(cloud, triangles, "binary_big_endian", size=8),
        "mesh.mat": lambda: mat(vertices=cloud, faces=triangles + 1.0),
        "mesh.npz": lambda: npz(vertices=cloud, triangles=triangles),
        "mesh.obj": lambda: by_trimesh(cloud, triangles, "obj"),
        "mesh.stl": lambda: by_trimesh(cloud, triangles, "stl"),
        "mesh-ascii.stl": lambda: by_trimesh(cloud, triangles, "stl_ascii"),
        "mesh.glb": lambda: by_trimesh(cloud, triangles, "glb"),
    }


def depth_files(counts) -> dict:
    """The same for a depth image in tenths of a millimetre."""
    return {
        "depth.png": lambda: picture(counts),
        "depth.tif": lambda: picture(counts, "TIFF"),
        "depth-lzw.tiff": lambda: picture(counts, "TIFF", compression="tiff_lzw"),
        "depth-lzw-float.tif": lambda: picture(counts.astype("f4"), "TIFF", compression="tiff_lzw"),
        "depth-big.tif": lambda: tiff(counts, byteorder=">", compression="zlib", predictor=True, tile=(32, 32)),
        "depth-double.tif": lambda: tiff(counts.astype("f8")),
        "depth.npy": lambda: npy(np.asfortranarray(counts[..., None])),
        "depth.npz": lambda: npz(depth=counts),
        "depth.mat": lambda: mat(D=counts),
        "depth.csv": lambda: lines(counts, "%d", ",").encode(),
    }


DEPTH = dome()
GRID = unprojected(DEPTH / 10)
CLOUD, TRIANGLES = mesh_of(GRID)
FILES = one_of_each(DEPTH / 10) | depth_files(DEPTH)


def assert_same(points, expected, tolerance_mm=0.002):
    assert points.dtype == np.float32 and points.flags.c_contiguous and points.shape == expected.shape
    np.testing.assert_allclose(points, expected, rtol=0, atol=tolerance_mm)
