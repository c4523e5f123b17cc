import csv
import json
import os
import shutil
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import earcore
from earcore import InvalidInput
from earcore.evaluation import Tradeoff
from earcore.evaluation.protocols import make_splits
from earcore.truth import LabelledScan


def population(folder="scans"):
    """Person n has n scans."""
    return [LabelledScan(Path(folder, f"{n}/{k}.png"), str(n)) for n in range(1, 13) for k in range(n)]


@pytest.mark.parametrize(("protocol", "each"), [("paper5", 5), ("paper7", 7), ("paper10", 10), ("single", 1)])
def test_a_protocol_enrols_the_people_who_have_a_probe_to_spare(protocol, each):
    scans = population()
    [split] = make_splits(protocol, scans, 0, 1)
    assert sorted(int(scans[at].name) for at in split.gallery) == sorted([*range(each + 1, 13)] * each)
    assert sorted(split.gallery + split.probes) == [at for at, scan in enumerate(scans) if int(scan.name) > each]


def test_open_set_strangers_are_other_people():
    scans = population()
    [split] = make_splits("open", scans, 0, 1)
    enrolled, probed, strangers = ({scans[at].name for at in part} for part in split)
    assert enrolled == probed
    assert len(enrolled) == len(strangers) == 6
    assert not enrolled & strangers


def test_splits_depend_on_the_seed_alone():
    first, second = make_splits("paper5", population(), 3, 2)
    assert first != second
    assert make_splits("paper5", population("elsewhere"), 3, 1) == [first] != make_splits("paper5", population(), 4, 1)


def test_methods_side_by_side_read_each_scan_once(samples, monkeypatch):
    read, original = [], earcore.pipeline.read_scan
    monkeypatch.setattr(earcore.pipeline, "read_scan", lambda path: read.append(path) or original(path))
    evaluation = earcore.evaluate(samples, method=["icp", "sparse"], protocol=["given", "single", "pairs"], repeats=2)
    assert len(read) == len(set(read)) == 10
    given, pairs = evaluation.result("icp", "given"), evaluation.result("icp", "pairs")
    assert [given.rates[name].value for name in ("rank1", "strangers_named", "eer")] == [1, 0, 0]
    assert evaluation.result("sparse", "single").rates["rank1"].trials == 12
    assert (len(pairs.genuine.scores), len(pairs.impostor.scores)) == (9, 36)
    probe, reference = (evaluation.scans[at].path for at in pairs.genuine.scans[:, 0])
    assert pairs.genuine.scores[0] == pytest.approx(earcore.compare(probe, reference, "icp").score)
    assert evaluation.detection["pit"]["pit_found"].value == 1


def test_failures_are_errors_and_duplicates_are_left_out(own_samples, cli):
    gallery, probes = own_samples / "gallery", own_samples / "probes"
    Image.open(gallery / "alice/1.png").save(probes / "alice/copy.png", compress_level=0)
    (probes / "bob/1.png").write_bytes(b"not a scan")
    (gallery / "carol/2.png").write_bytes(b"not a scan")
    outcome = cli("evaluate", gallery, probes, "--method", "icp", "--json")
    [report] = outcome.rows
    assert outcome.status == 1
    assert report["duplicates"] == [{"file": str(probes / "alice/copy.png"), "copy_of": str(gallery / "alice/1.png")}]
    rates = {name: rate["value"] for name, rate in report["results"][0]["rates"].items()}
    expected = {"rank1": 2 / 3, "failure_to_acquire": 1 / 3, "failure_to_enrol": 1 / 6, "fnmr": 3 / 6}
    assert {name: rates[name] for name in expected} == pytest.approx(expected)


def test_one_person_has_no_impostors(own_samples, tmp_path):
    shutil.copytree(own_samples / "gallery/alice", tmp_path / "scans/alice")
    evaluation = earcore.evaluate(tmp_path / "scans", method="icp")
    assert evaluation.result().rates["rank1"].value == 1
    assert evaluation.result().rates["eer"].value is None
    assert "no impostor scores" in str(evaluation)
    evaluation.save(tmp_path / "out")


def test_the_files_keep_names_as_text_and_the_scores_exact(own_samples, tmp_path, cli):
    names = {"alice": '=1+1<script>alert("x")</script>\x1b[2J', "bob": "007", "carol": "Zoë Z", "dave": "@d"}
    with open(own_samples / "labels.csv", "w", newline="", encoding="utf-8") as file:
        rows = [(path.relative_to(own_samples), names[path.parent.name]) for path in own_samples.rglob("*.png")]
        csv.writer(file).writerows([("file", "name"), *rows])
    out = tmp_path / "out"
    outcome = cli("evaluate", own_samples / "labels.csv", "--method", "sparse", "--seed", 5, "-o", out)
    assert outcome.status == 0
    assert "Rank-1" in outcome.out

    tags, page = [], HTMLParser()
    page.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    page.feed((out / "report.html").read_text(encoding="utf-8"))
    assert "script" not in {tag for tag, _ in tags}
    sources = [attributes["src"] for tag, attributes in tags if tag == "img"]
    assert {source.split(";")[0] for source in sources} == {"data:image/png", "data:image/svg+xml"}

    with open(out / "searches.csv", newline="", encoding="utf-8-sig") as file:
        assert {row["name"] for row in csv.DictReader(file)} == {"'" + names["alice"], "'007", "Zoë Z"}
    report = json.loads((out / "results.json").read_text())
    assert (report["version"], report["settings"]["seed"]) == (earcore.__version__, 5)
    assert len(report["splits"]["single"][0]["gallery"]) == 3
    genuine, impostor = (np.loadtxt(out / f"single-sparse.{kind}.txt") for kind in ("genuine", "impostor"))
    assert Tradeoff(genuine, impostor).eer().value == report["results"][0]["rates"]["eer"]["value"]
    if os.name == "posix":
        assert {file.stat().st_mode & 0o777 for file in out.iterdir()} == {0o600}


def test_other_files_are_never_written_over(own_samples, cli):
    outcome = cli("evaluate", own_samples, "--method", "icp", "-o", own_samples)
    assert outcome.status == 2
    assert "new or empty folder" in outcome.err


@pytest.mark.parametrize(
    ("folder", "options", "message"),
    [
        ("nowhere", {}, "no such file"),
        ("gallery/alice", {}, "whose scan is it"),
        ("gallery", {"protocol": "paper5"}, "more than 5 scans"),
        ("gallery", {"protocol": "given"}, "role must be"),
        ("gallery", {"protocol": "best"}, "unknown protocol"),
        ("gallery", {"protocol": "detection"}, "to score a detector"),
        ("gallery", {"method": "best"}, "unknown method"),
        ("gallery", {"repeats": 0}, "at least 1"),
    ],
)
def test_bad_requests_name_their_cause(samples, folder, options, message):
    with pytest.raises(InvalidInput, match=message):
        earcore.evaluate(samples / folder, **options)
