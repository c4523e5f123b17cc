"""One self-contained HTML page."""

import base64
import html
import io
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image

import earcore
from earcore.arrays import Floats
from earcore.commands.text import plain
from earcore.evaluation.results import Evaluation, Result
from earcore.evaluation.tables import LEGEND, Table, detection_table, protocol_table
from earcore.evaluation.trials import FAILED_SCORE, Pairs
from earcore.template import Template

PICTURED_PAIRS = 4
LISTED_FILES = 200
_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>earcore evaluation</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1d2329; max-width: 1180px; margin: 2em auto; padding: 0 1.2em }
h2 { margin-top: 2em; padding-bottom: .2em; border-bottom: 2px solid #1d2329; font-size: 1.25em }
h3 { margin: 1.5em 0 .4em; font-size: 1.05em }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2em 2em .2em .5em; text-align: left; overflow-wrap: anywhere }
thead { border-bottom: 1px solid #1d2329 } tbody tr:nth-child(even) { background: #f2f4f6 }
.note, figcaption { color: #56606a; font-size: .87em; margin: .3em 0; overflow-wrap: anywhere }
.plots, .pairs { display: grid; gap: 1.2em; margin-top: 1em }
.plots { grid-template-columns: repeat(auto-fill, minmax(340px, 1fr)) } .plots img { width: 100% }
.pairs { grid-template-columns: repeat(auto-fill, minmax(250px, 1fr)) } .pairs img { width: 48%; margin-right: 2% }
figure { margin: 0 } figcaption b { color: #1d2329 } details { margin-top: 1em }
</style>
<h1>earcore evaluation</h1>"""


def as_html(evaluation: Evaluation) -> str:
    settings, paths = evaluation.settings, [scan.path for scan in evaluation.scans]
    sources = " against ".join(source for source in (settings["probes"], settings["scans"]) if source)
    about = f"{sources}: {len(paths):,} scans. Seed {settings['seed']}, earcore {earcore.__version__}."
    parts = [_HEAD, f"<p>{_text(about)}</p>", _note(f"{LEGEND} Times are CPU time.")]
    for protocol in evaluation.splits:
        parts += _protocol(evaluation, protocol)
    if evaluation.detection:
        parts.append(_figures(detection_table(evaluation)))
    copies = [(paths[copy], paths[scan]) for copy, scan in evaluation.duplicates]
    parts.append(_listing("Exact duplicates, left out", "Copy of", copies))
    unread = [(paths[scan], error) for scan, error in evaluation.unreadable.items()]
    return "\n".join([*parts, _listing("Scans that could not be read", "Cause", unread), "</html>\n"])


def _protocol(evaluation: Evaluation, protocol: str) -> Iterator[str]:
    results = [result for result in evaluation.results if result.protocol == protocol]
    yield _figures(protocol_table(evaluation, protocol))
    if find_spec("matplotlib"):
        from earcore.evaluation import plots

        drawn = plots.curves(results) + [plots.distributions(result) for result in results if result.det]
        yield f'<div class="plots">{"".join(_image(svg, "svg+xml", title) for title, svg in drawn)}</div>'
    else:
        yield _note("The curves need Matplotlib: pip install 'earcore[report]'")
    for result in results:
        for title, pairs, rows in (
            ("worst misses (one person, lowest scores)", result.genuine, _worst_misses(result)),
            ("closest impostors (two people, highest scores)", result.impostor, _highest(result.impostor.scores)),
        ):
            if rows:
                cards = "".join(_pair(evaluation, result, pairs, row) for row in rows)
                yield f'<h3>{result.method}: {title}</h3><div class="pairs">{cards}</div>'
        failed = [(evaluation.scans[scan].path, error) for scan, error in result.failures.items()]
        yield _listing(f"{result.method}: scans that failed", "Cause", failed)


def _worst_misses(result: Result) -> list[int]:
    """For the probes whose best score against their own person is lowest, that pair."""
    scores, scans = result.genuine
    order = np.argsort(-scores, kind="stable")
    best = order[np.unique(scans[0, order], return_index=True)[1]]
    best = best[scores[best] != FAILED_SCORE]
    rows: list[int] = best[_highest(-scores[best])].tolist()
    return rows


def _highest(scores: Floats) -> list[int]:
    rows = (
        np.argpartition(-scores, PICTURED_PAIRS)[:PICTURED_PAIRS]
        if len(scores) > PICTURED_PAIRS
        else range(len(scores))
    )
    return sorted(map(int, rows), key=lambda row: -scores[row])


def _pair(evaluation: Evaluation, result: Result, pairs: Pairs, row: int) -> str:
    pictures, lines = [], [f"<b>Score {pairs.scores[row]:.2f}</b>"]
    for number in pairs.scans[:, row].tolist():
        scan, template = evaluation.scans[number], result.templates[number]
        assert isinstance(template, Template)
        pictures.append(_image(_shaded(template), "png", f"the ear in {scan.path}"))
        lines.append(f"<b>{_text(scan.name)}</b> {_text(Path(*scan.path.parts[-3:]))}")
    return f"<figure>{''.join(pictures)}<figcaption>{'<br>'.join(lines)}</figcaption></figure>"


def _shaded(template: Template) -> bytes:
    down, across = np.gradient(template.surface.depth_mm, template.surface.pitch_mm)
    light = (0.8 + 0.4 * across + 0.45 * down) / np.sqrt(1 + across**2 + down**2)
    file = io.BytesIO()
    Image.fromarray((30 + 220 * np.nan_to_num(light).clip(0, 1)).astype(np.uint8)).save(file, "PNG")
    return file.getvalue()


def _figures(table: Table) -> str:
    return f"<h2>{_text(table.title)}</h2>{_table(table.rows)}{''.join(map(_note, table.notes))}"


def _listing(title: str, heading: str, rows: Sequence[Sequence[object]]) -> str:
    if not rows:
        return ""
    more = _note("The rest are in results.json.") if len(rows) > LISTED_FILES else ""
    table = _table([["File", heading], *rows[:LISTED_FILES]])
    return f"<details><summary>{_text(title)} ({len(rows):,})</summary>{table}{more}</details>"


def _table(rows: Sequence[Sequence[object]]) -> str:
    head = "".join(f"<th>{_text(cell)}</th>" for cell in rows[0])
    body = "".join(f"<tr>{''.join(f'<td>{_text(cell)}</td>' for cell in row)}</tr>" for row in rows[1:])
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _image(data: bytes, kind: str, description: str) -> str:
    return f'<img alt="{_text(description)}" src="data:image/{kind};base64,{base64.b64encode(data).decode()}">'


def _note(text: str) -> str:
    return f'<p class="note">{_text(text)}</p>'


def _text(value: object) -> str:
    return html.escape(plain(str(value)))
