from dataclasses import replace

import numpy as np
import pytest

import earcore
from earcore import Gallery, Model, PoorScan, Scan
from earcore.methods import get_method, sparse
from earcore.papers.projection import DIMENSIONS, unit
from earcore.papers.scores import best_of, calibrated, fit_scale

METHODS = ["sparse", "icp"]


@pytest.mark.parametrize("method", METHODS)
def test_the_samples_are_ranked_and_the_stranger_is_turned_away(truth, method):
    gallery = Gallery(method=method)
    gallery.enroll_many([(row["name"], row["path"]) for row in truth if row["role"] == "gallery"])
    answers = {row["name"]: gallery.identify(row["path"]) for row in truth if row["role"] != "gallery"}
    assert answers.pop("dave").name is None
    assert all(answer.candidates[0].name == name for name, answer in answers.items())
    assert any(answer.name == name for name, answer in answers.items())


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("source", ["histogram", "model", "cloud", "mirrored"])
def test_an_ear_from_any_detector_matches_itself(truth, method, source):
    scan = earcore.read_scan(truth[0]["path"])
    if source == "cloud":
        turn = np.float32([[0, 0.6, 0.8], [1, 0, 0], [0, 0.8, -0.6]])
        ear = earcore.detect(scan, "pit")
        pose = np.vstack([turn @ ear.pose[:3], ear.pose[3]])
        ear = replace(ear, scan=Scan(scan.points[np.isfinite(scan.points[..., 2])] @ turn.T), pose=pose)
    elif source == "mirrored":
        ear = earcore.detect(Scan(np.ascontiguousarray(scan.points[:, ::-1] * np.float32([-1, 1, 1]))), "pit")
    else:
        ear = earcore.detect(scan, source)
    assert earcore.compare(ear, scan, method).score > 6


@pytest.mark.parametrize("method", METHODS)
def test_a_cheek_is_never_enrolled_and_matches_not_even_itself(truth, method):
    for row in truth[:4]:
        ear = earcore.detect(row["path"], "pit")
        pose, box = ear.pose.copy(), np.array(ear.box)
        pose[0, 3] -= 45
        box[[0, 2]] -= 45 / row["pixel_mm"]
        cheek = earcore.extract(replace(ear, pose=pose, box=tuple(box)), method)
        assert earcore.compare(cheek, cheek).score < 2
        with pytest.raises(PoorScan):
            Gallery(method=method).enroll("cheek", cheek)


@pytest.mark.parametrize("method", METHODS)
def test_features_can_be_recomputed_from_the_surface(truth, method):
    template = earcore.extract(truth[0]["path"], method)
    stale = replace(template, fingerprint="older", features=np.zeros(3, np.float32))
    assert get_method(method, Model()).refresh(stale) == template


@pytest.mark.parametrize(("people", "most_rows"), [(8, 2000), (50, 2000), (80, 100)], ids=["few", "whole", "shortlist"])
def test_sparse_search_names_people_and_no_strangers(truth, monkeypatch, people, most_rows):
    monkeypatch.setattr(sparse, "MOST_ROWS", most_rows)
    random = np.random.default_rng(0)
    centres = random.normal(size=(people + 20, 1, DIMENSIONS))
    vectors = 0.85 * unit((centres + 1.2 * random.normal(size=(people + 20, 5, DIMENSIONS))).astype(np.float32))
    template, scale = earcore.extract(truth[0]["path"], "sparse"), Model().part("sparse")["scale"]
    numbers = 3 * np.arange(people) + 7
    searcher = sparse.SparseSearcher(vectors[:people, :4].reshape(-1, DIMENSIONS), numbers.repeat(4), scale)
    probes = [replace(template, features=vector) for vector in [*vectors[:8, 4], *vectors[people:, 4]]]
    probes.append(replace(template, features=0.05 * vectors[0, 0]))
    *rankings, doubtful = searcher.search(probes, 3, 1e-3, 1)
    assert [ranking.people[0] for ranking in rankings[:8]] == list(numbers[:8])
    assert [ranking.accepted for ranking in rankings] == [True] * 8 + [False] * 20
    assert all(len(ranking.people) == 3 and (np.diff(ranking.scores) < 0).all() for ranking in rankings)
    assert doubtful.people[0] == numbers[0]
    assert not doubtful.accepted


def test_residuals_follow_equation_8():
    random = np.random.default_rng(1)
    atoms, people = unit(random.normal(size=(60, 40)).astype(np.float32)), random.integers(0, 9, 60)
    probe = unit(atoms[3] + 0.1 * random.normal(size=40).astype(np.float32))
    [code] = sparse.Dictionary(atoms, people).code(probe[None], 1)
    solved = earcore.kernels.dalm(atoms.T, probe, tolerance=sparse.TOLERANCE)
    cleaned = probe - solved.error
    residuals = [np.linalg.norm(cleaned - solved.x[people == k] @ atoms[people == k]) for k in range(9)]
    np.testing.assert_allclose(code.residuals, residuals / np.linalg.norm(cleaned), atol=1e-3)


def test_scores_bound_the_false_match_rate_beyond_the_fitted_pairs():
    fitted, unseen = (
        np.random.default_rng(seed).normal(0, 0.05, size) for seed, size in enumerate((20_000, 2_000_000))
    )
    scores = calibrated(unseen, fit_scale(fitted))
    for score in (1, 2, 3, 4):
        assert 0.05 < np.mean(scores >= score) * 10**score <= 1
    assert np.mean(best_of(scores.reshape(-1, 10).max(axis=1), 10) >= 3) <= 1e-3
