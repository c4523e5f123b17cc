"""Where size and geometry leave several readings of a scan, the one that shows an ear.

The default detector knows only ears of human size, the right way out."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

from earcore.errors import EarNotFound
from earcore.scan import Scan

if TYPE_CHECKING:
    from earcore.ear import Ear

Reading = TypeVar("Reading")
_UPRIGHT = 0.5  # the cosine of 60°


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
