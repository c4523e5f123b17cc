"""An ear that a detector found, and what a user may tell a detector beforehand."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from numpy.typing import NDArray

from earcore.arrays import Doubles
from earcore.scan import Scan

if TYPE_CHECKING:
    from earcore.template import Template

Side = Literal["left", "right"]
Pixel = tuple[float, float]
Box = tuple[float, float, float, float]
Stages = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Hint:
    """What is known already, in the units of `Ear`."""

    pit: Pixel | None = None
    box: Box | None = None
    side: Side | None = None


@dataclass(frozen=True, eq=False)
class Ear:
    """`pit` and `box` are in pixels. In a scan with no grid they are x and y in millimetres."""

    scan: Scan = field(repr=False)
    detector: str
    side: Side | None
    pit: Pixel | None
    box: Box
    quality: float
    """From 0 (useless) to 1."""
    pose: Doubles | None = field(default=None, repr=False)
    """T_scan_ear, 4 × 4. The ear's frame is that of an upright left ear that faces the camera, with the pit at its
    origin: x to the back of the head, y down, z into the head. For a right ear the pose holds a reflection."""
    stages: Stages = field(default_factory=dict, repr=False)
    """Named intermediates, filled on request."""
    template: "Template | None" = field(default=None, repr=False)
    """The default method's template, which the default detector makes on its way to `quality`."""
