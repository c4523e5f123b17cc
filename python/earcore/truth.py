"""Label lists that also say where each ear is, for fitting and evaluation."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from earcore.ear import Box, Pixel, Side
from earcore.errors import InvalidInput
from earcore.io import Label, read_labels
from earcore.io.text import decimal_mark, parse_number
from earcore.pipeline import checked_hint

PIT_COLUMNS = ("pit_x", "pit_y")
BOX_COLUMNS = ("left", "top", "right", "bottom")
_NUMBER_COLUMNS = (*PIT_COLUMNS, *BOX_COLUMNS, "pixel_mm")
_SIDES: dict[str, Side | None] = {"left": "left", "l": "left", "right": "right", "r": "right", "none": None, "": None}


class LabelledScan(NamedTuple):
    path: Path
    name: str
    role: str = ""
    side: Side | None = None
    pit: Pixel | None = None
    box: Box | None = None
    pixel_mm: float | None = None
    earless: bool = False
    """Its side is given as "none"."""

    def has(self, columns: Iterable[str]) -> bool:
        values = {"name": self.name} | dict.fromkeys(PIT_COLUMNS, self.pit) | dict.fromkeys(BOX_COLUMNS, self.box)
        return not self.earless and all(values[column] for column in columns)


def read_truth(path: str | os.PathLike[str]) -> list[LabelledScan]:
    labels = read_labels(path, need_names=False)
    try:
        mark = decimal_mark([label.columns.get(column, "") for label in labels for column in _NUMBER_COLUMNS])
    except InvalidInput as error:
        raise InvalidInput(f"{path}: {error}") from None
    rows = []
    for label in labels:
        try:
            rows.append(_parsed(label, mark))
        except InvalidInput as error:
            raise InvalidInput(f"{path}: the row of {label.path.name!r}: {error}") from None
    return rows


def _parsed(label: Label, mark: str) -> LabelledScan:
    def numbers(*columns: str) -> list[float] | None:
        cells = [label.columns.get(column, "") for column in columns]
        values = [value for cell in cells if (value := parse_number(cell, mark)) is not None]
        if any(cells) and len(values) < len(cells):
            raise InvalidInput(f"{', '.join(columns)} must be numbers, not {', '.join(map(repr, cells))}")
        return values or None

    side = label.columns.get("side", "").lower()
    if side not in _SIDES:
        raise InvalidInput(f"side must be left, right or none, not {side!r}")
    hint = checked_hint(numbers(*PIT_COLUMNS), numbers(*BOX_COLUMNS), _SIDES[side])  # type: ignore[arg-type]
    pixel_mm = next(iter(numbers("pixel_mm") or ()), None)
    role = label.columns.get("role", "").lower()
    return LabelledScan(label.path, label.name, role, hint.side, hint.pit, hint.box, pixel_mm, side == "none")
