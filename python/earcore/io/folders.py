import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class ScanFile(NamedTuple):
    path: Path
    name: str | None


def find_scans(paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]]) -> list[ScanFile]:
    found = []
    for root in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        if not root.is_dir():
            found.append(ScanFile(root, None))
        for path in sorted(root.rglob("*")):
            if path.suffix in (".png", ".gz"):
                found.append(ScanFile(path, None if path.parent == root else path.parent.name))
    return found
