"""Which scans there are, and which of them are enrolled, probes or strangers."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from earcore.errors import InvalidInput
from earcore.io import find_scans
from earcore.truth import LabelledScan, read_truth

PathLike = str | os.PathLike[str]
ENROLLED_SCANS = {"paper5": 5, "paper7": 7, "paper10": 10, "single": 1, "open": 1}
PROTOCOLS = (*ENROLLED_SCANS, "pairs", "given", "detection")
STRANGER_SHARE = 0.5
MOST_PAIRS = 100_000_000
_ROLES = {
    "gallery": "gallery",
    "probe": "probes",
    "probes": "probes",
    "stranger": "strangers",
    "strangers": "strangers",
}


class Split(NamedTuple):
    """Numbers of scans. For all pairs, every scan is a probe and there is no gallery."""

    gallery: list[int]
    probes: list[int]
    strangers: list[int]

    @property
    def pairs(self) -> int:
        return len(self.probes) * len(self.gallery) if self.gallery else len(self.probes) * (len(self.probes) - 1) // 2


def load_scans(source: PathLike, probes: PathLike | None) -> list[LabelledScan]:
    """From a CSV, a folder with a truth.csv, a folder of gallery/ and probes/, or any other folder of scans."""
    path = Path(source)
    if not path.exists():
        raise InvalidInput(f"{path}: no such file or folder")
    if probes is not None:
        sides = (("gallery", path), ("probes", probes))
        return [scan._replace(role=role) for role, folder in sides for scan in load_scans(folder, None)]
    labels = path / "truth.csv" if path.is_dir() else path
    if labels.exists():
        return [scan._replace(role=_ROLES.get(scan.role, scan.role)) for scan in read_truth(labels)]
    folders = {role: path / role for role in ("gallery", "probes", "strangers") if (path / role).is_dir()}
    if not {"gallery", "probes"} <= set(folders):
        folders = {"": path}
    found = [(role, scan) for role, folder in folders.items() for scan in find_scans(folder)]
    if not found:
        raise InvalidInput(f"no scans in {path}")
    return [LabelledScan(scan.path, scan.name or "", role) for role, scan in found]


def usual_protocol(scans: Sequence[LabelledScan]) -> str:
    roles = {scan.role for scan in scans}
    if "gallery" in roles:
        return "given"
    names = [scan.name for scan in scans if scan.name]
    return "detection" if len(set(names)) == len(names) and any(scan.box or scan.pit for scan in scans) else "single"


def make_splits(protocol: str, scans: Sequence[LabelledScan], seed: int, repeats: int) -> list[Split]:
    if protocol not in PROTOCOLS:
        raise InvalidInput(f"unknown protocol {protocol!r}; choose from {', '.join(PROTOCOLS)}")
    if protocol == "detection":
        return []
    if unnamed := [scan.path for scan in scans if not scan.name]:
        raise InvalidInput(
            f"{unnamed[0]}: whose scan is it? {len(unnamed)} of {len(scans)} scans have no name. "
            "Put each person's scans in a subfolder, or give a CSV of files and names"
        )
    if protocol == "pairs":
        return [Split([], list(range(len(scans))), [])]
    if protocol == "given":
        return [_given(scans)]
    return [_drawn(protocol, scans, f"{seed} {repeat}") for repeat in range(repeats)]


def _given(scans: Sequence[LabelledScan]) -> Split:
    if odd := [scan for scan in scans if scan.role not in _ROLES]:
        raise InvalidInput(f"{odd[0].path}: its role must be gallery, probes or strangers, not {odd[0].role!r}")
    split = Split([], [], [])
    enrolled = {scan.name for scan in scans if scan.role == "gallery"}
    for number, scan in enumerate(scans):
        if scan.role == "strangers" and scan.name in enrolled:
            raise InvalidInput(f"{scan.path}: listed as a stranger, but {scan.name!r} is in the gallery")
        split[0 if scan.role == "gallery" else 1 if scan.name in enrolled else 2].append(number)
    if not split.gallery or not split.probes + split.strangers:
        raise InvalidInput("the 'given' protocol needs both gallery scans and probes")
    return split


def _drawn(protocol: str, scans: Sequence[LabelledScan], seed: str) -> Split:
    """Drawn by hashing, so that a seed gives the same split wherever the folder lies and in every release."""

    def lot(*words: str) -> bytes:
        return hashlib.sha256(ascii((seed, *words)).encode()).digest()

    by_person: dict[str, list[int]] = {}
    for number in sorted(range(len(scans)), key=lambda at: scans[at].path.parts):
        by_person.setdefault(scans[number].name, []).append(number)
    enrolled = ENROLLED_SCANS[protocol]
    eligible = sorted((name for name, own in by_person.items() if len(own) > enrolled), key=lot)
    if not eligible:
        raise InvalidInput(
            f"the {protocol!r} protocol needs people with more than {enrolled} scans, and there are none"
        )
    split = Split([], [], [])
    if protocol == "open":
        eligible = eligible[: max(round(len(by_person) * (1 - STRANGER_SHARE)), 1)]
        split.strangers.extend(number for name in sorted(by_person.keys() - eligible) for number in by_person[name])
    for name in sorted(eligible):
        own = [
            number for _, number in sorted((lot(name, str(at)), number) for at, number in enumerate(by_person[name]))
        ]
        split.gallery.extend(sorted(own[:enrolled]))
        split.probes.extend(sorted(own[enrolled:]))
    return split


def without_duplicates(split: Split, digests: Sequence[bytes | None]) -> tuple[Split, list[tuple[int, int]]]:
    """Also each copy that was left out, with the scan that it repeats."""
    originals = {digests[number]: number for number in split.gallery}
    copies = {}
    for number in split.probes + split.strangers:
        if digests[number] is not None and digests[number] in originals:
            copies[number] = originals[digests[number]]
        elif not split.gallery:
            originals[digests[number]] = number
    return Split(*([number for number in part if number not in copies] for part in split)), list(copies.items())
