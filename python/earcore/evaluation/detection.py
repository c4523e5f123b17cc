"""Detection against labelled truth."""

import math
from collections.abc import Sequence

from earcore.ear import Box
from earcore.errors import EarcoreError
from earcore.evaluation.extraction import Detection
from earcore.evaluation.rates import Rate, mean_rate
from earcore.truth import LabelledScan

PIT_TOLERANCE_PIXELS = 16
PIT_TOLERANCE_MM = 9.0
"""Those 16 pixels on the first paper's scanner."""
LEAST_IOU = 0.5


def detection_rates(
    labels: Sequence[LabelledScan], detections: Sequence[Detection | EarcoreError], seed: int
) -> dict[str, Rate]:
    """Only the figures that the labels allow."""
    outcomes: dict[str, list[tuple[float, str]]] = {}
    for label, detection in zip(labels, detections, strict=True):
        for figure, value in _outcomes(label, None if isinstance(detection, EarcoreError) else detection).items():
            outcomes.setdefault(figure, []).append((value, label.name or str(label.path)))
    if (ears := [found for found in detections if isinstance(found, Detection)]) and not any(ear.pit for ear in ears):
        outcomes.pop("pit_found", None)
    return {
        figure: mean_rate([value for value, _ in rows], [name for _, name in rows], seed)
        for figure, rows in outcomes.items()
    }


def _outcomes(label: LabelledScan, found: Detection | None) -> dict[str, float]:
    if label.earless:
        return {"false_ears": found is not None}
    outcomes: dict[str, float] = {}
    if label.pit:
        pixels = (
            math.dist(found.pit, label.pit) if found and found.pit and label.side in (None, found.side) else math.inf
        )
        near = pixels * label.pixel_mm <= PIT_TOLERANCE_MM if label.pixel_mm else pixels <= PIT_TOLERANCE_PIXELS
        outcomes["pit_found"] = near
    if label.box:
        true, size, both = _area(label.box), _area(found.box) if found else 0.0, 0.0
        if found:
            both = _area((*map(max, found.box[:2], label.box[:2]), *map(min, found.box[2:], label.box[2:])))
        iou = both / (true + size - both)
        outcomes |= {"box_found": iou >= LEAST_IOU, "iou": iou, "box_covered": both / true}
        if size:
            outcomes["box_outside"] = 1 - both / size
    return outcomes


def _area(box: Box | tuple[float, ...]) -> float:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)
