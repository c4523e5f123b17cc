"""What a gallery answers."""

import random
import unicodedata
from dataclasses import replace

import numpy as np
import pytest

from earcore import DuplicateEarWarning, Gallery, GalleryError, InvalidInput, PoorScan
from earcore.gallery.blocks import Blocks
from earcore.pipeline import Pipeline
from toy_method import OTHER_MODEL, ToyMethod, ToySearcher, ear, enrol

pytestmark = pytest.mark.usefixtures("toy")


@pytest.fixture(autouse=True)
def _blocks_of_28_rows(monkeypatch):
    monkeypatch.setattr("earcore.gallery.blocks._BLOCK_BYTES", 4096)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "people.eardb"


@pytest.fixture(params=["memory", "file"])
def gallery(request, path, toy):
    with Gallery(path if request.param == "file" else None, "toy") as gallery:
        yield enrol(gallery, range(8))


def test_names_the_person_and_not_a_stranger(gallery):
    result = gallery.identify(ear(3, scan=1), top=4)
    scores = [candidate.score for candidate in result.candidates]
    assert result and result.name == result.candidates[0].name == "person 3"
    assert len(scores) == 4 and scores == sorted(scores, reverse=True)
    stranger = gallery.identify(ear(99), top=1)
    assert not stranger and stranger.name is None and len(stranger.candidates) == 1


def test_rates_move_the_thresholds(gallery):
    assert gallery.verify("person 3", ear(3, scan=1))
    assert not gallery.verify("person 3", ear(4, scan=1))
    assert not gallery.verify("person 3", ear(3, scan=1), false_match_rate=1e-19)
    assert gallery.identify(ear(3, scan=1), stranger_rate=1e-19).name is None


@pytest.mark.parametrize("rate", [0, 1, 5, -0.1, float("nan")])
def test_a_rate_that_is_no_share_is_refused(gallery, rate):
    with pytest.raises(InvalidInput, match="between 0 and 1"):
        gallery.identify(ear(1), stranger_rate=rate)
    with pytest.raises(InvalidInput, match="between 0 and 1"):
        gallery.verify("person 1", ear(1), false_match_rate=rate)


def test_an_empty_gallery_knows_nobody():
    result = Gallery(method="toy").identify(ear(1))
    assert (result.name, result.candidates) == (None, [])


def test_an_unknown_name_is_an_error(gallery):
    for call in (lambda: gallery.verify("nobody", ear(1)), lambda: gallery.remove("nobody")):
        with pytest.raises(GalleryError, match="nobody is enrolled as 'nobody'"):
            call()


def test_the_same_enrolment_again_adds_nothing(gallery):
    assert gallery.enroll("person 1", ear(1)).added == 0
    assert [result.added for result in gallery.enroll_many([("person 1", ear(1, scan=1))] * 2)] == [1, 0]
    assert gallery.people()["person 1"] == 2


def test_an_ear_under_a_second_name_is_reported(gallery):
    with pytest.warns(DuplicateEarWarning, match="matches 'person 2'"):
        assert gallery.enroll("mallory", ear(2, scan=1)).matches.name == "person 2"
    results = gallery.enroll_many([("a", ear(50)), ("a", ear(50, scan=1)), ("b", ear(50, scan=2))])
    assert [result.matches and result.matches.name for result in results] == [None, None, "a"]


@pytest.mark.parametrize("scan", [0, 2])
def test_an_ear_that_two_people_match_alike_names_neither(gallery, scan):
    gallery.enroll("twin", ear(2, scan), check_duplicates=False)
    assert gallery.identify(ear(2, scan=1), top=1).name is None
    assert gallery.identify(ear(2)).name == ("person 2" if scan else None)


def test_a_poor_scan_is_refused_and_the_rest_go_in(gallery):
    with pytest.raises(PoorScan, match="too blurred"):
        gallery.enroll("x", ear(20, quality=0.1))
    results = gallery.enroll_many([("x", ear(20, quality=0.1)), ("", ear(21)), ("y", ear(22))])
    assert [type(result).__name__ for result in results] == ["PoorScan", "InvalidInput", "Enrolment"]
    assert "x" not in gallery and "y" in gallery


def test_a_template_that_does_not_belong_is_refused(gallery):
    with pytest.raises(InvalidInput, match="'sparse' method"):
        gallery.identify(replace(ear(1), method="sparse"))
    short = replace(ear(30), features=np.zeros(5, np.int8))
    for call in (lambda: gallery.enroll("x", short), lambda: gallery.identify(short)):
        with pytest.raises(InvalidInput, match="features"):
            call()


def test_both_ears_of_a_head_are_used(gallery, monkeypatch):
    heads = {"new": [ear(40), ear(41)], "half": [ear(42, quality=0.1), ear(43)], "mixed": [ear(1, 1), ear(2, 1)]}
    heads["seen again"] = [ear(99), ear(41, scan=1)]
    alone = Pipeline.templates
    monkeypatch.setattr(Pipeline, "templates", lambda self, source: heads.get(source) or alone(self, source))
    assert [gallery.enroll(name, name).added for name in ("new", "half")] == [2, 1]
    assert gallery.identify("seen again").name == "new"
    assert gallery.identify("mixed").name is None
    one_ear = gallery.verify("new", ear(41, scan=1)).score
    assert gallery.verify("new", "seen again").score == pytest.approx(one_ear - np.log10(2))


