"""Many scans at once: in order, in bounded memory, and with each failure as a value."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, TypeVar

from earcore.errors import EarcoreError, InvalidInput
from earcore.io import find_scans
from earcore.model import ModelSource
from earcore.pipeline import Pipeline, ReadingOptions, Source, file_of
from earcore.template import Template
from earcore.threads import thread_count

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Item = TypeVar("Item")
Result = TypeVar("Result")

_AHEAD_PER_WORKER = 8
_LEAST_GROUPS_AHEAD = 16
_LARGEST_GROUP = 16


def extract_many(
    paths: Iterable[Source] | str | os.PathLike[str],
    threads: int | None = None,
    executor: "Executor | None" = None,
    *,
    method: str | None = None,
    detector: str | None = None,
    model: ModelSource = None,
    reading: ReadingOptions | None = None,
) -> Iterator[Template | EarcoreError]:
    """Yields, in order, each scan's template or the error that it gave. A single path is searched as a folder.

    The work runs on `threads` threads, by default one a core, or on `executor`. With an executor, `threads` is the
    number of its workers to keep busy. `reading` holds keywords for `read_scan`.
    """
    pipeline = Pipeline.of(method, detector, model, reading)
    return map_in_order(partial(attempt, pipeline.template), sources_in(paths), threads, executor)


def sources_in(paths: Iterable[Source] | str | os.PathLike[str]) -> Iterable[Source]:
    if isinstance(paths, str | os.PathLike):
        return (found.path for found in find_scans(paths))
    if not isinstance(paths, Iterable):
        raise InvalidInput(f"expected a folder or a list of scans, not {type(paths).__name__}")
    return paths


def attempt(work: Callable[[Item], Result], source: Item) -> Result | EarcoreError:
    """The result, or the error without its traceback, which would keep the scan in memory."""
    try:
        return work(source)
    except EarcoreError as error:
        return type(error)(str(error))
    except Exception as error:
        cause = f"unexpected {type(error).__name__}: {error}"
        return EarcoreError(f"{file}: {cause}" if (file := file_of(source)) else cause)


def map_in_order(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int | None, executor: "Executor | None" = None
) -> Iterator[Result]:
    """Like `Executor.map`, but takes only a few items ahead of the consumer, and drops them when it stops."""
    workers = thread_count(threads)
    if executor is not None:
        ahead = max(_LEAST_GROUPS_AHEAD, 3 * workers)
        return chain.from_iterable(_on_executor(partial(_each, work), growing_groups(items), executor, ahead))
    return map(work, items) if workers == 1 else _on_threads(work, items, workers)


def growing_groups(items: Iterable[Item]) -> Iterator[list[Item]]:
    """For work that is cheaper in bulk. The first groups are small, so that a short job uses every core."""
    remaining, taken = iter(items), 0
    while group := list(islice(remaining, min(_LARGEST_GROUP, 1 + taken // 16))):
        taken += len(group)
        yield group


def _each(work: Callable[[Item], Result], items: list[Item]) -> list[Result]:
    return [work(item) for item in items]


def _on_threads(work: Callable[[Item], Result], items: Iterable[Item], workers: int) -> Iterator[Result]:
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(workers, thread_name_prefix="earcore")
    try:
        yield from _on_executor(work, items, pool, _AHEAD_PER_WORKER * workers)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _on_executor(
    work: Callable[[Item], Result], items: Iterable[Item], executor: "Executor", ahead: int
) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(executor.submit(work, item))
            while pending and (len(pending) >= ahead or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
