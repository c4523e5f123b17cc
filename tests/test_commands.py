import json
import os
import shutil
import signal
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import earcore
from earcore.cli import COMMANDS
from earcore.commands import report
from earcore.commands.outputs import output_files
from earcore.gallery.store import Store

PEOPLE = ["alice", "bob", "carol"]


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(own_samples, monkeypatch):
    monkeypatch.chdir(own_samples.parent)


@pytest.fixture(scope="module")
def _enrolled(samples, tmp_path_factory):
    path = tmp_path_factory.mktemp("commands") / "people.eardb"
    with earcore.Gallery(path) as gallery:
        gallery.enroll_many((scan.name, scan.path) for scan in earcore.find_scans(samples / "gallery"))
    return path


@pytest.fixture
def gallery(_enrolled, tmp_path):
    return shutil.copy(_enrolled, tmp_path)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(cli, command):
    assert command in cli("--help").out
    outcome = cli(command, "--help")
    assert outcome.status == 0 and outcome.out.startswith(f"usage: earcore {command}")


@pytest.mark.parametrize("words", [[], ["typo"], ["identify"], ["enroll", "g"], ["detect", "samples", "--threads=0"]])
def test_wrong_usage_exits_with_2(cli, words):
    outcome = cli(*words)
    assert outcome.status == 2 and outcome.err and not outcome.out


def test_the_version_is_shown(cli):
    assert cli("--version").out.startswith(f"earcore {earcore.__version__} (")


def test_the_demo_names_the_people_and_turns_the_stranger_away(cli):
    assert [row["name"] for row in cli("demo", "--json").rows] == [*PEOPLE, None]
    outcome = cli("demo")
    assert outcome.status == 0 and "simulated" in outcome.out and "(unknown)" in outcome.out
    assert np.asarray(Image.open("earcore-demo.png")).std() > 10


def test_enrol_list_identify_and_remove(cli):
    enrolled = cli("enroll", "g.eardb", "samples/gallery", "--json")
    assert enrolled.status == 0 and [row["name"] for row in enrolled.rows] == sorted(PEOPLE * 2)
    assert "Enrolled 0 scans (6 already there)" in cli("enroll", "g.eardb", "samples/gallery").err
    assert cli("list", "g.eardb", "--json", "--check").rows == [{"name": name, "templates": 2} for name in PEOPLE]
    assert cli("remove", "g.eardb", "bob", "nobody").status == 1
    assert cli("remove", "g.eardb", "bob").status == 2
    rows = cli("identify", "g.eardb", "samples/probes", "samples/strangers", "--json", "--top", 1).rows
    assert [row["name"] for row in rows] == ["alice", None, "carol", None]
    assert all(len(row["candidates"]) == 1 and set(row["candidates"][0]) == {"name", "score"} for row in rows)


@pytest.mark.parametrize("words", [["detect"], ["enroll", "new.eardb"], ["identify", "people.eardb"]])
def test_threads_and_worker_processes_give_the_output_of_one_core(cli, start_cli, gallery, own_samples, words):
    (own_samples / "probes/bob/1.png").write_bytes(b"not a picture")
    for copy in range(7):
        shutil.copytree(own_samples, f"many/session{copy}")
    for folder in ("samples", "many"):
        alone = cli(*words, folder, "--json", "--threads", 1).out
        Path("new.eardb").unlink(missing_ok=True)
        assert start_cli(*words, folder, "--json", "--threads", 2).communicate()[0] == alone
        Path("new.eardb").unlink(missing_ok=True)


def test_verify_and_compare(cli, gallery):
    assert [row["match"] for row in cli("verify", gallery, "bob", "samples/probes", "--json").rows] == [0, 1, 0]
    assert cli("verify", gallery, "nobody", "samples/probes").status == 2
    pair = "samples/gallery/alice/2.png", "samples/probes/alice/1.png"
    assert cli("compare", *pair).out.startswith("Match")
    assert cli("compare", *pair, "--json", "--false-match-rate", 1e-300).rows[0]["match"] is False
    assert cli("identify", gallery, pair[1], "--json", "--stranger-rate", 1e-300).rows[0]["name"] is None
    assert cli("compare", pair[0], "missing.png", "--json").rows[0]["file"] == "missing.png"


