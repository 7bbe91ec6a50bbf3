"""A plant's tables give the same shop as one that is built by hand."""

from datetime import datetime, timedelta
from math import inf, nan
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hybrid_sched as hs

TABLES = {
    "jobs": "job,due,release,weight,family,quantity;a,40,,1,Red,10;b,,3,5,White,2;c,9,0,1,red,4",
    "operations": "job,stage,time per piece,setup,machine;a,Sew,1,2,;a,Cut,0.5,,;b,Cut,1,,"
    ";b,Sew,3,,A;c,Sew,2,1,A;c,Sew,1,1,B",
    "machines": "machine,stage,speed,busy until,set up for;T,Cut,,,;A,Sew,1,5,White;B,Sew,2,,",
    "changeovers": "stage,machine,from,to,time;Sew,,*,*,2;Sew,,Red,White,7;,B,White,*,1",
    "downtime": "machine,from,to;A,8,12;Cut,20,21",
    "pinned": "job,stage,machine,start;b,Cut,T,4;a,Sew,B,",
}
SEW = hs.Stage(
    [[12, 7], [6, inf], [9, 3]],
    ["A", "B"],
    "Sew",
    setup=[[[0, 7], [2, 0]], [[0, 7], [1, 0]]],
    set_up_for=[1, None],
    busy_until=[5, 0],
    down=[[(8, 12)], []],
)
SHOP = hs.Shop(
    [hs.Stage([5, 2, nan], ["T"], "Cut", down=[(20, 21)]), SEW],
    due=[40, inf, 9],
    release=[0, 3, 0],
    weight=[1, 5, 1],
    family=[0, 1, 0],
    pinned=[("b", 1, "T", 4), ("a", 2, "B", None)],
    jobs=["a", "b", "c"],
)
MONDAY = {"start": "2027-03-08", "unit": "hours"}


def frames():
    rows = {name: [row.split(",") for row in text.split(";")] for name, text in TABLES.items()}
    return {name: pd.DataFrame(body, columns=header) for name, (header, *body) in rows.items()}


def test_a_folder_a_workbook_and_dataframes(plant, tmp_path):
    with pd.ExcelWriter(tmp_path / "plant.xlsx") as book:
        for name, frame in frames().items():
            frame.to_excel(book, sheet_name=name.title(), index=False, startrow=2)
    assert plant(TABLES) == hs.Shop.read(frames()) == hs.Shop.read(tmp_path / "plant.xlsx") == SHOP


def test_operations_alone_may_repeat_their_jobs_columns(plant):
    rows = (
        "WO,Op no,Work centre,Qty,Run (min/pc),Due (h);7,20,Sew,10,3,;7,10,Cut,,1,2;8,10,Sew,5,2,1"
    )
    stages = hs.Stage([10, nan], name="Cut"), hs.Stage([30, 10], 2, "Sew")
    expected = hs.Shop(stages, due=[120, 60], jobs=["7", "8"])
    assert plant(rows, machines="1,2") == plant(rows, machines={"cut": 1, "Sew": 2}) == expected


def test_a_column_for_each_machine_of_several_stages(plant):
    shop = plant(
        {"jobs": "job,A,Cut,B;x,1,5,;y,,6,", "machines": "machine,stage;T,Cut;A,Sew;B,Sew"}
    )
    np.testing.assert_equal(shop.stages[1].times, [[1, inf], [nan, nan]])


@pytest.mark.parametrize(
    ("tables", "settings", "table"),
    [
        ({}, {"changeover": "30min"}, [[0, 0.5], [0.5, 0]]),
        ({"changeovers": "stage,time (min);Mix,30"}, {}, [[0, 0.5], [0.5, 0]]),
        ({"changeovers": "from,to,time;*,*,1;Black,*,2"}, {}, [[0, 1], [1, 0]]),
        ({"changeovers": "from/to (min),Red,White;Red,6,60;White,30,-"}, {}, [[0.1, 1], [0.5, 0]]),
        ({"changeovers": ",white,red;Red,3,;White,,4"}, {}, [[0, 3], [4, 0]]),
        ({"changeovers": "from,to,time;Red,*,3;*,White,5;Blue,Red,9"}, {}, [[0, 5], [0, 0]]),
        ({"changeovers": "from,to,time;Red,White,0"}, {"changeover": 2}, [[0, 0], [2, 0]]),
    ],
)
def test_changeovers(plant, tables, settings, table):
    shop = plant({"jobs": "job,Mix (h),Colour;a,1,Red;b,1,White"} | tables, machines=1, **settings)
    assert shop.stages[0].setup.tolist() == table


