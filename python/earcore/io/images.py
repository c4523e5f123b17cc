"""Depth images and height maps as scans."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earcore._core import io as core
from earcore.errors import InvalidInput
from earcore.io import axes as frames
from earcore.io.limits import check_count
from earcore.io.raw import NOT_DEPTH, Camera, Raw
from earcore.io.sample import take_sample
from earcore.io.settle import FrameChoice, Reading, in_words, known_unit, place, settle, usual_unit
from earcore.io.units import (
    DEPTH_SCALES_MM,
    LENGTH_UNITS_MM,
    UnitChoice,
    unit_name,
    units_by_size,
)
from earcore.scan import Scan, Unit

_COARSEST_STEP_MM = 5
_RELIEF_MM = (8, 3000)


def scan_from_image(raw: Raw, camera: Camera, unit: Unit | None, axes: str | None) -> Scan:
    image = raw.values[..., 0] if raw.values.shape[2:] == (1,) else raw.values
    if image.dtype.itemsize == 1:
        raise InvalidInput(NOT_DEPTH)
    if image.ndim != 2 or image.size == 0:
        raise InvalidInput(f"expected a depth image of shape (H, W), not {raw.values.shape}")
    check_count(image.size, "pixels")
    if (camera.intrinsics is None) == (camera.pixel_mm is None):
        raise InvalidInput("an image needs either intrinsics or, for a height map, a pixel size")
    counts = image.dtype.kind != "f" or not (np.abs(np.modf(image[::7, ::7])[0]) > 0).any()
    units = known_unit(camera.unit_mm or (camera.mm_per_count if counts else None), unit, camera.unit_source)
    if units and image.dtype.kind != "f" and units.units_mm[0] > _COARSEST_STEP_MM:
        raise InvalidInput(
            f"whole numbers of {unit_name(units.units_mm[0])} are too coarse to show an ear; "
            "the unit is the length of one count, and depth_scale is in counts a metre"
        )
    choices = set(DEPTH_SCALES_MM if counts else LENGTH_UNITS_MM) | {camera.mm_per_count or 1.0}
    if camera.intrinsics is None:
        return _from_heights(raw, image, camera, units, axes, counts)
    return _from_depth(raw, image, camera, units, sorted(choices))


def _from_depth(raw: Raw, depth: NDArray[Any], camera: Camera, units: UnitChoice | None, choices: list[float]) -> Scan:
    lens = camera.intrinsics
    assert lens is not None
    height, width = depth.shape
    if abs(width - height) > 0.15 * width and max(abs(lens.cx / height - 0.5), abs(lens.cy / width - 0.5)) < 0.025:
        raise InvalidInput(f"the image is {width} × {height}, but the intrinsics are centred for {height} × {width}")
    unproject, sign = core.unproject_counts, 1
    if depth.dtype != np.uint16:
        with np.errstate(all="ignore"):
            unproject, depth = core.unproject, depth.astype(np.float32, copy=False)
        few = depth[::7, ::7]
        sign = -1 if (few < 0).any() and not ((few > 0) & (few < 65535)).any() else 1

    def build(reading: Reading) -> Scan:
        return Scan(unproject(depth, lens.fx, lens.fy, lens.cx, lens.cy, sign * reading.unit_mm))

    frame, otherwise_mm = np.eye(3), None
    if units is None:
        sample = take_sample(build(Reading(1, frame)).points)
        units, otherwise_mm = units_by_size(sample, choices, None), usual_unit(raw, sample)
    reading, why, _ = settle(units, FrameChoice([frame], ""), build, otherwise_mm)
    words = {
        "format": f"{raw.format}, depth image",
        "unit": f"{unit_name(reading.unit_mm)} ({why})",
        "axes": f"x right, y down, z {'away' if sign > 0 else 'towards'} (a depth camera's)",
        "camera": f"fx {lens.fx:g}, fy {lens.fy:g}, cx {lens.cx:g}, cy {lens.cy:g} ({camera.source})",
    }
    return Scan(build(reading).points, reading=words)


def _from_heights(
    raw: Raw, heights: NDArray[Any], camera: Camera, units: UnitChoice | None, axes: str | None, counts: bool
) -> Scan:
    if not isinstance(camera.pixel_mm, Real) or not 1e-3 <= camera.pixel_mm <= 100:
        raise InvalidInput(f"the pixel size is in millimetres, from 0.001 to 100, not {camera.pixel_mm!r}")
    xyz = np.empty((*heights.shape, 3), np.float32)
    xyz[..., 0] = np.arange(heights.shape[1]) * camera.pixel_mm
    xyz[..., 1] = np.arange(heights.shape[0])[:, None] * camera.pixel_mm
    with np.errstate(all="ignore"):
        xyz[..., 2] = np.where(np.isin(heights, (0, -32768, -32767)), np.nan, heights)
    if units is None:
        if counts:
            raise InvalidInput("a height map of whole numbers could be in any unit; give --unit, as in 0.01mm")
        relief = take_sample(xyz * np.array([0, 0, 1], np.float32)).extent
        units = UnitChoice([mm for mm in LENGTH_UNITS_MM if _RELIEF_MM[0] <= mm * relief <= _RELIEF_MM[1]], None)

    def build(reading: Reading) -> Scan:
        return Scan(place(xyz, Reading(1, reading.frame * [1, 1, reading.unit_mm])))

    choice = FrameChoice([np.diag([1.0, 1, -1]), np.eye(3)], "")
    if axes is not None:
        choice = FrameChoice([frames.parse_axes(axes)], "given")
        if choice.frames[0][2, 2] == 0:
            raise InvalidInput("a height map's z points towards the camera or away from it")
    reading, unit_why, axes_why = settle(units, choice, build, None)
    points, changes = frames.arranged(build(reading).points, reading.frame, frames.View(np.eye(3), False))
    words = in_words(f"{raw.format}, height map", reading, unit_why, axes_why, changes)
    return Scan(points, reading=words | {"camera": f"{camera.pixel_mm:g} mm a pixel ({camera.source})"})
