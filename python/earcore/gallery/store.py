"""The file and its snapshot, under one method and model."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TypeVar

import numpy as np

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
            if tables.state.fingerprint != method.fingerprint:
                self._adopt_model(method, tables, named[0][1])
            tables.state.check_features(template for _, template in named)
            outcomes = tables.add(named)
            if tables.state.rows > (method.capacity or math.inf):
                raise GalleryError(
                    f"{self.database}: the {method.name!r} method holds at most {method.capacity:,} scans; "
                    "the default method has no such limit"
                )
            return outcomes

    def _adopt_model(self, method: Method, tables: Tables, example: Template) -> None:
        if tables.state.rows:
            Snapshot(self.database, method, tables, self._snapshot).store(tables)
        else:
            layout = tables.state.laid_out_for(method.fingerprint, example.features)
            tables.replace_rows(layout, np.empty(0, layout.row_type))

    def _latest(self, method: Method) -> Snapshot | None:
        with self.database.lock:
            if self.database.version() != self._version:
                first = self._version is None
                with self.reading() as tables:
                    self._hold(Snapshot(self.database, method, tables, self._snapshot) if tables.state.rows else None)
                    self._version = self.database.version()
                # Only once, or two programs with different models would rewrite the file in turn for ever.
                if first and self._snapshot and self._snapshot.outdated and self.database.writable:
                    with suppress(GalleryError), self.writing() as tables:  # a full disk must not stop a search
                        self._snapshot.store(tables)
            return self._snapshot

    def _hold(self, snapshot: Snapshot | None) -> None:
        if self._snapshot is not None:
            self._snapshot.release()
        self._snapshot = snapshot
