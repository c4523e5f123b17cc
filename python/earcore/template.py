"""What is kept of an ear."""

from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from earcore.ear import Side
from earcore.surface import Surface


@dataclass(frozen=True, eq=False)
class Template:
    method: str
    fingerprint: str
    """Of the model that computed `features`. Under another model they are recomputed from `surface`."""
    side: Side | None
    quality: float
    surface: Surface = field(repr=False)
    features: NDArray[Any] = field(repr=False)
    """One dimension, int8 or float32, of a length fixed by the method and its model."""
