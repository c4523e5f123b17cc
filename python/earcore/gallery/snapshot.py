"""A gallery's features in memory, kept in step with the file by reading only the blocks that have changed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from earcore.arrays import Indices
from earcore.gallery.blocks import Rows, State
from earcore.gallery.database import Database
from earcore.gallery.tables import Missing, Tables
from earcore.methods import Method, Searcher
from earcore.template import Template

_CACHED_ITEMS = 1024  # about 11 MB of templates
_Value = TypeVar("_Value")


class Stale(Exception):
    """Another thread or process has removed what a search asked for."""


class _Columns(NamedTuple):
    """With room to spare, so that rows are appended without a copy and unseen by older snapshots."""

    entries: Indices
    people: Indices
    features: NDArray[Any]

    @classmethod
    def allocate(cls, layout: State) -> "_Columns":
        room = 2 * layout.rows  # untouched pages cost no memory
        features = np.empty((room, layout.feature_count or 0), layout.feature_type)
        return cls(np.empty(room, np.int64), np.empty(room, np.int64), features)

    def put(self, first: int, rows: Rows) -> None:
        for column, field in zip(self, ("entry", "person", "features"), strict=True):
            column[first : first + len(rows)] = rows[field]


class Snapshot:
    """The rows at one moment: what a method's searcher works on. Templates and names are read when first needed."""

    def __init__(self, database: Database, method: Method, tables: Tables, previous: "Snapshot | None") -> None:
        self._database, self._method = database, method
        self._searcher: Searcher | None = None
        self._state = state = tables.state
        self._revision = tables.blocks.revision()
        self.person_count = state.people
        self.outdated = state.fingerprint != method.fingerprint
        """Whether the file holds the features of another model, and these were recomputed."""

        only_added = previous is not None and previous._state.generation == state.generation
        self._templates: dict[int, Template] = previous._templates if previous and only_added else {}
        self._names: dict[int, str] = previous._names if previous and only_added else {}
        self._columns: _Columns = self._recomputed(tables, previous) if self.outdated else self._read(tables, previous)
        self.entries, self.people, self.features = (column[: state.rows] for column in self._columns)
        self.layout = state.laid_out_for(method.fingerprint, self.features[0])

    @property
    def searcher(self) -> Searcher:
        if self._searcher is None:
            self._searcher = self._method.searcher(self)
        return self._searcher

    def templates(self, rows: Sequence[int]) -> list[Template]:
        entries: list[int] = self.entries[np.asarray(rows, np.intp)].tolist()
        return self._cached(self._templates, entries, self._current)

    def names(self, people: list[int]) -> list[str]:
        return self._cached(self._names, people, Tables.name)

    def release(self) -> None:
        """Breaks the cycle with the searcher, so that the memory is freed as soon as the last search ends."""
        self._searcher = None

    def _current(self, tables: Tables, entry: int) -> Template:
        template = tables.template(entry)
        return template if template.fingerprint == self._method.fingerprint else self._method.refresh(template)

    def _read(self, tables: Tables, previous: "Snapshot | None") -> _Columns:
        state = self._state
        if previous is None or previous.outdated:
            columns, revision = _Columns.allocate(state), 0
        else:
            columns, revision = previous._columns, previous._revision
            if previous._state.generation != state.generation or state.rows > len(columns.entries):
                columns, kept = _Columns.allocate(state), min(state.rows, previous._state.rows)
                for new, old in zip(columns, previous._columns, strict=True):
                    new[:kept] = old[:kept]
        for first, rows in tables.blocks.changed_since(revision):
            columns.put(first, rows)
        return columns

    def _recomputed(self, tables: Tables, previous: "Snapshot | None") -> _Columns:
        known = dict(zip(previous.entries.tolist(), previous.features, strict=True)) if previous else {}
        entries, people = zip(*tables.owners(), strict=True)
        features = [known[entry] if entry in known else self._current(tables, entry).features for entry in entries]
        return _Columns(np.array(entries, np.int64), np.array(people, np.int64), np.stack(features))

    def _cached(self, cache: dict[int, _Value], keys: list[int], read: Callable[[Tables, int], _Value]) -> list[_Value]:
        try:
            return [cache[key] for key in keys]
        except KeyError:
            pass
        with self._unchanged_tables() as tables:
            if len(cache) + len(keys) > _CACHED_ITEMS:
                cache.clear()
            for key in keys:
                if key not in cache:
                    cache[key] = read(tables, key)
            return [cache[key] for key in keys]

    @contextmanager
    def _unchanged_tables(self) -> Iterator[Tables]:
        """A search holds no lock on the file, so what it asks for may have gone."""
        with self._database.reading() as connection:
            tables = Tables(connection)
            try:
                yield tables
            except Missing:
                if tables.state.generation != self._state.generation:
                    raise Stale from None
                raise