def test_names_come_from_the_option_or_a_list_and_are_never_guessed(cli, tmp_path):
    unnamed = cli("enroll", "g.eardb", "samples/gallery/alice/1.png")
    assert unnamed.status == 2 and "--name" in unnamed.err and not os.path.exists("g.eardb")
    assert cli("enroll", "g.eardb", "--name", "Zoë", "samples/gallery/alice").status == 0
    (tmp_path / "labels.csv").write_text("file,name\nsamples/gallery/bob/1.png,007\n")
    assert cli("enroll", "g.eardb", "--labels", "labels.csv").status == 0
    assert earcore.Gallery("g.eardb").people() == {"007": 1, "Zoë": 2}


def test_an_ear_under_a_second_name_is_reported(cli, gallery):
    outcome = cli("enroll", gallery, "samples/probes/alice", "--name", "mallory", "--json")
    assert outcome.rows[0]["matches"]["name"] == "alice" and "matches alice" in outcome.err


@pytest.mark.parametrize("words", [["detect"], ["enroll", "new.eardb"], ["identify", "people.eardb"]])
def test_one_bad_file_does_not_stop_the_rest(cli, gallery, own_samples, words):
    (own_samples / "probes/bob/1.png").write_bytes(b"not a picture")
    outcome = cli(*words, "samples/probes", "missing.png", "--json")
    failed = [row for row in outcome.rows if "error" in row]
    assert outcome.status == 1 and len(outcome.rows) == 4
    assert [set(row) for row in failed] == [{"file", "error"}] * 2
    assert "2 of 4 scans failed" in outcome.err and all(row["file"] in outcome.err for row in failed)
    assert cli(*words, "missing.png").status == 2


@pytest.mark.parametrize("words", [["identify", "samples"], ["verify", "bob", "samples"], ["list"], ["remove", "bob"]])
def test_a_mistyped_gallery_is_named_and_not_created(cli, words):
    outcome = cli(words[0], "typo.eardb", *words[1:])
    assert outcome.status == 2 and "typo.eardb: no such gallery" in outcome.err and os.listdir() == ["samples"]


def test_a_failing_gallery_stops_an_enrolment_with_a_line_for_every_scan(cli, monkeypatch):
    add, calls = Store.add, []

    def add_twice(*arguments):
        calls.append(None)
        if len(calls) > 2:
            raise earcore.GalleryError("the disk is full")
        return add(*arguments)

    monkeypatch.setattr(Store, "add", add_twice)
    monkeypatch.setattr("earcore.gallery.gallery._COMMIT_AT_MOST_SCANS", 1)
    outcome = cli("enroll", "g.eardb", "samples/gallery", "--json")
    assert outcome.status == 1 and ["error" in row for row in outcome.rows] == [False] * 2 + [True] * 4


def test_a_name_cannot_drive_the_terminal(cli):
    name = "\x1b[2J\nbob\u202e"
    outcomes = [
        cli("enroll", "g.eardb", "samples/gallery/bob", "--name", name),
        cli("list", "g.eardb"),
        cli("identify", "g.eardb", "samples/probes/bob"),
    ]
    assert cli("list", "g.eardb", "--json").rows[0]["name"] == name
    for outcome in [*outcomes, cli("remove", "g.eardb", name)]:
        assert r"\x1b[2J\nbob\u202e" in outcome.out and "\x1b" not in outcome.out + outcome.err


def test_long_work_on_a_terminal_has_a_progress_bar(cli, monkeypatch):
    monkeypatch.setattr(report, "_BAR_AFTER_S", 0)
    assert cli("detect", "samples/probes").err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "1/3" in cli("detect", "samples/probes").err


