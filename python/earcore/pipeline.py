"""The order of the stages: file, scan, ear, template, score."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

from earcore.detectors import DEFAULT_DETECTOR, DETECTORS, get_detector
from earcore.ear import Box, Ear, Hint, Pixel, Side
from earcore.errors import EarcoreError, InvalidInput, PoorScan
from earcore.io import read_scan
from earcore.io.arbitrate import warn_if_mirrored
from earcore.methods import DEFAULT_METHOD, FALSE_MATCH_RATE, METHODS, Method, get_method
from earcore.model import DEFAULT_MODEL, Model, ModelSource, as_model
from earcore.results import Comparison
from earcore.scan import Scan
from earcore.template import Template

ScanSource = str | os.PathLike[str] | Scan
Source = ScanSource | Ear | Template
ReadingOptions = Mapping[str, Any]
"""Keywords for `read_scan`."""
_RECEIVED_MODELS: WeakValueDictionary[str, Model] = WeakValueDictionary()


@dataclass(frozen=True)
class Pipeline:
    """The choices on the way from a file to a template. Each stage takes any earlier form. Picklable."""

    method_name: str = DEFAULT_METHOD
    detector_name: str | None = None
    """None for the method's own."""
    own_model: Model | None = None
    reading: ReadingOptions = field(default_factory=dict)
    hint: Hint = field(default_factory=Hint)

    def __post_init__(self) -> None:
        """A wrong choice fails here, once, and not for each scan."""
        for kind, name, known in (("method", self.method_name, METHODS), ("detector", self.detector_name, DETECTORS)):
            if name is not None and name not in known:
                raise InvalidInput(f"unknown {kind} {name!r}; choose from {', '.join(known)}")

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A worker gets a copy of the model with each task. Keeping the first spares it loading the method again."""
        self.__dict__.update(state)
        if (model := self.own_model) is not None:
            self.__dict__["own_model"] = _RECEIVED_MODELS.setdefault(model.fingerprint(*sorted(model.parts)), model)

    @classmethod
    def of(
        cls, method: str | None, detector: str | None, model: ModelSource, reading: ReadingOptions | None = None
    ) -> "Pipeline":
        own_model = None if model is None else as_model(model)
        return cls(method or DEFAULT_METHOD, detector, own_model, dict(reading or {}))

    @property
    def model(self) -> Model:
        return self.own_model or DEFAULT_MODEL

    @property
    def method(self) -> Method:
        return get_method(self.method_name, self.model)

    def scan(self, source: ScanSource) -> Scan:
        if isinstance(source, Scan):
            return source
        if isinstance(source, str | os.PathLike):
            return read_scan(source, **self.reading)
        raise InvalidInput(
            f"expected a path or a Scan, not {type(source).__name__}; Scan.from_depth and Scan.from_points take arrays"
        )

    def ears(self, source: ScanSource, keep_stages: bool = False) -> list[Ear]:
        scan = self.scan(source)
        detector = get_detector(self.detector_name or self.method.detector, self.model)
        with naming(scan):
            ears = detector.find(scan, self.hint, keep_stages)
        warn_if_mirrored(ears[0])
        return ears

    def templates(self, source: Source, limit: int | None = None) -> list[Template]:
        """One for each ear, best first, with this model's features."""
        if isinstance(source, Template):
            return [self.current(source)]
        ears = [source] if isinstance(source, Ear) else self.ears(source)
        with naming(source):
            return [self.method.extract(ear) for ear in ears[:limit]]

    def template(self, source: Source) -> Template:
        return self.templates(source, limit=1)[0]

    def enrollable(self, source: Source) -> list[Template]:
        """The templates that are good enough to enrol. Raises PoorScan if there is none."""
        usable, refusals = [], []
        for template in self.templates(source):
            try:
                self.method.check_enrolment(template)
                usable.append(template)
            except PoorScan as refusal:
                refusals.append(refusal)
        if not usable:
            with naming(source):
                raise refusals[0]
        return usable

    def current(self, template: Template) -> Template:
        if template.method != self.method_name:
            raise InvalidInput(
                f"a template of the {template.method!r} method cannot be used with the {self.method_name!r} method"
            )
        return template if template.fingerprint == self.method.fingerprint else self.method.refresh(template)

    def compare(self, probes: Sequence[Template], references: Sequence[Template], rate: float) -> Comparison:
        """The best score of any probe, lowered by the extra chances that a second ear gives an impostor."""
        best = max(self.method.verify(probe, references) for probe in probes)
        score = max(float(best) - math.log10(len(probes)), 0.0)
        return Comparison(score, score >= -math.log10(rate))


