"""Units in headings, times of day, and dates that exports write."""

import json
from datetime import time, timedelta

import pandas as pd
import pytest
from openpyxl.utils.datetime import MAC_EPOCH

import hybrid_sched as hs

MONDAY = {"start": "2027-03-01", "unit": "hours"}
NIGHTS = MONDAY | {"calendar": {"hours": "22:00-06:00", "weekdays": "mon-fri"}}


@pytest.fixture
def shop(saved):
    def read(*dues, heading="stage1", cell=1, **settings):
        rows = [f"{job};{cell};1;{due}" for job, due in enumerate(dues or [9])]
        path = saved("\n".join([f"job;{heading};stage2;due", *rows]))
        return hs.FlowShopProblem.read(path, 1, columns={"stage1": heading}, **settings)

    return read


@pytest.mark.parametrize(
    ("heading", "cell", "minutes"),
    [
        *[(name, 2, 120) for name in ("CutHours", "Hours of cutting", "Coupe (heures)")],
        *[("Second press", 2, 2), ("Day shift", 2, 2), ("Cut (min:sec)", "1:30", 1.5)],
    ],
)
def test_a_unit_anywhere_in_the_heading(shop, heading, cell, minutes):
    assert shop(heading=heading, cell=cell, unit="min").stage1.tolist() == [minutes]


@pytest.mark.parametrize(
    ("dues", "settings", "message"),
    [
        ([9], {"heading": "Cut (weeks)"}, "in weeks"),
        ([9], {"heading": "Cut (min/pc)"}, "per piece"),
        ([9], {"heading": "Cut pcs/h"}, "rates"),
        ([9], {"heading": "Cut (min)", "cell": "1:30"}, "row 2.*hours or minutes"),
        ([9], {"heading": "Cut (mm:ss)", "cell": "25:10:00"}, "hours and minutes"),
        ([9], {"calendar": {"hours": "9-5"}}, "24-hour clock"),
        ([9], {"calendar": {"hours": "8:00-12:00,1:00-5:00"}}, "24-hour clock"),
        (["27-03-04"], {}, "date_order=ymd"),
        ([99991231, 20270304, 20270305], {}, "row 3.*due_as="),
        (["4 Brumaire 2027"], {}, "a date such as"),
        (["4 listopad 2027"], {}, "several months"),
        (["04.03", "15.03"], {}, "due_as=clock"),
    ],
)
def test_what_could_be_misread_is_refused(shop, dues, settings, message):
    with pytest.raises(hs.InputError, match=message):
        shop(*dues, **MONDAY, **settings)


def test_minutes_that_excel_took_for_hours(workbook):
    header = ["job", "Saw (mm:ss)"]
    with pytest.raises(hs.InputError, match="hours and minutes"):
        hs.AssignmentProblem.read(workbook(header, ["a", time(1, 30)]))
    assert hs.AssignmentProblem.read(workbook(header, ["a", time(0, 1, 30)])).times[0, 0] == 1.5


def test_exported_midnights_are_days(shop):
    assert shop("2027-03-02 00:00:00", "2027-03-03 00:00:00", **MONDAY).due.tolist() == [48, 72]
    assert shop("2027-03-02 00:00:00", "2027-03-02 14:00:00", **MONDAY).due.tolist() == [24, 38]


def test_one_time_of_day_does_not_move_the_other_due_dates_unasked(shop):
    dues = "2027-03-02 00:00:00", "2027-03-03 00:00:00", "2027-03-02 14:00:00"
    with pytest.raises(hs.InputError, match="midnight=day"):
        shop(*dues, **MONDAY)
    assert shop(*dues, midnight="day", **MONDAY).due.tolist() == [48, 72, 38]
    assert shop(*dues, midnight="exact", **MONDAY).due.tolist() == [24, 48, 38]


def test_a_night_shift_keeps_its_small_hours(shop):
    assert shop("23:00", "04:00", due_as="clock", **NIGHTS).due.tolist() == [1, 6]


def test_holidays_may_be_an_array(shop):
    calendar = {"holidays": pd.date_range("2027-03-02", periods=2)}
    assert shop("2027-03-05", calendar=calendar, **MONDAY).due.tolist() == [72]


@pytest.mark.parametrize(
    ("row", "settings", "busy"),
    [
        ("Busy until (min),30", {}, 0.5),
        ("Busy until,2027-03-02", MONDAY, 48),
        ("Available from,2027-03-02", MONDAY, 24),
        ("busy until,02:00", NIGHTS, 4),
        ("b,1", {"unit": "min", "busy_until": {"Saw": 30}}, 30),
        ("b,1", {"start": "2027-03-01T06:00", "busy_until": [timedelta(hours=7)]}, 7),
    ],
)
def test_busy_until(saved, row, settings, busy):
    path = saved(f"job,Saw (h)\na,1\n{row}\nc,1")
    assert hs.AssignmentProblem.read(path, **settings).busy_until.tolist() == [busy]


def test_busy_until_before_the_start_is_not_taken_for_free(saved):
    with pytest.raises(hs.InputError, match=r"row 3, column 'Saw'.*before work begins"):
        hs.AssignmentProblem.read(saved("job,Saw\na,1:00\nbusy,1:30"), start="2027-03-01T06:00")


def test_endless_values_are_written_as_given(tmp_path):
    columns = {"job": ["a"], "stage1": [1], "stage2": [1], "due": [1e9], "Stock": [float("inf")]}
    problem = hs.FlowShopProblem.read(pd.DataFrame(columns), 1, **MONDAY)
    hs.solve(problem, iterations=1).save(tmp_path / "plan.json")
    row = json.loads((tmp_path / "plan.json").read_text())["schedule"][0]
    assert (row["due"], row["Stock"]) == (1e9, "inf")


@pytest.mark.parametrize(
    "due",
    [
        "2. März 2027",
        "Di, 02-Mrz-27",
        "mar. 2 mars 2027",
        "2 de marzo de 2027",
        "2 marca 2027",
        "02.03",
    ],
)
def test_days_in_other_languages(shop, due):
    assert shop(due, due_as="clock", **MONDAY).due.tolist() == [48]


def test_a_unit_in_a_number_format(workbook):
    def with_units(book):
        book.active["B2"].number_format, book.active["C2"].number_format = '0.0" h"', r"0\ \m\i\n"

    path = workbook(["job", "Saw", "Mill"], ["a", 1.5, 30], change=with_units)
    assert hs.AssignmentProblem.read(path).times.tolist() == [[90, 30]]


def test_a_workbook_that_counts_from_1904(workbook):
    def from_a_mac(book):
        book.epoch, book.active["B2"].number_format = MAC_EPOCH, "h:mm"

    path = workbook(["job", "Saw"], ["a", 26 / 24], change=from_a_mac)
    assert hs.AssignmentProblem.read(path).times.tolist() == [[1560]]
