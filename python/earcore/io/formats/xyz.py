"""Text with a point a line, or a depth image with a row a line."""

import csv
import re
import warnings
from itertools import islice
from typing import NamedTuple

import numpy as np

from earcore.arrays import Doubles
from earcore.errors import InvalidInput
from earcore.io.formats.arrays import raw_from_array
from earcore.io.limits import MAX_CHANNELS, MAX_POINTS, check_count, parsing
from earcore.io.raw import Raw
from earcore.io.text import DELIMITERS, decimal_mark, decode, is_missing, is_number, parse_number
from earcore.io.units import named_unit, stated_unit

_HEAD_LINES = 120
_HEAD_CHARACTERS = 1 << 16
_CHUNK_CHARACTERS = 1 << 22
_FEWEST_SCAN_BYTES = 4096
_COMMENT = ("#", "//", "%")
_HEADING = (
    r"(?:(?:pos|position|point|vertex|coord|coordinate)s?[\W_]*)?([xyz]|(?<=[:_])[012])(?:[\W_]+(?:in\s+)?(\w+))?\W*"
)


class _Layout(NamedTuple):
    delimiter: str | None
    lines_above: list[str]
    rows: list[list[str]]
    """The first rows of data."""


def _split(line: str, delimiter: str | None) -> list[str]:
    if delimiter is None:
        return line.replace('"', "").split()
    return (
        next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) if '"' in line else line.split(delimiter)
    )


def _meant_as_number(cell: str) -> bool:
    """Also what an accounting format makes of one, which is to be refused and not taken for a note."""
    return is_number(cell.strip("() ").removesuffix("-"))


def _is_data(row: list[str], delimiter: str | None) -> bool:
    cells = [cell.strip() for cell in row[: 2 * MAX_CHANNELS]]
    if delimiter == "," and any(re.fullmatch(r"\d+\s+-?\d+", cell) for cell in cells):
        return False  # These are decimal commas.
    return sum(_meant_as_number(cell) or (cell != "" and is_missing(cell)) for cell in cells) >= 3


def _find_layout(text: str) -> _Layout | None:
    lines = text[: text.find("\n", _HEAD_CHARACTERS) + 1 or None][: 64 * _HEAD_CHARACTERS].split("\n")[:_HEAD_LINES]
    best = None
    for delimiter in (*(delimiter for delimiter in DELIMITERS if any(delimiter in line for line in lines)), None):
        rows = {
            number: _split(line, delimiter)
            for number, line in enumerate(lines)
            if not line.lstrip().startswith(_COMMENT)
        }
        data = {number: row for number, row in rows.items() if _is_data(row, delimiter)}
        if data and (best is None or len(data) > len(best.rows) + 2):
            best = _Layout(delimiter, lines[: min(data)], list(data.values()))
    return best


