"""An evaluation's files. They name people and show ears, so they are their owner's alone."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from earcore.arrays import Floats
from earcore.errors import EarcoreError, InvalidInput
from earcore.evaluation.report import as_html
from earcore.evaluation.results import Evaluation, Result
from earcore.io import private_file

_CHUNK = 1 << 16


def prepare_folder(folder: Path) -> None:
    """Creates it, unless that could put the results over somebody's other files."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        results = folder / "results.json"
        if any(folder.iterdir()) and not (results.is_file() and b"earcore_evaluation" in results.read_bytes()):
            raise InvalidInput(f"{folder}: holds files that are not an evaluation's; give a new or empty folder")
    except OSError as error:
        raise EarcoreError(f"{folder}: cannot be written: {error.strerror}") from error


def save(evaluation: Evaluation, folder: Path) -> None:
    prepare_folder(folder)
    _write(folder / "results.json", [json.dumps(evaluation.to_dict()), "\n"])
    _write(folder / "searches.csv", [_searches_csv(evaluation)])
    for result in evaluation.results:
        for kind, text in _score_files(result).items():
            _write(folder / f"{result.protocol}-{result.method}.{kind}.txt", text)
    _write(folder / "report.html", [as_html(evaluation)])


def _write(path: Path, pieces: Iterable[str]) -> None:
    with private_file(path) as file:
        file.writelines(piece.encode(errors="backslashreplace") for piece in pieces)


def _score_files(result: Result) -> dict[str, Iterable[str]]:
    files: dict[str, Iterable[str]] = {}
    if result.det:
        genuine, impostor = result.genuine.scores, result.impostor.scores
        files["genuine"], files["impostor"] = _lines("", genuine), _lines("", impostor)
        files["bob"] = chain(_lines("1 ", genuine), _lines("-1 ", impostor))
    if probes := [search for search in result.searches if search.enrolled]:
        # PyEER keeps the order of the file in a tie, so the true person comes last. Names could hold spaces.
        files["cmc-true"] = (f"{number} true\n" for number in range(len(probes)))
        files["cmc"] = (
            f"{number} {'true' if name == probe.person else 'other'} {score!r}\n"
            for number, probe in enumerate(probes)
            for name, score in sorted(probe.candidates, key=lambda candidate: candidate.name == probe.person)
        )
    return files


def _lines(prefix: str, scores: Floats) -> Iterator[str]:
    for start in range(0, len(scores), _CHUNK):
        chunk = scores[start : start + _CHUNK].tolist()
        yield f"{prefix}%.9g\n" * len(chunk) % tuple(chunk)


def _searches_csv(evaluation: Evaluation) -> str:
    text = io.StringIO()
    text.write("\ufeff")  # or Excel reads it in the local code page
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["protocol", "method", "file", "name", "role", "rank", "named", "best", "score", "error"])
    for result in evaluation.results:
        for search in result.searches:
            best, score = search.candidates[0] if search.candidates else ("", None)
            file, role = str(evaluation.scans[search.scan].path), "probes" if search.enrolled else "strangers"
            cells = [
                file,
                search.person,
                role,
                search.rank,
                search.named,
                best,
                score,
                result.failures.get(search.scan),
            ]
            writer.writerow([result.protocol, result.method, *map(_as_text, cells)])
    return text.getvalue()


def _as_text(cell: object) -> object:
    """A spreadsheet would run `=A1` and shorten `007`."""
    return f"'{cell}" if isinstance(cell, str) and cell and not cell[0].isalpha() else cell
