"""MATLAB's files. Versions 5 to 7 are read here, since scipy.io.loadmat can crash the process on a damaged one."""

import io
import math
import struct
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from earcore.errors import InvalidInput
from earcore.io.formats.arrays import MAX_ARRAYS, Arrays, raw_from_arrays
from earcore.io.limits import check_count, check_shape, check_unpacked, parsing
from earcore.io.raw import Raw

_HEADER_BYTES = 128
_MATRIX, _COMPRESSED = 14, 15
_STRUCT, _CHAR, _OBJECT = 2, 4, 17
_COMPLEX = 0x800
_STORED_TYPES = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8"}
_STORED_TYPES |= {16: "u1", 17: "u2", 18: "u4"}  # text
_CLASS_TYPES = dict(enumerate(("f8", "f4", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"), start=6))


def read_mat(data: bytes) -> Raw:
    order = {b"IM": "<", b"MI": ">"}.get(data[_HEADER_BYTES - 2 : _HEADER_BYTES])
    if order is None:
        raise InvalidInput("it is not a MATLAB file of version 5 or later; save it with -v7")
    with parsing("a MATLAB file"):
        (version,) = struct.unpack_from(f"{order}H", data, _HEADER_BYTES - 4)
        arrays = _hdf5_arrays(data) if version == 0x200 else _Variables(order).read(memoryview(data)[_HEADER_BYTES:])
        return raw_from_arrays("MATLAB", arrays, first_vertex=1)


def _text(codes: Any) -> Any:
    return np.array("".join(map(chr, codes.ravel()[:100])))


class _Variables:
    """Real arrays and text, at the top or in a struct, by name."""

    def __init__(self, order: str) -> None:
        self._order = order
        self._arrays: Arrays = {}
        self._count = self._bytes = 0

    def read(self, data: memoryview) -> Arrays:
        for kind, body in self._elements(data):
            if kind == _COMPRESSED:
                kind, body = next(self._elements(self._unpacked(body)))
            if kind != _MATRIX:
                raise InvalidInput("it is damaged: it holds something other than variables")
            self._add(body, None)
        return self._arrays

    def _elements(self, data: memoryview) -> Iterator[tuple[int, memoryview]]:
        while data:
            kind, size = struct.unpack_from(f"{self._order}II", data)
            start, end = 8, 8 + size + (0 if kind == _COMPRESSED else -size % 8)
            if kind >> 16:  # Up to four bytes share a word with their tag.
                kind, size, start, end = kind & 0xFFFF, kind >> 16, 4, 8
            if start + size > min(len(data), end):
                raise InvalidInput("it is cut short or damaged: a variable runs past the end")
            yield kind, data[start : start + size]
            data = data[end:]

    def _unpacked(self, packed: memoryview) -> memoryview:
        start = zlib.decompressobj().decompress(packed[: 1 << 16], 256)
        size = 8 + struct.unpack_from(f"{self._order}II", start)[1]
        self._bytes += size
        check_unpacked(self._bytes)
        check_shape(self._start_of_matrix(self._elements(memoryview(start)[8:]))[1])
        inflater = zlib.decompressobj()
        data = inflater.decompress(packed, size + 8)
        if not inflater.eof:
            raise InvalidInput("the compressed data is damaged or cut short")
        return memoryview(data)

    def _numbers(self, element: tuple[int, memoryview]) -> Any:
        return np.frombuffer(element[1], self._order + _STORED_TYPES[element[0]])

    def _start_of_matrix(self, parts: Iterator[tuple[int, memoryview]]) -> tuple[int, list[int]]:
        flags, second = (self._numbers(next(parts)) for _ in range(2))
        return int(flags[0]), [] if flags[0] & 0xFF == _OBJECT else second[:8].tolist()

    def _add(self, matrix: memoryview, field: str | None) -> None:
        self._count += 1
        check_count(self._count, "variables", MAX_ARRAYS)
        if not matrix:
            return
        parts = self._elements(matrix)
        flags, shape = self._start_of_matrix(parts)
        name, matlab_class = bytes(next(parts)[1]).decode("latin-1"), flags & 0xFF
        name = field or name
        if matlab_class == _STRUCT and math.prod(shape) == 1:
            width, names = int(self._numbers(next(parts))[0]), bytes(next(parts)[1])
            for start, (_, member) in zip(range(0, len(names), width), parts, strict=True):
                self._add(member, names[start : start + width].partition(b"\0")[0].decode("latin-1"))
        elif matlab_class == _CHAR:
            _keep(self._arrays, name, _text(self._numbers(next(parts))))
        elif matlab_class in _CLASS_TYPES and name and not flags & _COMPLEX:
            check_shape(shape)
            stored = self._numbers(next(parts)).reshape(shape, order="F")
            self._bytes += stored.size * (np.dtype(_CLASS_TYPES[matlab_class]).itemsize - stored.itemsize)
            check_unpacked(self._bytes)
            _keep(self._arrays, name, stored.astype(_CLASS_TYPES[matlab_class], copy=False))


def _keep(arrays: Arrays, name: str, array: Any) -> None:
    if name in arrays and array.size > 1:
        raise InvalidInput(f"it holds two arrays named {name!r}; save one scan a file")
    arrays[name] = array


def _hdf5_arrays(data: bytes) -> Arrays:
    import h5py  # type: ignore[import-untyped]

    arrays: Arrays = {}
    with h5py.File(io.BytesIO(data), "r") as file:
        names: list[str] = []
        file.visit(names.append)  # This follows no link to another file.
        check_count(len(names), "variables", MAX_ARRAYS)
        items = {name: file[name] for name in names if not name.startswith("#")}
        items = {
            name: item for name, item in items.items() if isinstance(item, h5py.Dataset) and item.dtype.kind in "iuf"
        }
        check_unpacked(sum(item.nbytes for item in items.values()))
        for name, item in items.items():
            if item.external or item.is_virtual:
                raise InvalidInput("it refers to data in other files")
            check_shape(item.shape)
            values = np.asarray(item[()]).T
            is_text = item.attrs.get("MATLAB_class") == b"char"
            _keep(arrays, name.rpartition("/")[2], _text(values) if is_text else values)
    return arrays
