"""A gallery never loses or leaks."""

import multiprocessing
import os
import random
import re
import signal
import sqlite3
import stat
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing

import pytest
from bench.kill_enrolments import kill_enrolments

from earcore import Gallery, GalleryError
from earcore.gallery import database
from earcore.gallery import gallery as gallery_module
from toy_method import ear, enrol

pytestmark = pytest.mark.usefixtures("toy")
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork, signals and file modes")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "pe ople?#%é.eardb"


def forked(workers):
    return ProcessPoolExecutor(workers, multiprocessing.get_context("fork"))


def assert_refused_untouched(path, message):
    before = {file: file.read_bytes() for file in path.parent.iterdir()}
    with pytest.raises(GalleryError, match=message) as refusal:
        Gallery(path)
    assert str(path) in str(refusal.value)
    assert {file: file.read_bytes() for file in path.parent.iterdir()} == before


@posix
def test_killed_enrolments_lose_nothing_that_they_reported(tmp_path):
    assert kill_enrolments(tmp_path, ear, kills=30)["reported"] > 0


def enrol_until_full(path):
    import resource

    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))
    gallery = Gallery(path, "toy")
    for person in range(100):
        try:
            enrol(gallery, [person])
        except GalleryError as error:
            return person, str(error), gallery.identify(ear(0, scan=1)).name


@posix
def test_a_full_disk_keeps_what_was_enrolled(path):
    with forked(1) as pool:
        enrolled, message, still_known = pool.submit(enrol_until_full, path).result()
    assert "disk is full" in message and still_known == "person 0"
    assert len(Gallery(path)) == enrolled > 5
    assert len(enrol(Gallery(path), [enrolled])) == enrolled + 1


def enrol_identify_and_remove(gallery, people):
    gallery = gallery if isinstance(gallery, Gallery) else Gallery(gallery, "toy")
    for person in people:
        gallery.enroll(f"person {person}", ear(person))
        assert gallery.identify(ear(person, scan=1)).name == f"person {person}"
        if person % 3 == 0:
            gallery.remove(f"person {person}")
            assert gallery.identify(ear(person, scan=1)).name is None


@pytest.mark.parametrize("workers", ["threads", "threads in memory", pytest.param("processes", marks=posix)])
def test_workers_at_once_lose_nothing(path, workers):
    shared = path if workers == "processes" else Gallery(path if workers == "threads" else None, "toy")
    with forked(4) if workers == "processes" else ThreadPoolExecutor(4) as pool:
        list(pool.map(enrol_identify_and_remove, [shared] * 4, [range(first, 60, 4) for first in range(4)]))
    gallery = Gallery(path) if workers == "processes" else shared
    gallery.check()
    assert set(gallery) == {f"person {n}" for n in range(60) if n % 3}


def test_a_lock_held_for_too_long_is_reported(path, monkeypatch):
    gallery = Gallery(path, "toy")
    monkeypatch.setattr(database, "LOCK_WAIT_S", 0.05)
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(GalleryError, match="locked"):
            gallery.enroll("a", ear(1))
    assert gallery.enroll("a", ear(1)).added == 1


@posix
@pytest.mark.parametrize("touched", [False, True])
def test_the_file_and_its_journal_are_the_owners_alone(path, touched):
    umask = os.umask(0)
    try:
        if touched:
            path.touch()
        gallery = enrol(Gallery(path, "toy"), [1])
        with gallery._store.writing() as tables:
            tables.remove(1)
            assert [stat.S_IMODE(file.stat().st_mode) for file in path.parent.iterdir()] == [0o600] * 2
    finally:
        os.umask(umask)


