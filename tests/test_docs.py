"""Runs the examples of each page in order, in a folder that holds a copy of the samples.

Every ```python block runs. So does each `earcore` line of a ```sh block that is the demo, or that names the samples or
a file that an earlier example made.
"""

import os
import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def runnable(words):
    return words[1] == "demo" or any(os.path.exists(word) or word.startswith("samples/") for word in words[2:])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, own_samples, monkeypatch, cli):
    monkeypatch.chdir(own_samples.parent)
    text, names = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        if block[1] == "python":
            lines_before = "\n" * text.count("\n", 0, block.start(2))
            exec(compile(lines_before + block[2], str(page), "exec"), names)
            continue
        for line in block[2].splitlines():
            if line.startswith("earcore ") and runnable(words := shlex.split(line, comments=True)):
                outcome = cli(*words[1:])
                assert outcome.status == 0, f"{line}\n{outcome.err}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)[^)]*\)", BLOCK.sub("", page.read_text(encoding="utf-8")))
    assert [target for target in targets if not (page.parent / target).exists()] == []
