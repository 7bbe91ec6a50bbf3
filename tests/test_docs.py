import json
import re
import shlex
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

from hybrid_sched.flowshop import lists, rules
from hybrid_sched.zoo import registry

ROOT = Path(__file__).parents[1]
PAGES = sorted(
    page for folder in (".", "docs", "datasets") for page in (ROOT / folder).glob("*.md")
)


def examples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def restored_tables():
    before = [(table, dict(table)) for table in (lists.ORDERS, rules.RULES, registry._MODELS)]
    yield
    for table, entries in before:
        table.clear()
        table.update(entries)


@pytest.mark.usefixtures("restored_tables")
@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("datasets").symlink_to(ROOT / "datasets")
    exec(compile("\n".join(examples(page)), page.name, "exec"), {})


@pytest.mark.parametrize(
    "name", ["README.md", "docs/planning.md", "docs/replanning.md", "Makefile"]
)
def test_the_solve_commands_run(name, cli):
    Path("datasets").symlink_to(ROOT / "datasets")
    text = (ROOT / name).read_text(encoding="utf-8").replace("\\\n", "")
    commands = re.findall(r"hybrid-sched (solve .* ?datasets/.*)", text)
    assert {cli(*shlex.split(command, comments=True))[0] for command in commands} == {0}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#:]+)[#)]", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target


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
