"""The default detector: propose places on a coarse map, then fit an ear's frame to the best of them."""

import math
from collections.abc import Iterator

import numpy as np

from earcore.arrays import Doubles
from earcore.detectors.model.finder import Finder, Proposal, Search
from earcore.detectors.model.poser import POSE_SPACING_MM, Fit, Poser
from earcore.detectors.model.sources import Source, source_of
from earcore.ear import Ear, Hint, Side, Stages
from earcore.errors import EarNotFound
from earcore.methods.surface.describer import COARSE_SPACING_MM, TEMPLATE_SPACING_MM, Describer
from earcore.model import Model
from earcore.networks import TEMPLATE_MAP
from earcore.scan import Scan

ACCEPTED_LOGIT = 4.5
ACCEPTED_WITH_HINT_LOGIT = 0.0
SURE_LOGIT = 7.0
_PROPOSALS_PER_VIEW = 4
_MOST_PROPOSALS = 16
_WORTH_TURNING_LOGIT = -1.5
_POSE_RADIUS_MM = 62.0
_TEMPLATE_RADIUS_MM = 52.0
_SAME_EAR_MM = 35.0
_HEAD_WIDTH_MM = (90.0, 230.0)
_MIRROR = np.diag([-1.0, 1, 1, 1])
_QUARTER_TURN = np.array([[0.0, -1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])


class ModelDetector:
    def __init__(self, model: Model) -> None:
        self._finder, self._poser, self._describer = Finder(model), Poser(model), Describer(model)

    def find(self, scan: Scan, hint: Hint, keep_stages: bool) -> list[Ear]:
        source = source_of(scan)
        place = _hinted_place(source, hint)
        found: list[tuple[Fit, Search]] = []
        tried = False
        for views in source.rounds():
            searches = [self._finder.search(view, _PROPOSALS_PER_VIEW) for view in views]
            for fit, search in self._fits(source, _proposals(searches, place), hint.side):
                tried = True
                if _accepted(fit, source, place):
                    found.append((fit, search))
            if any(fit.logit > SURE_LOGIT for fit, _ in found):
                break
        if not found:
            where = "at the place given" if place is not None else "in the scan"
            raise EarNotFound(
                f"no ear found: what stands out {where} is not shaped like one, or is too blurred or covered"
                if tried
                else f"no ear found: nothing {where} has an ear's size and relief"
            )

        found.sort(key=lambda item: -item[0].logit)
        heads_ears = found[:1] + [item for item in found if _across_one_head(found[0][0], item[0])][:1]
        ears = [
            self._ear(scan, source, fit, hint, _stages(fit, search) if keep_stages else None)
            for fit, search in heads_ears
        ]
        return sorted(ears, key=lambda ear: -ear.quality)

    def _fits(
        self, source: Source, proposals: list[tuple[Proposal, Search]], side: Side | None
    ) -> Iterator[tuple[Fit, Search]]:
        sure: list[Doubles] = []
        for rank, (proposal, search) in enumerate(proposals):
            centre = proposal.T_scan_ear[:3, 3]
            if any(math.dist(centre, other) < _SAME_EAR_MM for other in sure):
                continue
            patch = source.around(centre, _POSE_RADIUS_MM, POSE_SPACING_MM)
            for guess in _guesses(proposal.T_scan_ear, turned=rank < 2 and proposal.logit > _WORTH_TURNING_LOGIT):
                if side in (None, _side(guess)):
                    fit = self._poser.refine(patch, guess)
                    yield fit, search
                    if fit.logit > SURE_LOGIT:
                        sure.append(fit.T_scan_ear[:3, 3])
                        break
            if len(sure) > source.all_round:
                return

    def _ear(self, scan: Scan, source: Source, fit: Fit, hint: Hint, stages: Stages | None) -> Ear:
        centre, side = fit.T_scan_ear[:3, 3], _side(fit.T_scan_ear)
        depth = TEMPLATE_MAP.render(source.around(centre, _TEMPLATE_RADIUS_MM, TEMPLATE_SPACING_MM), fit.T_scan_ear)
        template = self._describer.template(depth, source.spacing_at(centre), side)
        pixels = source.project(fit.landmarks)
        (pit_x, pit_y), (left, top), (right, bottom) = (
            p.tolist() for p in (pixels[0], pixels[1:].min(axis=0), pixels[1:].max(axis=0))
        )
        pose = fit.T_scan_ear.copy()
        pose[:3, 3] = fit.landmarks[0]
        if stages is not None:
            stages |= {"outline": pixels[1:], "surface": template.surface.depth_mm, "trust": template.surface.trust}
        pit, box = hint.pit or (pit_x, pit_y), hint.box or (left, top, right, bottom)
        return Ear(scan, "model", side, pit, box, template.quality, pose, stages or {}, template)


def _accepted(fit: Fit, source: Source, place: Doubles | None) -> bool:
    if place is not None:
        return fit.logit > ACCEPTED_WITH_HINT_LOGIT and _across(fit.T_scan_ear, place) < _SAME_EAR_MM
    if fit.logit > SURE_LOGIT:
        return True
    # No benefit of the doubt where many views give many chances, or on scans coarser than the training scans.
    if source.all_round:
        return False
    return fit.logit > ACCEPTED_LOGIT and source.spacing_at(fit.T_scan_ear[:3, 3]) < COARSE_SPACING_MM[0]


def _hinted_place(source: Source, hint: Hint) -> Doubles | None:
    if hint.box is not None:
        return source.point_at(((hint.box[0] + hint.box[2]) / 2, (hint.box[1] + hint.box[3]) / 2))
    return None if hint.pit is None else source.point_at(hint.pit)


def _proposals(searches: list[Search], place: Doubles | None) -> list[tuple[Proposal, Search]]:
    """The best of all views; or, given a place, the best one there and the place itself."""
    proposals = [(proposal, search) for search in searches for proposal in search.proposals]
    proposals.sort(key=lambda item: -item[0].logit)
    if place is None:
        return proposals[:_MOST_PROPOSALS]
    at_place = np.eye(4)
    at_place[:3, 3] = place
    near = [item for item in proposals if _across(item[0].T_scan_ear, place) < _SAME_EAR_MM]
    return [*near[:1], (Proposal(0.0, at_place), searches[0])]


def _guesses(first: Doubles, turned: bool) -> Iterator[Doubles]:
    """The finder's frame and its mirror image; then, if `turned`, both at each quarter turn."""
    for _ in range(4 if turned else 1):
        yield first
        yield first @ _MIRROR
        first = first @ _QUARTER_TURN


def _side(T_scan_ear: Doubles) -> Side:
    """By the sign of the determinant, for which NumPy is slow."""
    (a, b, c), (d, e, f), (g, h, i) = T_scan_ear[:3, :3].tolist()
    return "left" if a * (e * i - f * h) + b * (f * g - d * i) + c * (d * h - e * g) > 0 else "right"


def _across(T_scan_ear: Doubles, place: Doubles) -> float:
    return math.dist(T_scan_ear[:2, 3], place[:2])


def _across_one_head(a: Fit, b: Fit) -> bool:
    """Whether two ears are of opposite sides, a head's width apart, each with the other behind it."""
    span = b.T_scan_ear[:3, 3] - a.T_scan_ear[:3, 3]
    width = math.hypot(*span)
    return bool(
        _HEAD_WIDTH_MM[0] < width < _HEAD_WIDTH_MM[1]
        and _side(a.T_scan_ear) != _side(b.T_scan_ear)
        and min(span @ a.T_scan_ear[:3, 2], -span @ b.T_scan_ear[:3, 2]) > 0.7 * width
    )


def _stages(fit: Fit, search: Search) -> Stages:
    return {"search_map": search.depth, "ear_likeness": search.heat, "pose_map": fit.depth}