def file_of(source: object) -> str | None:
    if isinstance(source, Ear):
        source = source.scan
    if isinstance(source, Scan):
        return source.source
    return os.fspath(source) if isinstance(source, str | os.PathLike) else None


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Puts the file's name in front of an error's message."""
    try:
        yield
    except EarcoreError as error:
        file = file_of(source)
        if file is not None and not str(error).startswith(file):
            error.args = (f"{file}: {error}",)
        raise


def checked_rate(name: str, rate: float) -> float:
    if not 0 < rate < 1:
        raise InvalidInput(f"the {name} must lie between 0 and 1, such as 0.001 for 1 in 1,000, not {rate}")
    return rate


def checked_hint(pit: Pixel | None, box: Box | None, side: Side | None) -> Hint:
    if side not in (None, "left", "right"):
        raise InvalidInput(f"side must be 'left' or 'right', not {side!r}")
    pit, box = _numbers("pit", pit, "x, y"), _numbers("box", box, "left, top, right, bottom")
    if box is not None and (box[2] <= box[0] or box[3] <= box[1]):
        raise InvalidInput(f"box must be (left, top, right, bottom), with left < right and top < bottom, not {box}")
    return Hint(pit, box, side)


def _numbers(name: str, values: Any, layout: str) -> Any:
    if values is None:
        return None
    try:
        numbers = tuple(map(float, values))
    except (TypeError, ValueError):
        numbers = ()
    if len(numbers) != layout.count(",") + 1 or not math.isfinite(sum(numbers)):
        raise InvalidInput(f"{name} must be the numbers ({layout}), not {values!r}")
    return numbers


def detect_all(
    scan: ScanSource,
    detector: str | None = None,
    *,
    pit: Pixel | None = None,
    box: Box | None = None,
    side: Side | None = None,
    stages: bool = False,
    model: ModelSource = None,
) -> list[Ear]:
    """As `detect`, with the other ear of a whole head after the best one."""
    hint = checked_hint(pit, box, side)
    return Pipeline(detector_name=detector or DEFAULT_DETECTOR, own_model=as_model(model), hint=hint).ears(scan, stages)


def detect(
    scan: ScanSource,
    detector: str | None = None,
    *,
    pit: Pixel | None = None,
    box: Box | None = None,
    side: Side | None = None,
    stages: bool = False,
    model: ModelSource = None,
) -> Ear:
    """The ear in a scan. Raises EarNotFound, with the reason, if there is none.

    `pit`, `box` and `side` tell the detector what you know already. `stages` keeps the intermediates in `Ear.stages`.
    """
    return detect_all(scan, detector, pit=pit, box=box, side=side, stages=stages, model=model)[0]


def extract(
    source: Source, method: str | None = None, detector: str | None = None, model: ModelSource = None
) -> Template:
    """The template of an ear, or of the best ear in a scan. A template comes back with this model's features."""
    return Pipeline.of(method or _method_of(source), detector, model).template(source)


def compare(
    a: Source,
    b: Source,
    method: str | None = None,
    detector: str | None = None,
    model: ModelSource = None,
    *,
    false_match_rate: float = FALSE_MATCH_RATE,
) -> Comparison:
    """Whether two scans show the same person. `false_match_rate` is the share of other people's ears that match."""
    rate = checked_rate("false-match rate", false_match_rate)
    pipeline = Pipeline.of(method or _method_of(a) or _method_of(b), detector, model)
    return pipeline.compare(pipeline.templates(a), pipeline.templates(b), rate)


def _method_of(source: Source) -> str | None:
    return source.method if isinstance(source, Template) else None
