"""Units by name, and the units in which a scan could show a human ear."""

import math
import re
from collections.abc import Sequence
from numbers import Real
from typing import NamedTuple

from earcore.errors import InvalidInput
from earcore.io.sample import Sample
from earcore.scan import Unit

LENGTH_UNITS_MM = (1.0, 10.0, 1000.0)
DEPTH_SCALES_MM = (0.1, 0.25, 1.0)

_MM_BY_NAME = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "um": 0.001, "µm": 0.001, "in": 25.4, "inch": 25.4, "inches": 25.4}
_MM_BY_NAME |= {
    prefix + metre: mm
    for prefix, mm in (("micro", 0.001), ("milli", 1.0), ("centi", 10.0), ("", 1000.0))
    for metre in ("metre", "metres", "meter", "meters")
}

_SMALLEST_EAR_MM = 40
_SMALLEST_HEAD_MM = 150
_LARGEST_BUST_MM = 700
LARGEST_ROOM_MM = 20_000
_FINEST_USUAL_MM = 0.12
_COARSEST_LIKELY_MM = 3.5
_COARSEST_MM = 20


def named_unit(name: str) -> float | None:
    return _MM_BY_NAME.get(name.strip().lower())


def unit_in_mm(unit: Unit) -> float:
    mm = float(unit) if isinstance(unit, Real) else math.nan
    if isinstance(unit, str) and (parts := re.fullmatch(r"\s*(\d*[.,]?\d+(?:e-?\d+)?)?\s*(\D*)", unit)):
        amount, name = parts.groups()
        mm = float((amount or "1").replace(",", ".")) * (named_unit(name or (amount and "mm") or "") or math.nan)
    if not 1e-9 < mm < 1e9:
        raise InvalidInput(f"unknown unit {unit!r}; use mm, cm, m, in, or a length such as 0.25mm")
    return mm


def unit_name(mm: float) -> str:
    return {1.0: "mm", 10.0: "cm", 1000.0: "m"}.get(mm, f"{mm:.6g} mm")


def stated_unit(comments: str) -> float | None:
    """Finds the likes of "units: mm" or "coordinates in metres"."""
    pattern = r"\b(?:units?|coordinates|values)\b(?:\s+(?:are|is))?(?:\s+in(?=\s+\w))?\W{1,4}([\d.]*)\s?([^\W\d]+)"
    for amount, name in re.findall(pattern, comments, re.IGNORECASE):
        if named_unit(name):
            return unit_in_mm(amount + name)
    return None


class UnitChoice(NamedTuple):
    units_mm: list[float]
    why: str | None
    """How the one unit is known; None if only finding an ear can tell."""


def units_by_size(sample: Sample, units_mm: Sequence[float], usual_mm: float | None) -> UnitChoice:
    def fitting(coarsest_mm: float) -> list[float]:
        return [
            mm
            for mm in units_mm
            if _SMALLEST_EAR_MM <= mm * sample.extent <= LARGEST_ROOM_MM
            and (mm * sample.extent <= _LARGEST_BUST_MM or mm * sample.spacing <= coarsest_mm)
        ]

    likely = fitting(_COARSEST_LIKELY_MM)
    if usual_mm and usual_mm in likely and usual_mm * sample.spacing >= _FINEST_USUAL_MM:
        return UnitChoice([usual_mm], "usual for the format, and gives a human size")
    if len(likely) == 1 and likely[0] * sample.extent >= _SMALLEST_HEAD_MM:
        return UnitChoice(likely, "the only one that gives a human size")
    return UnitChoice(fitting(_COARSEST_MM), None)
