"""Text, and numbers as people and spreadsheets write them."""

import json
import re

from earcore.errors import InvalidInput

DELIMITERS = (";", "\t", "|", ",")
_MISSING = {"", "na", "n/a", "#n/a", "null", "none", "-", "nan", "-nan", "inf", "-inf", "+inf", "infinity", "-infinity"}
_GROUPING = "'’ \u00a0\u202f"  # noqa: RUF001


def decode(data: bytes, errors: str = "strict") -> str:
    try:
        return data.decode(json.detect_encoding(data), errors)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidInput(f'line {line} is not UTF-8 text; save the file as UTF-8 ("CSV UTF-8" in Excel)') from None


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in _MISSING


def parse_number(cell: str, decimal_mark: str) -> float | None:
    cell = cell.strip().replace("−", "-")
    grouping = _GROUPING + ("," if decimal_mark == "." else ".")
    whole = rf"[1-9]\d{{0,2}}(?P<group>[{grouping}])\d{{3}}(?:(?P=group)\d{{3}})*|\d*"
    parts = re.fullmatch(rf"([-+]?)({whole})(?:[{decimal_mark}](\d*))?([eE][-+]?\d+)?", cell)
    if not parts or not (parts[2] or parts[4]) or cell.endswith(","):
        return None
    digits = parts[2] if parts[2].isdigit() else re.sub(r"\D", "", parts[2])
    return float(f"{parts[1]}{digits}.{parts[4] or ''}{parts[5] or ''}")


def is_number(cell: str) -> bool:
    return any(parse_number(cell, mark) is not None for mark in ".,")


def decimal_mark(cells: list[str]) -> str:
    """The one mark with which all these numbers can be read."""
    readable = {mark: {cell for cell in cells if parse_number(cell, mark) is not None} for mark in ".,"}
    only_point, only_comma = readable["."] - readable[","], readable[","] - readable["."]
    if only_point and only_comma:
        raise InvalidInput(f"it mixes decimal points and commas, as in {min(only_point)!r} and {min(only_comma)!r}")
    with_comma = {cell for cell in readable[","] if "," in cell}
    if not only_point and not only_comma and with_comma and with_comma != readable[","]:
        raise InvalidInput(f"cannot tell whether the comma in {min(with_comma)!r} marks decimals or thousands")
    return "," if with_comma and not only_point else "."
