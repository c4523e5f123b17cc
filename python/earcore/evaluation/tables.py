"""An evaluation's figures as tables, which the terminal and the report both show."""

from typing import NamedTuple

from earcore.commands.text import counted, padded, plain, width
from earcore.evaluation.figures import TITLES
from earcore.evaluation.rates import Rate
from earcore.evaluation.results import Evaluation

LEGEND = "In brackets: the 95% interval, resampled by person. Failed scans count as errors."
_STAGES = {
    "read": "Read a scan",
    "detect": "Detect",
    "extract": "Extract",
    "search": "Search the gallery",
    "compare": "Compare a pair",
}
_LISTED_FILES = 10


class Table(NamedTuple):
    title: str
    rows: list[list[str]]
    """The first holds the headings."""
    notes: list[str]


def protocol_table(evaluation: Evaluation, protocol: str) -> Table:
    results = [result for result in evaluation.results if result.protocol == protocol]
    table = _rates_table(f"Protocol {protocol}: {_sizes(evaluation, protocol)}", {r.method: r.rates for r in results})
    table.rows.insert(1, ["Detector", *(result.detector for result in results)])
    for stage, title in _STAGES.items():
        times = [result.milliseconds.get(stage) for result in results]
        if any(time is not None for time in times):
            table.rows.append([title, *("n/a" if time is None else f"{time:.3g} ms" for time in times)])
    return table


def detection_table(evaluation: Evaluation) -> Table:
    return _rates_table("Detection", evaluation.detection)


def as_text(evaluation: Evaluation) -> str:
    tables = [protocol_table(evaluation, protocol) for protocol in evaluation.splits]
    blocks = []
    for table in tables + ([detection_table(evaluation)] if evaluation.detection else []):
        widths = [max(map(width, column)) for column in zip(*table.rows, strict=True)]
        lines = ["   ".join(map(padded, row, widths)).rstrip() for row in table.rows]
        blocks.append([table.title, *lines, *table.notes])
    paths = [scan.path for scan in evaluation.scans]
    copies = [f"{paths[copy]} = {paths[scan]}" for copy, scan in evaluation.duplicates]
    unread = [f"{paths[scan]}: {error}" for scan, error in evaluation.unreadable.items()]
    for title, lines in (("Exact duplicates, left out", copies), ("Could not be read", unread)):
        if lines:
            more = [f"and {len(lines) - _LISTED_FILES:,} more"] if len(lines) > _LISTED_FILES else []
            blocks.append(
                [f"{title}: {counted(len(lines), 'scan')}", *(f"  {x}" for x in lines[:_LISTED_FILES] + more)]
            )
    return "\n\n".join("\n".join(map(plain, block)) for block in [*blocks, [LEGEND]])


def _rates_table(title: str, columns: dict[str, dict[str, Rate]]) -> Table:
    rows = [["", *columns]]
    notes: dict[str, int] = {}
    for figure in (figure for figure in TITLES if any(figure in rates for rates in columns.values())):
        cells = []
        for rate in (rates.get(figure, Rate(None)) for rates in columns.values()):
            cells.append(f"{rate} ({notes.setdefault(rate.note, len(notes) + 1)})" if rate.note else str(rate))
        rows.append([TITLES[figure], *cells])
    return Table(title, rows, [f"({number}) Too little data: {note}." for note, number in notes.items()])


def _sizes(evaluation: Evaluation, protocol: str) -> str:
    splits = evaluation.splits[protocol]
    gallery, probes, strangers = splits[0]
    people = counted(len({evaluation.scans[scan].name for scan in gallery or probes}), "person", "people")
    if not gallery:
        return f"{people}, {counted(len(probes), 'scan')}, {counted(splits[0].pairs, 'pair')}"
    sizes = [people, counted(len(gallery), "gallery scan"), counted(len(probes), "probe")]
    sizes += [f"{counted(len(strangers), 'scan')} of strangers"] if strangers else []
    return ", ".join(sizes) + (f", in the first of {len(splits)} pooled splits" if len(splits) > 1 else "")
