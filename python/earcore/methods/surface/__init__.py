"""The default method: a descriptor shortlists, and registration of the surfaces scores."""

from collections.abc import Sequence

from earcore.arrays import Doubles
from earcore.detectors import get_detector
from earcore.ear import Ear, Hint
from earcore.errors import InvalidInput, PoorScan
from earcore.methods import Enrolled
from earcore.methods.surface.calibration import best_of, calibration_of
from earcore.methods.surface.describer import COARSE_SPACING_MM, Describer, visible_share
from earcore.methods.surface.judge import Judge
from earcore.methods.surface.search import SurfaceSearcher
from earcore.model import Model
from earcore.networks import TEMPLATE_MAP
from earcore.template import Template

LEAST_ENROLMENT_QUALITY = 0.25
_COVERED_SHARE = 0.35


class SurfaceMethod:
    name = "surface"
    detector = "model"
    capacity = None

    def __init__(self, model: Model) -> None:
        self._model, self._describer, self._judge = model, Describer(model), Judge(model)
        self._calibration = calibration_of(model)
        self.fingerprint = self._describer.fingerprint

    def extract(self, ear: Ear) -> Template:
        if ear.template is None:
            hint = Hint(ear.pit, None if ear.pit else ear.box, ear.side)
            return self.extract(get_detector(self.detector, self._model).find(ear.scan, hint, False)[0])
        return ear.template if ear.template.fingerprint == self.fingerprint else self.refresh(ear.template)

    def refresh(self, template: Template) -> Template:
        surface = template.surface
        if (*surface.cells.shape, surface.pitch_mm) != TEMPLATE_MAP[:3]:
            raise InvalidInput("the template's surface is not one of the surface method")
        return self._describer.template(surface.depth_mm, surface.spacing_mm, template.side)

    def check_enrolment(self, template: Template) -> None:
        if template.quality >= LEAST_ENROLMENT_QUALITY:
            return
        hidden = 1 - visible_share(template.surface)
        if template.surface.spacing_mm > COARSE_SPACING_MM[0]:
            cause = f"its points are {template.surface.spacing_mm:.1f} mm apart; scan it closer, to about 1 mm"
        elif hidden > _COVERED_SHARE:
            cause = f"{hidden:.0%} of it is covered or missing; move hair aside and scan it from the side"
        else:
            cause = "it is too blurred or noisy, or not of an ear's size; scan it closer, and check the unit"
        raise PoorScan(
            f"the ear is too poor to enrol (quality {template.quality:.2f}, under {LEAST_ENROLMENT_QUALITY}): {cause}"
        )

    def compare(self, probe: Template, references: Sequence[Template]) -> Doubles:
        return self._calibration.scores(self._judge.weigh((probe, reference) for reference in references))

    def verify(self, probe: Template, references: Sequence[Template]) -> float:
        return best_of(float(self.compare(probe, references).max()), len(references))

    def searcher(self, enrolled: Enrolled) -> SurfaceSearcher:
        return SurfaceSearcher(enrolled, self.compare)
