"""Every template's features, packed without gaps in blocks of equal size, so that a million rows load at disk speed."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from earcore.errors import InvalidInput
from earcore.template import Template

Rows = NDArray[Any]
"""Records of `entry`, `person` and `features`."""

_BLOCK_BYTES = 128 * 1024  # few seeks on a cold disk, yet quick to rewrite
_CHECKSUM_BYTES = 4


class Damaged(Exception):
    """Raised inside a transaction, which turns it into a GalleryError that names the file."""


class State(NamedTuple):
    """The one row of the table `gallery`."""

    method: str
    fingerprint: str | None = None
    """Of the model that computed the features in the blocks."""
    feature_type: str | None = None
    feature_count: int | None = None
    rows: int = 0
    people: int = 0
    generation: int = 0
    """Rises whenever rows are changed or taken away, and not merely added."""

    @classmethod
    def read(cls, connection: sqlite3.Connection) -> "State":
        row = connection.execute("SELECT * FROM gallery").fetchone()
        if row is None or row[-1] != _state_checksum(row[:-1]):
            raise Damaged("its settings have a wrong checksum")
        return cls(*row[:-1])

    def write(self, connection: sqlite3.Connection) -> None:
        connection.execute("DELETE FROM gallery")
        connection.execute("INSERT INTO gallery VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (*self, _state_checksum(self)))

    def laid_out_for(self, fingerprint: str, features: NDArray[Any]) -> "State":
        return self._replace(fingerprint=fingerprint, feature_type=features.dtype.str, feature_count=features.size)

    def check_features(self, templates: Iterable[Template]) -> None:
        if any((t.features.dtype.str, t.features.size) != (self.feature_type, self.feature_count) for t in templates):
            raise InvalidInput("the template's features are not of the size that its model gives")

    @property
    def row_type(self) -> np.dtype[Any]:
        return np.dtype([("entry", "<i8"), ("person", "<i8"), ("features", self.feature_type, (self.feature_count,))])


class Blocks:
    """The rows as they are within one transaction."""

    def __init__(self, connection: sqlite3.Connection, state: State) -> None:
        self._connection = connection
        self._row_type = state.row_type
        self._block_rows = max(1, _BLOCK_BYTES // self._row_type.itemsize)
        self._count = state.rows

    def revision(self) -> int:
        return int(self._connection.execute("SELECT coalesce(max(revision), 0) FROM changes").fetchone()[0])

    def changed_since(self, revision: int) -> Iterator[tuple[int, Rows]]:
        """The first row's number and the rows in use, for each block that has changed. Revision 0 gives them all."""
        if revision:
            changes = self._connection.execute("SELECT block FROM changes WHERE revision > ?", (revision,))
            numbers = sorted(number for (number,) in changes)
        else:
            numbers = list(range(-(-self._count // self._block_rows)))
        for number in numbers:
            first = number * self._block_rows
            if first < self._count:
                yield first, self._read(number)[: self._count - first]

    def append(self, rows: Rows) -> None:
        self._overwrite(self._count, rows)
        self._count += len(rows)

    def erase(self, row: int) -> int:
        """Moves the last row into the place of `row`, and returns the moved row's entry."""
        number, offset = divmod(self._count - 1, self._block_rows)
        last = self._read(number)[offset : offset + 1]
        self._overwrite(row, last)
        self._overwrite(self._count - 1, np.zeros(1, self._row_type))
        self._count -= 1
        return int(last["entry"][0])

    def _overwrite(self, first: int, rows: Rows) -> None:
        while len(rows):
            number, offset = divmod(first, self._block_rows)
            in_use = number * self._block_rows < self._count
            block = self._read(number).copy() if in_use else np.zeros(self._block_rows, self._row_type)
            part, rows = rows[: self._block_rows - offset], rows[self._block_rows - offset :]
            block[offset : offset + len(part)] = part
            self._write(number, block.tobytes())
            first += len(part)

    def _read(self, number: int) -> Rows:
        found = self._connection.execute("SELECT data FROM blocks WHERE id = ?", (number,)).fetchone()
        size = self._block_rows * self._row_type.itemsize
        data = memoryview(found[0] if found and isinstance(found[0], bytes) else b"")
        if data[size:] != _checksum(data[:size]):
            raise Damaged(f"block {number} of its features has a wrong checksum")
        return np.frombuffer(data, self._row_type, self._block_rows)

    def _write(self, number: int, data: bytes) -> None:
        values = (data + _checksum(data), number)
        if not self._connection.execute("UPDATE blocks SET data = ? WHERE id = ?", values).rowcount:
            self._connection.execute("INSERT INTO blocks (data, id) VALUES (?, ?)", values)
        self._connection.execute("REPLACE INTO changes (block) VALUES (?)", (number,))


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES, "little")


def _state_checksum(values: tuple[object, ...]) -> bytes:
    return _checksum(" ".join(map(str, values)).encode())
