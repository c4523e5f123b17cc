"""A command's output: a table or JSON lines as the results arrive, a progress bar, and the failures at the end."""

import json
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from earcore.commands import DONE, FAILED, PARTLY_DONE
from earcore.commands.text import counted, padded, plain, width
from earcore.errors import EarcoreError
from earcore.io import ScanFile

if TYPE_CHECKING:
    from tqdm import tqdm

Result = TypeVar("Result")
_BAR_AFTER_S = 0.5
_WIDEST_COLUMN = 100


class Table:
    """`columns` maps each heading to the width of its longest cell, where that is known."""

    def __init__(self, columns: Mapping[str, int]) -> None:
        self._widths = [max(len(heading), min(cells, _WIDEST_COLUMN)) for heading, cells in columns.items()]
        self._heading = self._joined(list(columns)) + "\n"

    def line(self, *cells: str) -> str:
        """The first comes with the headings."""
        heading, self._heading = self._heading, ""
        return heading + self._joined(cells)

    def _joined(self, cells: Sequence[str]) -> str:
        return "  ".join(map(padded, map(plain, cells), self._widths)).rstrip()


def widest(texts: Iterable[object]) -> int:
    return max((width(plain(str(text))) for text in texts), default=0)


class Report:
    """One line for each scan. As a context manager, it lists the failures even if the work is interrupted."""

    def __init__(
        self,
        scans: Sequence[ScanFile],
        as_json: bool,
        columns: Mapping[str, int],
        answers: tuple[type[EarcoreError], ...] = (),
    ) -> None:
        """`answers` are the errors that still answer the command's question, so that its work was not in vain."""
        self._answers, self._answered = answers, False
        self._scans, self._as_json = scans, as_json
        self._table = Table({"file": 0 if as_json else widest(scan.path for scan in scans), **columns})
        self._failures: list[str] = []
        self._done = 0
        self._started = time.monotonic()
        self._bar: tqdm[Any] | None = None

    def successes(self, results: Iterable[Result | EarcoreError]) -> Iterator[tuple[ScanFile, Result]]:
        """Takes each scan's result in order, and reports the errors among them."""
        for scan, result in zip(self._scans, results, strict=True):
            if isinstance(result, EarcoreError):
                self._answered |= isinstance(result, self._answers)
                cause = str(result).removeprefix(f"{scan.path}: ")
                self._failures.append(f"{scan.path}: {cause}")
                self.row(scan, {"error": cause}, ["failed"])
            else:
                self._done += 1
                yield scan, result
            self._advance()

    def row(self, scan: ScanFile, fields: Mapping[str, Any], *lines: Sequence[str]) -> None:
        file = str(scan.path)
        if self._as_json:
            text = json.dumps({"file": file, **fields})
        else:
            text = "\n".join(self._table.line(file, *cells) for cells in lines)
        if self._bar is not None and sys.stdout.isatty():
            self._bar.write(text)
        else:
            print(text, flush=True)

    def summarise(self, *lines: str) -> None:
        self._close_bar()
        for line in lines:
            print(plain(line), file=sys.stderr)

    def give_up(self, error: EarcoreError) -> None:
        """For an error that no later scan would escape."""
        left = self._scans[self._done + len(self._failures) :]
        if self._as_json:
            for scan in left:
                self.row(scan, {"error": str(error)})
        self.summarise(f"earcore: {error}", f"Stopped with {counted(len(left), 'scan')} to go.")

    @property
    def status(self) -> int:
        return DONE if self._done == len(self._scans) else PARTLY_DONE if self._done or self._answered else FAILED

    def __enter__(self) -> "Report":
        return self

    def __exit__(self, *_: object) -> None:
        self._close_bar()
        if self._failures:
            heading = f"{len(self._failures):,} of {counted(len(self._scans), 'scan')} failed:"
            self.summarise(heading, *(f"  {failure}" for failure in self._failures))

    def _advance(self) -> None:
        seen = self._done + len(self._failures)
        if self._bar is not None:
            self._bar.update()
        elif seen < len(self._scans) and time.monotonic() - self._started > _BAR_AFTER_S and sys.stderr.isatty():
            from tqdm import tqdm

            self._bar = tqdm(total=len(self._scans), initial=seen, unit=" scans", leave=False)

    def _close_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None
