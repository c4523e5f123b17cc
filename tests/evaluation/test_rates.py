from fractions import Fraction

import numpy as np
import pytest

from earcore import Candidate, InvalidInput
from earcore.evaluation import Tradeoff
from earcore.evaluation.figures import identification_rates
from earcore.evaluation.rates import mean_rate
from earcore.evaluation.trials import Search


@pytest.mark.parametrize("seed", range(30))
def test_figures_equal_a_search_of_every_threshold(seed):
    random = np.random.default_rng(seed)
    decimals = seed % 3  # few decimals give many ties
    genuine = random.normal(random.uniform(-1, 5), 1, random.integers(1, 40)).round(decimals)
    impostor = random.normal(0, 1, random.integers(10, 200)).round(decimals)
    errors = [
        (Fraction(int((impostor >= at).sum()), len(impostor)), Fraction(int((genuine < at).sum()), len(genuine)))
        for at in sorted({*genuine, *impostor, np.inf}, reverse=True)
    ]
    tradeoff = Tradeoff(genuine, impostor)
    assert tradeoff.eer().value == pytest.approx(sum(min(errors, key=lambda pair: abs(pair[0] - pair[1]))) / 2)
    assert tradeoff.fnmr_at(0.1).value == pytest.approx(min(fnmr for fmr, fnmr in errors if fmr <= Fraction(1, 10)))


def test_too_little_data_is_said_to_be_so():
    scores = np.arange(200.0)
    assert Tradeoff(scores, []).eer() == (None, None, None, 0, "there are no impostor scores")
    assert Tradeoff([], scores).fnmr_at(0.1).value is None
    assert Tradeoff(scores, []).fnmr_at(0.1).value is None
    tradeoff = Tradeoff(scores + 100, scores)
    assert tradeoff.fnmr_at(0.1).note is None
    assert tradeoff.fnmr_at(0.01)[::4] == (0.49, "it needs 300 impostor scores, not 200")
    assert tradeoff.fnmr_at(0.001)[::4] == (None, "it needs 3,000 impostor scores, not 200")
    alone = Tradeoff(scores + 100, scores, genuine_people=np.zeros(200, int)).eer()
    assert (alone.value, alone.low) == (0.25, None)
    assert "one person" in alone.note


def test_no_errors_seen_is_not_certainty():
    rate = mean_rate(np.zeros(1000), np.arange(1000) % 100, 0)
    assert rate.value == rate.low == 0
    assert 0.03 < rate.high < 0.04


@pytest.mark.parametrize("bad", [([np.nan], [0.0]), (["a"], [0.0]), ([1.0], [0.0], [0, 1]), ([1.0], [0.0], [-1])])
def test_bad_scores_are_refused(bad):
    with pytest.raises(InvalidInput):
        Tradeoff(*bad)


def test_intervals_cover_the_truth_when_each_person_has_a_bias():
    """Intervals that took these scores for independent ones would cover it about half the time."""
    people = np.arange(60).repeat(20)
    pairs = np.array(np.triu_indices(60, 1))
    covered = []
    for seed in range(60):
        random = np.random.default_rng(seed)
        goat, lamb = random.normal(size=(2, 60))
        genuine = 2 + 0.8 * goat[people] + 0.6 * random.normal(size=len(people))
        impostor = 0.5 * lamb[pairs].sum(axis=0) + 0.5**0.5 * random.normal(size=pairs.shape[1])
        tradeoff = Tradeoff(genuine, impostor, people, pairs, seed)
        rates = tradeoff.eer(), mean_rate(genuine < 1, people, seed), tradeoff.fnmr_at(0.1587)
        covered.append([rate.low < 0.1587 < rate.high and rate.high - rate.low < 0.35 for rate in rates])
    assert (np.mean(covered, axis=0) >= 0.85).all()


def test_ties_and_failures_count_against_the_true_match():
    answers = [[("a", 5), ("b", 1)], [("a", 3), ("b", 3)], [("b", 4), ("a", 2)], []]
    searches = [Search(0, "a", True, None, [Candidate(*pair) for pair in answer]) for answer in answers]
    assert [search.rank for search in searches] == [1, 2, 2, None]
    rates = identification_rates(searches, 0)
    assert (rates["rank1"].value, rates["rank5"].value) == (0.25, 0.75)