def _text(data: bytes) -> str:
    text = decode(data, "replace").rstrip("\0\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def looks_like_scan(start: bytes) -> bool:
    """Tells a scan from the notes, matrices and label lists that share its suffix."""
    text = _text(start)
    if len(start) < _FEWEST_SCAN_BYTES or re.search(r"\w\.[a-z]{3}\b", text[len(text) // 2 :], re.IGNORECASE):
        return False
    with parsing("text"):
        return _find_layout(_without_empty_rows(text)) is not None


def _without_empty_rows(text: str) -> str:
    """pandas writes a missing point as a row of bare delimiters, and a background makes thousands of them."""
    return re.sub(r"\n(?:[,;\t| ]*\n){20,}", "\n", text)


def read_xyz(data: bytes) -> Raw:
    check_count(data.count(b"\n"), "lines", MAX_POINTS + _HEAD_LINES)
    text = _text(data)
    with parsing("a table of numbers"):
        layout = _find_layout(text) or _find_layout(text := _without_empty_rows(text))
        if layout is None:
            raise InvalidInput("expected lines of at least three numbers: x, y and z")
        headings = _headings(layout)
        width = len(layout.rows[0])
        if not headings and width > MAX_CHANNELS:
            check_count(width * text.count("\n"), "values", 3 * MAX_POINTS)
            width -= not any(row[-1].strip() for row in layout.rows)
            return raw_from_array("text", _without_numbering(_read_columns(text, layout, list(range(width)))))
        columns, unit_mm = _named_columns(headings, layout) if headings else (_first_columns(layout), None)
        xyz = _read_columns(text, layout, columns)
    stated_count = layout.lines_above[-1].strip() if layout.lines_above else ""
    if re.fullmatch(r"[0-9]{1,12}", stated_count) and int(stated_count) > len(xyz):
        raise InvalidInput(f"it is cut short: it states {int(stated_count):,} points, but holds {len(xyz):,}")
    return Raw("text", xyz, unit_mm=unit_mm or stated_unit("\n".join(layout.lines_above)) or _row_of_units(layout))


def _row_of_units(layout: _Layout) -> float | None:
    for line in layout.lines_above:
        units = [named_unit(word) for word in re.findall(r"\w+", line)]
        if len(units) == 3 and len(set(units)) == 1:
            return units[0]
    return None


def _axis(heading: str) -> tuple[str, float | None] | None:
    match = re.fullmatch(_HEADING, heading.strip().lower())
    if match is None or (match[2] and not named_unit(match[2]) and not match[2].startswith(("coord", "pos"))):
        return None
    return "xyz"[int(match[1])] if match[1].isdigit() else match[1], named_unit(match[2] or "")


def _headings(layout: _Layout) -> list[str]:
    """The line above the data that names x, y and z, if there is one."""
    for line in reversed(layout.lines_above):
        line = re.sub(r"\s+(?=[(\[])", "", line.lstrip("#/% ")[:_HEAD_CHARACTERS])
        for headings in (_split(line, layout.delimiter), re.split(r"[\s,;]+", line)):
            if {axis[0] for axis in map(_axis, headings) if axis} == {"x", "y", "z"}:
                return headings
    return []


def _named_columns(headings: list[str], layout: _Layout) -> tuple[list[int], float | None]:
    if any(cell.strip() for row in layout.rows for cell in row[len(headings) :]):
        raise InvalidInput(
            "its lines hold more values than its headings name; if commas mark decimals, use ; between values"
        )
    found = sorted((axis[0], column, axis[1]) for column, axis in enumerate(map(_axis, headings)) if axis)
    if len(found) > 3:
        raise InvalidInput("it has more than one column for x, y or z")
    units = {unit_mm for _, _, unit_mm in found if unit_mm}
    if len(units) > 1:
        raise InvalidInput("its headings give x, y and z different units")
    return [column for _, column, _ in found], units.pop() if units else None


def _first_columns(layout: _Layout) -> list[int]:
    """The first three columns of numbers, after any that labels or numbers the points."""
    rows = layout.rows
    columns = [column for column in range(min(map(len, rows))) if any(row[column].strip() for row in rows)]
    columns = [column for column in columns if _meant_as_number(rows[0][column]) or is_missing(rows[0][column])]
    cells = [cell for row in rows for cell in row]
    if (
        layout.delimiter == ","
        and max(map(len, rows)) >= 6
        and not re.search("[.,]", "".join(cells))
        and any(re.fullmatch(r"\d{4,}|0\d+", cell) for row in rows for cell in row[3::2])
    ):
        raise InvalidInput("commas both separate its values and mark decimals; use ; between values")
    if len(columns) > 3:
        first = np.array([parse_number(row[columns[0]], ".") for row in rows], float)
        if len(first) > 2 and (np.diff(first) >= 1).all() and all(row[columns[0]].strip().isdigit() for row in rows):
            del columns[0]
    if len(columns) < 3:
        raise InvalidInput("expected the same three or more columns on every line")
    return columns[:3]


def _without_numbering(table: Doubles) -> Doubles:
    """pandas numbers the rows and the columns of an image."""
    if (np.diff(table[0, 1:]) == 1).all():
        table = table[1:]
    return table[:, 1:] if len(table) > 3 and (np.diff(table[:, 0]) == 1).all() else table


def _read_columns(text: str, layout: _Layout, columns: list[int]) -> Doubles:
    """NumPy reads each stretch of plain lines. A stretch with anything else in it is read cell by cell."""
    start, line_number = sum(len(line) + 1 for line in layout.lines_above), len(layout.lines_above) + 1
    mark, parts = None, []
    while start < len(text):
        end = text.find("\n", start + _CHUNK_CHARACTERS) + 1 or len(text)
        chunk = text[start:end]
        lines = chunk.split("\n")
        mark = mark or _mark_in(lines, layout.delimiter, columns)
        try:
            if mark == "," and ("." in chunk or layout.delimiter == ","):
                raise ValueError
            plain = chunk.replace(",", ".").split("\n") if mark == "," else lines
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "loadtxt: input contained no data")
                parts.append(np.loadtxt(plain, delimiter=layout.delimiter, usecols=columns, quotechar='"', ndmin=2))
        except ValueError:
            parts.append(_read_cells(lines, line_number, layout.delimiter, columns, mark or "."))
        start, line_number = end, line_number + len(lines) - 1
    return np.concatenate(parts)


def _mark_in(lines: list[str], delimiter: str | None, columns: list[int]) -> str | None:
    """None until a number has a point or a comma in it."""
    marked = (line for line in lines if "." in line or ("," in line and (delimiter != "," or '"' in line)))
    rows = (_split(line, delimiter) for line in islice(marked, _HEAD_LINES))
    cells = list({row[column]: None for row in rows for column in columns if column < len(row)})[:2000]
    return decimal_mark(cells) if re.search(r"\d[.,]|[.,]\d", " ".join(cells)) else None


def _read_cells(lines: list[str], first_line: int, delimiter: str | None, columns: list[int], mark: str) -> Doubles:
    values = []
    for number, line in enumerate(lines, first_line):
        if line.lstrip().startswith(_COMMENT) or not line.strip():
            continue
        row = _split(line, delimiter)
        cells = [row[column] for column in columns if column < len(row)]
        point = [np.nan if is_missing(cell) else parse_number(cell, mark) for cell in cells]
        if len(point) == len(columns) and None not in point:
            values.append(point)
        elif any(is_number(cell) for cell in cells) and len(columns) > len(point) and None not in point:
            raise InvalidInput(f"line {number} is cut short: {line[:60]!r}")
        elif sum(map(_meant_as_number, cells)) > 1:  # With fewer, it is a note or the headings again.
            raise InvalidInput(f"line {number}: {cells[point.index(None)].strip()[:40]!r} is not a number")
    return np.array(values, float).reshape(-1, len(columns))
