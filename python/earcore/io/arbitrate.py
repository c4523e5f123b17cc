"""Where size and geometry leave several readings of a scan, the one that shows an ear.

The default detector knows only ears of human size, the right way out."""

import math
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

from earcore.errors import EarNotFound
from earcore.scan import Scan

if TYPE_CHECKING:
    from earcore.ear import Ear

Reading = TypeVar("Reading")
TAKEN_AS_RIGHT_HANDED = "as in the file, taken as right-handed"
_UPRIGHT = 0.5  # the cosine of 60°
_IN_VIEW = 0.87  # of 30°


def find_ear(scan: Scan) -> "Ear | None":
    from earcore.detectors import DEFAULT_DETECTOR, get_detector
    from earcore.ear import Hint
    from earcore.model import DEFAULT_MODEL

    try:
        return get_detector(DEFAULT_DETECTOR, DEFAULT_MODEL).find(scan, Hint(), False)[0]
    except EarNotFound:
        return None


def showing_an_ear(readings: Sequence[Reading], build: Callable[[Reading], Scan]) -> list[Reading]:
    return [reading for reading in readings if find_ear(build(reading))]


def ear_is_upright(scan: Scan) -> bool | None:
    """None if there is no ear."""
    ear = find_ear(scan)
    return None if ear is None or ear.pose is None else bool(ear.pose[1, 1] > _UPRIGHT)


def warn_if_mirrored(ear: "Ear") -> None:
    """A camera's cloud with left-handed axes has the numbers of the other ear upside down, so neither can be proved."""
    if ear.scan.reading.get("axes") != TAKEN_AS_RIGHT_HANDED or ear.pose is None:
        return
    _, down, inwards, pit = ear.pose[:3].T
    distance = math.hypot(*pit)
    faces_a_camera_at_the_origin = abs(pit[2]) > _IN_VIEW * distance and inwards @ pit > _UPRIGHT * distance
    if faces_a_camera_at_the_origin and down[1] * math.copysign(1, pit[2]) < -_UPRIGHT:
        axes = "right,up,away" if pit[2] > 0 else "right,down,towards"
        warnings.warn(
            f"{ear.scan.source or 'the scan'}: it shows a {ear.side} ear upside down. If the head was upright, "
            f"the axes are left-handed and this is its mirror image; give --axes {axes}",
            stacklevel=2,
        )
