"""The scans in a folder, and whose they are."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from earcore.errors import EarcoreError
from earcore.io.formats import READERS, scan_suffix
from earcore.io.limits import MAX_HEADER_BYTES

_UND_NAME = r"(\d{5})d\d+\."
_COMPANION = r"(?<![a-z])(colou?r|rgb|texture|mask|conf|confidence|ir|infrared|amplitude|preview)s?(?![a-z])"
_CALIBRATION = r"(?<![a-z])(k|camera|intrinsics?|extrinsics?|calib|calibration|pose|dist|distortion)(?![a-z])"
_CALIBRATION_BYTES = 4096
_NOT_A_PERSON = (
    r"(left|right)([\W_]?ears?)?|(ear|scan|depth|range|mesh|meshe|cloud|image|frame|capture|probe|stranger)s?"
    r"|gallery|train|test|data|raw|3d|png|tiff?|abs|npy|pcd|ply|obj|stl"
    r"|(session|take|visit|day|run|seq)[\W_]?\d+|\d{4}[-_.]\d\d[-_.]\d\d|(spring|summer|fall|winter)[\W_]?\d{4}\w*"
)


class ScanFile(NamedTuple):
    path: Path
    name: str | None
    """None where the path does not tell, or could mean two people."""


def find_scans(paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]]) -> list[ScanFile]:
    """Each file given, and the scans anywhere under each folder given, sorted within the folder.

    A scan takes the name of the subfolder that it is in, leaving aside folders such as `left` or `session2`. A
    UND-style file name gives the subject's number, unless subfolders name the subjects one to one. A path that
    cannot be read is listed too, so that reading it reports the cause."""
    found: dict[str, ScanFile] = {}
    for root in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        if os.path.isdir(root):
            files = list(_walk(root, frozenset()))
            named = _named(files, [_person_folder(file.parts[len(root.parts) : -1]) for file in files])
        else:
            named = _named([root], [None])
        for scan in named:
            found.setdefault(os.path.abspath(scan.path), scan)
    return list(found.values())


def _person_folder(folders: tuple[str, ...]) -> str | None:
    names = {folder for folder in folders if not re.fullmatch(_NOT_A_PERSON, folder, re.IGNORECASE)}
    return names.pop() if len(names) == 1 else None


def _named(files: list[Path], folders: list[str | None]) -> Iterator[ScanFile]:
    subjects = [match[1] if (match := re.match(_UND_NAME, file.name, re.IGNORECASE)) else None for file in files]
    pairs = {(folder, subject) for folder, subject in zip(folders, subjects, strict=True) if folder and subject}
    one_to_one = len(pairs) == len({folder for folder, _ in pairs}) == len({subject for _, subject in pairs})
    for file, folder, subject in zip(files, folders, subjects, strict=True):
        yield ScanFile(file, folder or subject if one_to_one else subject or folder)


def _walk(folder: Path, ancestors: frozenset[str]) -> Iterator[Path]:
    real = os.path.realpath(folder)
    if real in ancestors:
        return
    try:
        with os.scandir(folder) as listing:
            names = sorted(entry.name for entry in listing if not entry.name.startswith((".", "~$", "__MACOSX")))
    except OSError:
        yield folder
        return
    kinds = {path: "folder" if os.path.isdir(path) else _kind(path) for path in (folder / name for name in names)}
    # A photo with no scan near it may be what its owner takes for one, and is listed so that it gets refused by name.
    has_scans = not {"scan", "folder"}.isdisjoint(kinds.values()) or re.fullmatch(_COMPANION, folder.name.lower())
    for path, kind in kinds.items():
        if kind == "folder":
            yield from _walk(path, ancestors | {real})
        elif kind == "scan" or (kind == "photo" and not has_scans):
            yield path


def _kind(path: Path) -> str:
    """One of scan, photo and other. What cannot be told counts as a scan, so that no scan is passed over unseen."""
    suffix = scan_suffix(path.name)
    if suffix is None:
        return "other"
    name, reader = path.name.lower(), READERS[suffix][0]
    with suppress(OSError, EarcoreError):
        if not path.is_file():
            return "scan"
        if reader in ("png", "tiff") and "depth" not in name:
            return _picture_kind(path, reader)
        if suffix in (".txt", ".csv", ".tsv"):
            from earcore.io.formats.xyz import looks_like_scan

            with path.open("rb") as file:
                return "scan" if looks_like_scan(file.read(MAX_HEADER_BYTES // 16)) else "other"
        if re.search(_CALIBRATION, name) and 0 < path.stat().st_size < _CALIBRATION_BYTES:
            return "other"
    return "scan"


def _picture_kind(path: Path, reader: str) -> str:
    if reader == "png":
        from earcore.io.formats.png import picture_kind
    else:
        from earcore.io.formats.tiff import picture_kind
    with path.open("rb") as file:
        kind = picture_kind(file)
    if kind != "depth" and (
        re.search(_COMPANION, path.stem.lower()) or re.fullmatch(_COMPANION, path.parent.name.lower())
    ):
        return "photo"
    return "photo" if kind == "colour" else "scan"
