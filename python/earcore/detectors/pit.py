"""The detector of Ding, Zhang and Li (section 2.1): from the nose to the ear pit, then a contour template."""

import math
from typing import NamedTuple

import numpy as np

from earcore import kernels
from earcore._core import papers as core
from earcore.arrays import Doubles, Floats, Indices
from earcore.ear import Ear, Hint, Side, Stages
from earcore.errors import EarNotFound
from earcore.model import Model
from earcore.papers.range_image import Mask, RangeImage, hair_mask
from earcore.papers.region import MIRROR, Fit, MeanEar, Skin, shift
from earcore.scan import Scan

# The paper's 100, 60 and 30 pixels, at its scanner's 0.57 mm a pixel.
FACE_WIDTH_MM = 57
NOSE_RANGE_MM = 34
PIT_RADIUS_MM = 17
PIT_SAMPLES = 150
SECTOR_DEGREES = 30.0
SECTOR_MM = (40, 180)

EAR_REACH_MM = 50
EDGE_SLOPES = (0.5, 1.0)
CONTOUR_REACH_MM = 10.0
HEAD_SCALE_MM = 16.0
MOST_TURN_DEGREES = 55.0
CLUSTERS_TRIED = 6
LEAST_LIKENESS = 0.33
SURE_LIKENESS = 0.62


class _Found(NamedTuple):
    image: RangeImage
    fit: Fit
    stages: Stages


class PitDetector:
    def __init__(self, model: Model) -> None:
        part = model.part("contour")
        self._contour, self._box_margins, self._mean = part["contour"], part["box_margins"], MeanEar(part)

    def find(self, scan: Scan, hint: Hint, keep_stages: bool) -> list[Ear]:
        image = RangeImage.of(scan, "pit")
        best = None
        for side in [hint.side] if hint.side else ["left", "right"]:
            found = self._search(image.mirror() if side == "right" else image, hint, keep_stages)
            if found and (best is None or found.fit.likeness > best.fit.likeness):
                best = found
            if best and best.fit.likeness > SURE_LIKENESS:
                break
        if best is None:
            raise EarNotFound("no ear pit lies " + ("there" if hint.pit or hint.box else "behind the nose"))
        if best.fit.likeness < LEAST_LIKENESS and hint.pit is None:
            raise EarNotFound("no pit has the shape of an ear round it")
        return [self._ear(best, hint)]

    def _search(self, image: RangeImage, hint: Hint, keep_stages: bool) -> _Found | None:
        """As for a left profile."""
        if hint.pit or hint.box:
            nose, area = None, image.hinted(hint)
        else:
            nose = core.nose_tip(image.depth, FACE_WIDTH_MM, NOSE_RANGE_MM)
            area = core.sector(image.depth, nose, math.radians(SECTOR_DEGREES), *SECTOR_MM).view(np.bool_)
        rows, columns = np.flatnonzero(area.any(axis=1)), np.flatnonzero(area.any(axis=0))
        if not len(rows):
            return None
        corner = np.maximum([columns[0] - EAR_REACH_MM // 2, rows[0] - EAR_REACH_MM], 0)
        window = np.s_[corner[1] : rows[-1] + EAR_REACH_MM, corner[0] : columns[-1] + EAR_REACH_MM]
        depth = image.depth[window]
        skin = Skin.of(np.where(hair_mask(depth), np.float32(np.nan), depth), 1.0)
        level = skin.depth - core.smooth(skin.depth, HEAD_SCALE_MM, 0.0)
        candidates = kernels.pit_candidates(level, PIT_RADIUS_MM, PIT_SAMPLES).astype(np.int64)
        candidates = candidates[area[window][candidates[:, 1], candidates[:, 0]]]
        pits = [deepest - self._mean.deepest for deepest in cluster_pits(candidates, skin.relief)]
        if hint.pit:
            pits = [image.to_cells(hint.pit) - corner]
        edges = core.canny(skin.depth, *EDGE_SLOPES).view(np.bool_)

        best = None
        for pit in pits[:CLUSTERS_TRIED]:
            fit = self._align(pit, edges, skin)
            if fit and (best is None or fit.likeness > best.likeness):
                best = fit
            if best and best.likeness > SURE_LIKENESS:
                break
        if best is None:
            return None
        best = best._replace(pose=shift(corner[0], corner[1], 0) @ best.pose)
        stages: Stages = {}
        if keep_stages:
            edge_map = np.zeros(image.depth.shape, bool)
            edge_map[window] = edges
            stages = {
                "sector": image.panel(np.where(area, image.depth, np.nan)),
                "edges": image.panel(edge_map),
                "pit candidates": image.to_pixels(candidates + corner),
                "contour": image.to_pixels(self._placed(best.pose)),
            }
            if nose is not None:
                stages["nose tip"] = image.to_pixels(np.array([nose]))
        return _Found(image, best, stages)

    def _align(self, pit: Doubles, edges: Mask, skin: Skin) -> Fit | None:
        """Pit on pit, then the contour on the edges, then the mean ear on the surface."""
        x, y = map(round, pit.tolist())
        left, top = max(x - EAR_REACH_MM, 0), max(y - EAR_REACH_MM, 0)
        near = edges[top : y + EAR_REACH_MM, left : x + EAR_REACH_MM]
        rows, columns = np.divmod(np.flatnonzero(near), near.shape[1])
        around = skin.depth[max(y - 6, 0) : y + 7, max(x - 6, 0) : x + 7]
        around = around[np.isfinite(around)]
        if len(rows) < len(self._contour) or not len(around):
            return None
        flat = kernels.icp2d(
            self._contour[1:],
            np.array([columns + left, rows + top]).T - pit,
            tolerance=0.02,
            max_distance=CONTOUR_REACH_MM,
        )
        pose = shift(pit[0] + flat.translation[0], pit[1] + flat.translation[1], float(around.mean()))
        pose[:2, :2] = flat.rotation
        fit = self._mean.register(skin, pose)
        return fit if fit.pose.diagonal().min() > math.cos(math.radians(MOST_TURN_DEGREES)) else None

    def _placed(self, pose: Doubles) -> Doubles:
        placed: Doubles = self._contour @ pose[:2, :2].T + pose[:2, 3]
        return placed

    def _ear(self, found: _Found, hint: Hint) -> Ear:
        image, (pose, likeness), stages = found
        contour = self._placed(pose)
        box = image.box_around(np.stack([contour.min(axis=0), contour.max(axis=0)]) + self._box_margins.reshape(2, 2))
        x, y = image.to_pixels(contour[0]).tolist()
        side: Side = "right" if image.mirrored else "left"
        pose = MIRROR @ pose if image.mirrored else pose.copy()
        pose[:3, 3] = image.point_at((x, y))
        return Ear(image.scan, "pit", side, hint.pit or (x, y), box, min(max(likeness, 0.0), 1.0), pose, stages)


def cluster_pits(candidates: Indices, relief: Floats) -> list[Doubles]:
    """The deepest candidate of each cluster, deepest first. A candidate with no other within 3 mm is dropped."""
    x, y = candidates.T
    marks = np.zeros(relief.shape, np.uint8)
    marks[y, x] = 1
    order = np.argsort(-relief[y, x], kind="stable")
    clusters = core.label(core.dilate(marks, 1))[0][y, x][order]
    _, deepest, sizes = np.unique(clusters, return_index=True, return_counts=True)
    return list(candidates[order[np.sort(deepest[sizes > 1])]].astype(np.float64))
