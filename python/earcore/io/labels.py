import csv
import os
from pathlib import Path
from typing import NamedTuple


class Label(NamedTuple):
    path: Path
    name: str
    columns: dict[str, str]


def read_labels(path: str | os.PathLike[str]) -> list[Label]:
    with open(path, newline="", encoding="utf-8-sig") as file:
        return [Label(Path(path).parent / row["file"], row["name"], row) for row in csv.DictReader(file)]
