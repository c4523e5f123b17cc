"""The detector of Chen and Bhanu: regions round step edges, matched to a mean histogram of shape index."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earcore import kernels
from earcore._core import papers as core
from earcore.arrays import Floats
from earcore.ear import Box, Ear, Hint, Stages
from earcore.errors import EarNotFound
from earcore.model import Model, Part
from earcore.papers.range_image import FLAT_MM, Mask, RangeImage, bend, hair_mask
from earcore.scan import Scan

# The paper's constants, with a millimetre for each of its pixels.
ALPHA = 0.35
WINDOW_MM = 5
GAMMA_MM = 35
BETA_MM2 = 99
BINS = 50
FLAT_BIN, MISSING_BIN = BINS, BINS + 1
FLAT_SCALE_MM = 2.0

MAXIMUM_QUANTILE = 0.995
HELIX_STEP_MM = 13.0
"""A higher maximum comes from a shoulder or a collar."""
HEAD_SCALE_MM = 6.0
OUTLINE_SHARE = 0.15
LEAN_DEGREES = 65
SMOOTHING_MM = 1.2
QUADRIC_MM = 7
GROWTH_STEP_MM = 3
SIZE_QUANTILES = (0.2, 0.99)
WORST_CHI_SQUARE = 0.25


class Example(NamedTuple):
    histogram: Floats
    size_mm: tuple[float, float]

    @classmethod
    def of(cls, scan: Scan, box: Box) -> "Example":
        image = RangeImage.of(scan, "histogram")
        values = _bins(_skin(image))[image.hinted(Hint(box=box))]
        if (values == MISSING_BIN).all():
            raise EarNotFound("the labelled box holds no surface")
        counts = np.bincount(values, minlength=MISSING_BIN + 1)
        size = (box[2] - box[0]) / image.cell_pixels, (box[3] - box[1]) / image.cell_pixels
        return cls((counts / values.size).astype(np.float32), size)


def fit_histogram(examples: Sequence[Example]) -> Part:
    """Section 2.1. With the range of the boxes' sizes, which bounds the growth of a region."""
    sizes = np.quantile([example.size_mm for example in examples], SIZE_QUANTILES, axis=0)
    sizes[1] += GROWTH_STEP_MM
    return {"mean": np.mean([example.histogram for example in examples], axis=0), "sizes": sizes.astype(np.int32)}


class HistogramDetector:
    def __init__(self, model: Model) -> None:
        part = model.part("histogram")
        self._mean, (self._smallest, self._largest) = part["mean"], part["sizes"].tolist()

    def find(self, scan: Scan, hint: Hint, keep_stages: bool) -> list[Ear]:
        image = RangeImage.of(scan, "histogram")
        skin = _skin(image)
        steps = core.step_edges(skin - core.smooth(skin, HEAD_SCALE_MM, 0.0), WINDOW_MM // 2)
        measured = steps[steps > 0]
        if not measured.size:
            raise EarNotFound("the scan has no step edges")
        edges = core.dilate(steps >= ALPHA * min(float(np.quantile(measured, MAXIMUM_QUANTILE)), HELIX_STEP_MM), 1)
        labels, components = core.label(edges)
        components = components[_plausible(components, image.depth)]
        bins = _bins(skin)
        regions = core.grow_regions(
            bins, components, self._mean, GROWTH_STEP_MM, GAMMA_MM, self._smallest, self._largest
        )
        hinted = image.hinted(hint)
        fits = [
            hinted[top : bottom + 1, left : right + 1].any() for left, top, right, bottom in regions[:, :4].astype(int)
        ]
        regions = regions[(regions[:, 4] < WORST_CHI_SQUARE) & np.array(fits, bool)]
        if not len(regions):
            raise EarNotFound("no region round a step edge has the histogram of an ear")
        best = regions[regions[:, 4].argmin()]
        stages: Stages = {}
        if keep_stages:
            stages = {
                "step edges": steps,
                "components": labels,
                "shape index": np.where(bins < BINS, bins / BINS, np.nan),
            }
        box = image.box_around(best[:4].reshape(2, 2) + np.array([[-0.5], [0.5]]))
        return [Ear(scan, "histogram", hint.side, hint.pit, box, float(1 - best[4] / WORST_CHI_SQUARE), None, stages)]


def _plausible(components: Floats, depth: Floats) -> Mask:
    """Large enough, fairly upright, and centred away from the head's outline, where the nose and lips make steps."""
    area, x, y, angle = components[:, :4].T
    valid = np.isfinite(depth[y.astype(np.intp)])
    first, last = valid.argmax(axis=1), depth.shape[1] - valid[:, ::-1].argmax(axis=1)
    inside = np.minimum(x - first, last - x) > OUTLINE_SHARE * (last - first)
    plausible: Mask = (area >= BETA_MM2) & inside & (np.abs(np.degrees(angle) - 90) < LEAN_DEGREES)
    return plausible


def _skin(image: RangeImage) -> Floats:
    """Without hair, and with narrow holes bridged, since the step behind the helix lies in a shadow."""
    hair = hair_mask(image.depth)
    return np.where(hair, np.float32(np.nan), core.smooth(np.where(hair, np.nan, image.depth), SMOOTHING_MM, 0.02))


def _bins(depth: Floats) -> NDArray[np.uint8]:
    """A plane has no shape index, and what noise makes of it looks much like an ear, so it has a bin of its own."""
    y, x = np.indices(depth.shape, np.float32)
    index = kernels.shape_index(np.dstack([x, y, depth]), QUADRIC_MM, threads=1)
    bins = np.where(bend(depth, FLAT_SCALE_MM) < FLAT_MM, FLAT_BIN, np.minimum(index * BINS, BINS - 1))
    return np.where(np.isnan(index), MISSING_BIN, bins).astype(np.uint8)
