"""From trials to figures."""

import math
from collections.abc import Sequence

import numpy as np

from earcore.errors import EarcoreError
from earcore.evaluation.rates import Rate, mean_rate
from earcore.evaluation.tradeoff import MATCH_SCORE, Tradeoff
from earcore.evaluation.trials import MOST_RANKS, Pairs, Search, Trials

RANKS = (1, 5, 10)
FMR_PERCENTS = (1, 0.1, 0.01)
FPIR_PERCENTS = (10, 1, 0.1)
TITLES = {
    **{f"rank{rank}": f"Rank-{rank}" for rank in RANKS},
    "named_right": "Named rightly",
    "named_wrong": "Named wrongly",
    "strangers_named": "Strangers named",
    **{f"fnir_at_fpir_{percent}": f"FNIR at FPIR {percent}%" for percent in FPIR_PERCENTS},
    "eer": "EER",
    **{f"fnmr_at_fmr_{percent}": f"FNMR at FMR {percent}%" for percent in FMR_PERCENTS},
    "fmr": f"FMR at score {MATCH_SCORE:g}",
    "fnmr": f"FNMR at score {MATCH_SCORE:g}",
    "failure_to_enrol": "Failure to enrol",
    "failure_to_acquire": "Failure to acquire",
    "pit_found": "Pit found",
    "box_found": "Box found (IoU 0.5)",
    "iou": "Mean IoU",
    "box_covered": "Correct detection",
    "box_outside": "False alarm",
    "false_ears": "False ears",
}


def identification_rates(searches: Sequence[Search], seed: int) -> dict[str, Rate]:
    probes = [search for search in searches if search.enrolled]
    strangers = [search for search in searches if not search.enrolled]
    outcomes = {f"rank{rank}": [(probe.rank or math.inf) <= rank for probe in probes] for rank in RANKS}
    outcomes["named_right"] = [probe.named == probe.person for probe in probes]
    outcomes["named_wrong"] = [probe.named not in (None, probe.person) for probe in probes]
    people = [probe.person for probe in probes]
    rates = {figure: mean_rate(values, people, seed, "probes") for figure, values in outcomes.items()}
    if strangers:
        stranger_names = [stranger.person for stranger in strangers]
        rates["strangers_named"] = mean_rate([one.named is not None for one in strangers], stranger_names, seed)
        numbers = np.unique(people + stranger_names, return_inverse=True)[1]
        hits = [probe.best_score if probe.rank == 1 else -math.inf for probe in probes]
        alarms = [stranger.best_score for stranger in strangers]
        tradeoff = Tradeoff(hits, alarms, numbers[: len(probes)], numbers[len(probes) :], seed)
        for percent in FPIR_PERCENTS:
            rates[f"fnir_at_fpir_{percent}"] = tradeoff.fnmr_at(percent / 100, "strangers' scans")
    return rates


def cmc(searches: Sequence[Search]) -> list[float]:
    """The share of probes whose person is among the best 1, 2, ..."""
    ranks = np.array([search.rank or math.inf for search in searches if search.enrolled])
    return [float(np.mean(ranks <= rank)) for rank in range(1, MOST_RANKS + 1)] if len(ranks) else []


def pair_tradeoff(genuine: Pairs, impostor: Pairs, names: Sequence[str], seed: int) -> Tradeoff:
    people = np.unique(names, return_inverse=True)[1].astype(np.int32)
    return Tradeoff(genuine.scores, impostor.scores, people[genuine.scans[0]], people[impostor.scans], seed)


def verification_rates(tradeoff: Tradeoff) -> dict[str, Rate]:
    rates = {f"fnmr_at_fmr_{percent}": tradeoff.fnmr_at(percent / 100) for percent in FMR_PERCENTS}
    return {"eer": tradeoff.eer(), **rates, **dict(zip(("fmr", "fnmr"), tradeoff.at_threshold(), strict=True))}


def failure_rates(trials: Trials, queries: Sequence[int], seed: int) -> dict[str, Rate]:
    failed = {
        "failure_to_enrol": [(scan, error is not None) for scan, error in trials.enrolments],
        "failure_to_acquire": [(scan, isinstance(trials.templates[scan], EarcoreError)) for scan in queries],
    }
    return {
        figure: mean_rate([outcome for _, outcome in rows], [trials.names[scan] for scan, _ in rows], seed)
        for figure, rows in failed.items()
        if rows
    }
