"""Galleries and templates that earlier releases wrote."""

import shutil
from pathlib import Path

import pytest

import earcore
from earcore.methods import METHODS

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.mark.parametrize("method", METHODS)
def test_a_gallery_of_format_1_still_works(method, samples, tmp_path):
    path = shutil.copy(FIXTURES / f"gallery-1-{method}.eardb", tmp_path)
    with earcore.Gallery(path, create=False) as gallery:
        assert gallery.method == method and gallery.people() == {"alice": 2, "bob": 2}
        assert gallery.identify(samples / "gallery/bob/1.png").name == "bob"
        assert gallery.identify(samples / "probes/alice/1.png").candidates[0].name == "alice"
        assert gallery.identify(samples / "strangers/dave/1.png").name is None
        assert gallery.enroll("carol", samples / "gallery/carol/1.png").added == 1
        assert gallery.remove("alice") == 2
        gallery.check()


@pytest.mark.parametrize("method", METHODS)
def test_a_template_of_format_1_still_works(method, samples):
    template = earcore.Template.from_bytes((FIXTURES / f"template-1-{method}.bin").read_bytes())
    assert template.method == method
    assert earcore.compare(template, samples / "gallery/bob/1.png").match
    assert not earcore.compare(template, samples / "strangers/dave/1.png").match
