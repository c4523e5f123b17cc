"""The file and its snapshot, under one method and model."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TypeVar

from earcore.errors import GalleryError
from earcore.gallery.database import Database
from earcore.gallery.snapshot import Snapshot, Stale
from earcore.gallery.tables import Tables
from earcore.methods import Method
from earcore.template import Template

_Answer = TypeVar("_Answer")


class Store:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._snapshot: Snapshot | None = None
        self._version: tuple[int, int] | None = None

    @contextmanager
    def reading(self) -> Iterator[Tables]:
        with self.database.reading() as connection:
            yield Tables(connection)

    @contextmanager
    def writing(self) -> Iterator[Tables]:
        with self.database.writing() as connection:
            yield Tables(connection)

    def close(self) -> None:
        self._hold(None)
        self.database.close()

    def search(self, method: Method, work: Callable[[Snapshot], _Answer]) -> _Answer | None:
        """Runs `work` on the latest rows, again if some are removed under it. None for an empty gallery."""
        while snapshot := self._latest(method):
            with suppress(Stale):
                return work(snapshot)
        return None

    def add(self, method: Method, named: Sequence[tuple[str, Template]]) -> list[tuple[int, int, bool]]:
        """As `Tables.add`. All are on the disk when it returns, or none."""
        with self.writing() as tables:
            tables.bring_up_to_date(method)
            outcomes = tables.add(named)
            if tables.state.rows > (method.capacity or math.inf):
                raise GalleryError(
                    f"{self.database}: the {method.name!r} method holds at most {method.capacity:,} scans; "
                    "the default method has no such limit"
                )
            return outcomes

    def _latest(self, method: Method) -> Snapshot | None:
        with self.database.lock:
            # Only at first, or two programs with different models would rewrite the file in turn for ever.
            if self._version is None:
                self._try_to_update(method)
            if self.database.version() != self._version:
                with self.reading() as tables:
                    self._hold(Snapshot(self.database, method, tables, self._snapshot) if tables.state.rows else None)
                    self._version = self.database.version()
            return self._snapshot

    def _try_to_update(self, method: Method) -> None:
        """If the file is read-only or the disk full, the snapshot recomputes the features in memory instead."""
        with self.reading() as tables:
            outdated = tables.state.rows and tables.state.fingerprint != method.fingerprint
        if outdated:
            with suppress(GalleryError), self.writing() as tables:
                tables.bring_up_to_date(method)

    def _hold(self, snapshot: Snapshot | None) -> None:
        if self._snapshot is not None:
            self._snapshot.release()
        self._snapshot = snapshot
