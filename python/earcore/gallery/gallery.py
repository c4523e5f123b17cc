"""The public Gallery."""

import os
import time
import warnings
import weakref
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from earcore.batch import attempt, growing_groups, map_in_order, sources_in
from earcore.errors import DuplicateEarWarning, EarcoreError, GalleryError, InvalidInput
from earcore.gallery.database import Database
from earcore.gallery.duplicates import Stored, earlier_matches
from earcore.gallery.identification import identify_scans
from earcore.gallery.store import Store
from earcore.gallery.tables import Tables
from earcore.methods import FALSE_MATCH_RATE, METHODS, STRANGER_RATE
from earcore.model import ModelSource
from earcore.pipeline import Pipeline, ReadingOptions, Source, checked_rate, file_of
from earcore.results import Comparison, Enrolment, Identification
from earcore.template import Template
from earcore.threads import thread_count

if TYPE_CHECKING:
    from concurrent.futures import Executor

TOP = 5
_CHECKED_ON_OPENING_BYTES = 12 << 20  # a larger file is checked piece by piece, as it is read
_COMMIT_EVERY_S = 0.2
_COMMIT_AT_MOST_SCANS = 256
_Extracted = tuple[str, list[Template]]


class Gallery:
    """People's ears, in the file at `path` or else in memory. Threads may share one, and processes one file.

    A gallery keeps the `method` that it was made with. With `create=False` a missing file is an error.
    `reading` holds keywords for `read_scan`, and `threads` limits the cores used.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        method: str | None = None,
        detector: str | None = None,
        model: ModelSource = None,
        *,
        create: bool = True,
        reading: ReadingOptions | None = None,
        threads: int | None = None,
    ) -> None:
        self.path = None if path is None else Path(path)
        self.threads = thread_count(threads)
        pipeline = Pipeline.of(method, detector, model, reading)
        self._store = Store(Database(self.path, pipeline.method_name, create))
        weakref.finalize(self, self._store.close).atexit = False
        try:
            with self._store.reading() as tables:
                self.method = self._checked_method(tables.state.method, method)
                if self.path is not None and self.path.stat().st_size <= _CHECKED_ON_OPENING_BYTES:
                    tables.check()
        except BaseException:
            self.close()
            raise
        self.pipeline = Pipeline.of(self.method, detector, pipeline.own_model, reading)

    def enroll(self, name: str, source: Source, *, check_duplicates: bool = True) -> Enrolment:
        """Adds each ear in the scan, unless it is there already. Raises PoorScan if none is good enough.

        An ear that matches somebody else is enrolled all the same, with a DuplicateEarWarning.
        """
        (enrolment,) = self._commit([(_checked_name(name), self.pipeline.enrollable(source))], check_duplicates)
        if enrolment.matches is not None:
            other, score = enrolment.matches
            message = f"{file_of(source) or 'the ear'}, enrolled as {name!r}, matches {other!r} (score {score:.1f})"
            warnings.warn(message, DuplicateEarWarning, stacklevel=2)
        return enrolment

    def enroll_many(
        self, named: Iterable[tuple[str, Source]], *, check_duplicates: bool = True, executor: "Executor | None" = None
    ) -> list[Enrolment | EarcoreError]:
        """Enrols (name, scan) pairs on all cores. Returns, in order, each one's result or the error that it gave."""
        return list(self.enrolling(named, check_duplicates=check_duplicates, executor=executor))

    def enrolling(
        self, named: Iterable[tuple[str, Source]], *, check_duplicates: bool = True, executor: "Executor | None" = None
    ) -> Iterator[Enrolment | EarcoreError]:
        """As `enroll_many`, but works as it is consumed, and yields each result once it is on the disk."""
        for group in _timed_groups(map_in_order(partial(_extract_named, self.pipeline), named, self.threads, executor)):
            good = [item for item in group if not isinstance(item, EarcoreError)]
            enrolments = iter(self._commit(good, check_duplicates) if good else ())
            yield from (item if isinstance(item, EarcoreError) else next(enrolments) for item in group)

    def identify(self, source: Source, top: int = TOP, *, stranger_rate: float = STRANGER_RATE) -> Identification:
        """Whose ear it is, and the `top` best people. `stranger_rate` is the share of strangers who get a name."""
        _check_search(top, stranger_rate)
        return self._identify([self.pipeline.templates(source)], top, stranger_rate, self.threads)[0]

    def identify_many(
        self,
        sources: Iterable[Source] | str | os.PathLike[str],
        top: int = TOP,
        *,
        stranger_rate: float = STRANGER_RATE,
        executor: "Executor | None" = None,
    ) -> Iterator[Identification | EarcoreError]:
        """Works on all cores. Yields, in order, each scan's result or the error that it gave."""
        _check_search(top, stranger_rate)
        extract = partial(attempt, self.pipeline.templates)
        search = partial(self._identify_group, top=top, stranger_rate=stranger_rate)
        if executor is None:
            groups = growing_groups(sources_in(sources))
            return chain.from_iterable(map_in_order(lambda g: search([*map(extract, g)]), groups, self.threads))
        extracted = growing_groups(map_in_order(extract, sources_in(sources), self.threads, executor))
        return chain.from_iterable(map_in_order(search, extracted, self.threads))

    def verify(self, name: str, source: Source, *, false_match_rate: float = FALSE_MATCH_RATE) -> Comparison:
        """Whether the scan shows this person. `false_match_rate` is the share of other people who pass."""
        rate = checked_rate("false-match rate", false_match_rate)
        references = self.templates(name)
        return self.pipeline.compare(self.pipeline.templates(source), references, rate)

    def remove(self, name: str) -> int:
        """Erases the person from the file. Returns the number of templates that they had."""
        with self._store.writing() as tables:
            return tables.remove(self._person(tables, name))

    def templates(self, name: str) -> list[Template]:
        with self._store.reading() as tables:
            stored = [tables.template(entry) for entry in tables.entries(self._person(tables, name))]
        return [self.pipeline.current(template) for template in stored]

    def people(self) -> dict[str, int]:
        """Each person's number of templates, sorted by name."""
        with self._store.reading() as tables:
            return dict(sorted(tables.counts().items()))

    def check(self) -> None:
        """Reads the whole file, and raises GalleryError if any of it is damaged."""
        with self._store.reading() as tables:
            tables.check()

    def close(self) -> None:
        self._store.close()

    def __len__(self) -> int:
        """The number of people."""
        with self._store.reading() as tables:
            return tables.state.people

    def __contains__(self, name: object) -> bool:
        with self._store.reading() as tables:
            return isinstance(name, str) and tables.person(name) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self.people())

    def __enter__(self) -> "Gallery":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Gallery({None if self.path is None else str(self.path)!r}, method={self.method!r})"

    def _checked_method(self, stored: str, asked: str | None) -> str:
        if stored not in METHODS:
            raise GalleryError(f"{self._store.database}: made with the method {stored!r}, which this earcore lacks")
        if asked not in (None, stored):
            raise GalleryError(f"{self._store.database}: made with the method {stored!r}, so it cannot use {asked!r}")
        return stored

    def _person(self, tables: Tables, name: str) -> int:
        person = tables.person(_checked_name(name))
        if person is None:
            raise GalleryError(f"{self._store.database}: nobody is enrolled as {name!r}")
        return person

    def _commit(self, scans: Sequence[_Extracted], check_duplicates: bool) -> list[Enrolment]:
        method = self.pipeline.method
        named = [(name, template) for name, templates in scans for template in templates]
        outcomes = self._store.add(method, named)
        ears = [Stored(template, *outcome[:2]) for (_, template), outcome in zip(named, outcomes, strict=True)]
        check = partial(earlier_matches, method=method, ears=ears, rate=STRANGER_RATE, threads=self.threads)
        matches = (self._store.search(method, check) if check_duplicates else None) or [None] * len(ears)

        by_ear, enrolments = zip(outcomes, matches, strict=True), []
        for name, templates in scans:
            own = list(islice(by_ear, len(templates)))
            best = max((match for _, match in own if match), key=lambda match: match.score, default=None)
            added = sum(is_new for (_, _, is_new), _ in own)
            enrolments.append(Enrolment(name, tuple(template.side for template in templates), added, best))
        return enrolments

    def _identify(self, scans: Sequence[list[Template]], top: int, rate: float, threads: int) -> list[Identification]:
        work = partial(identify_scans, scans=scans, top=top, stranger_rate=rate, threads=threads)
        return self._store.search(self.pipeline.method, work) or [Identification(None, []) for _ in scans]

    def _identify_group(
        self, group: list[list[Template] | EarcoreError], top: int, stranger_rate: float
    ) -> list[Identification | EarcoreError]:
        good = [item for item in group if not isinstance(item, EarcoreError)]
        answers = iter(self._identify(good, top, stranger_rate, threads=1) if good else ())
        return [item if isinstance(item, EarcoreError) else next(answers) for item in group]


def _extract_named(pipeline: Pipeline, pair: tuple[str, Source]) -> _Extracted | EarcoreError:
    name, source = pair
    return attempt(lambda scan: (_checked_name(name), pipeline.enrollable(scan)), source)


def _checked_name(name: str) -> str:
    if not isinstance(name, str) or not name:
        raise InvalidInput(f"a name must be a string that is not empty, not {name!r}")
    return name


def _check_search(top: int, stranger_rate: float) -> None:
    checked_rate("stranger rate", stranger_rate)
    if top < 1:
        raise InvalidInput(f"top must be at least 1, not {top}")


def _timed_groups(items: Iterator[_Extracted | EarcoreError]) -> Iterator[list[_Extracted | EarcoreError]]:
    """A commit waits for the disk, so scans share one; a crash still loses only a moment's work."""
    while True:
        group, deadline = [], time.monotonic() + _COMMIT_EVERY_S
        for item in islice(items, _COMMIT_AT_MOST_SCANS):
            group.append(item)
            if time.monotonic() >= deadline:
                break
        if not group:
            return
        yield group
