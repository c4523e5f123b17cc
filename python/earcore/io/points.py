"""Range images, clouds and meshes as scans."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earcore.arrays import Doubles, Floats
from earcore.errors import InvalidInput
from earcore.io import axes as frames
from earcore.io.arbitrate import TAKEN_AS_RIGHT_HANDED, ear_is_upright
from earcore.io.limits import MAX_TRIANGLES, check_count
from earcore.io.raw import NOT_DEPTH, Raw
from earcore.io.sample import BLANKS, median, take_sample, without_zeros
from earcore.io.settle import FrameChoice, Reading, in_words, known_unit, place, settle, usual_unit
from earcore.io.units import (
    LENGTH_UNITS_MM,
    units_by_size,
)
from earcore.scan import Scan, Unit

_FARTHEST_ORIGIN_MM = 50_000  # float32 keeps 0.004 mm this far out
_COARSEST_ROUNDING_MM = 0.5


def scan_from_points(raw: Raw, unit: Unit | None, axes: str | None) -> Scan:
    xyz, triangles = _checked(raw)
    sample = take_sample(xyz)
    view = None if sample.pixels is None else frames.fit_view(sample.points, sample.pixels)
    if view and not view.is_projection:
        view = None
        xyz = xyz if raw.usual_axes else xyz.reshape(-1, 3)
    centre = median(sample.points) if len(sample.points) else np.zeros(3)

    def origin(reading: Reading) -> list[float]:
        far = np.abs(centre).max() * reading.unit_mm > _FARTHEST_ORIGIN_MM
        return [*map(float, centre.round())] if far else [0, 0, 0]

    def build(reading: Reading) -> Scan:
        points = place(xyz, reading, origin(reading), BLANKS if triangles is None else [np.nan] * len(BLANKS))
        return Scan(points) if points.ndim == 3 else _finite_part(points, triangles)

    units = known_unit(raw.unit_mm, unit)
    otherwise_mm = None if units else usual_unit(raw, sample)
    units = units or units_by_size(sample, LENGTH_UNITS_MM, raw.usual_unit_mm if raw.usual_axes else None)
    if xyz.dtype == np.float32 and units.units_mm:
        _check_rounding(centre, units.units_mm[0])
    choice = FrameChoice([frames.parse_axes(axes)], "given") if axes is not None else _frames(raw, xyz, view)
    reading, unit_why, axes_why = settle(units, choice, build, otherwise_mm)
    if axes is None and frames.is_left_handed(reading.frame):
        reading = reading._replace(frame=_with_true_hand(raw, reading.frame, build(reading)))

    scan, changes = build(reading), ""
    if view:
        points, changes = frames.arranged(scan.points, reading.frame, view)
        scan = Scan(points)
    kind = "range image" if scan.organised else "cloud" if triangles is None else "mesh"
    words = in_words(f"{raw.format}, {kind}", reading, unit_why, axes_why, changes)
    if not scan.organised and axes is None and not frames.is_left_handed(reading.frame):
        words["axes"] = TAKEN_AS_RIGHT_HANDED
    if any(origin(reading)):
        words["origin"] = "moved to the file's {:.0f}, {:.0f}, {:.0f}".format(*origin(reading))
    return replace(scan, reading=words)


def _checked(raw: Raw) -> tuple[NDArray[Any], NDArray[Any] | None]:
    xyz, triangles = raw.values, raw.triangles
    if xyz.ndim not in (2, 3) or xyz.shape[-1] != 3 or xyz.size == 0:
        raise InvalidInput(
            f"expected points of shape (H, W, 3) or (N, 3), not {xyz.shape}" if xyz.size else "it holds no points"
        )
    if xyz.dtype.itemsize == 1:
        raise InvalidInput(NOT_DEPTH)
    check_count(xyz.size // 3)
    xyz = np.ascontiguousarray(xyz, np.float32 if xyz.dtype.kind == "f" and xyz.itemsize <= 4 else np.float64)
    if triangles is None or triangles.size == 0:
        return without_zeros(xyz.reshape(-1, 3) if 1 in xyz.shape else xyz), None
    xyz = xyz.reshape(-1, 3)
    if triangles.ndim != 2 or triangles.shape[1] != 3:
        raise InvalidInput(f"expected triangles of shape (M, 3), not {triangles.shape}")
    check_count(len(triangles), "triangles", MAX_TRIANGLES)
    if not 0 <= triangles.min() <= triangles.max() < len(xyz):
        raise InvalidInput(f"a face names a vertex that is not among the {len(xyz):,}")
    return xyz, np.array(triangles, np.int32, order="C")


def _finite_part(points: Floats, triangles: NDArray[np.int32] | None) -> Scan:
    finite = np.isfinite(points[:, 0])
    if finite.all():
        return Scan(points, triangles)
    if triangles is not None:
        triangles = (np.cumsum(finite, dtype=np.int32) - 1)[triangles[finite[triangles].all(axis=1)]]
    return Scan(points[finite], triangles if triangles is not None and len(triangles) else None)


def _check_rounding(centre: Doubles, unit_mm: float) -> None:
    step_mm = float(np.spacing(np.float32(np.abs(centre).max()))) * unit_mm
    if step_mm > _COARSEST_ROUNDING_MM:
        raise InvalidInput(
            f"its points are so far from the origin that 32-bit floats have rounded them to {step_mm:.2g} mm; "
            "save them as doubles, or centre them first"
        )


def _frames(raw: Raw, xyz: NDArray[Any], view: frames.View | None) -> FrameChoice:
    usual = frames.parse_axes(raw.usual_axes) if raw.usual_axes else None
    if view is None:
        raster = frames.raster_frame(xyz) if xyz.ndim == 2 else None
        if raster is not None and frames.is_left_handed(raster):
            return FrameChoice([raster], "from the order of the points")
        return FrameChoice([np.eye(3)], "assumed") if usual is None else FrameChoice([usual], "usual for the format")
    if view.knows_away:
        return FrameChoice([view.frame], "from the grid and its perspective")
    if usual is not None and np.array_equal(view.frame, usual):
        return FrameChoice([usual], "usual for the format")
    both = [view.frame, view.frame * [[1], [1], [-1]]]
    return FrameChoice(both[::-1] if usual is not None and view.frame[2] @ usual[2] < 0 else both, "")


def _with_true_hand(raw: Raw, frame: Doubles, scan: Scan) -> Doubles:
    """Left-handed axes give the same numbers as right-handed ones with the rows stored bottom-up. The two readings
    are mirror images, and in only one is the ear upright."""
    if scan.organised and frames.is_plainly_mirrored(frame):
        return frames.unmirrored(frame)
    upright = ear_is_upright(scan)
    if not scan.organised:
        return frame if upright else np.eye(3)
    if raw.usually_bottom_up and not upright:
        return frames.unmirrored(frame)
    if upright is False:
        raise InvalidInput(
            "its axes are left-handed or its rows run from the bottom up, and one reading is the mirror image of the "
            "other; give --axes, as in right,up,away"
        )
    return frame
