"""One pass over the scans: each is read once, searched once by each detector, and extracted once by each method."""

import hashlib
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

from earcore.batch import attempt
from earcore.ear import Box, Pixel, Side
from earcore.errors import EarcoreError
from earcore.pipeline import Pipeline
from earcore.template import Template
from earcore.truth import LabelledScan

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Detection(NamedTuple):
    """An ear without its scan."""

    side: Side | None
    pit: Pixel | None
    box: Box


@dataclass
class Extracted:
    digest: bytes | None = None
    """Of the points, so that a copy is known in another file format too. None if the file could not be read."""
    detections: dict[str, Detection | EarcoreError] = field(default_factory=dict)
    templates: dict[str, Template | EarcoreError] = field(default_factory=dict)
    seconds: dict[tuple[str, str], float] = field(default_factory=dict)
    """Of CPU, by stage and by detector or method."""

    def timed(self, stage: str, name: str, work: Callable[[_Item], _Result], item: _Item) -> _Result | EarcoreError:
        started = time.thread_time()
        result = attempt(work, item)
        self.seconds[stage, name] = time.thread_time() - started
        return result


def detector_of(pipeline: Pipeline) -> str:
    return pipeline.detector_name or pipeline.method.detector


def extract(label: LabelledScan, base: Pipeline, detectors: Sequence[str], methods: Sequence[Pipeline]) -> Extracted:
    found = Extracted()
    scan = found.timed("read", "", base.scan, label.path)
    if isinstance(scan, EarcoreError):
        return Extracted(None, dict.fromkeys(detectors, scan), {method.method_name: scan for method in methods})
    found.digest = hashlib.sha256(scan.points.data).digest()
    for detector in detectors:
        ears = found.timed("detect", detector, replace(base, detector_name=detector).ears, scan)
        ear = ears if isinstance(ears, EarcoreError) else ears[0]
        found.detections[detector] = ear if isinstance(ear, EarcoreError) else Detection(ear.side, ear.pit, ear.box)
        for method in (method for method in methods if detector_of(method) == detector):
            name = method.method_name
            found.templates[name] = (
                ear if isinstance(ear, EarcoreError) else found.timed("extract", name, method.template, ear)
            )
    return found
