"""The examples and the manual's code samples run, and the manual's links lead somewhere."""

import re
import runpy
import shutil
import sys
from pathlib import Path

import matplotlib
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def samples_of(page):
    blocks = re.findall(r"(<!-- not run.*?-->\s*)?```python\n(.*?)```", page.read_text(), flags=re.DOTALL)
    return [code for excuse, code in blocks if not excuse]


@pytest.fixture
def scratch(samples, tmp_path, monkeypatch):
    matplotlib.use("Agg")
    shutil.copytree(samples, tmp_path / "data_samples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.name)
def test_an_example_prints_or_writes_its_result(script, scratch, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [str(script)])
    runpy.run_path(str(script), run_name="__main__")
    assert capsys.readouterr().out or any(scratch.glob("example-output/*"))


@pytest.mark.parametrize("page", list(filter(samples_of, PAGES)), ids=lambda path: path.name)
def test_a_pages_code_runs(page, scratch):
    if any("deep" in code for code in samples_of(page)):
        pytest.importorskip("torch", reason="needs the deep extra")
    names = {}
    for code in samples_of(page):
        exec(compile(code, str(page), "exec"), names)
    assert len(names) > 1


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_a_pages_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), flags=re.MULTILINE)
            assert anchor in [re.sub(r"[^\w\- ]", "", h.lower()).replace(" ", "-") for h in headings], anchor


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []
