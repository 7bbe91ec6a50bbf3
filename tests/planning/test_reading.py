from datetime import date, datetime, time, timedelta

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

import hybrid_sched as hs
from hybrid_sched.io import cells

CLEAN = "job,stage1,stage2,due\n007,1.5,20,30\nCafé,2,1250,4000\n"
SHOP = hs.FlowShopProblem([1.5, 2], [20, 1250], [30, 4000], 2, jobs=["007", "Café"])
HEADER = ["job", "stage1", "stage2", "due"]
MONDAY = {"start": "2027-03-01", "unit": "hours"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", ",\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " | "),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ",").replace("1250", "1.250"),
        "Orders, week 9\n\nPlant:,North\n" + CLEAN.replace("\n", "\n,,,\n\n"),
        'Due Date,ORDER,Stage_2,"Stage 1 time"\n30,007,20,1.5\n"4,000", Café ,1 250,2\n',
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(saved, text, encoding):
    assert hs.FlowShopProblem.read(saved(text, encoding), machines=2) == SHOP


def test_a_dataframe_and_a_workbook_read_alike(workbook):
    def more_sheets(book):
        hidden = book.create_sheet("Old", 0)
        hidden.sheet_state = "hidden"
        for row in (HEADER, ["X", 1, 1, 1]):
            hidden.append(row)
        book.create_sheet("Notes").append(["Ask about", "the oven"])

    rows = [["007", 1.5, 20, 30], ["Café", "2", 1250, 4000]]
    path = workbook(["Title"], [], HEADER, *rows, change=more_sheets)
    frame = pd.DataFrame(rows, columns=HEADER)
    for source in (path, frame, frame.set_index("job")):
        assert hs.FlowShopProblem.read(source, 2) == SHOP
    assert hs.FlowShopProblem.read(path, 2, sheet="old").jobs == ("X",)
    twins = workbook(HEADER, *rows, change=lambda book: book.copy_worksheet(book.active))
    with pytest.raises(hs.InputError, match="sheet="):
        hs.FlowShopProblem.read(twins, 2)


def test_priority_is_carried_and_only_weight_weighs(saved):
    path = saved("Nr,Cut,stage2,due,Priority,Penalty\n1,1,1,1,3,5\n")
    shop = hs.FlowShopProblem.read(path, 1, columns={"stage1": "cut"})
    assert (shop.weight.tolist(), list(shop.source.extras)) == ([5], ["Priority", "Penalty"])
    assert hs.FlowShopProblem.read(path, 1, columns={"stage1": "Cut", "weight": ""}).weight is None


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        *[("stage1", text) for text in ("1:30", "01:30:00", "1,5 h", "1h30", "1 h 30 min", "90")],
        *[("Stage 1 (h)", "1.5"), ("stage1_seconds", "5400"), ("stage1 [mm:ss]", "90:00")],
    ],
)
def test_ninety_minutes(saved, heading, cell):
    path = saved(f"job;{heading};stage2;due\nA;{cell};1;1\n")
    assert hs.FlowShopProblem.read(path, 1, unit="min").stage1.tolist() == [90]


@pytest.mark.parametrize(
    ("cell", "hours"),
    [
        *[(text, 48) for text in ("2027-03-02", "2.3.2027", "2 Mar 2027", "02-Mar-27", "2027/3/2")],
        *[(text, 38) for text in ("2027-03-02T14:00", "Tuesday, March 2nd, 2027 2 PM")],
        *[("2027-03-02 00:00", 24), ("2027-03-02 24:00", 48), ("2027-02-27", -24)],
        *[("13/03/2027", 13 * 24), ("3/13/27 12:00 AM", 12 * 24), ("03/03/2027", 72)],
    ],
)
def test_dates(saved, cell, hours):
    path = saved(f"job;stage1;stage2;due\nA;1;1;{cell}\n")
    assert hs.FlowShopProblem.read(path, 1, **MONDAY).due.tolist() == [hours]


