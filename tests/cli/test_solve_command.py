import csv
import json
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest
from openpyxl import load_workbook

import hybrid_sched as hs

ORDERS = """Order;Cut;Sew;Fällig;Note
=SUM(A1);2;3;5.3.2027;<r>b</r>
$x^2_$;1;8,5;8.3.2027 08:00;@home
007;4;1;4.3.2027;
"""
WORDS = [
    *("solve", "flowshop", "orders.csv", "machines=Line A,Line B", "unit=hours", "decimal=,"),
    *("columns.stage1=Cut", "columns.stage2=Sew", "columns.due=Fällig", "start=2027-03-05"),
    *("calendar.hours=08:00-16:00", "calendar.weekdays=mon-fri", "method=search"),
]


@pytest.fixture
def solve(cli):
    Path("orders.csv").write_text(ORDERS, encoding="utf-8")
    return lambda *more: cli(*WORDS, *more)


def test_the_summary_and_the_sheet_are_in_the_users_names_and_dates(solve):
    status, output, _ = solve("out=plan.xlsx", "gantt=plan.svg")
    assert status == 0
    for phrase in (
        "3 jobs from orders.csv",
        "2 of 3 jobs are late",
        "7 h 30 min",
        "This is optimal",
    ):
        assert phrase in output
    sheet = load_workbook("plan.xlsx")["Schedule"]
    header, *rows = sheet.values
    rows = {(row[0], row[1]): dict(zip(header, row, strict=True)) for row in rows}
    assert rows["=SUM(A1)", 2]["end"] == datetime(2027, 3, 5, 13)
    assert rows["=SUM(A1)", 2]["machine"] == "Line A"
    assert rows["$x^2_$", 2]["end"] == datetime(2027, 3, 8, 15, 30)  # after the weekend
    assert [rows["$x^2_$", 2][name] for name in ("late", "late_by", "Note")] == [
        "yes",
        7.5,
        "@home",
    ]
    assert all(cell.data_type != "f" for row in sheet for cell in row)
    assert rows["=SUM(A1)", 1]["Note"].strip() == "<r>b</r>"
    assert "$x^2_$" in Path("plan.svg").read_text()


def test_csv_and_json_hold_the_same_schedule(solve):
    printed = json.loads(solve("out=plan.csv", "gantt=plan.pdf", "--json")[1])
    assert [printed[name] for name in ("objective", "bound", "optimal")] == [2, 2, True]
    solve("out=plan.json")
    stored = json.loads(Path("plan.json").read_text())
    rows = list(csv.DictReader(Path("plan.csv").read_text().splitlines()))
    assert [row["job"] for row in rows[:3]] == ["'=SUM(A1)", "007", "$x^2_$"]
    assert [row["end"] for row in rows] == [row["end"] for row in stored.pop("schedule")]
    assert stored == printed


def test_an_assignment_with_a_busy_machine(cli):
    Path("t.tsv").write_text("job\tSaw\tMill\nA\t1:00\t2:00\nB\t\t0:30\n")
    words = "start=2027-03-01T06:00", "busy_until.saw=09:00", "out=plan.csv", "gantt=plan.png"
    assert (
        "after 150 minutes, at 2027-03-01 08:30" in cli("solve", "assignment", "t.tsv", *words)[1]
    )
    assert Path("plan.csv").read_text().splitlines()[1:] == [
        "B,1,Mill,2027-03-01 06:00,2027-03-01 06:30",
        "A,1,Mill,2027-03-01 06:30,2027-03-01 08:30",
    ]


def test_an_open_gap_is_stated():
    result = hs.solve(hs.AssignmentProblem([[3, 3], [3, 3], [2, 2], [2, 2], [2, 2]]), "min_min")
    assert "no schedule ends more than 1 (14.29%) sooner" in result.summary()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("out=taken.csv", "overwrite=true"),
        ("out=./orders.csv overwrite=true", "never replaced"),
        ("out=nowhere/plan.csv", "does not exist"),
        ("out=plan.txt", ".xlsx"),
        ("out=plan.csv gantt=plan.gif", ".svg"),
        ("time_limt=3", "Did you mean 'time_limit'"),
        ("time_limit=soon", "time_limit"),
        ("unit=days", "twice"),
        ("overwrite=maybe", "true"),
        ("plan.csv", "key=value"),
    ],
)
def test_a_mistake_gets_one_message_and_changes_nothing(solve, words, message):
    Path("taken.csv").write_text("mine")
    status, output, error = solve(*words.split())
    assert (status, output, error.count("\n")) == (2, "", 1)
    assert message in error
    files = {path.name: path.read_text(encoding="utf-8") for path in Path().iterdir()}
    assert files == {"orders.csv": ORDERS, "taken.csv": "mine"}


def test_solving_a_file_loads_neither_torch_nor_pandas(solve):
    program = (
        f"import sys; from hybrid_sched.cli import main; assert not main({[*WORDS, 'out=p.xlsx']});"
        "assert not {'torch', 'pandas', 'matplotlib', 'hydra'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)
