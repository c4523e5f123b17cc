"""The detectors, by name. Each is imported when first used."""

from functools import lru_cache
from importlib import import_module
from typing import Protocol

from earcore.ear import Ear, Hint
from earcore.errors import InvalidInput
from earcore.model import Model
from earcore.scan import Scan

DETECTORS = {"model": "ModelDetector", "pit": "PitDetector", "histogram": "HistogramDetector"}
DEFAULT_DETECTOR = "model"


class Detector(Protocol):
    """Safe to share between threads."""

    def find(self, scan: Scan, hint: Hint, keep_stages: bool) -> list[Ear]:
        """The best ear first, then the other ear of a whole head. Raises EarNotFound if there is none."""


@lru_cache(maxsize=16)
def get_detector(name: str, model: Model) -> Detector:
    if name not in DETECTORS:
        raise InvalidInput(f"unknown detector {name!r}; choose from {', '.join(DETECTORS)}")
    detector: Detector = getattr(import_module(f"{__name__}.{name}"), DETECTORS[name])(model)
    return detector