def test_names_can_be_any_text(gallery):
    names = ["007", "7", "O'Brien\"; DROP TABLE people;--", "李 雷", "a\0b", "a", "A", " a", "\n", "\udce9", "x" * 9000]
    gallery.enroll_many((name, ear(100 + n)) for n, name in enumerate(names))
    assert [gallery.identify(ear(100 + n, scan=1)).name for n in range(len(names))] == names
    assert [gallery.remove(name) for name in names] == [1] * len(names)


def test_composed_and_decomposed_accents_are_one_name(gallery):
    gallery.enroll(unicodedata.normalize("NFD", "José"), ear(60))
    gallery.enroll("José", ear(60, scan=1))
    assert len(gallery.templates("José")) == 2


def test_a_full_method_refuses_more(gallery, monkeypatch):
    monkeypatch.setattr(ToyMethod, "capacity", 8)
    with pytest.raises(GalleryError, match="at most 8"):
        gallery.enroll("x", ear(70))
    assert len(gallery) == 8 and gallery.enroll("person 1", ear(1)).added == 0


def test_many_probes_get_the_answers_of_single_ones(gallery):
    probes = [ear(n % 12, scan=n) for n in range(90)]
    answers = list(gallery.identify_many([*probes, 5]))
    assert answers[:-1] == [gallery.identify(probe) for probe in probes]
    assert isinstance(answers[-1], InvalidInput)


def test_a_gallery_keeps_its_method(path):
    Gallery(path, "toy").close()
    assert Gallery(path).method == "toy"
    with pytest.raises(GalleryError, match="made with the method 'toy'"):
        Gallery(path, "sparse")


def test_a_closed_gallery_says_so(gallery):
    gallery.close()
    with pytest.raises(GalleryError, match="closed"):
        gallery.identify(ear(1))


def test_two_handles_agree_with_a_dictionary_through_random_changes(path):
    handles, random_ = [enrol(Gallery(path, "toy"), range(50)), Gallery(path)], random.Random(0)
    expected = dict.fromkeys(range(50), 1)
    for step in range(1, 80):
        person, action = random_.randrange(80), random_.random()
        if action < 0.35 and person in expected:
            assert random_.choice(handles).remove(f"person {person}") == expected.pop(person)
        else:
            scans = [(f"person {person}", ear(person, scan=3 * step + n)) for n in range(random_.randint(1, 3))]
            random_.choice(handles).enroll_many(scans)
            expected[person] = expected.get(person, 0) + len(scans)
        reader = random_.choice(handles)
        for probe in (person, random_.randrange(80)):
            assert reader.identify(ear(probe, scan=1)).name == (f"person {probe}" if probe in expected else None)
    assert Gallery(path).people() == {f"person {person}": count for person, count in expected.items()}
    handles[0].check()


def test_a_change_by_another_is_picked_up_from_one_block(path, monkeypatch):
    writer, reader = enrol(Gallery(path, "toy"), range(100)), Gallery(path)
    reader.identify(ear(1))
    enrol(writer, [100])
    reads, read = [], Blocks._read
    monkeypatch.setattr(Blocks, "_read", lambda self, number: reads.append(number) or read(self, number))
    assert reader.identify(ear(100, scan=1)).name == "person 100"
    assert len(reads) == 1


def test_a_person_removed_during_a_search_is_not_named(path, monkeypatch):
    other, gallery = enrol(Gallery(path, "toy"), range(5)), Gallery(path)
    search = ToySearcher.search

    def remove_first(*arguments):
        if "person 2" in other:
            other.remove("person 2")
        return search(*arguments)

    monkeypatch.setattr(ToySearcher, "search", remove_first)
    assert gallery.identify(ear(2, scan=1)).name is None


def test_another_model_brings_the_file_up_to_date_once(path, monkeypatch):
    enrol(Gallery(path, "toy"), range(300)).close()
    updated = Gallery(path, model=OTHER_MODEL)
    assert updated.verify("person 5", ear(5, scan=1)).match
    assert updated.identify(ear(299, scan=1)).name == "person 299"
    probe = updated.pipeline.current(ear(7, scan=1))
    monkeypatch.delattr(ToyMethod, "refresh")
    assert Gallery(path, model=OTHER_MODEL).identify(probe).name == "person 7"


def test_a_read_only_gallery_of_another_model_is_recomputed_in_memory(path):
    enrol(Gallery(path, "toy"), range(5)).close()
    before, gallery = path.read_bytes(), Gallery(path, model=OTHER_MODEL)
    with gallery._store.database.reading() as connection:
        connection.execute("PRAGMA query_only = ON")  # file modes would not stop the superuser
    assert gallery.identify(ear(3, scan=1)).name == "person 3"
    with pytest.raises(GalleryError, match="read-only"):
        gallery.enroll("x", ear(9))
    assert path.read_bytes() == before


def test_programs_with_different_models_share_a_file(path):
    handles = [Gallery(path, "toy"), Gallery(path, model=OTHER_MODEL)]
    for person in range(6):
        handles[person % 2].enroll(f"person {person}", ear(person))
        for handle in handles:
            assert [handle.identify(ear(n, scan=1)).name for n in (0, person)] == ["person 0", f"person {person}"]
    before = path.read_bytes()
    assert all(handle.identify(ear(1, scan=1)) for handle in handles * 2)
    assert path.read_bytes() == before
