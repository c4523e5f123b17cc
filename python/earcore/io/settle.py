"""Chooses among the readings that a scan's unit and axes allow."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from earcore._core import io as core
from earcore.arrays import Doubles, Floats
from earcore.errors import EarNotFound, InvalidInput
from earcore.io import axes as frames
from earcore.io.arbitrate import showing_an_ear
from earcore.io.raw import Raw
from earcore.io.sample import BLANKS, Sample
from earcore.io.units import (
    LARGEST_ROOM_MM,
    UnitChoice,
    unit_in_mm,
    unit_name,
)
from earcore.scan import Scan, Unit

_BY_EAR = "it shows an ear of human size"
_BY_DEFAULT = "assumed, since no reading shows an ear"


class FrameChoice(NamedTuple):
    frames: list[Doubles]
    """Several if only finding an ear can tell; then the first is the likelier."""
    why: str


class Reading(NamedTuple):
    unit_mm: float
    frame: Doubles


def known_unit(stated_mm: float | None, given: Unit | None, stated_by: str = "the file") -> UnitChoice | None:
    given_mm = None if given is None else unit_in_mm(given)
    if stated_mm is None:
        return None if given_mm is None else UnitChoice([given_mm], "given")
    if given_mm is not None and abs(given_mm / stated_mm - 1) > 1e-4:
        message = f"the unit {unit_name(given_mm)} is not used for scans that state theirs as {unit_name(stated_mm)}"
        warnings.warn(message, stacklevel=2)
    return UnitChoice([stated_mm], f"stated by {stated_by}")


def settle(
    units: UnitChoice, axes: FrameChoice, build: Callable[[Reading], Scan], otherwise_mm: float | None
) -> tuple[Reading, str, str]:
    """The one reading, with the reasons for its unit and its axes. With no ear to misread, `otherwise_mm` will do."""
    why, readings = _BY_EAR, []
    # The smallest unit first: enlarged, part of an ear can pass for a whole one, but a shrunk ear passes for none.
    for mm in sorted(units.units_mm):
        readings = [Reading(mm, frame) for frame in axes.frames]
        if units.why is None or len(readings) > 1:
            readings = showing_an_ear(readings, build)
        if readings:
            break
    if len(readings) > 1:
        raise InvalidInput("cannot tell whether z points towards the camera or away from it; give --axes")
    if not readings:
        unit_mm = units.units_mm[0] if units.why else otherwise_mm
        if unit_mm is None:
            tried = " or ".join(map(unit_name, units.units_mm)) or "any common unit"
            raise EarNotFound(f"the unit is not stated, and there is no ear of human size in {tried}; give --unit")
        readings, why = [Reading(unit_mm, axes.frames[0])], _BY_DEFAULT
    return readings[0], units.why or why, axes.why if len(axes.frames) == 1 else why


def usual_unit(raw: Raw, sample: Sample) -> float | None:
    if raw.usual_unit_mm and raw.usual_unit_mm * sample.extent <= LARGEST_ROOM_MM:
        return raw.usual_unit_mm
    if len(sample.points) == 0:
        raise InvalidInput("it holds no measured point")
    return None


def place(
    xyz: NDArray[Any], reading: Reading, origin: Sequence[float] = (0, 0, 0), blanks: Sequence[float] = BLANKS
) -> Floats:
    place = core.place_floats if xyz.dtype == np.float32 else core.place_doubles
    return place(xyz, (reading.frame * reading.unit_mm).ravel().tolist(), origin, blanks)


def in_words(kind: str, reading: Reading, unit_why: str, axes_why: str, grid_changes: str) -> dict[str, str]:
    return {
        "format": kind,
        "unit": f"{unit_name(reading.unit_mm)} ({unit_why})",
        "axes": f"{frames.describe_axes(reading.frame)} ({axes_why})",
    } | ({"grid": f"{grid_changes}, to show the camera's view"} if grid_changes else {})
