"""The report's curves. They need Matplotlib."""

import io
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from earcore.evaluation.results import Result
from earcore.evaluation.tradeoff import MATCH_SCORE
from earcore.evaluation.trials import FAILED_SCORE

_FMR_TICKS = (0.001, 0.01, 0.1, 1, 5, 20, 50)
_FNMR_TICKS = (0.1, 0.5, 2, 5, 10, 20, 50, 80)
_STYLES = ("-", "--", ":")


def curves(results: Sequence[Result]) -> list[tuple[str, bytes]]:
    """A description and an SVG for each."""
    drawn = []
    if any(result.cmc for result in results):
        drawn.append(_svg(_cmc(results)))
    if any(result.det.get("fmr") for result in results):
        drawn.append(_svg(_det(results)))
    return drawn


def distributions(result: Result) -> tuple[str, bytes]:
    axes = _axes(f"Pair scores: {result.method}", "Score", "Share of pairs")
    groups = {"Same person": result.genuine.scores, "Different people": result.impostor.scores}
    top = max(float(scores.max(initial=MATCH_SCORE)) for scores in groups.values())
    for (label, scores), colour in zip(groups.items(), ("#2a7f62", "#b5403c"), strict=True):
        counts, edges = np.histogram(scores[scores != FAILED_SCORE], 50, (0, top + 1))
        axes.stairs(counts / max(counts.sum(), 1), edges, fill=True, alpha=0.6, color=colour, label=label)
    axes.axvline(MATCH_SCORE, color="black", linestyle=":", label="Default threshold")
    axes.set(yscale="log", ylim=(0.3 / max(len(result.impostor.scores), 100), 10), xlim=(0, top + 1))
    return _svg(axes)


def _cmc(results: Sequence[Result]) -> Axes:
    axes = _axes("CMC", "Rank", "Probes identified (%)")
    for result, style in zip(results, _STYLES, strict=False):
        axes.plot(np.arange(len(result.cmc)) + 1, 100 * np.array(result.cmc), style, marker=".", label=result.method)
    lowest = min(99.0, *(100 * share for result in results for share in result.cmc))
    axes.set_ylim(lowest - (100 - lowest) / 20, 100 + (100 - lowest) / 20)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return axes


def _det(results: Sequence[Result]) -> Axes:
    probit = np.vectorize(lambda share: NormalDist().inv_cdf(min(max(share, 1e-9), 1 - 1e-9)), otypes=[float])
    axes = _axes("DET", "False-match rate (%)", "False-non-match rate (%)")
    for result, style in zip(results, _STYLES, strict=False):
        axes.plot(probit(result.det["fmr"]), probit(result.det["fnmr"]), style, label=result.method)
    x, y = (probit(np.array(ticks) / 100) for ticks in (_FMR_TICKS, _FNMR_TICKS))
    axes.set_xticks(x, [f"{tick:g}" for tick in _FMR_TICKS])
    axes.set_yticks(y, [f"{tick:g}" for tick in _FNMR_TICKS])
    axes.set(xlim=x[[0, -1]], ylim=y[[0, -1]])
    if not any(((np.asarray(line.get_xydata()) > [x[0], y[0]]).all(axis=1)).any() for line in axes.lines):
        axes.text(0.5, 0.4, "Too few errors to draw", ha="center", transform=axes.transAxes)
    return axes


def _axes(title: str, x: str, y: str) -> Axes:
    axes = Figure((4.6, 3.3), layout="constrained").subplots()
    axes.set(title=title, xlabel=x, ylabel=y)
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _svg(axes: Axes) -> tuple[str, bytes]:
    axes.legend(frameon=False, fontsize="small")
    file, figure = io.BytesIO(), axes.figure
    assert isinstance(figure, Figure)
    figure.savefig(file, format="svg", metadata={"Date": None})
    return axes.get_title(), file.getvalue()