def test_no_byte_of_a_removed_person_remains(path):
    """With enough people, removed in random order, that SQLite splits and merges pages."""
    gallery, random_ = Gallery(path, "toy"), random.Random(0)
    names = {person: f"<<{person:04}>>" + "n" * random_.randrange(60) for person in range(200)}
    gallery.enroll_many(((name, ear(person)) for person, name in names.items()), check_duplicates=False)
    removed = random_.sample(list(names), 120)

    def traces(person):
        cells = ear(person).surface.cells.tobytes()
        return [names[person][:8].encode(), ear(person).features.tobytes()[:12], cells[:12], cells[-12:]]

    assert all(trace in path.read_bytes() for trace in traces(removed[0]))
    for person in removed:
        gallery.remove(names[person])
    assert list(path.parent.iterdir()) == [path]
    content = path.read_bytes().replace(bytes(64), b"")
    assert [person for person in removed if any(trace in content for trace in traces(person))] == []
    gallery.check()


def test_no_template_lies_in_a_page_whose_rows_sqlite_may_move(path):
    """Such a move leaves a stale copy too rarely for the test above to see it."""
    enrol(Gallery(path, "toy"), range(20))
    content, size = path.read_bytes(), database.PAGE_BYTES
    starts = [match.start() for match in re.finditer(b"EART", content)]
    table_leaf = 0x0D
    assert len(starts) == 20 and all(content[start // size * size] != table_leaf for start in starts)


def test_the_space_of_removed_people_is_used_again(path):
    gallery = enrol(Gallery(path, "toy"), range(10))
    size = path.stat().st_size
    for person in range(10):
        gallery.remove(f"person {person}")
    enrol(gallery, range(10, 20))
    assert path.stat().st_size <= size + 4096


def test_a_mistyped_path_creates_nothing(tmp_path):
    with pytest.raises(GalleryError, match="no such gallery"):
        Gallery(tmp_path / "typo.eardb", create=False)
    with pytest.raises(GalleryError, match="No such file"):
        Gallery(tmp_path / "typo" / "people.eardb")
    with pytest.raises(GalleryError, match="a folder"):
        Gallery(tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("content", [b"x", b"file,name\n" * 500])
def test_another_kind_of_file_is_refused(path, content):
    path.write_bytes(content)
    assert_refused_untouched(path, "not an earcore gallery")


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_another_programs_database_is_refused(path, journal):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(f"PRAGMA journal_mode = {journal}; CREATE TABLE gallery (picture)")
    assert_refused_untouched(path, "not an earcore gallery")


def test_a_newer_gallery_is_refused(path):
    Gallery(path, "toy").close()
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(f"PRAGMA user_version = {database.FORMAT_VERSION + 1}")
    assert_refused_untouched(path, "newer earcore")


@pytest.mark.parametrize("kept", [0.001, 0.1, 0.5, 0.99])
def test_a_truncated_gallery_is_refused(path, kept):
    enrol(Gallery(path, "toy"), range(10)).close()
    os.truncate(path, int(path.stat().st_size * kept))
    assert_refused_untouched(path, "damaged")


@pytest.mark.parametrize("checked_on_opening", [True, False])
def test_damage_never_changes_an_answer(path, monkeypatch, checked_on_opening):
    def answers():
        with Gallery(path, create=False) as gallery:
            return [gallery.identify(ear(n, scan=1)) for n in range(3)], gallery.verify("person 1", ear(1))

    if not checked_on_opening:
        monkeypatch.setattr(gallery_module, "_CHECKED_ON_OPENING_BYTES", 0)
    enrol(Gallery(path, "toy"), range(3)).close()
    whole, expected, random_, refused = path.read_bytes(), answers(), random.Random(0), 0
    used = [position for position, byte in enumerate(whole) if byte]
    for position in random_.sample(used[:2000], 250) + random_.sample(used, 50):
        damaged = bytearray(whole)
        damaged[position] ^= 1 << random_.randrange(8)
        path.write_bytes(damaged)
        try:
            assert answers() == expected
        except GalleryError:
            refused += 1
        assert path.read_bytes() == damaged
    assert refused > 100
