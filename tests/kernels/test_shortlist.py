import numpy as np
import pytest

from earcore import kernels
from reference import kernels as reference


@pytest.mark.parametrize("length", [1, 7, 128, 203])
@pytest.mark.parametrize("probe_count", [0, 1, 3, 4, 33, 140])
@pytest.mark.parametrize(("rows", "count"), [(0, 5), (7, 0), (7, 50), (601, 1), (601, 20)])
def test_equals_the_reference_ties_included(length, probe_count, rows, count):
    rng = np.random.default_rng(length)
    descriptors, probes = (rng.integers(-128, 128, (n, length), np.int8) for n in (rows, probe_count))
    found, expected = kernels.shortlist(descriptors, probes, count), reference.shortlist(descriptors, probes, count)
    np.testing.assert_array_equal(found.rows, expected[0])
    np.testing.assert_array_equal(found.scores, expected[1])


@pytest.mark.parametrize("probe_count", [1, 5])
def test_the_longest_extreme_descriptors_do_not_overflow(probe_count):
    descriptors = np.repeat(np.int8([[-128], [127]]), 32768, axis=1)
    probes = descriptors[np.arange(probe_count) % 2]
    np.testing.assert_array_equal(
        kernels.shortlist(descriptors, probes, 2), reference.shortlist(descriptors, probes, 2)
    )
