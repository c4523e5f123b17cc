"""How large an input may be, and the one way that files are opened."""

import math
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from earcore.errors import EarcoreError, EarNotFound, InvalidInput, ReadError

MAX_POINTS = 4096 * 4096
MAX_TRIANGLES = 2 * MAX_POINTS
MAX_BYTES = 512 << 20
MAX_HEADER_BYTES = 1 << 20
MAX_CHANNELS = 16


def check_count(count: int, what: str = "points", limit: int = MAX_POINTS) -> None:
    if count > limit:
        raise InvalidInput(f"it has {count:,} {what}; the limit is {limit:,}")


def check_shape(shape: Iterable[int]) -> None:
    check_count(math.prod(length for length in shape if length > MAX_CHANNELS), "pixels or points")


def check_unpacked(size: int) -> None:
    check_count(size, "bytes when unpacked", MAX_BYTES)


def read_file(path: Path, limit: int = MAX_BYTES) -> bytes:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise InvalidInput("it is a folder that cannot be read" if path.is_dir() else "it is not an ordinary file")
    if status.st_size == 0:
        raise InvalidInput("the file is empty")
    check_count(status.st_size, "bytes", limit)
    with path.open("rb", buffering=0) as file:
        return file.readall()


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Puts the file's name on whatever goes wrong in reading it."""
    try:
        if "\0" in str(path):
            raise InvalidInput("a path cannot hold a NUL")
        yield
    except OSError as error:
        raise ReadError(f"{path}: {error.strerror or error}") from error
    except MemoryError:
        raise ReadError(f"{path}: there is not enough memory to read it") from None
    except EarNotFound as error:
        raise EarNotFound(f"{path}: {error}") from None
    except (InvalidInput, ReadError) as error:
        raise ReadError(f"{path}: {error}") from error


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Around a library, which may raise anything at all on a damaged file."""
    try:
        yield
    except (EarcoreError, MemoryError, ImportError):
        raise
    except Exception as error:
        raise InvalidInput(f"it is damaged, cut short or not {kind} ({str(error)[:200]})") from error
