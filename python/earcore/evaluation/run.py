"""The order of an evaluation: split, extract, search and compare, count."""

import statistics
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from earcore.batch import map_in_order
from earcore.detectors import DEFAULT_DETECTOR
from earcore.errors import EarcoreError, InvalidInput
from earcore.evaluation import figures, protocols
from earcore.evaluation.detection import detection_rates
from earcore.evaluation.extraction import Extracted, detector_of, extract
from earcore.evaluation.protocols import PathLike, Split
from earcore.evaluation.results import Evaluation, Result
from earcore.evaluation.trials import FAILED_SCORE, Pairs, Trials
from earcore.methods import DEFAULT_METHOD
from earcore.model import ModelSource
from earcore.pipeline import Pipeline, ReadingOptions
from earcore.threads import thread_count
from earcore.truth import LabelledScan

Choice = str | Sequence[str] | None


def evaluate(
    scans: PathLike,
    probes: PathLike | None = None,
    *,
    protocol: Choice = None,
    method: Choice = None,
    detector: str | None = None,
    score_detectors: Choice = None,
    seed: int = 0,
    repeats: int = 1,
    pairs: bool = True,
    model: ModelSource = None,
    reading: ReadingOptions | None = None,
    threads: int | None = None,
    progress: bool = False,
) -> Evaluation:
    """Measures each `method` under each `protocol`, on a folder of scans or a CSV of files and names.

    With `probes`, `scans` is the gallery. `repeats` pools that many random splits. `pairs=False` leaves out the
    verification figures, which need a score for every probe against every gallery scan. `detector` replaces each
    method's own; those in use and `score_detectors` are scored against any pits and boxes in the labels.
    """
    if repeats < 1 or seed < 0:
        raise InvalidInput(f"repeats must be at least 1 and the seed at least 0, not {repeats} and {seed}")
    workers, show = thread_count(threads), partial(_progress, progress)
    labels = protocols.load_scans(scans, probes)
    chosen = _listed(protocol) or [protocols.usual_protocol(labels)]
    drawn = {name: made for name in chosen if (made := protocols.make_splits(name, labels, seed, repeats))}
    _check_size(drawn, pairs)
    base = Pipeline.of(None, detector, model, reading)
    methods = [replace(base, method_name=name) for name in _listed(method) or [DEFAULT_METHOD]] if drawn else []
    detectors = _detectors(base, methods, _listed(score_detectors), labels)

    scored = {number for number, label in enumerate(labels) if label.pit or label.box or label.earless}
    used = sorted(scored.union(*(part for splits in drawn.values() for split in splits for part in split)))
    work = partial(extract, base=base, detectors=detectors, methods=methods)
    done = dict(
        zip(used, show(map_in_order(work, [labels[at] for at in used], workers), "extracting", len(used)), strict=True)
    )
    extracted: list[Extracted] = [done.get(number) or Extracted() for number in range(len(labels))]
    unreadable = {at: _cause(done[at].detections[detectors[0]], labels[at]) for at in used if done[at].digest is None}
    if len(unreadable) == len(used):
        raise InvalidInput(f"no scan could be read; {labels[used[0]].path}: {unreadable[used[0]]}")

    splits: dict[str, list[Split]] = {}
    duplicates: set[tuple[int, int]] = set()
    results = []
    for name in drawn:
        cleaned = [protocols.without_duplicates(split, [scan.digest for scan in extracted]) for split in drawn[name]]
        splits[name] = [split for split, _ in cleaned]
        duplicates.update(*(copies for _, copies in cleaned))
        for pipeline in methods:
            templates = [scan.templates.get(pipeline.method_name, EarcoreError("not used")) for scan in extracted]
            trials = Trials(pipeline, [label.name for label in labels], templates, workers, show)
            for split in splits[name]:
                trials.run(split, pairs)
            results.append(_result(name, trials, splits[name], labels, extracted, seed))
    truth = [labels[number] for number in used]
    detection = {name: detection_rates(truth, [done[at].detections[name] for at in used], seed) for name in detectors}
    settings = {
        "scans": str(scans),
        "probes": probes and str(probes),
        "protocols": chosen,
        "methods": {pipeline.method_name: pipeline.method.fingerprint for pipeline in methods},
        "detectors": detectors,
        "seed": seed,
        "repeats": repeats,
        "pairs": pairs,
        "own_model_parts": sorted(base.model.parts),
        "reading": {key: str(value) for key, value in base.reading.items() if value is not None},
    }
    return Evaluation(settings, labels, splits, sorted(duplicates), unreadable, results, detection if scored else {})


