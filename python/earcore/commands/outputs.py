"""The pictures and cut-out ears that commands save."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from earcore.ear import Ear
from earcore.errors import EarcoreError, InvalidInput
from earcore.io import private_file, write_ply

_SIGNATURE = "earcore"


def output_files(target: Path | None, inputs: Sequence[Path], suffix: str) -> dict[Path, tuple[Path, Path]]:
    """For each input, the files for its ear and for the other ear of a whole head. None is an input or used twice.

    `target` is a file if it ends in `suffix`. Otherwise it is a folder, in which the inputs' subfolders are repeated.
    """
    if target is None:
        return {}
    taken = {_identity(path) for path in inputs}
    if target.suffix.lower() == suffix and not target.is_dir():
        if len(inputs) > 1:
            raise InvalidInput(f"{target}: one file cannot hold {len(inputs)} scans; give a folder")
        if _identity(target) in taken:
            raise InvalidInput(f"{target}: this is the scan itself, which is never overwritten")
        if not _replaceable(target):
            raise InvalidInput(f"{target}: exists and was not written by earcore; remove it or give another name")
        return {inputs[0]: (target, _unused(target.with_suffix(""), ".other", suffix, taken))}
    if target.suffix.lower() in (".png", ".jpg", ".jpeg", ".svg", ".pdf", ".ply", ".obj") and not target.is_dir():
        raise InvalidInput(f"{target}: give a folder, or a file that ends in {suffix}")

    absolute = {path: Path(os.path.abspath(path)) for path in inputs}
    root = os.path.commonpath([path.parent for path in absolute.values()])
    files = {}
    for path, full in absolute.items():
        stem = target / full.relative_to(root).with_name(Path(full.name.removesuffix(".gz")).stem or full.name)
        files[path] = (_unused(stem, ".ear", suffix, taken), _unused(stem, ".other.ear", suffix, taken))
    return files


def save_picture(ear: Ear, path: Path) -> Path:
    from PIL.PngImagePlugin import PngInfo

    from earcore.draw import draw_ear

    picture, notes = draw_ear(ear), PngInfo()
    notes.add_text("Software", _SIGNATURE)
    with _writing(path), private_file(path) as file:
        picture.save(file, "PNG", pnginfo=notes)
    return path


def save_crop(ear: Ear, path: Path) -> Path:
    from earcore.draw import cut_out

    with _writing(path):
        write_ply(path, cut_out(ear))
    return path


def _identity(path: Path) -> str:
    """The same for names that some file system would take for one file."""
    return os.path.realpath(path).casefold()


def _replaceable(path: Path) -> bool:
    """In `detect --draw a.png b.png`, a.png is more likely a scan than a place for the picture."""
    if not path.is_file():
        return True
    with path.open("rb") as file:
        header = file.read(128)
    return not header or _SIGNATURE.encode() in header


def _unused(stem: Path, mark: str, suffix: str, taken: set[str]) -> Path:
    names = (Path(f"{stem}{f'-{number}' if number > 1 else ''}{mark}{suffix}") for number in count(1))
    path = next(name for name in names if _identity(name) not in taken and _replaceable(name))
    taken.add(_identity(path))
    return path


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise EarcoreError(f"cannot write {path}: {error.strerror}") from error
