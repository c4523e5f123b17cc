"""The SQLite file: creating it, recognising it, and transactions on it."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from earcore.errors import GalleryError
from earcore.gallery.blocks import Damaged, State

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"EARG", "big")
PAGE_BYTES = 2048
LOCK_WAIT_S = 120.0
_LOCK_POLL_S = 0.02  # SQLite's own wait cannot be interrupted
_OWNER_ONLY = 0o600

# secure_delete zeroes what is deleted, but not the stale copies that SQLite leaves when it moves rows between pages.
# So nothing personal is in a row that can move: `people` and `blocks` only grow at the end and are overwritten in
# place, and a template sits behind a page of padding, which puts all of it in overflow pages.
_SCHEMA = (
    """CREATE TABLE gallery (method TEXT NOT NULL, fingerprint TEXT, feature_type TEXT, feature_count INTEGER,
       rows INTEGER NOT NULL, people INTEGER NOT NULL, generation INTEGER NOT NULL, checksum BLOB NOT NULL)""",
    "CREATE TABLE people (id INTEGER PRIMARY KEY, bucket INTEGER NOT NULL, name BLOB NOT NULL)",
    "CREATE INDEX people_by_bucket ON people (bucket)",
    """CREATE TABLE entries (id INTEGER PRIMARY KEY AUTOINCREMENT, person INTEGER NOT NULL, bucket INTEGER NOT NULL,
       row INTEGER NOT NULL)""",
    "CREATE INDEX entries_by_person ON entries (person, bucket)",
    "CREATE TABLE templates (id INTEGER PRIMARY KEY, padding BLOB NOT NULL, data BLOB NOT NULL)",
    "CREATE TABLE blocks (id INTEGER PRIMARY KEY, data BLOB NOT NULL)",
    "CREATE TABLE changes (revision INTEGER PRIMARY KEY AUTOINCREMENT, block INTEGER NOT NULL UNIQUE)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
_SQLITE_ERRORS = (sqlite3.Error, UnicodeDecodeError)  # its message may quote damaged bytes
_CAUSES = {
    "file is not a database": "not an earcore gallery",
    "database or disk is full": "the disk is full; what was enrolled before is safe",
    "disk I/O error": "the disk is full or failing; what was enrolled before is safe",
    "database is locked": "another program has kept the gallery locked for too long",
    "attempt to write a readonly database": "the gallery or its folder is read-only, or the file was moved",
    "unable to open database file": "cannot be opened; check the permissions of the file and its folder",
    "Cannot operate on a closed database.": "the gallery is closed",
}


class Database:
    """One connection, which threads take in turn. With no path it lives in memory."""

    def __init__(self, path: Path | None, method: str, create: bool) -> None:
        self.path = path
        self.lock = threading.RLock()
        self._own_writes = 0
        try:
            if path is not None:
                _find_or_create(path, method, create)
            self._connection = _connect(path)
        except (OSError, ValueError, sqlite3.Error) as error:
            raise self._explained(error) from error
        try:
            if path is None or (create and path.stat().st_size == 0):
                self._initialise(method)
            self._recognise()
        except BaseException:
            self.close()
            raise

    def __str__(self) -> str:
        return "the gallery" if self.path is None else str(self.path)

    def close(self) -> None:
        with self.lock:
            self._connection.close()

    def version(self) -> tuple[int, int]:
        """Differs after any change, by this connection or another."""
        with self.lock:
            return self._patiently("PRAGMA data_version").fetchone()[0], self._own_writes

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._transaction("BEGIN", "PRAGMA data_version") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self._transaction("PRAGMA synchronous = EXTRA", "BEGIN EXCLUSIVE") as connection:
            self._own_writes += 1
            yield connection

    @contextmanager
    def _transaction(self, *opening: str) -> Iterator[sqlite3.Connection]:
        with self.lock:
            try:
                with self._connection:
                    for statement in opening:
                        self._patiently(statement).fetchall()
                    yield self._connection
            except (*_SQLITE_ERRORS, Damaged) as error:
                raise self._explained(error) from error

    def _patiently(self, statement: str) -> sqlite3.Cursor:
        deadline = time.monotonic() + LOCK_WAIT_S
        while True:
            try:
                return self._connection.execute(statement)
            except _SQLITE_ERRORS as error:
                if str(error) != "database is locked" or time.monotonic() > deadline:
                    raise self._explained(error) from error

    def _explained(self, error: Exception) -> GalleryError:
        if isinstance(error, OSError):
            return GalleryError(f"{self}: {error.strerror}")
        return GalleryError(f"{self}: {_CAUSES.get(str(error), f'the gallery is damaged ({error})')}")

    def _initialise(self, method: str) -> None:
        with self.writing() as connection:
            if connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0] == 0:
                if self.path is not None:
                    self.path.chmod(_OWNER_ONLY)
                _create_tables(connection, method)

    def _recognise(self) -> None:
        with self.reading() as connection:
            if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
                raise GalleryError(f"{self}: not an earcore gallery")
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT_VERSION:
                raise GalleryError(f"{self}: written by a newer earcore (gallery format {version}); upgrade to open it")
            connection.execute("SELECT count(*) FROM sqlite_master")


def _connect(path: Path | None) -> sqlite3.Connection:
    address = ":memory:" if path is None else f"{path.absolute().as_uri()}?mode=rw"
    connection = sqlite3.connect(address, timeout=_LOCK_POLL_S, isolation_level=None, check_same_thread=False, uri=True)
    for setting in (f"page_size = {PAGE_BYTES}", "secure_delete = ON", "temp_store = MEMORY", "fullfsync = ON"):
        connection.execute(f"PRAGMA {setting}")
    return connection


def _create_tables(connection: sqlite3.Connection, method: str) -> None:
    for statement in _SCHEMA:
        connection.execute(statement)
    State(method).write(connection)


def _find_or_create(path: Path, method: str, create: bool) -> None:
    if path.is_file():
        return
    if path.exists() and not path.is_file():  # is_file again, since another process may just have made it
        raise GalleryError(f"{path}: {'a folder' if path.is_dir() else 'a special file'}, not a gallery file")
    if not create:
        raise GalleryError(f"{path}: no such gallery")
    # Built under another name and linked into place, so that no process ever sees half a gallery.
    path = path.resolve()
    draft = path.with_name(f".earcore-{os.urandom(8).hex()}")
    draft.touch(_OWNER_ONLY, exist_ok=False)
    try:
        with closing(_connect(draft)) as connection, connection:
            connection.execute("BEGIN")
            _create_tables(connection, method)
        try:
            os.link(draft, path)
        except OSError:  # another process was first, or the file system has no hard links
            if not path.exists():
                draft.rename(path)
    finally:
        draft.unlink(missing_ok=True)
