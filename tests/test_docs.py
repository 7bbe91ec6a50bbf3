import doctest
import json
import re
import shlex
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import hybrid_sched as hs
from hybrid_sched.flowshop import lists, rules
from hybrid_sched.zoo import registry

ROOT = Path(__file__).parents[1]
PAGES = sorted(
    page for folder in (".", "docs", "datasets") for page in (ROOT / folder).glob("*.md")
)


def examples(page):
    """Each block's language and text. A `pycon` block shows its output, which is checked."""
    return re.findall(r"```(python|pycon)\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def check_output(example):
    report, runner = [], doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
    assert not runner.run(example, out=report.append, clear_globs=False).failed, "".join(report)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


@pytest.fixture
def restored_tables():
    before = [(table, dict(table)) for table in (lists.ORDERS, rules.RULES, registry._MODELS)]
    yield
    for table, entries in before:
        table.clear()
        table.update(entries)


@pytest.mark.usefixtures("restored_tables")
@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_give_the_output_that_is_shown(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("datasets").symlink_to(ROOT / "datasets")
    names = {}
    for language, text in examples(page):
        if language == "python":
            exec(compile(text, page.name, "exec"), names)
        else:
            example = doctest.DocTestParser().get_doctest(text, names, page.name, None, 0)
            check_output(example)
            names = example.globs


@pytest.mark.parametrize(
    "path",
    [path for path in sorted(ROOT.glob("hybrid_sched/**/*.py")) if b">>> " in path.read_bytes()],
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
def test_the_docstrings_examples_give_the_output_that_is_shown(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
    found = [each for each in doctest.DocTestFinder().find(module, globs={}) if each.examples]
    assert found
    for example in found:
        check_output(example)


def test_the_api_reference_has_every_public_name(tmp_path):
    subprocess.run([sys.executable, ROOT / "docs" / "api.py", tmp_path], check=True)
    page = (tmp_path / "hybrid_sched.html").read_text(encoding="utf-8")
    assert [name for name in hs.__all__ if f'id="{name}"' not in page] == []


@pytest.mark.parametrize(
    "name", ["README.md", "docs/planning.md", "docs/replanning.md", "Makefile"]
)
def test_the_solve_commands_run(name, cli):
    Path("datasets").symlink_to(ROOT / "datasets")
    text = (ROOT / name).read_text(encoding="utf-8").replace("\\\n", "")
    commands = re.findall(r"hybrid-sched (solve .* ?datasets/.*)", text)
    assert commands
    for words in (shlex.split(command, comments=True) for command in commands):
        status, output, _ = cli(*words, "--json")
        found = json.loads(output)
        assert (status, found["bound"] <= found["objective"]) == (0, True)
        for word in filter(lambda word: word.startswith(("out=", "gantt=")), words):
            assert Path(word.partition("=")[2]).stat().st_size > 500


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


@pytest.mark.usefixtures("restored_tables")
@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.name)
def test_the_notebooks_run_and_draw_their_pictures(path, tmp_path, monkeypatch):
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    shown, names = [], {}
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plt, "show", lambda: shown.append(plt.gcf().canvas.draw()))
    for cell in cells:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    plt.close("all")
    outputs = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    assert len(shown) == sum("image/png" in output for output in outputs) > 0
