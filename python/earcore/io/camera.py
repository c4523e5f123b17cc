"""Files that describe a depth camera: Open3D's and RealSense's JSON, and a matrix as text."""

import json
import math
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from earcore.errors import InvalidInput
from earcore.io.limits import MAX_HEADER_BYTES, blaming, parsing, read_file
from earcore.io.raw import Camera, as_intrinsics
from earcore.io.text import decimal_mark, decode, is_number, parse_number
from earcore.io.units import unit_in_mm
from earcore.scan import Intrinsics

_SHARED_NAMES = (
    *("camera.json", "CAMERA.JSON", "intrinsics.json", "intrinsic.json", "camera_intrinsic.json"),
    *("camera-intrinsics.txt", "intrinsics.txt", "camera.txt"),
)
_MATRIX_KEYS = ("intrinsicmatrix", "cameramatrix", "intrinsics", "k", "camk")
_NESTS = ("depth", "depthintrinsics", "depthcamera", "intrinsics", "intrinsic", "camera")

Fields = dict[str, Any]
Shape = tuple[int, ...]


def find_camera(image: Path, shape: Shape | None) -> Camera:
    """From the first file beside the image that describes a camera. A unit in an earlier one still counts."""
    nearer = Camera()
    for name in (f"{image.stem}.json", f"{image.stem}.JSON", *_SHARED_NAMES):
        if (path := image.with_name(name)).exists():
            camera = read_camera(path, shape)
            if nearer.has_unit:
                camera = camera.with_unit_of(nearer)
            if camera.has_geometry:
                return camera
            nearer = camera
    return nearer


def read_camera(path: Path, shape: Shape | None) -> Camera:
    """`shape` is that of the image which the camera must fit."""
    with blaming(path):
        return _parse_camera(read_file(path, 16 * MAX_HEADER_BYTES), path.name, shape)


@lru_cache(maxsize=2)  # A folder's scans share their camera, and parsing it holds up the other threads.
def _parse_camera(data: bytes, name: str, shape: Shape | None) -> Camera:
    text = decode(data, "replace")
    if not name.lower().endswith(".json") and not text.lstrip().startswith("{"):
        return camera_from_fields({"k": _matrix_in(text[:MAX_HEADER_BYTES])}, shape, name)
    with parsing("valid JSON"):
        fields = json.loads(text)
    if isinstance(fields, list):
        fields = {"k": fields} if fields and isinstance(fields[0], list | int | float) else {}
    return camera_from_fields(fields if isinstance(fields, dict) else {}, shape, name)


def camera_from_fields(fields: Fields, shape: Shape | None, source: str) -> Camera:
    fields = _flattened(fields, shape)
    intrinsics = _intrinsics(fields)
    if intrinsics and shape:
        _check_fit(intrinsics, _size(fields), shape)
    mm_per_count = None
    if key := next((key for key in ("depthscale", "depthunits", "depthunit") if key in fields), None):
        # Open3D's is in counts a metre and RealSense's in metres a count: each is the other's reciprocal.
        scale = _number(fields, key)
        if scale <= 0:
            raise InvalidInput(f"the depth scale must be above 0, not {scale:g}")
        mm_per_count = unit_in_mm(float(f"{1000 * min(scale, 1 / scale):.6g}"))
    stated = fields.get("unit", fields.get("units"))
    pixel_mm = _number(fields, "pixelsize") if "pixelsize" in fields and not intrinsics else None
    unit_mm = unit_in_mm(stated) if stated is not None and mm_per_count is None else None
    return Camera(intrinsics, pixel_mm, unit_mm, mm_per_count, source, source)


def _flattened(fields: Fields, shape: Shape | None, nesting: int = 0) -> Fields:
    flat = {re.sub(r"[\s_-]", "", key).lower(): value for key, value in fields.items() if value is not None}
    nest = next((key for key in _NESTS if isinstance(flat.get(key), dict)), None)
    if nest and nesting < 3:
        flat |= _flattened(flat.pop(nest), shape, nesting + 1)
    # RealSense Viewer's calibration table has a "rectified.N." entry for each resolution.
    modes = [key.removesuffix("fx") for key in flat if re.fullmatch(r"rectified\.\d+\.fx", key)]
    for mode in modes if shape else ():
        entry = {key: flat.get(mode + key) for key in ("fx", "fy", "ppx", "ppy", "width", "height")}
        if _size(entry) == shape:
            return flat | entry
    return flat


def _number(fields: Fields, key: str) -> float:
    value = fields.get(key)
    if isinstance(value, str):
        value = parse_number(value, decimal_mark([value]))
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e12:
        raise InvalidInput(f"{key} must be a number, not {str(fields.get(key))[:40]!r}")
    return float(value)


def _size(fields: Fields) -> tuple[float, float] | None:
    return (_number(fields, "height"), _number(fields, "width")) if {"height", "width"} <= fields.keys() else None


def _intrinsics(fields: Fields) -> Intrinsics | None:
    if "fx" in fields:
        keys = ("fx", "fy", "ppx", "ppy") if "ppx" in fields else ("fx", "fy", "cx", "cy")
        return Intrinsics(*(_number(fields, key) for key in keys))
    for key in _MATRIX_KEYS:
        if key in fields:
            matrix = fields[key].get("data") if isinstance(fields[key], dict) else fields[key]  # OpenCV's form
            if isinstance(matrix, list) and not any(isinstance(cell, list) for cell in matrix):
                matrix = [_number({"each matrix entry": cell}, "each matrix entry") for cell in matrix]
            return as_intrinsics(matrix)
    return None


def _check_fit(lens: Intrinsics, size: tuple[float, float] | None, shape: Shape) -> None:
    height, width = shape[:2]
    across, down = lens.cx / width, lens.cy / height
    if size is None and not 0.4 < across < 0.6 and math.isclose(across, down, rel_tol=0.06):
        raise InvalidInput(
            f"its centre, {lens.cx:g}, {lens.cy:g}, suits another resolution than the image's {width} × {height}; "
            "if the image is a crop, state its width and height in JSON"
        )
    if size is not None and size != (height, width):
        raise InvalidInput(f"it describes images of {size[1]:g} × {size[0]:g}, but this one is {width} × {height}")


def _matrix_in(text: str) -> list[float]:
    """The numbers on the lines that hold nothing else, however they are bracketed and separated."""
    lines = [re.sub(r"^\s*\w+\s*[=:]|array|[][()\"]", " ", line.partition("#")[0]) for line in text.splitlines()[:1000]]
    for separators in (r"[\s;|]+", r"[\s;|,]+"):
        rows = [re.split(separators, line.strip(" \t;|,")) for line in lines]
        cells = [cell for row in rows if len(row) >= 3 and all(map(is_number, row)) for cell in row]
        if len(cells) in (4, 9, 12, 16):
            mark = decimal_mark(cells)
            return [parse_number(cell, mark) or 0.0 for cell in cells]
    raise InvalidInput("expected a 3 × 3 camera matrix, one row a line, or fx fy cx cy on one line")
