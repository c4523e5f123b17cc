"""OBJ, STL and GLB, by trimesh. It is given bytes alone, so a file cannot make it open another."""

import io
import json
import re
import struct
from typing import Any

import numpy as np
import trimesh
from numpy.typing import NDArray

from earcore.errors import InvalidInput
from earcore.io.limits import MAX_POINTS, MAX_TRIANGLES, check_count, check_unpacked, parsing
from earcore.io.raw import Raw
from earcore.io.text import decode
from earcore.io.units import stated_unit

_COMMENT_BYTES = 4096
_STL_HEADER = struct.Struct("<80xI")
_STL_TRIANGLE_BYTES = 50
_GLB_HEADER = struct.Struct("<4sIII4x")
_MAX_GLB_NODES = 10_000


def _load(data: bytes, kind: str) -> tuple[NDArray[Any], NDArray[Any]]:
    """Every part of the file as one mesh, each in its place."""
    with np.errstate(all="ignore"):
        scene: Any = trimesh.load_scene(io.BytesIO(data), kind, process=False, skip_materials=True, maintain_order=True)
        placed = [(matrix, scene.geometry[name]) for matrix, name in map(scene.graph.get, scene.graph.nodes_geometry)]
        placed = [(matrix, part) for matrix, part in placed if isinstance(part, trimesh.Trimesh | trimesh.PointCloud)]
        check_count(sum(len(part.vertices) for _, part in placed), limit=3 * MAX_POINTS)
        check_count(sum(len(getattr(part, "faces", ())) for _, part in placed), "triangles", MAX_TRIANGLES)
        vertices, triangles, count = [np.empty((0, 3))], [np.empty((0, 3), np.int64)], 0
        for matrix, part in placed:
            vertices.append(np.asarray(part.vertices) @ matrix[:3, :3].T + matrix[:3, 3])
            faces = np.asarray(getattr(part, "faces", ()), np.int64).reshape(-1, 3) + count
            triangles.append(faces[:, ::-1] if np.linalg.det(matrix) < 0 else faces)
            count += len(part.vertices)
    return np.concatenate(vertices), np.concatenate(triangles)


def read_obj(data: bytes) -> Raw:
    text = decode(data, "replace").replace("\r\n", "\n").replace("\r", "\n")
    unit_mm = stated_unit("\n".join(re.findall(r"^#.*", text[:_COMMENT_BYTES], re.MULTILINE)))
    check_count(text.count("\nv"), "lines of vertex data", 3 * MAX_POINTS)
    # Only the geometry goes to trimesh, which would split vertices at texture seams and repeat them for each material.
    text = re.sub(r"#.*|/\S*", "", text).replace("\\\n", " ").replace("\t", " ").replace(",", ".")
    lines = re.findall(r"^ *([vf] .*)", text, re.MULTILINE)
    if lines and len(lines[-1].split()) < 4:
        raise InvalidInput("it is cut short: its last line is not whole")
    with parsing("an OBJ file"):
        vertices, triangles = _load(
            "\n".join(_with_absolute_indices(lines, " -" in text.partition("\nf ")[2])).encode(), "obj"
        )
    return Raw("OBJ", vertices, triangles=triangles, unit_mm=unit_mm)


def _with_absolute_indices(lines: list[str], may_be_relative: bool) -> list[str]:
    """A negative index counts back from the latest vertex, where trimesh counts back from the file's last."""
    count = 0
    for number, line in enumerate(lines if may_be_relative else ()):
        if line[0] == "v":
            count += 1
        elif "-" in line:
            lines[number] = "f " + " ".join(str(i + count + 1 if i < 0 else i) for i in map(int, line.split()[1:]))
    return lines


def read_stl(data: bytes) -> Raw:
    count = _STL_HEADER.unpack_from(data)[0] if len(data) >= _STL_HEADER.size else 0
    size = _STL_HEADER.size + count * _STL_TRIANGLE_BYTES
    unit_mm = stated_unit(data[:80].decode("latin-1"))
    if count and size <= len(data) and not data[size:].strip(b"\0 \r\n"):
        data = data[:size]
    elif re.match(rb"(\xef\xbb\xbf)?\s*solid", data[:80], re.IGNORECASE) and b"endsolid" in data[-1024:].lower():
        data = data.decode("ascii", "ignore").replace(",", ".").encode()
    else:
        raise InvalidInput("it is cut short or not an STL file: its size does not fit its count of triangles")
    with parsing("an STL file"):
        vertices, faces = _load(data, "stl")
        corners = vertices[faces.ravel()]
    # STL repeats a vertex for each triangle that meets there.
    rows = np.ascontiguousarray(corners + 0.0).view("V24").ravel()
    _, first, triangles = np.unique(rows, return_index=True, return_inverse=True)
    return Raw("STL", corners[first], triangles=triangles.reshape(-1, 3), unit_mm=unit_mm)


def read_glb(data: bytes) -> Raw:
    with parsing("a GLB file"):
        magic, _, size, json_size = _GLB_HEADER.unpack_from(data)
        if magic != b"glTF" or size != len(data):
            raise InvalidInput("it is cut short or not a GLB file")
        _check_gltf(json.loads(data[_GLB_HEADER.size :][:json_size]), size)
        vertices, triangles = _load(data, "glb")
    # glTF prescribes metres, but exporters write whatever unit they were given.
    return Raw("GLB", vertices, triangles=triangles)


def _check_gltf(gltf: dict[str, Any], size: int) -> None:
    """What trimesh would read as zeros or leave out, and what would have it allocate more than the file holds."""
    for extension in gltf.get("extensionsRequired", ()):
        if re.search("draco|meshopt|quantization", extension):
            raise InvalidInput(f"its meshes are packed with {extension[:40]!r}; export it without compression")
    if any(not buffer.get("uri", "data:").startswith("data:") for buffer in gltf.get("buffers", ())):
        raise InvalidInput("it refers to data in other files; export it as one GLB")
    accessors, views = gltf.get("accessors", []), gltf.get("bufferViews", [])
    check_count(len(gltf.get("nodes", ())), "nodes", _MAX_GLB_NODES)
    check_count(max((accessor["count"] for accessor in accessors), default=0), "values in one array", 3 * MAX_TRIANGLES)
    check_unpacked(sum(view["byteLength"] for view in views))
    check_unpacked(sum(abs(accessor["count"]) for accessor in accessors) * 4)
    if any(not 0 <= accessor["count"] <= size for accessor in accessors):
        raise InvalidInput("it states more data than it holds")
    for primitive in (primitive for mesh in gltf.get("meshes", ()) for primitive in mesh["primitives"]):
        positions = accessors[primitive["attributes"]["POSITION"]]
        if "bufferView" not in positions or "sparse" in positions:
            raise InvalidInput("its vertices are not stored plainly; export it without compression")
