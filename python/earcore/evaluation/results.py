"""What an evaluation gives."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import earcore
from earcore.errors import EarcoreError
from earcore.evaluation.protocols import Split
from earcore.evaluation.rates import Rate
from earcore.evaluation.trials import Pairs, Search
from earcore.template import Template
from earcore.truth import LabelledScan

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Result:
    """Of one method under one protocol. Scans are given by their place in `Evaluation.scans`."""

    protocol: str
    method: str
    detector: str
    rates: dict[str, Rate]
    milliseconds: dict[str, float]
    """Of CPU, for one scan, search or comparison."""
    cmc: list[float] = field(repr=False)
    det: dict[str, list[float]] = field(repr=False)
    failures: dict[int, str] = field(repr=False)
    searches: list[Search] = field(repr=False)
    genuine: Pairs = field(repr=False)
    impostor: Pairs = field(repr=False)
    templates: Sequence[Template | EarcoreError] = field(repr=False)


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    settings: dict[str, Any]
    scans: list[LabelledScan]
    splits: dict[str, list[Split]]
    """By protocol, without the duplicates."""
    duplicates: list[tuple[int, int]]
    """Each copy that was left out, with the scan that it repeats."""
    unreadable: dict[int, str]
    results: list[Result]
    detection: dict[str, dict[str, Rate]]
    """By detector, where the labels say where the ears are."""

    def result(self, method: str | None = None, protocol: str | None = None) -> Result:
        """The first that is of this method and protocol."""
        for result in self.results:
            if method in (None, result.method) and protocol in (None, result.protocol):
                return result
        raise earcore.InvalidInput(f"the evaluation has no result for method {method!r} and protocol {protocol!r}")

    def to_dict(self) -> dict[str, Any]:
        """As in results.json."""
        files = [str(scan.path) for scan in self.scans]
        return {
            "earcore_evaluation": FORMAT_VERSION,
            "version": earcore.__version__,
            "settings": self.settings,
            "results": [
                {key: getattr(result, key) for key in ("protocol", "method", "detector", "milliseconds", "cmc", "det")}
                | {"rates": _plain(result.rates)}
                | {"failures": [{"file": files[scan], "error": error} for scan, error in result.failures.items()]}
                for result in self.results
            ],
            "detection": {detector: _plain(rates) for detector, rates in self.detection.items()},
            "duplicates": [{"file": files[copy], "copy_of": files[scan]} for copy, scan in self.duplicates],
            "unreadable": [{"file": files[scan], "error": error} for scan, error in self.unreadable.items()],
            "scans": [{"file": file, "name": scan.name} for file, scan in zip(files, self.scans, strict=True)],
            "splits": {protocol: [split._asdict() for split in splits] for protocol, splits in self.splits.items()},
        }

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes results.json, report.html, searches.csv and the score files."""
        from earcore.evaluation.files import save

        save(self, Path(folder))

    def __repr__(self) -> str:
        from earcore.evaluation.tables import as_text

        return as_text(self)


def _plain(rates: dict[str, Rate]) -> dict[str, dict[str, Any]]:
    return {figure: rate._asdict() for figure, rate in rates.items()}
