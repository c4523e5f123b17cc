"""From an ear that any detector found to its region, and from the region to feature maps (section 2.2)."""

import numpy as np

from earcore import kernels
from earcore._core import papers as core
from earcore.arrays import Floats
from earcore.detectors import get_detector
from earcore.ear import Ear, Hint, Side
from earcore.errors import InvalidInput, PoorScan
from earcore.model import DEFAULT_MODEL, Model
from earcore.papers.range_image import FLAT_MM, bend
from earcore.papers.region import COLUMNS, PITCH_MM, ROWS, MeanEar, Patch, lattice
from earcore.surface import Surface

PCA_RADIUS_MM = 5.0
PCA_RANGE_MM = (0.3, 3.0)
QUADRIC_CELLS = 7
POOLING_CELLS = 1.4
DOUBTFUL_QUALITY, LEAST_QUALITY = 0.3, 0.45
LEAST_EVIDENCE = 0.05
"""Enough to rank people by, and far too little to name one."""
COARSEST_MM = 2.0


class Extractor:
    def __init__(self, model: Model) -> None:
        # Always the bundled mean, so that surfaces stored under one model lie in the frame of every other.
        self._model, self.mean = model, MeanEar(DEFAULT_MODEL.part("contour"))

    def region(self, ear: Ear) -> tuple[Side | None, float, Surface]:
        """Side, quality and surface. Detectors differ in their poses, so each is fitted to the mean ear."""
        if ear.pose is None:
            [ear] = get_detector("pit", self._model).find(ear.scan, Hint(ear.pit, ear.box, ear.side), False)
        assert ear.pose is not None
        scan = ear.scan
        patch = Patch.of_range_image(scan, ear.box) if scan.organised else Patch.of_cloud(scan, ear.pose[:3, 3])
        pose, likeness = patch.align(self.mean, ear.pose)
        return ear.side, max(likeness, 0.0), Surface.from_depth(patch.resample(pose), PITCH_MM, patch.spacing_mm)

    def maps(self, surface: Surface) -> Floats:
        """(3, cells): local PCA, then two views of the shape index, at every other cell. NaN at wide holes."""
        depth = depth_of(surface)
        # Local PCA would take the borders of narrow holes for edges of the ear.
        depth = np.where(np.isnan(depth), core.smooth(depth, 2.0, 0.02), depth)
        pca = kernels.local_pca(lattice(depth), PCA_RADIUS_MM, threads=1)
        skin = core.smooth(depth, 1.0, 0.3)
        shape_index = kernels.shape_index(lattice(skin), QUADRIC_CELLS, threads=1)
        curved = np.tanh(bend(skin, 2.0) / FLAT_MM)
        convex, round_ = (shape_index - 0.5) * curved, np.cos(4 * np.pi * shape_index) * curved
        maps = [core.smooth(cells, POOLING_CELLS, 0.0) for cells in (np.sqrt(pca.clip(*PCA_RANGE_MM)), convex, round_)]
        whole = core.smooth(np.isfinite(depth), 2.5, 0.0) > 0.95
        return np.where(whole, maps, np.float32(np.nan))[:, ::2, ::2][:, self.mean.inside[::2, ::2]]


def depth_of(surface: Surface) -> Floats:
    if surface.cells.shape != (ROWS, COLUMNS):
        raise InvalidInput(f"the template's surface is {surface.cells.shape} cells, not {(ROWS, COLUMNS)}")
    return surface.depth_mm


def evidence(quality: float, surface: Surface, sure_quality: float = LEAST_QUALITY) -> float:
    """A factor on similarities, near 0 for what may not be an ear at all: two cheeks can be much alike."""
    trust = (quality - DOUBTFUL_QUALITY) / (sure_quality - DOUBTFUL_QUALITY)
    return min(max(trust, LEAST_EVIDENCE), 1.0) if surface.spacing_mm <= COARSEST_MM else LEAST_EVIDENCE


def check_enrolment(quality: float, surface: Surface) -> None:
    if surface.spacing_mm > COARSEST_MM:
        raise PoorScan(f"the points are {surface.spacing_mm:.1f} mm apart; at most {COARSEST_MM} mm will do")
    if quality < LEAST_QUALITY:
        raise PoorScan("too little of the ear's shape can be seen: it is covered, blurred or turned away")
