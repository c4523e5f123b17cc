"""One file to one scan."""

import os
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from numpy.typing import ArrayLike

from earcore.errors import InvalidInput
from earcore.io.camera import find_camera, read_camera
from earcore.io.formats import PHOTO_SUFFIXES, READERS, scan_suffix
from earcore.io.images import scan_from_image
from earcore.io.limits import blaming, read_file
from earcore.io.points import scan_from_points
from earcore.io.raw import NOT_DEPTH, Camera, Raw, as_intrinsics
from earcore.scan import Intrinsics, Scan, Unit

IntrinsicsLike = Intrinsics | ArrayLike | os.PathLike[str]


def read_scan(
    path: str | os.PathLike[str],
    unit: Unit | None = None,
    intrinsics: IntrinsicsLike | None = None,
    *,
    pixel_size: float | None = None,
    axes: str | None = None,
) -> Scan:
    """Reads a scan in any of the formats of docs/formats.md. `Scan.reading` says how it was understood.

    unit: for a file that states none: "mm", "cm", "m", or the length of one count, such as "0.25mm".
    intrinsics: a depth image's camera, as `Intrinsics`, a 3 × 3 matrix or a file's path.
    pixel_size: marks an image as an orthographic height map, with this many millimetres a pixel.
    axes: where the file's x, y and z point as the camera sees them, such as "right,up,towards".
    """
    file = Path(path)
    with blaming(file):
        data = read_file(file)
        suffix = scan_suffix(file.name)
        if suffix is None:
            known = f"unknown kind of file; earcore reads {' '.join(READERS)}"
            raise InvalidInput(NOT_DEPTH if file.suffix.lower() in PHOTO_SUFFIXES else known)
        module, function = READERS[suffix]
        raw: Raw = getattr(import_module(f"earcore.io.formats.{module}"), function)(data)
        del data
        if raw.is_image:
            scan = scan_from_image(raw, _camera(file, raw, intrinsics, pixel_size), unit, axes)
        else:
            scan = scan_from_points(raw, unit, axes)
    return replace(scan, source=os.fspath(path))


def _camera(file: Path, raw: Raw, intrinsics: IntrinsicsLike | None, pixel_size: float | None) -> Camera:
    """The caller's geometry comes first, then the file's, then that of a file beside it; likewise for the unit."""
    shape = raw.values.shape[:2]
    if isinstance(intrinsics, str | os.PathLike):
        cameras = [read_camera(Path(intrinsics), shape)]
        if not cameras[0].has_geometry:
            raise InvalidInput(f"{intrinsics} holds no intrinsics for an image of {shape[1]} × {shape[0]}")
    else:
        cameras = [Camera(None if intrinsics is None else as_intrinsics(intrinsics), pixel_size)]
    cameras += [raw.camera] if raw.camera else []
    has_geometry = any(camera.has_geometry for camera in cameras)
    if not has_geometry or not any(camera.has_unit for camera in cameras):
        cameras.append(find_camera(file, None if has_geometry else shape))
    geometry = next((camera for camera in cameras if camera.has_geometry), None)
    if geometry is None:
        raise InvalidInput(
            f"a depth image needs its camera's intrinsics: put them in {file.stem}.json or camera.json beside it, "
            "or give --intrinsics (or --pixel-size for an orthographic height map)"
        )
    return geometry.with_unit_of(next((camera for camera in cameras if camera.has_unit), geometry))
