"""16-bit PNG. The core decodes it, since Pillow skips the checksums and would pass a damaged file as depth."""

import struct
from typing import BinaryIO

from earcore._core import io as core
from earcore.errors import InvalidInput
from earcore.io.limits import MAX_POINTS, check_count
from earcore.io.raw import NOT_DEPTH, Raw

_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
_HEADER = struct.Struct(f">{len(_START)}xIIBB")


def _header(data: bytes) -> tuple[int, str]:
    if not data.startswith(_START) or len(data) < _HEADER.size:
        raise InvalidInput(NOT_DEPTH if data.startswith(b"\xff\xd8") else "it is not a PNG file, or is cut short")
    width, height, bits, colour_type = _HEADER.unpack_from(data)
    return width * height, "colour" if colour_type else "depth" if bits == 16 else "grey"


def picture_kind(file: BinaryIO) -> str:
    """One of depth, grey and colour."""
    return _header(file.read(_HEADER.size))[1]


def read_png(data: bytes) -> Raw:
    pixels, kind = _header(data)
    if kind != "depth":
        raise InvalidInput(NOT_DEPTH)
    check_count(pixels, "pixels")
    return Raw("PNG", core.decode_depth_png(data, MAX_POINTS), is_image=True)