@pytest.mark.parametrize(
    "way",
    [
        {"machines": 'machine,stage,hours;M,Saw,"mon-thu 06:00-14:00, fri 06:00-10:00"'},
        {"machines": "machine,stage,Mon,Tue,Wed,Thu,Fri,Sat;M,Saw,6-14,6-14,6-14,6-14,6-10,"},
        {"hours": {"Saw": "06:00-14:00 Mon-Thu; 06:00-10:00 Fri"}},
        {"calendar": {"hours": {"mon-thu": "06:00-14:00", "fri": "06:00-10:00"}}},
    ],
)
def test_no_work_is_done_outside_the_hours_however_long_the_plan(plant, way):
    tables = {"jobs": "job,Saw (h);a,3000;b,700", "downtime": "machine,from,to;Saw,2027-03-10,"}
    tables |= way if "machines" in way else {}
    shop = plant(tables, **MONDAY, **({} if "machines" in way else way | {"machines": 1}))
    hours = (datetime(2027, 3, 8) + timedelta(hours=count) for count in range(30_000))
    working = [
        count + 1
        for count, at in enumerate(hours)
        if at.weekday() < 5 and 6 <= at.hour < (10 if at.weekday() == 4 else 14)
        if at.date().isoformat() != "2027-03-10"
    ]
    assert hs.solve(shop).objective == working[3700 - 1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"downtime": "machine,from,to;Z,1,2"}, "downtime.csv, row 2: Unknown machine"),
        ({"downtime": "machine,from,to;A,3,2"}, "row 2, column 'to'.*an end after"),
        ({"downtime": "machine,from,to;A,3,"}, "an end after"),
        ({"pinned": "job,stage,machine;z,Cut,T"}, "'z' is not in the order book"),
        ({"pinned": "job,stage,machine,start;a,Sew,,3"}, "needs its machine"),
        ({"pinned": "job,stage,machine;b,Sew,B"}, "pinned where it cannot run"),
        ({"changeovers": "stage,from,to,time;Sew,X,Y,1"}, "none of these families"),
        ({"changeovers": "stage,from,to,time;Sew,Red,White,inf"}, "must be a time"),
        ({"changeovers": "stage,from,to,time;Sew,Red,White,1;Sew,Red,White,2"}, "another time"),
        ({"machines": "machine,stage,speed;T,Cut,100;A,Sew,1;B,Sew,1"}, "a speed is a factor"),
        ({"machines": "machine,stage,count;T,Cut,3;A,Sew,1;B,Sew,1"}, "'count'.*may be a rule"),
        ({"machines": "machine,stage;T,Cut;A,Sew"}, "Unknown machine of 'Sew' 'B'"),
        ({"operations": TABLES["operations"] + ";a,Cut,1,,"}, "row 8.*same stage in row 3"),
        ({"operations": TABLES["operations"] + ";z,Cut,1,,"}, "'z' is not in the table of jobs"),
        ({"jobs": TABLES["jobs"] + ";z,1,1,1,Red,1"}, "'z' has no row"),
        ({"jobs": TABLES["jobs"].replace("Red,10", ",10")}, "need each job's family"),
        ({"jobs": TABLES["jobs"].replace("Red,10", "Red,")}, "'quantity'.*empty"),
    ],
)
def test_a_mistake_in_one_table_is_pointed_out(plant, change, message):
    with pytest.raises(hs.InputError, match=message):
        plant(TABLES | change)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("job,stage,time;a,X,1;a,Y,1;b,Y,1;b,X,1", "lead in a circle"),
        ("job,stage,time,due;a,X,1,5;a,Y,1,6", "row 3, column 'due'.*only one value"),
        ("job,machine,time;a,X,1;a,Y,1", "columns.stage=machine"),
    ],
)
def test_operations_that_are_no_flow_shop(plant, rows, message):
    with pytest.raises(hs.InputError, match=message):
        plant(rows, machines="1,1")


@pytest.mark.parametrize(
    ("problem", "text", "column"),
    [
        (hs.FlowShopProblem, "job,stage1,stage2,due,Ready\na,1,1,1,5", "Ready"),
        (hs.AssignmentProblem, "job,time,Deadline\na,1,1", "Deadline"),
    ],
)
def test_a_special_case_refuses_what_it_cannot_hold(saved, problem, text, column):
    with pytest.raises(hs.InputError, match=f"'{column}'.*Shop.read"):
        problem.read(saved(text), machines=1)
    assert len(problem.read(saved(text), machines=1, ignore=column)) == 1


