"""Check earcore's figures against bob.measure and PyEER, and time them on ten million scores.

    python -m bench.evaluation_peers [OUTPUT ...]

Each OUTPUT is a folder from `earcore evaluate -o`, whose score files the peers then read as they are.
Needs `pip install bob.measure pyeer`.
"""

import json
import resource
import sys
import time
from pathlib import Path

import numpy as np

from earcore.evaluation import Tradeoff
from earcore.evaluation.figures import verification_rates

FMRS = (0.1, 0.01, 0.001)


def time_figures(people: int = 2000, count: int = 10_000_000) -> None:
    random = np.random.default_rng(0)
    genuine, impostor = random.normal(5, 1, 20_000), random.standard_normal(count, np.float32)
    who = random.integers(people, size=len(genuine)), random.integers(people, size=(2, count), dtype=np.int32)
    started = time.process_time()
    tradeoff = Tradeoff(genuine, impostor, *who)
    rates, _ = verification_rates(tradeoff), tradeoff.curve()
    seconds, peak_mb = time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{count:,} scores: {seconds:.2f} s of CPU, {peak_mb:.0f} MB at most with the input; EER {rates['eer']}")


def check_scores(genuine: np.ndarray, impostor: np.ndarray) -> dict[str, float]:
    """Asserts what must be equal. Returns how far the peers' own conventions are from ours."""
    import bob.measure as bob
    from pyeer import eer_stats

    ours = Tradeoff(genuine, impostor)
    thresholds, fmr, fnmr = eer_stats.calculate_roc(genuine, impostor)
    np.testing.assert_allclose(ours.errors_at(thresholds), (fmr, fnmr), atol=1e-12)
    gaps = {"bob's EER": abs(bob.eer(impostor, genuine) - ours.eer().value)}
    # Between two thresholds that are exactly as good, rounding makes bob's choice.
    tied = np.isclose(abs(fmr - fnmr), abs(fmr - fnmr).min(), rtol=0, atol=1e-12).sum() > 1
    assert gaps["bob's EER"] < 1e-12 or tied
    if (fmr <= fnmr).any():
        gaps["PyEER's EER"] = abs(eer_stats.get_eer_values(fmr, fnmr)[3] - ours.eer().value)
    for rate in (rate for rate in FMRS if rate * len(impostor) >= 1):
        value, threshold = ours.fnmr_at(rate).value, bob.far_threshold(impostor, genuine, rate)
        np.testing.assert_allclose(value, fnmr[fmr <= rate + 1e-12].min(initial=1), atol=1e-12)
        np.testing.assert_allclose(ours.errors_at(threshold), bob.farfrr(impostor, genuine, threshold), atol=1e-12)
        gaps[f"PyEER's FNMR at {rate}"] = abs(eer_stats.get_fmr_op(fmr, fnmr, rate)[1] - value)
        gaps[f"bob's FNMR at {rate}"] = abs(bob.farfrr(impostor, genuine, threshold)[1] - value)
    return gaps


def check_random(cases: int = 300) -> None:
    for seed in range(cases):
        random = np.random.default_rng(seed)
        sizes, decimals = random.integers(2, (100, 2000)), (0, 1, 9)[seed % 3]
        check_scores(
            random.normal(random.uniform(0, 7), 1, sizes[0]).round(decimals),
            random.normal(0, 1, sizes[1]).round(decimals),
        )
    print(f"{cases} random cases, two thirds of them with ties: equal")


def check_output(folder: Path) -> None:
    import bob.measure as bob
    from pyeer import cmc_stats

    for result in json.loads((folder / "results.json").read_text())["results"]:
        stem, gaps = folder / f"{result['protocol']}-{result['method']}", {}
        if result["det"]:
            impostor, genuine = bob.load.split(f"{stem}.bob.txt")
            np.testing.assert_array_equal(genuine, np.loadtxt(f"{stem}.genuine.txt"))
            np.testing.assert_allclose(result["rates"]["eer"]["value"], Tradeoff(genuine, impostor).eer().value)
            gaps = check_scores(genuine, impostor)
        if result["cmc"]:
            scores = cmc_stats.load_scores_from_file(f"{stem}.cmc.txt", f"{stem}.cmc-true.txt")
            np.testing.assert_allclose(result["cmc"], cmc_stats.get_cmc_curve(scores, len(result["cmc"])), atol=1e-9)
        print(
            f"{stem.name}: equal. By convention, in points:", ", ".join(f"{k} {100 * v:.3f}" for k, v in gaps.items())
        )


if __name__ == "__main__":
    time_figures()
    check_random()
    for output in sys.argv[1:]:
        check_output(Path(output))
