"""The public functions, on the bundled samples."""

import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import earcore
from earcore.methods import METHODS


@pytest.fixture(scope="module")
def alice(samples):
    return samples / "probes/alice/1.png"


def test_every_public_name_resolves():
    assert all(getattr(earcore, name) is not None for name in earcore.__all__)
    assert not hasattr(earcore, "typo")


def test_identify_imports_nothing_heavy_and_nothing_for_networks(alice):
    script = (
        "import sys, earcore; assert 'numpy' not in sys.modules;"
        "g = earcore.Gallery(); g.enroll('a', sys.argv[1]); assert g.identify(sys.argv[1]); print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script, alice], capture_output=True, text=True, check=True)
    assert not {"scipy", "trimesh", "matplotlib", "tqdm", "socket", "ssl"} & set(done.stdout.split())


@pytest.mark.parametrize("method", METHODS)
def test_a_path_scan_ear_and_template_are_interchangeable(alice, method):
    gallery = earcore.Gallery(method=method)
    scan = earcore.read_scan(alice)
    ear = earcore.detect(scan, gallery.pipeline.method.detector)
    template = earcore.extract(ear, method)
    forms = [str(alice), alice, scan, ear, template, earcore.Template.from_bytes(template.to_bytes())]
    assert [gallery.enroll("alice", form).added for form in forms] == [1, 0, 0, 0, 0, 0]
    assert earcore.extract(template) == template


def test_a_default_template_is_at_most_16_kb(alice):
    assert len(earcore.extract(alice).to_bytes()) <= 16_000


def test_compare_tells_people_apart(samples, alice):
    same, other = (earcore.compare(alice, samples / f"gallery/{name}/2.png") for name in ("alice", "bob"))
    assert same.match is True and other.match is False and type(same.score) is float
    assert not earcore.compare(alice, samples / "gallery/alice/2.png", false_match_rate=10 ** -(same.score + 1))


def test_templates_of_two_methods_are_not_compared(alice):
    with pytest.raises(earcore.InvalidInput, match="'sparse' method"):
        earcore.compare(earcore.extract(alice), earcore.extract(alice, "sparse"))


def test_a_template_of_another_model_is_recomputed(alice):
    template = earcore.extract(alice)
    old = replace(template, fingerprint="old", features=np.zeros(7, np.float32))
    assert earcore.compare(old, template)
    assert np.abs(earcore.extract(old).features.astype(int) - template.features).max() <= 2  # depths are rounded


def test_stages_are_kept_on_request(alice):
    assert earcore.detect(alice, stages=True).stages and not earcore.detect(alice).stages


def test_what_the_user_knows_reaches_the_detector(truth):
    row = truth[0]
    for hint in ({"pit": np.array(row["pit"])}, {"box": list(row["box"])}, {"side": "left"}):
        assert math.dist(earcore.detect(row["path"], **hint).pit, row["pit"]) * row["pixel_mm"] < 9
    with pytest.raises(earcore.EarcoreError, match=row["path"].name):
        earcore.detect(row["path"], box=(0, 0, 40, 40))


@pytest.mark.parametrize(
    "hint", [{"pit": (1,)}, {"pit": (1, math.nan)}, {"pit": 3}, {"box": (9, 9, 1, 20)}, {"side": "L"}]
)
def test_a_malformed_hint_is_refused(alice, hint):
    with pytest.raises(earcore.InvalidInput, match=next(iter(hint))):
        earcore.detect(alice, **hint)


def test_a_bare_array_points_to_the_constructors():
    with pytest.raises(earcore.InvalidInput, match="from_depth"):
        earcore.extract(np.zeros((4, 4)))
