import csv
import io
import os
from pathlib import Path

import openpyxl
import pytest

import hybrid_sched as hs
from hybrid_sched.io import files, output


def plan(*names):
    return hs.solve(hs.AssignmentProblem([[1]] * len(names), jobs=names), "min_min")


def test_line_breaks_in_names_stay_in_their_rows(tmp_path):
    names = ["a\rb", "c\nd", "e\r\nf"]
    plan(*names).save(tmp_path / "plan.csv")
    text = (tmp_path / "plan.csv").read_bytes().decode()
    assert [row[0] for row in csv.reader(io.StringIO(text, newline=""))] == ["job", *names]


def test_rows_past_the_end_of_a_sheet_go_on_in_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(output, "SHEET_ROWS", 2)
    plan(*"ABCDE").save(tmp_path / "plan.xlsx")
    book = openpyxl.load_workbook(tmp_path / "plan.xlsx")
    assert {sheet.title: [cell.value for cell in sheet["A"]] for sheet in book.worksheets[:3]} == {
        "Schedule": ["job", "A", "B"],
        "Schedule 2": ["job", "C", "D"],
        "Schedule 3": ["job", "E"],
    }


def test_a_text_too_long_for_a_cell_is_refused_and_not_cut(tmp_path):
    plan("x" * 32_767).save(tmp_path / "fits.xlsx")
    assert len(openpyxl.load_workbook(tmp_path / "fits.xlsx").active["A2"].value) == 32_767
    with pytest.raises(hs.InputError, match=r"32,768 characters.*\.csv"):
        plan("x" * 32_768).save(tmp_path / "plan.xlsx")
    assert not (tmp_path / "plan.xlsx").exists()


def test_overwriting_keeps_the_mode_and_writes_through_a_link(tmp_path):
    (private := tmp_path / "private.csv").write_text("old")
    private.chmod(0o600)
    (link := tmp_path / "link.csv").symlink_to(private)
    plan("A").save(link, overwrite=True)
    assert link.is_symlink()
    assert private.read_text().startswith("job,")
    assert private.stat().st_mode & 0o777 == 0o600


def test_only_ordinary_files_are_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.csv")
    with pytest.raises(hs.InputError, match="ordinary file"):
        plan("A").save(pipe, overwrite=True)
    assert pipe.is_fifo()


def test_a_file_that_appears_while_we_write_is_kept(tmp_path, monkeypatch):
    target = Path(tmp_path, "plan.csv")
    monkeypatch.setattr(os, "fsync", lambda _: target.write_text("theirs"))
    with pytest.raises(hs.InputError, match="exists"):
        files.write_bytes(target, b"ours")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["theirs"]