def test_the_five_plants_need_no_editing(shared_data):
    folder = shared_data.parent / "cases" / "plants"
    week = {"start": "2027-03-08", "calendar": {"hours": "06:00-22:00", "weekdays": "mon-fri"}}
    presses = "Arburg 50t,Engel 120t,Engel 200t,KM 350t"
    told = {
        "garments.csv": {"machines": "1,4"},
        "sheet_metal.csv": {"machines": "2,2,3,1", "hours": {"Weld": "06:00-14:00"}},
        "paint.csv": {"machines": "1,3", "changeover": "30min", "ignore": "Setup"},
        "moulding.xlsx": {"machines": presses, "changeover": "45min"},
        "midweek.csv": {"machines": "1,4", "start": "2027-03-10T10:00"},
    }
    shops = {name: hs.Shop.read(folder / name, **week | own) for name, own in told.items()}
    assert shops["sheet_metal.csv"].stages[2].times[0] == 20 + 100 * 5.53
    assert shops["paint.csv"].stages[1].setup.max() == 30
    assert shops["moulding.xlsx"].stages[0].setup.max() == 0.75
    running = {("SO-1", 2, "Line A", 0), ("SO-2", 2, "Line B", 0), ("SO-4", 1, 0, 0)}
    assert set(shops["midweek.csv"].pinned) == running
    for shop in shops.values():
        hs.check(shop, hs.solve(shop, iterations=5).schedule)


def test_a_stop_by_day_and_times_beside_a_table_of_holidays(plant):
    tables = {
        "downtime": "machine,date,from,to;Saw,2027-03-09,06:00,10:00",
        "holidays": "date;2027-03-11",
    }
    shop = plant(tables | {"jobs": "job,Saw (h);a,1"}, machines=1, **MONDAY)
    assert shop.stages[0].down[0].tolist() == [[30, 34], [72, 96]]


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_other_workbooks_as_libreoffice_saves_them(suffix):
    """They have a merged title, times as 1:30 and 26:00, and dates with and without a time."""
    shop = hs.Shop.read(Path(__file__).with_name("files") / f"plant.{suffix}", start="2027-03-08")
    stages = hs.Stage([1.5, 26], ["T"], "Cut"), hs.Stage([2.5, nan], ["A", "B"], "Sew")
    assert shop == hs.Shop(stages, due=[48, 38], jobs=["007", "12"])


def test_a_matrix_as_a_dataframe_with_numbered_families():
    jobs = pd.DataFrame({"job": ["a", "b"], "family": [0.0, 1.0], "time": [4, 2]})
    shop = hs.Shop.read({"jobs": jobs, "changeovers": pd.DataFrame([[0, 5], [7, 0]])}, machines=1)
    assert shop.stages[0].setup.tolist() == [[0, 5], [7, 0]]


@pytest.mark.parametrize(
    ("tables", "settings", "makespan"),
    [
        ({"jobs": "job,cut,sew;A,2,20;B,3,30"}, {"machines": {"sew": 1, "cut": 1}}, 52),
        ({"jobs": "job,cut;A,3;B,2"}, {"machines": 2}, 3),
        (
            {"jobs": "job,time;A,3;B,2", "changeovers": "from,to,time;A,B,9;B,A,1"},
            {"machines": 1},
            6,
        ),
        (
            {"jobs": "job,family,time;A,r,3;B,b,2", "changeovers": "family,r,b;r,0,5;b,7,0"},
            {"machines": 1},
            10,
        ),
        (
            {
                "jobs": "job,family,cut;A,1,4;B,2,2",
                "machines": "machine,stage,set up for;C,cut,1.0",
            },
            {"changeover": 5},
            11,
        ),
        ({"operations": "job,stage,time;A,cut,3;A,sew,;B,sew,2"}, {"machines": 1}, 3),
    ],
)
def test_plain_tables_need_no_more_settings(plant, tables, settings, makespan):
    assert hs.solve(plant(tables, **settings)).objective == makespan


def test_a_stage_that_the_machines_leave_out_is_asked_about(plant):
    with pytest.raises(hs.InputError, match=r"'cut'.*none of 'sew'"):
        plant({"jobs": "job,cut,sew;A,4,9", "machines": "machine,stage;S,sew"})


@pytest.mark.parametrize("title", ["Breakdowns", "Störungen"])
def test_a_sheet_of_stops_is_never_passed_over_unasked(workbook, title):
    def add_stops(book):
        sheet = book.create_sheet(title)
        for row in (["Machine", "From", "To", "Reason"], ["Saw", 1, 5, "Blade"]):
            sheet.append(row)

    path = workbook(["job", "Cut (h)", "due"], ["a", 2, 9], change=add_stops)
    told = {"machines": {"Cut": ["Saw"]}}
    if title == "Breakdowns":
        assert hs.solve(hs.Shop.read(path, **told)).scores["makespan"] == 6
    else:
        with pytest.raises(hs.InputError, match="looks like a table of downtime"):
            hs.Shop.read(path, **told)
        assert hs.solve(hs.Shop.read(path, ignore=title, **told)).scores["makespan"] == 2


@pytest.mark.parametrize(("minutes", "likeliest"), [(0.5, "per_piece"), (90, "total")])
def test_the_suggested_meaning_of_short_times_is_a_plausible_one(plant, minutes, likeliest):
    with pytest.raises(hs.InputError, match=f"times.Print={likeliest}$"):
        plant(f"job,Qty,Print (min);a,9000,{minutes};b,12000,{minutes}", machines=1)
