"""Accuracy on labelled scans, with intervals. docs/evaluation.md defines each figure."""

from earcore.evaluation.rates import Rate
from earcore.evaluation.results import Evaluation, Result
from earcore.evaluation.run import evaluate
from earcore.evaluation.tradeoff import Tradeoff

__all__ = ["Evaluation", "Rate", "Result", "Tradeoff", "evaluate"]
