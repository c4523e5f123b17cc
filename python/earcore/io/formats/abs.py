"""The Minolta range images of the University of Notre Dame's collections."""

import re
import zlib

from earcore._core import io as core
from earcore.errors import InvalidInput
from earcore.io.limits import MAX_BYTES, check_count, parsing
from earcore.io.raw import Raw

_HEADER = rb"(?:\xef\xbb\xbf)?\s*(\d{1,12})\s*rows\s+(\d{1,12})\s*columns\s+pixels\s*\(\s*flag\s+x\s+y\s+z\s*\)\s*:?"
_HEADER_BYTES = 256
_MOST_BYTES_A_PIXEL = 4 * 32
_FEWEST_BYTES_A_PIXEL = 4 * 2
_BEST_DEFLATE_RATIO = 1032


def read_abs(data: bytes) -> Raw:
    packed = data.startswith(b"\x1f\x8b")  # Browsers unpack a download and keep its name.
    with parsing("gzip"):
        start = zlib.decompressobj(31).decompress(data[: 1 << 16], _HEADER_BYTES) if packed else data[:_HEADER_BYTES]
    header = re.match(_HEADER, start, re.IGNORECASE)
    if header is None:
        raise InvalidInput("an .abs file starts with the lines 'N rows', 'N columns' and 'pixels (flag X Y Z):'")
    rows, columns = int(header[1]), int(header[2])
    check_count(max(rows * columns, rows, columns), "pixels")
    if rows * columns * _FEWEST_BYTES_A_PIXEL > len(data) * (_BEST_DEFLATE_RATIO if packed else 1):
        raise InvalidInput(f"it is cut short: it is too small for the {columns} × {rows} pixels that its header states")
    gunzip_limit = min(MAX_BYTES, 16 * _HEADER_BYTES + rows * columns * _MOST_BYTES_A_PIXEL) if packed else None
    xyz = core.parse_abs(data, header.end(), rows, columns, gunzip_limit)
    return Raw(".abs", xyz, usual_unit_mm=1, usual_axes="right,up,towards")
