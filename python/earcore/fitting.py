"""Fitting a model's parts to labelled scans."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from earcore.batch import attempt, map_in_order
from earcore.detectors import histogram
from earcore.errors import EarcoreError, InvalidInput
from earcore.methods import icp, sparse
from earcore.methods.surface import recalibration
from earcore.model import Model, ModelSource, Part, as_model
from earcore.papers import contour, extraction
from earcore.pipeline import Pipeline, ReadingOptions, naming
from earcore.scan import Scan
from earcore.surface import Surface
from earcore.truth import BOX_COLUMNS, PIT_COLUMNS, LabelledScan, read_truth

LabelFiles = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
FEWEST_SCANS = 5
_MOST_SHAPES = 500


class Recipe(NamedTuple):
    columns: tuple[str, ...]
    """That a scan's row must fill."""
    example: Callable[[Scan, Any, Pipeline], Any]
    """What is kept of one scan, given its `LabelledScan`."""
    build: Callable[[list[Any], list[str], Model], Part]
    """From the examples and their people's names."""
    by_default: bool = False
    default_people: int = 0
    """With fewer, it is left out of the default parts, unless it is the only one."""
    most_scans: int = 5000
    """More are thinned evenly."""


def _template_by(method: str) -> Callable[[Scan, LabelledScan, Pipeline], Any]:
    return lambda scan, _, pipeline: replace(pipeline, method_name=method).enrollable(scan)[0]


def _surface(scan: Scan, _: LabelledScan, pipeline: Pipeline) -> Surface:
    """Not by the sparse method itself, which needs the part that is being fitted."""
    ear = replace(pipeline, detector_name=pipeline.detector_name or "pit").ears(scan)[0]
    _side, quality, surface = extraction.Extractor(pipeline.model).region(ear)
    extraction.check_enrolment(quality, surface)
    return surface


PARTS = {
    "contour": Recipe(
        (*PIT_COLUMNS, *BOX_COLUMNS),
        lambda scan, label, _: contour.Example.of(scan, label.side, label.pit, label.box),
        lambda examples, *_: contour.fit_contour(examples),
        by_default=True,
        most_scans=_MOST_SHAPES,
    ),
    "histogram": Recipe(
        BOX_COLUMNS,
        lambda scan, label, _: histogram.Example.of(scan, label.box),
        lambda examples, *_: histogram.fit_histogram(examples),
        by_default=True,
        most_scans=_MOST_SHAPES,
    ),
    "calibration": Recipe(
        ("name",),
        _template_by("surface"),
        recalibration.recalibrate,
        by_default=True,
        default_people=recalibration.FEWEST_PEOPLE,
    ),
    "sparse": Recipe(("name",), _surface, sparse.fit_sparse),
    "icp": Recipe(("name",), _template_by("icp"), icp.fit_icp),
}


class Fitting:
    """Reads each scan once, for all the parts. Consume `examples`, then call `model`."""

    def __init__(self, labels: LabelFiles, parts: Sequence[str] | None, pipeline: Pipeline) -> None:
        files = [labels] if isinstance(labels, str | os.PathLike) else labels
        rows = [row for file in files for row in read_truth(file)]
        self._pipeline = pipeline
        self._wanted: dict[LabelledScan, list[str]] = {}
        self.kept: dict[str, list[tuple[Any, str]]] = {}
        for part in _chosen(parts, rows):
            usable = [row for row in rows if row.has(PARTS[part].columns)]
            self.kept[part] = []
            for row in usable[:: len(usable) // (PARTS[part].most_scans + 1) + 1]:
                self._wanted.setdefault(row, []).append(part)
        self.scans = list(self._wanted)

    def examples(self, threads: int | None) -> Iterator[list[str] | EarcoreError]:
        """For each of `scans`, the parts that it serves, or why it serves none."""
        for row, found in zip(self.scans, map_in_order(self._examples_of, self.scans, threads), strict=True):
            served = [part for part, example in found.items() if not isinstance(example, EarcoreError)]
            for part in served:
                self.kept[part].append((found[part], row.name))
            yield served or next(iter(found.values()))

    def model(self) -> Model:
        base, parts = self._pipeline.model, {}
        for part, kept in self.kept.items():
            try:
                if len(kept) < FEWEST_SCANS:
                    raise InvalidInput(f"it needs {FEWEST_SCANS} usable scans, not {len(kept)}")
                parts[part] = PARTS[part].build([example for example, _ in kept], [name for _, name in kept], base)
            except InvalidInput as error:
                raise InvalidInput(f"cannot fit {part!r}: {error}") from error
        return Model(base.parts | parts)

    def _examples_of(self, row: LabelledScan) -> dict[str, Any]:
        scan = attempt(self._pipeline.scan, row.path)
        if isinstance(scan, EarcoreError):
            return dict.fromkeys(self._wanted[row], scan)
        return {part: attempt(partial(self._example, part, row), scan) for part in self._wanted[row]}

    def _example(self, part: str, row: LabelledScan, scan: Scan) -> Any:
        with naming(scan):
            return PARTS[part].example(scan, row, self._pipeline)


def _chosen(parts: Sequence[str] | None, rows: list[LabelledScan]) -> list[str]:
    asked = [parts] if isinstance(parts, str) else parts or [part for part in PARTS if PARTS[part].by_default]
    if unknown := [part for part in asked if part not in PARTS]:
        raise InvalidInput(f"unknown part {unknown[0]!r}; choose from {', '.join(PARTS)}")
    lacking = [part for part in asked if not any(row.has(PARTS[part].columns) for row in rows)]
    if lacking and (parts or lacking == asked):
        needs = "; ".join(f"{part!r} needs {', '.join(PARTS[part].columns)}" for part in lacking)
        raise InvalidInput(f"the labels lack columns: {needs}")
    possible = [part for part in dict.fromkeys(asked) if part not in lacking]
    people = len({row.name for row in rows if row.name})
    return [part for part in possible if parts or people >= PARTS[part].default_people] or possible


def fit(
    labels: LabelFiles,
    parts: Sequence[str] | None = None,
    *,
    model: ModelSource = None,
    detector: str | None = None,
    reading: ReadingOptions | None = None,
    threads: int | None = None,
) -> Model:
    """A model fitted to the scans that one or more CSV files label. Its other parts are those of `model`.

    Without `parts`, each usual part that the columns allow is fitted. Scans that fail are left out, with a warning.
    """
    fitting = Fitting(labels, parts, Pipeline.of(None, detector, as_model(model), reading))
    if failures := [result for result in fitting.examples(threads) if isinstance(result, EarcoreError)]:
        message = f"{len(failures)} of {len(fitting.scans)} scans were left out; the first: {failures[0]}"
        warnings.warn(message, stacklevel=2)
    return fitting.model()
