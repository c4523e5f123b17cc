import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

import earcore
from earcore.methods import get_method
from earcore.methods.surface.calibration import Calibration, best_of
from earcore.methods.surface.judge import Evidence, Judge
from earcore.methods.surface.recalibration import impostor_pairs, recalibrate
from earcore.model import DEFAULT_MODEL, Model
from earcore.surface import Surface

METHOD = get_method("surface", DEFAULT_MODEL)


@pytest.fixture(scope="module")
def named(truth):
    return [(row["name"], earcore.extract(row["path"])) for row in truth]


def changed(template, change, spacing_mm=0.6):
    depth = change(template.surface.depth_mm).astype(np.float32)
    return METHOD.refresh(replace(template, surface=Surface.from_depth(depth, 1.0, spacing_mm)))


def blurred(sigma):
    def change(depth):
        total, weight = ndimage.gaussian_filter([np.nan_to_num(depth), np.isfinite(depth)], (0, sigma, sigma))
        return total / np.where(weight > 0.4, weight, np.nan)

    return change


def covered(rows):
    return lambda depth: np.where(np.arange(80)[:, None] < rows, np.nan, depth)


def shrunk(depth):
    return 0.65 * ndimage.affine_transform(
        depth, [1 / 0.65] * 2, np.array([39.5, 31.5]) * (1 - 1 / 0.65), order=1, cval=np.nan
    )


def bent(depth, rng):
    return depth + 30 * ndimage.gaussian_filter(rng.normal(size=depth.shape), 4)


def test_scans_match_if_and_only_if_they_show_one_person(named):
    for (first, a), (second, b) in itertools.combinations(named, 2):
        assert earcore.compare(a, b).match == (first == second)
        assert earcore.compare(a, b).score == earcore.compare(b, a).score


@pytest.mark.parametrize(
    "change", [blurred(3), blurred(6), blurred(10), covered(45), covered(65), covered(80), shrunk, np.zeros_like]
)
def test_strangers_with_the_same_fault_do_not_match(named, change):
    spoilt = [(name, changed(template, change)) for name, template in named]
    assert not any(earcore.compare(a, b).match for (m, a), (n, b) in itertools.combinations(spoilt, 2) if m != n)


@pytest.mark.parametrize("changes", [[blurred(s) for s in (0.1, 3, 6)], [covered(rows) for rows in (0, 40, 60)]])
def test_less_evidence_gives_a_lower_score_and_quality(named, changes):
    (_, first), (_, second) = named[:2]
    probes = [changed(second, change) for change in changes]
    assert (np.diff([earcore.compare(first, probe).score for probe in probes]) < 0).all()
    assert (np.diff([probe.quality for probe in probes]) < 0).all()


@pytest.mark.parametrize(
    ("change", "spacing_mm", "reason"),
    [(blurred(7), 0.6, "blurred"), (covered(62), 0.6, "covered or missing"), (blurred(2), 3.8, "3.8 mm apart")],
)
def test_enrolment_refuses_a_poor_scan_and_says_why(named, change, spacing_mm, reason):
    with pytest.raises(earcore.PoorScan, match=reason):
        earcore.Gallery().enroll("alice", changed(named[0][1], change, spacing_mm))


def test_a_template_marks_what_covers_the_ear(named):
    lump = np.hypot(*np.ogrid[-60:20, -26:38]) < 5
    template = changed(named[0][1], lambda depth: np.where(lump, np.nanmin(depth[lump]) - 5, depth))
    assert template.surface.trust[lump].mean() < 0.5 < named[0][1].surface.trust[lump].mean()


def test_search_reaches_every_person_behind_one_with_many_scans(named):
    rng, gallery = np.random.default_rng(0), earcore.Gallery()
    alice = [changed(named[0][1], lambda depth: depth + rng.normal(0, 0.1, depth.shape)) for _ in range(150)]
    others = [(f"other {n}", changed(named[2][1], lambda depth: bent(depth, rng))) for n in range(40)]
    gallery.enroll_many([("alice", template) for template in alice] + others, check_duplicates=False)
    result = gallery.identify(named[1][1], top=30)
    assert result.name == "alice"
    assert len({candidate.name for candidate in result.candidates}) == 30


def test_ears_from_the_papers_detectors_serve_too(truth, named):
    for detector in ("pit", "histogram"):
        assert earcore.compare(earcore.detect(truth[1]["path"], detector), named[0][1]).match


def test_scores_rise_with_the_evidence_at_every_quality():
    strengths = np.linspace(-60, 80, 200)
    for quality, opposite in itertools.product(np.linspace(0.05, 1, 9), (0, 1)):
        evidence = Evidence(strengths, np.full(200, quality), np.full(200, opposite))
        assert (np.diff(Calibration(DEFAULT_MODEL.part("calibration")).scores(evidence)) > 0).all()


@pytest.mark.parametrize("score", [0.01, 0.5, 3, 11])
def test_the_best_of_several_chances(score):
    assert 10 ** -best_of(score, 5) == pytest.approx(1 - (1 - 10**-score) ** 5, rel=1e-4)


def test_recalibration_makes_the_scores_true_of_a_population_of_look_alikes(named):
    rng = np.random.default_rng(1)
    templates = [changed(named[0][1], lambda depth: depth + 0.4 * (bent(depth, rng) - depth)) for _ in range(70)]
    part = recalibrate(templates, [str(n) for n in range(70)], DEFAULT_MODEL)
    evidence = Judge(DEFAULT_MODEL).weigh(itertools.combinations(templates, 2))
    assert (Calibration(DEFAULT_MODEL.part("calibration")).scores(evidence) >= 2).mean() > 0.2
    assert (Calibration(part).scores(evidence) >= 2).mean() == pytest.approx(0.01, abs=0.005)
    assert get_method("surface", Model({"calibration": part})).verify(templates[0], templates[:1]) > 2
    with pytest.raises(earcore.EarcoreError, match="other networks"):
        get_method("surface", Model({"calibration": {**part, "measured_with": np.array("older")}}))

    pairs, weights = impostor_pairs(templates, np.arange(70), fully_judged=200)
    assert len(pairs) < 1200
    assert weights.sum() == pytest.approx(70 * 69 / 2, rel=0.2)
    with pytest.raises(earcore.EarcoreError, match="at least 20 people"):
        recalibrate(templates[:10], list("abcdefghij"), DEFAULT_MODEL)
