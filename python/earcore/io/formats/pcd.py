"""The Point Cloud Library's files."""

import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earcore._core import io as core
from earcore.errors import InvalidInput
from earcore.io.formats.header import check_ended, split_header, whole_number
from earcore.io.limits import check_count, check_unpacked
from earcore.io.raw import Raw
from earcore.io.units import stated_unit

_TYPES = dict(zip("I1 U1 I2 U2 I4 U4 I8 U8 F4 F8".split(), "bBhHiIqQfd", strict=True))  # noqa: SIM905
_MAX_VALUES_A_POINT = 10_000
_PADDING = b"\0 \t\r\n"  # PCL pads binary files to a whole page.

Field = tuple[str, str, int]


def read_pcd(data: bytes) -> Raw:
    lines, offset = split_header(data, rb"(?i:DATA)[ \t]+\w+", "PCD")
    header = {words[0].upper(): words[1:] for words in lines if words[1:]}
    fields, (height, width) = _fields(header), _shape(header)
    encoding = header["DATA"][0].lower()
    if encoding == "binary_compressed":
        xyz = _compressed_points(data, offset, fields, height * width)
    elif encoding in ("ascii", "binary"):
        columns = [(kind, "-", name in ("x", "y", "z")) for name, kind, count in fields for _ in range(count)]
        values, _, _, end = core.read_records(
            data, offset, "text" if encoding == "ascii" else "<", columns, height * width, 0
        )
        check_ended(data, end, _PADDING)
        order = [name for name, _, _ in fields if name in ("x", "y", "z")]
        xyz = values.reshape(-1, 3)[:, [order.index(axis) for axis in "xyz"]]
        if encoding == "binary" and all(kind == "f" for kind, _, wanted in columns if wanted):
            xyz = xyz.astype(np.float32)
    else:
        raise InvalidInput(f"unknown PCD encoding {encoding[:24]!r}")
    comments = "\n".join(" ".join(words) for words in lines if words[0].startswith("#"))
    return Raw(f"PCD ({encoding})", xyz.reshape(height, width, 3), unit_mm=stated_unit(comments), usual_unit_mm=1000)


def _fields(header: dict[str, list[str]]) -> list[Field]:
    names = [name.lower() for name in header.get("FIELDS", header.get("COLUMNS", []))]
    columns = [header.get(key, [usual] * len(names)) for key, usual in (("TYPE", "F"), ("SIZE", "4"), ("COUNT", "1"))]
    if any(len(column) != len(names) for column in columns):
        raise InvalidInput("its FIELDS, SIZE, TYPE and COUNT lines differ in length")
    fields = []
    for name, kind, size, count in zip(names, *columns, strict=True):
        if kind.upper() + size not in _TYPES:
            raise InvalidInput(f"the field {name[:24]!r} has an unknown type")
        fields.append((name, _TYPES[kind.upper() + size], whole_number(count)))
    if sorted((name, count) for name, _, count in fields if name in ("x", "y", "z")) != [("x", 1), ("y", 1), ("z", 1)]:
        raise InvalidInput("it needs the fields x, y and z, once each")
    check_count(sum(count for _, _, count in fields), "values a point", _MAX_VALUES_A_POINT)
    return fields


def _shape(header: dict[str, list[str]]) -> tuple[int, int]:
    stated = {key: whole_number(header[key][0]) for key in ("WIDTH", "HEIGHT", "POINTS") if key in header}
    height, width = stated.get("HEIGHT", 1), stated.get("WIDTH", stated.get("POINTS", 0))
    if stated.get("POINTS", height * width) != height * width:
        raise InvalidInput(f"its header states {stated['POINTS']:,} points, but a size of {width} × {height}")
    check_count(max(height * width, height, width))
    return height, width


def _compressed_points(data: bytes, offset: int, fields: list[Field], count: int) -> NDArray[Any]:
    """Unpacked, the data holds one field after another, without the padding fields."""
    if len(data) < offset + 8:
        raise InvalidInput("it is cut short")
    packed_size, size = struct.unpack_from("<II", data, offset)
    check_unpacked(size)
    for stored in ([field for field in fields if field[0] != "_"], fields):
        sizes = [count * repeats * struct.calcsize("<" + kind) for _, kind, repeats in stored]
        if sum(sizes) == size:
            unpacked = core.unpack_lzf(data, offset + 8, packed_size, size)
            starts = {name: (kind, sum(sizes[:index])) for index, (name, kind, _) in enumerate(stored)}
            return np.column_stack(
                [np.frombuffer(unpacked, "<" + starts[axis][0], count, starts[axis][1]) for axis in "xyz"]
            )
    raise InvalidInput("the size of its compressed data does not fit its header")