def _listed(choice: Choice) -> list[str]:
    return [choice] if isinstance(choice, str) else list(dict.fromkeys(choice or ()))


def _check_size(drawn: dict[str, list[Split]], pairs: bool) -> None:
    for name, splits in drawn.items():
        count = sum(split.pairs for split in splits if pairs or not split.gallery)
        if count > protocols.MOST_PAIRS:
            raise InvalidInput(
                f"the {name!r} protocol would score {count:,} pairs, and the limit is {protocols.MOST_PAIRS:,}; "
                "use fewer scans or repeats, or leave out the pairs"
            )


def _detectors(base: Pipeline, methods: list[Pipeline], more: list[str], labels: list[LabelledScan]) -> list[str]:
    if (more or not methods) and not any(label.pit or label.box or label.earless for label in labels):
        raise InvalidInput("to score a detector, give a CSV with pit_x and pit_y, or left, top, right and bottom")
    own = [base.detector_name, *map(detector_of, methods)]
    named = [detector_of(replace(base, detector_name=name)) for name in [*own, *more] if name]
    return _listed(named or DEFAULT_DETECTOR)


def _result(
    protocol: str,
    trials: Trials,
    splits: list[Split],
    labels: list[LabelledScan],
    extracted: list[Extracted],
    seed: int,
) -> Result:
    method, detector = trials.pipeline.method_name, detector_of(trials.pipeline)
    genuine, impostor = Pairs.joined(trials.genuine), Pairs.joined(trials.impostor)
    queries = [scan for split in splits for scan in split.probes + split.strangers]
    rates, det = figures.identification_rates(trials.searches, seed) if trials.searches else {}, {}
    if trials.genuine:
        tradeoff = figures.pair_tradeoff(genuine, impostor, trials.names, seed)
        rates |= figures.verification_rates(tradeoff)
        det = {key: values.tolist() for key, values in zip(("fmr", "fnmr"), tradeoff.curve(), strict=True)}
    rates |= figures.failure_rates(trials, queries, seed)

    seconds = {}
    for stage in (("read", ""), ("detect", detector), ("extract", method)):
        if times := [scan.seconds[stage] for scan in extracted if stage in scan.seconds]:
            seconds[stage[0]] = statistics.median(times)
    if searched := sum(bool(search.candidates) for search in trials.searches):
        seconds["search"] = trials.search_seconds / searched
    if compared := len(impostor.scores) + int((genuine.scores != FAILED_SCORE).sum()):
        seconds["compare"] = trials.compare_seconds / compared
    outcomes = [*trials.enrolments, *((scan, trials.templates[scan]) for scan in queries)]
    return Result(
        protocol,
        method,
        detector,
        rates,
        {stage: 1000 * value for stage, value in seconds.items()},
        figures.cmc(trials.searches),
        det,
        {scan: _cause(error, labels[scan]) for scan, error in outcomes if isinstance(error, EarcoreError)},
        trials.searches,
        genuine,
        impostor,
        trials.templates,
    )


def _cause(error: object, label: LabelledScan) -> str:
    return str(error).removeprefix(f"{label.path}: ")


def _progress(shown: bool, items: Iterable[Any], title: str, total: int) -> Iterator[Any]:
    from tqdm import tqdm

    yield from tqdm(items, title, total, leave=False, delay=0.5, unit=" scans", disable=not shown)
