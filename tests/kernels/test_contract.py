"""What all the kernels promise: any layout, any thread count, after a fork, on every SIMD level, with clear errors."""

import multiprocessing
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from earcore import _core, kernels
from earcore.errors import InvalidInput

RNG = np.random.default_rng(0)
GRID = np.dstack([*np.indices((130, 40)), RNG.integers(0, 4, (130, 40))]).astype(np.float32) % 127
MATRIX = RNG.integers(0, 100, (30, 50)).astype(np.float32)
DESCRIPTORS = RNG.integers(0, 3, (12_000, 128)).astype(np.float32)

CALLS = {
    "pit_candidates": (MATRIX, lambda a, threads: kernels.pit_candidates(a, 4, 20)),
    "icp2d": (MATRIX[:, :2], lambda a, threads: kernels.icp2d(a[:9], a[9:]).translation),
    "local_pca": (GRID, lambda a, threads: kernels.local_pca(a, threads=threads)),
    "shape_index": (GRID, lambda a, threads: kernels.shape_index(a, threads=threads)),
    "dalm": (MATRIX, lambda a, threads: kernels.dalm(a, a, threads=threads).x),
    "shortlist": (DESCRIPTORS, lambda a, threads: kernels.shortlist(a, a[:20], 30, threads).rows),
}
LAYOUTS = {
    "float64": lambda a: a.astype(np.float64),
    "float16": lambda a: a.astype(np.float16),
    "uint8": lambda a: a.astype(np.uint8),
    "big-endian": lambda a: a.astype(">f4"),
    "fortran": np.asfortranarray,
    "strided": lambda a: np.repeat(a[::-1], 2, axis=-1)[::-1, ..., ::2],
    "unaligned": lambda a: np.frombuffer(b"\0" + a.tobytes(), a.dtype, offset=1).reshape(a.shape),
    "list": np.ndarray.tolist,
}


def run(name, threads):
    values, call = CALLS[name]
    return call(values, threads)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", CALLS)
def test_any_dtype_and_layout(name, layout):
    values, call = CALLS[name]
    np.testing.assert_array_equal(call(LAYOUTS[layout](values), 1), run(name, 1))


def test_masked_values_are_missing():
    np.testing.assert_array_equal(
        kernels.pit_candidates(np.ma.masked_greater(MATRIX, 90)),
        kernels.pit_candidates(np.where(MATRIX > 90, np.nan, MATRIX)),
    )


@pytest.mark.parametrize("threads", [2, 7])
@pytest.mark.parametrize("name", CALLS)
def test_any_thread_count_gives_the_same_bits(name, threads):
    np.testing.assert_array_equal(run(name, threads), run(name, 1))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this platform has no fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_work_again_in_a_forked_child():
    before = {name: run(name, 3) for name in CALLS}

    def again():
        for name in CALLS:
            np.testing.assert_array_equal(run(name, 3), before[name])

    child = multiprocessing.get_context("fork").Process(target=again, daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: kernels.pit_candidates(GRID), r"depth must have shape \(H, W\), not \(130, 40, 3\)"),
        (lambda: kernels.pit_candidates([[1, 2], [3]]), "not an array"),
        (lambda: kernels.pit_candidates(MATRIX + 1j), "real numbers"),
        (lambda: kernels.pit_candidates(MATRIX, radius=10**12), "radius must be from"),
        (lambda: kernels.pit_candidates(MATRIX, radius=2.5), "whole number"),
        (lambda: kernels.pit_candidates(MATRIX, samples=0), "samples"),
        (lambda: kernels.icp2d(np.empty((0, 2)), [[1, 2]]), "at least one finite point"),
        (lambda: kernels.icp2d([[1, 2]], [[np.nan, 2]]), "at least one finite point"),
        (lambda: kernels.icp2d([[1e300, 2]], [[1, 2]]), "coordinates"),
        (lambda: kernels.icp2d([[1, 2]], [[1, 2]], tolerance=np.nan), "tolerance"),
        (lambda: kernels.local_pca(MATRIX), "shape"),
        (lambda: kernels.local_pca(GRID, radius=0), "radius"),
        (lambda: kernels.local_pca(GRID, radius="5"), "must be a number"),
        (lambda: kernels.local_pca(GRID, threads=0), "threads"),
        (lambda: kernels.shape_index(GRID[0]), "shape"),
        (lambda: kernels.shape_index(GRID, window=4), "odd"),
        (lambda: kernels.dalm(MATRIX, np.ones(29)), "as long as"),
        (lambda: kernels.dalm(MATRIX, np.full(30, np.nan)), "probe holds NaN"),
        (lambda: kernels.dalm(MATRIX * np.nan, np.ones(30)), "dictionary holds NaN"),
        (lambda: kernels.dalm(MATRIX[:, :0], np.ones(30)), "empty"),
        (lambda: kernels.shortlist(MATRIX, MATRIX[:, 1:], 1), "same length"),
        (lambda: kernels.shortlist(MATRIX * 2, MATRIX, 1), "-128 to 127"),
        (lambda: kernels.shortlist(MATRIX, MATRIX / 7, 1), "whole numbers"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InvalidInput, match=message):
        call()


@pytest.mark.skipif("EARCORE_SIMD" in os.environ, reason="EARCORE_SIMD asks for one level only")
@pytest.mark.parametrize("level", _core.LEVELS[:-1])
def test_the_lower_simd_levels_pass_these_tests_too(level):
    tests = [Path(__file__).parent, Path(__file__).parents[1] / "default_method/test_core_stages.py"]
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *tests]
    done = subprocess.run(command, env={**os.environ, "EARCORE_SIMD": level}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_level_in_use_is_the_one_asked_for():
    assert _core._module.level == kernels.SIMD_LEVEL == os.environ.get("EARCORE_SIMD", _core.LEVELS[-1])
