from pathlib import Path

import numpy as np
import pytest

from earcore import kernels
from reference import kernels as reference

J2_FEATURES = Path(__file__).parents[3] / "shared/data/und_j2_features.npz"


def problem(features, atoms, probes=1):
    rng = np.random.default_rng(features)
    dictionary = rng.normal(size=(features, atoms)) / np.sqrt(features)
    sparse = rng.normal(size=(atoms, probes)) * (rng.random((atoms, probes)) < 0.1)
    return dictionary, dictionary @ sparse + rng.normal(0, 0.01, (features, probes))


def basis(dictionary, error_term):
    return np.hstack([dictionary, np.eye(len(dictionary))]) if error_term else dictionary


@pytest.mark.parametrize("error_term", [True, False])
@pytest.mark.parametrize("shape", [(7, 31), (64, 128), (70, 131)])
def test_follows_the_reference_step_for_step(shape, error_term):
    dictionary, probes = problem(*shape)
    expected = reference.dalm(basis(dictionary, error_term), probes[:, 0], 40)
    result = kernels.dalm(dictionary, probes[:, 0], error_term, max_iterations=40, tolerance=0)
    assert (result.iterations, result.converged) == (40, False)
    np.testing.assert_allclose(np.r_[result.x, result.error][: len(expected)], expected, atol=1e-4)


@pytest.mark.parametrize("error_term", [True, False])
@pytest.mark.parametrize("scale", [0.01, 1, 100])
@pytest.mark.parametrize(("options", "gap"), [({}, 1e-2), ({"tolerance": 1e-5, "max_iterations": 50_000}, 1e-3)])
def test_reaches_the_optimum_of_the_linear_program(error_term, scale, options, gap):
    dictionary, probes = problem(40, 100, 3)
    dictionary *= scale
    result = kernels.dalm(dictionary, probes, error_term, **options)
    assert result.converged.all()
    np.testing.assert_allclose(dictionary @ result.x + result.error, probes, atol=1e-4)
    optimum = [reference.least_l1_norm(basis(dictionary, error_term), probe) for probe in probes.T]
    np.testing.assert_allclose(np.abs(result.x).sum(axis=0) + np.abs(result.error).sum(axis=0), optimum, rtol=gap)


def test_does_not_stop_early_with_far_more_atoms_than_features():
    dictionary, probes = problem(10, 1500)
    result = kernels.dalm(dictionary, probes[:, 0], error_term=False)
    assert np.abs(result.x).sum() < 1.05 * reference.least_l1_norm(dictionary, probes[:, 0])


def test_a_probe_gives_the_same_bits_alone_and_in_a_batch():
    dictionary, probes = problem(50, 90, 15)
    solver = kernels.Dalm(dictionary)
    batch = solver.solve(probes)
    for index, probe in enumerate(probes.T):
        alone = solver.solve(probe)
        np.testing.assert_array_equal(alone.x, batch.x[:, index])
        assert alone.iterations == batch.iterations[index]


def test_without_the_error_term_a_tall_dictionary_gives_least_squares():
    dictionary, probes = problem(60, 20)
    result = kernels.dalm(dictionary, probes, error_term=False, tolerance=1e-6)
    np.testing.assert_allclose(result.x, np.linalg.lstsq(dictionary, probes, rcond=None)[0], atol=1e-4)
    assert not result.error.any()


def test_zero_and_empty_input():
    dictionary, probes = problem(10, 20)
    zero = kernels.dalm(dictionary, np.zeros(10))
    assert zero.converged
    assert not zero.x.any()
    assert kernels.dalm(dictionary, np.empty((10, 0))).x.shape == (20, 0)
    np.testing.assert_allclose(kernels.dalm(0 * dictionary, probes).error, probes, atol=1e-6)
    assert not kernels.dalm(0 * dictionary, probes, error_term=False).x.any()


@pytest.mark.skipif(not J2_FEATURES.exists(), reason="the UND J2 features are not in ../shared/data")
def test_names_the_people_of_the_real_j2_features():
    with np.load(J2_FEATURES) as data:
        gallery, probes = ((data[name] @ data["projection"]).T for name in ("gallery", "probes"))
        people, truth = data["gallery_person"], data["probe_person"]
    gallery, probes = gallery / np.linalg.norm(gallery, axis=0), probes / np.linalg.norm(probes, axis=0)
    result = kernels.dalm(gallery, probes)
    residuals = [probes - result.error - gallery[:, people == k] @ result.x[people == k] for k in np.unique(people)]
    assert (np.linalg.norm(residuals, axis=1).argmin(axis=0) == truth).sum() >= 284
