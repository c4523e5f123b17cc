"""Label lists: which file shows whom."""

import csv
import io
import os
import re
import unicodedata
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from earcore.errors import InvalidInput
from earcore.io.formats import scan_suffix
from earcore.io.limits import MAX_BYTES, blaming, parsing, read_file
from earcore.io.text import DELIMITERS, decode

if TYPE_CHECKING:
    from _csv import Reader

_FILE_HEADINGS = ("file", "path", "filename", "filepath", "scan", "scanfile", "image")
_NAME_HEADINGS = ("name", "person", "subject", "identity", "label", "personid", "subjectid", "id")
_FIRST_ROWS = 50


class Label(NamedTuple):
    path: Path
    name: str
    columns: dict[str, str]
    """Every cell of the row, by its heading in lower case, with `_` for spaces."""


class _Layout(NamedTuple):
    delimiter: str
    rows_above: int
    headings: list[str]
    file: int
    name: int | None


def read_labels(path: str | os.PathLike[str], *, need_names: bool = True) -> list[Label]:
    """Reads a CSV of files and names. Paths are relative to the list; names are text, so `007` stays `007`."""
    path = Path(path)
    with blaming(path), parsing("CSV"):
        text = decode(read_file(path, MAX_BYTES // 4))
        layout = _find_layout(text, need_names)
        rows = _rows(text, layout.delimiter)
        labels: dict[Path, Label] = {}
        for row in islice(rows, layout.rows_above, None):
            try:
                label = _label([_cell(cell) for cell in row], layout, path.parent, need_names)
                if label and labels.setdefault(label.path, label) != label:
                    raise InvalidInput(f"{str(label.path)!r} is listed earlier with other values")
            except InvalidInput as error:
                raise InvalidInput(f"line {rows.line_num}: {error}") from None
        if not labels:
            raise InvalidInput("it lists no files")
        return list(labels.values())


def _cell(cell: str) -> str:
    """Without the wrappings that keep `007` as text in a spreadsheet."""
    cell = cell.replace("\u00a0", " ").strip().strip("\ufeff\u200b\0")
    wrapped = re.fullmatch(r'="(.*)"|\'(\d+)', cell)
    return cell if wrapped is None else wrapped[1] or wrapped[2] or ""


def _heading(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", _cell(cell).lstrip("# ").rstrip(":* ").lower())


def _column(headings: list[str], known: tuple[str, ...]) -> int | None:
    plain = [heading.replace("_", "") for heading in headings]
    heading = next((heading for heading in known if heading in plain), None)
    if heading and plain.count(heading) > 1:
        raise InvalidInput(f"two columns are headed {heading!r}")
    return plain.index(heading) if heading else None


def _rows(text: str, delimiter: str) -> "Reader":
    return csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)


def _find_layout(text: str, need_names: bool) -> _Layout:
    tables = {
        delimiter: [[_cell(cell) for cell in row] for row in islice(_rows(text[: 1 << 16], delimiter), _FIRST_ROWS)]
        for delimiter in DELIMITERS
    }
    for delimiter, rows in tables.items():
        for number, row in enumerate(rows):
            headings = [_heading(cell) for cell in row]
            if (
                len(row) > 1
                and not any(map(scan_suffix, row))
                and (file := _column(headings, _FILE_HEADINGS)) is not None
            ):
                name = _column(headings, _NAME_HEADINGS)
                if name is not None or not need_names:
                    return _Layout(delimiter, number + 1, headings, file, name)
    for delimiter, rows in tables.items():
        # With no headings at all, two columns of which one names scans can mean only one thing.
        number, row = next(((number, row) for number, row in enumerate(rows) if sum(map(bool, row)) > 1), (0, []))
        if sum(map(bool, row)) == 2:
            headings = [cell and ("file" if scan_suffix(cell) else "name") for cell in row]
            if {"file", "name"} <= set(headings):
                return _Layout(delimiter, number, headings, headings.index("file"), headings.index("name"))
    raise InvalidInput("expected a row of headings with the columns file and name, or those two columns alone")


def _label(row: list[str], layout: _Layout, folder: Path, need_names: bool) -> Label | None:
    filled = [cell for cell in row if cell]
    if not filled or [_heading(cell) for cell in row] == layout.headings:
        return None
    if len(filled) == 1 and not scan_suffix(filled[0]) and (len(row) == 1 or filled[0].startswith("#")):
        return None  # a note
    if any(row[len(layout.headings) :]):
        raise InvalidInput(f"it has more cells than there are headings; quote a name that holds {layout.delimiter!r}")
    row += [""] * (len(layout.headings) - len(row))
    file, name = row[layout.file], "" if layout.name is None else row[layout.name]
    if not file or (need_names and not name):
        raise InvalidInput(f"{filled[0]!r} has no {'name' if file else 'file'}")
    if "\n" in file + name:
        raise InvalidInput("a file or name runs over several lines; a quotation mark may be left open")
    columns = {heading: cell for heading, cell in zip(layout.headings, row, strict=False) if heading}
    return Label(_locate(folder, file), name, columns)


def _locate(folder: Path, file: str) -> Path:
    """Lists made on Windows have backslashes, and macOS stores accents apart from their letters."""
    portable = file.replace("\\", "/")
    spellings = dict.fromkeys([portable, file, *(unicodedata.normalize(form, portable) for form in ("NFC", "NFD"))])
    return next((folder / spelling for spelling in spellings if os.path.exists(folder / spelling)), folder / portable)
