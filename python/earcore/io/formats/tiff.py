"""16-bit and float TIFF."""

import io
import zlib
from typing import Any, BinaryIO

import numpy as np
import tifffile

from earcore.errors import InvalidInput
from earcore.io.formats.arrays import raw_from_array
from earcore.io.limits import check_shape, check_unpacked, parsing
from earcore.io.raw import NOT_DEPTH, Raw

_PLAIN = (tifffile.COMPRESSION.NONE, tifffile.COMPRESSION.ADOBE_DEFLATE, tifffile.COMPRESSION.DEFLATE)


def _kind(page: Any) -> str:
    if page.photometric == tifffile.PHOTOMETRIC.PALETTE or (page.samplesperpixel > 1 and page.dtype.kind != "f"):
        return "colour"
    return "depth" if page.bitspersample > 8 else "grey"


def picture_kind(file: BinaryIO) -> str:
    """One of depth, grey and colour."""
    with parsing("a TIFF"), tifffile.TiffFile(file) as tiff:
        return _kind(tiff.pages[0])


def read_tiff(data: bytes) -> Raw:
    with parsing("a TIFF"), tifffile.TiffFile(io.BytesIO(data)) as tiff:
        page: Any = tiff.pages[0]
        if _kind(page) != "depth":
            raise InvalidInput(NOT_DEPTH)
        check_shape(page.shape)
        check_unpacked(page.nbytes)
        if tiff.pages.is_multipage and not tiff.pages[1].aspage().subfiletype:
            raise InvalidInput("it holds several images; save one a file")
        if page.tags.valueof("Orientation", 1) != 1:
            raise InvalidInput("its Orientation tag turns or mirrors it; save it with the first row at the top")
        pieces = list(zip(page.dataoffsets, page.databytecounts, strict=True))
        if len(pieces) < np.prod(page.chunked) or any(start + size > len(data) for start, size in pieces):
            raise InvalidInput("the TIFF is cut short")
        if page.compression in _PLAIN and page.predictor != tifffile.PREDICTOR.FLOATINGPOINT:
            if page.compression != tifffile.COMPRESSION.NONE:
                _check_unpacked_sizes(data, pieces, int(np.prod(page.chunks)) * page.dtype.itemsize)
            return raw_from_array("TIFF", page.asarray(maxworkers=1))
        return raw_from_array("TIFF", _by_libtiff(data, page))


def _check_unpacked_sizes(data: bytes, pieces: list[tuple[int, int]], piece_bytes: int) -> None:
    """tifffile unpacks a piece whole, however large it turns out to be."""
    check_unpacked(piece_bytes * len(pieces))
    for start, size in pieces:
        if len(zlib.decompressobj().decompress(data[start : start + size], piece_bytes + 1)) > piece_bytes:
            raise InvalidInput("it unpacks to more than its header states")


def _by_libtiff(data: bytes, page: Any) -> Any:
    """tifffile needs a further, large package for LZW, which is what OpenCV writes."""
    from PIL import Image

    if page.samplesperpixel > 1 or page.bitspersample > 32 or (page.parent.byteorder == ">" and page.dtype != "u2"):
        raise InvalidInput(f"its compression is not supported for {page.dtype} samples; save it with Deflate or none")
    return np.asarray(Image.open(io.BytesIO(data), formats=["TIFF"]))
