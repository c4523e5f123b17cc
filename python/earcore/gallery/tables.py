"""People and their templates, as they are within one transaction."""

import sqlite3
import unicodedata
import zlib
from collections.abc import Sequence

import numpy as np

from earcore.errors import InvalidInput
from earcore.gallery.blocks import Blocks, Damaged, State
from earcore.gallery.database import PAGE_BYTES
from earcore.methods import Method
from earcore.surface import TRUST_LEVELS
from earcore.template import Template

# All buckets take three bytes, so that a removed person's row keeps its size and is overwritten in place.
_FIRST_BUCKET = 1 << 16
_REMOVED = 2 << 16
_ROWS_AT_ONCE = 1024


class Missing(Damaged):
    """Damage, unless it was removed after the caller learnt of it."""


class Tables:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._execute = connection.execute
        self.state = State.read(connection)

    @property
    def blocks(self) -> Blocks:
        return Blocks(self._connection, self.state)

    def person(self, name: str) -> int | None:
        """Names that differ only in how Unicode composes their accents are one name."""
        key = _key(name)
        rows = self._execute("SELECT id, bucket, name FROM people WHERE bucket = ?", (_bucket(key),)).fetchall()
        return next((person for person, *stored in rows if _key(_decoded(*stored)) == key), None)

    def name(self, person: int) -> str:
        row = self._execute("SELECT bucket, name FROM people WHERE id = ?", (person,)).fetchone()
        if row is None or row[0] == _REMOVED:
            raise Missing("a name is missing")
        return _decoded(*row)

    def counts(self) -> dict[str, int]:
        query = "SELECT people.bucket, name, count(*) FROM entries JOIN people ON people.id = person GROUP BY person"
        return {_decoded(bucket, name): count for bucket, name, count in self._execute(query)}

    def entries(self, person: int) -> list[int]:
        rows = self._execute("SELECT id FROM entries WHERE person = ? ORDER BY id", (person,))
        return [entry for (entry,) in rows]

    def owners(self) -> list[tuple[int, int]]:
        """The entry and the person of each row."""
        return self._execute("SELECT id, person FROM entries ORDER BY row").fetchall()

    def template(self, entry: int) -> Template:
        row = self._execute("SELECT data FROM templates WHERE id = ?", (entry,)).fetchone()
        if row is None:
            raise Missing("a template is missing")
        try:
            return Template.from_bytes(row[0])
        except InvalidInput as error:
            raise Damaged(error) from error

    def add(self, named: Sequence[tuple[str, Template]]) -> list[tuple[int, int, bool]]:
        """For each template its entry, its person, and whether it is new. The gallery must be of the same model."""
        outcomes = []
        rows: list[tuple[int, int, Template]] = []
        for name, template in named:
            person, shape = self.person(name) or self._add_person(name), _shape(template)
            values = person, _bucket(shape)
            alike = self._execute("SELECT id FROM entries WHERE person = ? AND bucket = ?", values).fetchall()
            known = next((entry for (entry,) in alike if _shape(self.template(entry)) == shape), None)
            entry = known or self._insert("entries VALUES (NULL, ?, ?, ?)", *values, self.state.rows + len(rows))
            if known is None:
                self._insert("templates VALUES (?, zeroblob(?), ?)", entry, PAGE_BYTES, template.to_bytes())
                rows.append((entry, person, template))
            outcomes.append((entry, person, known is None))
        if rows:
            self._append(rows)
        return outcomes

    def remove(self, person: int) -> int:
        blocks = self.blocks
        entries = self._execute("SELECT id, row FROM entries WHERE person = ? ORDER BY row DESC", (person,)).fetchall()
        for entry, row in entries:
            self._execute("UPDATE entries SET row = ? WHERE id = ?", (row, blocks.erase(row)))
            self._execute("DELETE FROM entries WHERE id = ?", (entry,))
            self._execute("DELETE FROM templates WHERE id = ?", (entry,))
        self._execute("UPDATE people SET bucket = ?, name = zeroblob(length(name)) WHERE id = ?", (_REMOVED, person))
        old = self.state
        self._save(old._replace(rows=old.rows - len(entries), people=old.people - 1, generation=old.generation + 1))
        return len(entries)

    def bring_up_to_date(self, method: Method) -> None:
        """Recomputes every template from its surface, if they are of another model."""
        if self.state.fingerprint == method.fingerprint:
            return
        self._execute("DELETE FROM blocks")
        self._execute("DELETE FROM changes")
        owners = self.owners()
        self._save(State(self.state.method, people=self.state.people, generation=self.state.generation + 1))
        for first in range(0, len(owners), _ROWS_AT_ONCE):
            rows = [
                (*owner, method.refresh(self.template(owner[0]))) for owner in owners[first : first + _ROWS_AT_ONCE]
            ]
            updates = ((template.to_bytes(), entry) for entry, _, template in rows)
            self._connection.executemany("UPDATE templates SET data = ? WHERE id = ?", updates)
            self._append(rows)

    def check(self) -> None:
        """Reads everything. Raises Damaged."""
        (verdict,) = self._execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            raise Damaged(verdict.splitlines()[-1])
        stored = self.owners()
        blocks = self.blocks.changed_since(0) if self.state.rows else ()
        packed = [pair for _, rows in blocks for pair in rows[["entry", "person"]].tolist()]
        if packed != stored or len(self.counts()) != self.state.people:
            raise Damaged("its tables disagree")
        for entry, _ in stored:
            self.template(entry)

    def _add_person(self, name: str) -> int:
        self.state = self.state._replace(people=self.state.people + 1)
        return self._insert("people VALUES (NULL, ?, ?)", _bucket(_key(name)), name.encode(errors="surrogatepass"))

    def _insert(self, statement: str, *values: object) -> int:
        return self._execute(f"INSERT INTO {statement}", values).lastrowid or 0

    def _append(self, rows: Sequence[tuple[int, int, Template]]) -> None:
        if self.state.fingerprint is None:
            self.state = self.state.laid_out_for(rows[0][2].fingerprint, rows[0][2].features)
        self.state.check_features(template for _, _, template in rows)
        self.blocks.append(np.array([(*owner, template.features) for *owner, template in rows], self.state.row_type))
        self._save(self.state._replace(rows=self.state.rows + len(rows)))

    def _save(self, state: State) -> None:
        self.state = state
        state.write(self._connection)


def _shape(template: Template) -> bytes:
    """The depths without their trust, which a later model may judge otherwise."""
    return (template.surface.cells | TRUST_LEVELS).astype("<u2", copy=False).tobytes()


def _key(name: str) -> bytes:
    return unicodedata.normalize("NFC", name).encode(errors="surrogatepass")


def _bucket(data: bytes) -> int:
    """16 bits: enough to find a row and to notice damage, and too few to tell whose a stale index entry was."""
    return _FIRST_BUCKET | (zlib.crc32(data) & 0xFFFF)


def _decoded(bucket: int, stored: bytes) -> str:
    try:
        name = stored.decode(errors="surrogatepass")
    except (UnicodeDecodeError, AttributeError) as error:
        raise Damaged("a name is unreadable") from error
    if _bucket(_key(name)) != bucket:
        raise Damaged("a name has a wrong checksum")
    return name