@pytest.mark.parametrize(
    ("dues", "setting", "answers"),
    [
        (["03/04/2027"], "date_order", {"dmy": 34 * 24 - 6, "mdy": 4 * 24 - 6}),
        (["1,250"], "decimal", {",": 1.25, ".": 1250}),
        (["1.250"], "decimal", {".": 1.25, ",": 1250}),
        (["14:00"], "due_as", {"clock": 8, "elapsed": 14}),
        (["46448"], "due_as", {"clock": 42, "elapsed": 46448}),
        (["20270302"], "due_as", {"clock": 42, "elapsed": 20270302}),
    ],
)
def test_what_is_ambiguous_names_its_setting(saved, dues, setting, answers):
    path = saved(f"job;stage1;stage2;due\nA;1;1;{dues[0]}\n")
    settings = MONDAY | {"start": datetime(2027, 3, 1, 6)}
    with pytest.raises(hs.InputError, match=f"row 2, column 'due'.*{setting}="):
        hs.FlowShopProblem.read(path, 1, **settings)
    for value, due in answers.items():
        assert hs.FlowShopProblem.read(path, 1, **settings, **{setting: value}).due[0] == due


def test_one_clear_date_decides_the_others(saved):
    path = saved("job,stage1,stage2,due\nA,1,1,03/04/2027\nB,1,1,03/14/2027\n")
    assert hs.FlowShopProblem.read(path, 1, **MONDAY).due.tolist() == [4 * 24, 14 * 24]


def test_excels_own_times_and_dates(workbook):
    def as_clock(book):
        book.active["B3"].number_format = "h:mm"

    path = workbook(
        HEADER,
        [1001, time(1, 30), timedelta(hours=30), date(2027, 3, 2)],
        [1002, 26 / 24, time(0, 0), datetime(2027, 3, 2, 14)],
        [1003, "0:30", "0:30", datetime(2027, 3, 2)],
        change=as_clock,
    )
    shop = hs.FlowShopProblem.read(path, 1, start=date(2027, 3, 1))
    assert shop.jobs == ("1001", "1002", "1003")
    assert (shop.ticks / 60).tolist() == [[1.5, 26, 0.5], [30, 0, 0.5], [48, 38, 24]]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("007,1,1,1", "row 5, column 'job'.*duplicate.*row 2"),
        ("B,,,1", "row 5, column 'job'.*no time"),
        ("B,1,-2,1", "row 5, column 'stage2'.*negative"),
        ("B,1,two,1", "row 5, column 'stage2'.*'two'"),
        ("B,nan,1,1", "row 5, column 'stage1'.*'nan'"),
        ("B,1e999,1,1", "row 5, column 'stage1'.*limit"),
        ("Total,3.5,1270,", "row 5, column 'job'.*totals"),
        (",3.5,1270,", "row 5, column 'job'.*totals"),
        ("B,1,5,2,9", "row 5, column 5.*more cells"),
        ("B,1:30,1,1", "plain number.*unit="),
        ("B,1,1,2027-03-01", "row 2, column 'due'.*not a date"),
        ('"B,1,1,1', "row 5.*stray"),
    ],
)
def test_a_bad_row_is_pointed_out(saved, row, message):
    with pytest.raises(hs.InputError, match=f"jobs.csv.*{message}"):
        hs.FlowShopProblem.read(saved(f"{CLEAN}\n{row}\n"), 2)


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("", {}, "empty"),
        (CLEAN + "\0", {}, "NUL"),
        ("job,stage1,stage2,due\n", {}, "no rows"),
        ("job,Cut,Sew,due\nA,1,1,1", {"columns": {"stage1": "Cut"}}, "columns.stage2="),
        ("job,stage1,stage2,Due date,Due time\nA,1,1,1,1", {}, "columns.due="),
        ("job,stage1,stage2,due\nA,1,1,2027-03-01", {"unit": "h"}, "start="),
        ("job,stage1,stage2,due\nA,1,1,2027-03-01", {"start": "2027-03-01"}, "unit="),
        ("job,stage1,stage2,due\nA,1,1,2027-03-01T10:00Z", MONDAY, "time zone"),
        ("job,stage1,stage2,Due (days)\nA,1,1,1", {}, "unit="),
        (CLEAN, {"columns": {"due": "Dew"}}, "no?.*'Dew'"),
        (CLEAN, {"calendar": {"hours": "6-22"}}, "start="),
        (CLEAN, MONDAY | {"calendar": {"hours": "6-14,12-20"}}, "overlap"),
        (CLEAN, MONDAY | {"calendar": {"hours": "6-14"}, "unit": "days"}, "one working day"),
        (CLEAN, {"shet": "A"}, "Did you mean 'sheet'"),
        (CLEAN, {"encoding": "ascii"}, "encoding="),
    ],
)
def test_a_missing_or_wrong_setting_is_named(saved, text, settings, message):
    with pytest.raises(hs.InputError, match=message):
        hs.FlowShopProblem.read(saved(text), 2, **settings)


