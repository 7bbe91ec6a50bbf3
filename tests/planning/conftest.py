import json
import shlex
from pathlib import Path

import pytest
from openpyxl import Workbook

import hybrid_sched as hs


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (path := tmp_path / "jobs.csv").write_bytes(text.encode(encoding))
        return path

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(*rows, change=lambda book: None):
        book = Workbook()
        for row in rows:
            book.active.append(row)
        change(book)
        book.save(tmp_path / "jobs.xlsx")
        return tmp_path / "jobs.xlsx"

    return save


@pytest.fixture
def plant(tmp_path):
    """Reads a folder with those tables, each given as CSV text with ; for a new line."""

    def read(tables, **settings):
        (folder := tmp_path / "plant").mkdir(exist_ok=True)
        for path in folder.iterdir():
            path.unlink()
        for name, text in ({"jobs": tables} if isinstance(tables, str) else tables).items():
            (folder / f"{name}.csv").write_text(text.replace(";", "\n"), encoding="utf-8")
        return hs.Shop.read(folder, **settings)

    return read


@pytest.fixture
def command(cli):
    """Runs `solve` on a CSV text. Returns its JSON and its plan by job and stage, or its error."""

    def run(kind, text, words=""):
        Path("jobs.csv").write_text(text.replace(";", "\n"), encoding="utf-8")
        more = shlex.split(words) if isinstance(words, str) else words
        status, _, error = cli("solve", kind, "jobs.csv", *more, "out=plan.json", "overwrite=true")
        if status:
            assert status == 2
            return error
        stored = json.loads(Path("plan.json").read_text(encoding="utf-8"))
        return stored | {(row["job"], row["stage"]): row for row in stored["schedule"]}

    return run
