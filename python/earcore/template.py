"""What is kept of an ear, and its form as bytes."""

import math
import struct
import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earcore.ear import Side
from earcore.errors import InvalidInput
from earcore.surface import Surface

FORMAT_VERSION = 1
_MAGIC = b"EART"
_PREFIX = struct.Struct("<4sH")
# Side, feature type, lengths of the method's name and of the fingerprint, rows, columns, feature count, quality,
# pitch and spacing. Then come the cells, the features, the two strings, and a CRC-32 of all before it.
_HEADER = struct.Struct("<4BHHI3d")
_CHECKSUM = struct.Struct("<I")
_SIDES: tuple[Side | None, ...] = (None, "left", "right")
_FEATURE_TYPES = (np.dtype("i1"), np.dtype("<f4"))
_CELL_TYPE = np.dtype("<u2")


@dataclass(frozen=True, eq=False)
class Template:
    method: str
    fingerprint: str
    """Of the model that computed `features`. Under another model they are recomputed from `surface`."""
    side: Side | None
    quality: float
    surface: Surface = field(repr=False)
    features: NDArray[Any] = field(repr=False)
    """One dimension, int8 or float32, of a length fixed by the method and its model."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Template) and self.to_bytes() == other.to_bytes()

    def __hash__(self) -> int:
        return hash(self.to_bytes())

    def to_bytes(self) -> bytes:
        """Every later release reads these bytes, on any platform."""
        method, fingerprint, surface = self.method.encode(), self.fingerprint.encode(), self.surface
        header = _HEADER.pack(
            _SIDES.index(self.side),
            _FEATURE_TYPES.index(self.features.dtype),
            len(method),
            len(fingerprint),
            *surface.cells.shape,
            self.features.size,
            self.quality,
            surface.pitch_mm,
            surface.spacing_mm,
        )
        arrays = surface.cells.astype(_CELL_TYPE, copy=False).tobytes() + self.features.tobytes()
        body = _PREFIX.pack(_MAGIC, FORMAT_VERSION) + header + arrays + method + fingerprint
        return body + _CHECKSUM.pack(zlib.crc32(body))

    @classmethod
    def from_bytes(cls, data: bytes | bytearray | memoryview) -> "Template":
        if not isinstance(data, bytes | bytearray | memoryview):
            raise InvalidInput(f"expected a template's bytes, not {type(data).__name__}")
        data = bytes(data)
        if len(data) < _PREFIX.size or not data.startswith(_MAGIC):
            raise InvalidInput("these bytes are not an earcore template")
        _, version = _PREFIX.unpack_from(data)
        if version > FORMAT_VERSION:
            raise InvalidInput(f"the template was written by a newer earcore (template format {version})")
        body = data[: -_CHECKSUM.size]
        if _CHECKSUM.pack(zlib.crc32(body)) != data[len(body) :]:
            raise InvalidInput("the template is damaged or cut short: its checksum is wrong")
        try:
            return cls._unpack(body)
        except (ValueError, IndexError, struct.error) as error:
            raise InvalidInput(f"the template is malformed: {error}") from error

    @classmethod
    def _unpack(cls, body: bytes) -> "Template":
        side, kind, method_size, fingerprint_size, rows, columns, count, quality, pitch_mm, spacing_mm = (
            _HEADER.unpack_from(body, _PREFIX.size)
        )
        start = _PREFIX.size + _HEADER.size
        cells = np.frombuffer(body, _CELL_TYPE, rows * columns, start).reshape(rows, columns)
        features = np.frombuffer(body, _FEATURE_TYPES[kind], count, start + cells.nbytes).copy()  # aligned
        text = body[start + cells.nbytes + features.nbytes :]
        if len(text) != method_size + fingerprint_size:
            raise ValueError("its length is not the one that it states")
        if not math.isfinite(quality + pitch_mm + spacing_mm) or pitch_mm <= 0 or not np.isfinite(features).all():
            raise ValueError("it holds a number that is out of range")
        method, fingerprint = text[:method_size].decode(), text[method_size:].decode()
        return cls(method, fingerprint, _SIDES[side], quality, Surface(cells, pitch_mm, spacing_mm), features)
