"""From an ear that any detector found to its region, and from the region to feature maps (section 2.2)."""

import numpy as np

from earcore import kernels
from earcore._core import papers as core
from earcore.arrays import Floats
from earcore.detectors import get_detector
from earcore.ear import Ear, Hint, Side
from earcore.errors import InvalidInput, PoorScan
from earcore.model import DEFAULT_MODEL, Model
from earcore.papers.region import COLUMNS, PITCH_MM, ROWS, MeanEar, Patch, lattice
from earcore.surface import Surface
from earcore.template import Template

PCA_RADIUS_MM = 5.0
PCA_RANGE_MM = (0.3, 3.0)
QUADRIC_CELLS = 7
SHAPE_INDEX_WEIGHT = 1.4
POOLING_CELLS = 1.4
LEAST_QUALITY = 0.3
COARSEST_MM = 2.0


class Extractor:
    def __init__(self, model: Model) -> None:
        # Always the bundled mean, so that surfaces stored under one model lie in the frame of every other.
        self._model, self.mean = model, MeanEar(DEFAULT_MODEL.part("contour"))

    def region(self, ear: Ear) -> tuple[Side | None, float, Surface]:
        """The side, the quality and the surface. Detectors differ in their poses, so each is fitted to the mean ear."""
        if ear.pose is None:
            [ear] = get_detector("pit", self._model).find(ear.scan, Hint(ear.pit, ear.box, ear.side), False)
        assert ear.pose is not None
        scan = ear.scan
        patch = Patch.of_range_image(scan, ear.box) if scan.organised else Patch.of_cloud(scan, ear.pose[:3, 3])
        pose, likeness = patch.align(self.mean, ear.pose)
        return ear.side, max(likeness, 0.0), Surface.from_depth(patch.resample(pose), PITCH_MM, patch.spacing_mm)

    def maps(self, surface: Surface) -> Floats:
        """Local PCA, then shape index, at every other cell on the ear. NaN on and beside wide holes."""
        depth = filled_depth(surface)
        pca = kernels.local_pca(lattice(depth), PCA_RADIUS_MM, threads=1)
        pca = core.smooth(np.sqrt(pca.clip(*PCA_RANGE_MM)), POOLING_CELLS, 0.0)
        shape_index = kernels.shape_index(lattice(core.smooth(depth, 1.0, 0.3)), QUADRIC_CELLS, threads=1)
        shape_index = core.smooth(shape_index, POOLING_CELLS, 0.0)
        whole = core.smooth(np.isfinite(depth), 2.5, 0.0) > 0.95
        maps = np.where(whole, [pca, shape_index * SHAPE_INDEX_WEIGHT], np.float32(np.nan))
        return maps[:, ::2, ::2][:, self.mean.inside[::2, ::2]].ravel()


def filled_depth(surface: Surface) -> Floats:
    """Without its narrow holes, whose borders local PCA would take for edges of the ear."""
    if surface.cells.shape != (ROWS, COLUMNS):
        raise InvalidInput(f"the template's surface is {surface.cells.shape} cells, not {(ROWS, COLUMNS)}")
    depth = surface.depth_mm
    return np.where(np.isnan(depth), core.smooth(depth, 2.0, 0.02), depth)


def usable(quality: float, surface: Surface) -> bool:
    """Two things that are not ears can be much alike, so what could not be enrolled must not match either."""
    return quality >= LEAST_QUALITY and surface.spacing_mm <= COARSEST_MM


def check_enrolment(template: Template) -> None:
    if template.surface.spacing_mm > COARSEST_MM:
        raise PoorScan(f"the points are {template.surface.spacing_mm:.1f} mm apart; at most {COARSEST_MM} mm will do")
    if template.quality < LEAST_QUALITY:
        raise PoorScan("too little of the ear's shape can be seen: it is covered, blurred or turned away")
