"""PLY: points, meshes and Stanford's range grids."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from earcore._core import io as core
from earcore.errors import InvalidInput
from earcore.io.formats.header import check_ended, split_header, whole_number
from earcore.io.limits import MAX_POINTS, MAX_TRIANGLES, check_count
from earcore.io.raw import Raw, fan_triangles
from earcore.io.units import stated_unit

_ENCODINGS = {"ascii": "text", "binary_little_endian": "<", "binary_big_endian": ">"}
_TYPE_NAMES = {
    "b": "char int8",
    "B": "uchar uint8",
    "h": "short int16",
    "H": "ushort uint16",
    "i": "int int32",
    "I": "uint uint32",
    "q": "int64",
    "Q": "uint64",
    "f": "float float32",
    "d": "double float64",
}
_TYPES = {name: code for code, names in _TYPE_NAMES.items() for name in names.split()}
_INDICES = ("vertex_indices", "vertex_index")
_WANTED = {"vertex": ("x", "y", "z"), "face": _INDICES, "range_grid": _INDICES, "camera": ("viewportx", "viewporty")}


class _Property(NamedTuple):
    name: str
    type: str
    length_type: str


class _Element(NamedTuple):
    name: str
    size: int
    properties: list[_Property]


class _Table(NamedTuple):
    columns: dict[str, NDArray[Any]]
    list_lengths: NDArray[np.int32]
    list_items: NDArray[np.int32]


def read_ply(data: bytes) -> Raw:
    lines, offset = split_header(data, rb"end_header", "PLY")
    encoding = next((words[1] for words in lines if words[0] == "format" and words[1:]), "")
    if lines[0][0].lower() != "ply" or encoding not in _ENCODINGS:
        raise InvalidInput("a PLY file starts with the lines 'ply' and 'format ascii 1.0' or 'format binary_...'")
    tables = {}
    for element in _elements(lines):
        tables[element.name], offset = _read_table(data, offset, _ENCODINGS[encoding], element)
    check_ended(data, offset, b"\0 \t\r\n")
    if "vertex" not in tables or len(tables["vertex"].columns) != 3:
        raise InvalidInput("it has no vertex element with the properties x, y and z")

    xyz = np.column_stack([tables["vertex"].columns[axis] for axis in "xyz"])
    kind = f"PLY ({encoding})"
    unit_mm = stated_unit("\n".join(" ".join(words) for words in lines if words[0] in ("comment", "obj_info")))
    shape = _grid_shape(lines, tables)
    if "range_grid" in tables:
        grid = _range_grid(xyz, tables["range_grid"], shape)
        return Raw(kind, grid, unit_mm=unit_mm, usual_axes="right,up,towards", usually_bottom_up=True)
    if "face" in tables and len(tables["face"].list_items):
        return Raw(kind, xyz, triangles=fan_triangles(*tables["face"][1:]), unit_mm=unit_mm)
    return Raw(kind, xyz.reshape(*shape, 3) if shape[0] * shape[1] == len(xyz) > 0 else xyz, unit_mm=unit_mm)


def _elements(lines: list[list[str]]) -> list[_Element]:
    elements: list[_Element] = []
    for words in lines:
        match words:
            case ["element", name, size]:
                elements.append(_Element(name.lower(), whole_number(size), []))
                check_count(
                    elements[-1].size, f"{name[:24]!r} entries", MAX_TRIANGLES if name == "face" else MAX_POINTS
                )
            case ["property", "list", length, item, name] if elements and length in _TYPES and item in _TYPES:
                elements[-1].properties.append(_Property(name.lower(), _TYPES[item], _TYPES[length]))
            case ["property", kind, name] if elements and kind in _TYPES:
                elements[-1].properties.append(_Property(name.lower(), _TYPES[kind], "-"))
            case ["element" | "property", *_]:
                raise InvalidInput(f"its header has a line that PLY does not allow: {' '.join(words)[:60]!r}")
    return elements


def _read_table(data: bytes, offset: int, encoding: str, element: _Element) -> tuple[_Table, int]:
    names = _WANTED.get(element.name, ())
    fields = [
        (p.type, p.length_type, p.name in names and (p.length_type != "-") == (names is _INDICES))
        for p in element.properties
    ]
    wanted = [p for p, field in zip(element.properties, fields, strict=True) if field[2]]
    if len(wanted) > (1 if names is _INDICES else len({p.name for p in wanted})):
        raise InvalidInput(f"its {element.name} element lists a property twice")
    values, lengths, items, offset = core.read_records(data, offset, encoding, fields, element.size, 3 * MAX_TRIANGLES)
    with np.errstate(all="ignore"):
        # Kept at the file's precision, which tells how far from the origin its points can be trusted.
        columns = {
            p.name: values[index :: len(wanted)].astype(
                "f" if p.type == "f" and encoding != "text" else "d", copy=False
            )
            for index, p in enumerate(wanted)
        }
    return _Table(columns, lengths, items), offset


def _grid_shape(lines: list[list[str]], tables: dict[str, _Table]) -> tuple[int, int]:
    """Stanford's files state it in the header, and PCL's in a camera element."""
    stated = {words[1]: words[2] for words in lines if words[0] == "obj_info" and len(words) == 3}
    if "num_rows" in stated and "num_cols" in stated:
        return whole_number(stated["num_rows"]), whole_number(stated["num_cols"])
    camera = tables["camera"].columns if "camera" in tables else {}
    rows, columns = (camera.get(name, np.empty(0)) for name in ("viewporty", "viewportx"))
    if len(rows) == len(columns) == 1 and 0 < rows[0] <= MAX_POINTS and 0 < columns[0] <= MAX_POINTS:
        return int(rows[0]), int(columns[0])
    return 0, 0


def _range_grid(xyz: NDArray[Any], cells: _Table, shape: tuple[int, int]) -> NDArray[Any]:
    _, lengths, items = cells
    if not 0 < len(lengths) == shape[0] * shape[1]:
        raise InvalidInput("its range_grid does not have the num_rows × num_cols cells that its header must state")
    if len(items) and items.max() >= len(xyz):
        raise InvalidInput(f"its range_grid names a vertex that is not among the {len(xyz):,}")
    grid = np.full((len(lengths), 3), np.nan, xyz.dtype)
    grid[lengths > 0] = xyz[items[(np.cumsum(lengths) - lengths)[lengths > 0]]]
    return grid.reshape(*shape, 3)