def test_finding_no_ear_is_an_answer_but_reading_no_file_is_not(cli):
    Image.fromarray(np.full((480, 640), 20000, np.uint16)).save("samples/probes/bob/wall.png")
    outcome = cli("detect", "samples/probes/bob/wall.png", "--json")
    assert outcome.status == 1 and "no ear found" in outcome.rows[0]["error"]
    assert cli("detect", "missing.png").status == 2


def test_hints_reach_the_detector(cli, gallery, truth):
    scan, pit = truth[0]["path"], "{},{}".format(*truth[0]["pit"])
    assert cli("detect", scan, "--pit", pit, "--side", "left").status == 0
    assert cli("identify", gallery, scan, "--box", "0,0,40,40").status == 2
    assert "one scan" in cli("detect", "samples/probes", "--pit", pit).err


def test_pictures_and_crops_repeat_the_subfolders(cli):
    for _ in range(2):  # the second run replaces its own files
        rows = cli("detect", "samples/probes", "--draw", "out", "--crop", "out", "--json").rows
        assert [row["picture"] for row in rows] == [os.path.join("out", name, "1.ear.png") for name in PEOPLE]
        assert [row["crop"] for row in rows] == [os.path.join("out", name, "1.ear.ply") for name in PEOPLE]
    assert Image.open(rows[0]["picture"]).mode == "RGB"
    assert 40 < np.ptp(earcore.read_scan(rows[0]["crop"]).points[:, 1]) < 110


def test_a_scan_is_never_overwritten(cli, own_samples):
    first, second = own_samples / "gallery/alice/1.png", own_samples / "gallery/alice/2.png"
    before = first.read_bytes()
    assert cli("detect", first, "--draw", first).status == cli("detect", "--draw", first, second).status == 2
    assert cli("detect", first, second, "--draw", "one.png").status == 2
    assert first.read_bytes() == before


def test_no_two_outputs_share_a_file(tmp_path):
    inputs = [tmp_path / name for name in ("a.png", "A.tif", "a.abs.gz", "a.ear.png", "a.other.npy")]
    outputs = [path for pair in output_files(tmp_path, inputs, ".png").values() for path in pair]
    assert len({str(path).lower() for path in inputs + outputs}) == 3 * len(inputs)


def test_both_ears_of_a_whole_head_are_found_and_enrolled(cli, shared_data):
    head = np.load(shared_data / "ict_facekit.npz")
    vertices, faces = head["mean"].reshape(-1, 3), head["triangles"] + 1
    with open("head.obj", "w") as file:
        np.savetxt(file, vertices, "v %f %f %f")
        np.savetxt(file, faces, "f %d %d %d")
    (row,) = cli("detect", "head.obj", "--json", "--crop", "ear.ply").rows
    assert {row["side"], row["other_ear"]["side"]} == {"left", "right"}
    assert (row["crop"], row["other_ear"]["crop"]) == ("ear.ply", "ear.other.ply")
    (row,) = cli("enroll", "g.eardb", "head.obj", "--name", "mean", "--json").rows
    assert sorted(row["sides"]) == ["left", "right"] and row["added"] == 2
    assert cli("identify", "g.eardb", "head.obj", "--json").rows[0]["name"] == "mean"


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_ctrl_c_or_a_kill_keeps_what_was_done_and_leaves_no_worker(start_cli, own_samples, name, status):
    os.mkdir("many")
    for person in range(600):
        os.symlink(own_samples / "gallery/alice", f"many/{person}")
    hear_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits SIG_IGN
    process = start_cli("enroll", "g.eardb", "many", "--json", "--threads", 2, preexec_fn=hear_ctrl_c)
    first = process.stdout.readline()
    process.send_signal(getattr(signal, name))
    rest, errors = process.stdout.read(), process.communicate()[1]  # a worker would hold the pipes open
    reported = {json.loads(line)["name"] for line in (first + rest).splitlines()}
    assert process.returncode == status and "Traceback" not in errors
    assert reported <= set(earcore.Gallery("g.eardb")) and 0 < len(reported) < 600


def test_a_closed_pipe_is_not_a_traceback(start_cli):
    with start_cli("detect", "samples") as process:
        process.stdout.close()
        assert process.stderr.read() == ""