def test_the_limits_count_only_filled_rows(saved, workbook, monkeypatch):
    monkeypatch.setattr(cells, "MAX_ROWS", 2)
    assert hs.FlowShopProblem.read(saved(CLEAN + ",,,\n" * 999), 2) == SHOP
    with pytest.raises(hs.InputError, match="limit of 2 rows"):
        hs.FlowShopProblem.read(saved(CLEAN + "B,1,1,1\n"), 2)
    far = workbook(HEADER, change=lambda book: book.active.cell(1_000_000, 16_000, "x"))
    with pytest.raises(hs.InputError, match="limit"):
        hs.FlowShopProblem.read(far, 2)


def test_an_assignment_table(saved):
    path = saved(
        "Part;Qty;Saw (h);Mill (min);Colour;Total\nbusy until;;1\nA;9;1,5;;red;2\nB;9;-;3;blue;3"
    )
    load = hs.AssignmentProblem.read(path, unit="min", busy_until={"mill": "0:20"})
    assert (load.jobs, load.machines) == (("A", "B"), ("Saw", "Mill"))
    assert load.times.tolist() == [[90, np.inf], [np.inf, 3]]
    assert load.busy_until.tolist() == [60, 20]
    assert list(load.source.extras) == ["Qty", "Colour", "Total"]
    assert hs.AssignmentProblem.read(path, machines="total,Qty").times.tolist() == [[2, 9], [3, 9]]


def test_a_dataframe_of_times_needs_no_job_column():
    frame = pd.DataFrame({"Saw": [1, None], "Mill": np.float32([0.1, 2])})
    assert hs.AssignmentProblem.read(frame).times.tolist() == [[1, 0.1], [np.inf, 2]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("job,A,B,Setup cost per part\nx,1,2,3", "looks like a rule"),
        ("job,A,B,Razem\nx,1,2,3\ny,2,,2\nz,4,1,5", "sum of the others"),
        ("job,A,B\na,1,2\nb,1,2\nc,1,2\nd,1,\nRazem,4,6", "row 6.*totals row"),
        ("job,A,B\nx,1,2\ny,,", "row 3.*no time on any machine"),
        ("job,A,B\nx,1,2\ny,1,n/a", "row 3, column 'B'"),
        ("job,A,B,A\nx,1,2,3", "Rename"),
        ("job,A,\nx,1,2", "no heading"),
        ("x,1,2\ny,3,4", "not look like a header"),
        ("A,B\n1,2\n3,4", "columns.job="),
    ],
)
def test_nothing_silently_becomes_a_machine_or_a_job(saved, text, message):
    with pytest.raises(hs.InputError, match=message):
        hs.AssignmentProblem.read(saved(text))


@pytest.mark.parametrize(("cell", "message"), [("#N/A", "#N/A"), ("=B2*2", "no stored result")])
def test_a_broken_cell_does_not_mean_not_allowed(workbook, cell, message):
    with pytest.raises(hs.InputError, match=f"row 2, column 'B'.*{message}"):
        hs.AssignmentProblem.read(workbook(["job", "A", "B"], ["x", 1, cell]))


@pytest.mark.parametrize("result", [0, 2])
def test_a_formula_counts_only_once_calculated(tmp_path, result):
    with xlsxwriter.Workbook(tmp_path / "f.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["job", "A"])
        sheet.write(1, 0, "x")
        sheet.write_formula(1, 1, "=1+1", None, result)
    if result:
        assert hs.AssignmentProblem.read(tmp_path / "f.xlsx").times.tolist() == [[2]]
    else:
        with pytest.raises(hs.InputError, match="no stored result"):
            hs.AssignmentProblem.read(tmp_path / "f.xlsx")
