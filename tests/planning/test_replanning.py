"""Going on from yesterday's plan."""

import csv
from pathlib import Path

import pytest

import hybrid_sched as hs

JOINERY = Path(__file__).parents[2] / "datasets" / "joinery"
HEADER = "job,Cut (h),Sew (h),due"
BOOK = ["A,1,2,2027-03-09", "B,1,4,2027-03-09", "C,3,1,2027-03-09", "D,1,1,2027-03-09"]
PLAN = """job,stage,machine,start,end
A,1,0,2027-03-08 06:00,2027-03-08 07:00
B,1,0,2027-03-08 07:00,2027-03-08 08:00
C,1,0,2027-03-08 08:00,2027-03-08 11:00
D,1,0,2027-03-08 11:00,2027-03-08 12:00
A,2,0,2027-03-08 07:00,2027-03-08 09:00
B,2,0,2027-03-08 09:00,2027-03-08 13:00
C,2,0,2027-03-08 13:00,2027-03-08 14:00
D,2,0,2027-03-08 14:00,2027-03-08 15:00
"""


@pytest.fixture
def replan(command):
    """At 10:00, A is done, B is being sewn, C is being cut and D is waiting."""
    Path("old.csv").write_text(PLAN)

    def run(rows=BOOK, words="", header=HEADER):
        plan = command("shop", ";".join([header, *rows]), f"{START} {words}")
        assert isinstance(plan, dict), plan
        hours = {
            (r["job"], r["stage"]): f"{r['start'][11:13]}-{r['end'][11:13]}"
            for r in plan["schedule"]
        }
        return hours, plan["changes"]

    return run


START = "machines=1,1 previous=old.csv start=2027-03-08T10:00"
UNCHANGED = {
    ("B", 2): "09-13",
    ("C", 1): "08-11",
    ("C", 2): "13-14",
    ("D", 1): "11-12",
    ("D", 2): "14-15",
}


def test_what_is_finished_goes_and_the_rest_stays(replan):
    hours, changes = replan()
    assert hours == UNCHANGED
    assert (changes["finished"], changes["running"], changes["moved"]) == (["A"], 2, [])


def test_a_rush_order_moves_what_it_must_but_nothing_that_is_frozen(replan):
    rows = [*BOOK, "RUSH,1,1,2027-03-08 14:00"]
    hours, changes = replan(rows)
    assert (hours["RUSH", 1], hours["RUSH", 2], hours["B", 2]) == ("12-13", "13-14", "09-13")
    assert (changes["new"], changes["became_late"]) == (["RUSH"], [])
    hours, changes = replan(rows, "freeze=4h")
    assert (hours["D", 1], hours["C", 2], hours["RUSH", 2]) == ("11-12", "13-14", "14-15")
    assert (changes["frozen"], changes["moved"]) == (2, ["D"])


def test_a_breakdown_delays_the_frozen_work_and_says_what_became_late(replan):
    rows = [*BOOK[:3], "D,1,1,2027-03-08 15:00"]
    hours, changes = replan(rows, "freeze=8h downtime.Sew=2027-03-08T10:00..2027-03-08T12:00")
    assert (hours["B", 2], hours["C", 2], hours["D", 2]) == ("09-15", "15-16", "16-17")
    assert changes["became_late"] == ["D"]


@pytest.fixture
def chain(command):
    """Plans each `(time, rows, words)` from the one before. Returns the last one's hours."""

    def run(header, common, *steps, kind="shop"):
        for number, (time, rows, *words) in enumerate(steps):
            previous = "previous=plan.json" * bool(number)
            told = f"{common} start=2027-03-08T{time} {previous} {' '.join(words)}"
            plan = command(kind, f"{header};{rows}", told)
            assert isinstance(plan, dict), plan
        return {
            (r["job"], r["stage"]): f"{r['start'][11:]}-{r['end'][11:]}" for r in plan["schedule"]
        }

    return run


STOP = "downtime.all=2027-03-08T{}..2027-03-08T{}".format


@pytest.mark.parametrize(
    ("steps", "hours"),
    [
        ([("11:00", "A,12")], "06:00-18:00"),  # the order has grown
        ([("11:00", "A,7")], "06:00-18:00"),  # the order book has what is left
        ([("11:00", "A,7"), ("15:00", "A,7")], "06:00-18:00"),  # and is then not updated
        ([("15:00", "A,9.5")], "06:00-16:00"),
        ([("10:00", "A,10", STOP("10:00", "11:00")), ("16:00", "A,10")], "06:00-17:00"),
        ([("10:00", "A,10", "busy_until.all=17:00")], "06:00-17:00"),
        ([("17:00", "A,10", STOP("08:00", "10:00"))], "06:00-18:00"),  # reported afterwards
    ],
)
def test_what_a_running_operation_has_left(chain, steps, hours):
    assert chain("job,time (h)", "machines=1", ("06:00", "A,10"), *steps) == {("A", 1): hours}


def test_a_breakdown_that_is_reported_afterwards_loses_no_work(chain):
    book = "A,1,1;B,1,2"
    steps = ("06:00", book), ("09:30", book, "downtime.Cut=2027-03-08T06:00..2027-03-08T10:00")
    assert len(chain("job,Cut (h),Sew (h)", "machines=1", *steps)) == 4


def test_a_wait_is_remembered_over_two_replans(chain):
    steps = [(time, "A,1,10,1") for time in ("06:00", "08:00", "09:00")]
    hours = chain("job,Paint (h),Paint wait (h),Pack (h)", "machines=1", *steps)
    assert hours == {("A", 2): "17:00-18:00"}


@pytest.mark.parametrize("statuses", [("in progress", "in progress"), ("on hold", "")])
def test_finished_work_is_not_redone_after_a_status(chain, statuses):
    books = [f"A,1,8,;B,2,9,{status}" for status in ("", *statuses)]
    steps = zip(("06:00", "10:00", "11:00"), books, strict=True)
    assert ("B", 1) not in chain("job,Cut (h),Sew (h),Status", "machines=1", *steps)


@pytest.mark.parametrize(
    ("steps", "start"),
    [
        ([("07:00", "B,1,White,9"), ("07:05", "B,1,White,9;C,1,White,")], "07:35"),
        ([("06:30", "A,1,Black,;C,1,White,"), ("07:10", "C,1,White,")], "07:30"),
        (
            [("06:30", "A,1,Black,;C,1,White,"), ("07:10", "C,1,White,"), ("07:20", "C,1,White,")],
            "07:30",
        ),
        (
            [("06:30", "A,1,Black,;C,1,White,"), ("07:00", "C,1,White,", STOP("07:00", "10:00"))],
            "10:30",
        ),
    ],
)
def test_no_changeover_is_lost_or_done_twice(chain, steps, start):
    told = "machines=1 changeover=30min"
    hours = chain("job,time (h),Colour,release (h)", told, ("06:00", "A,1,Black,"), *steps)
    assert hours["C", 1].startswith(start)


def test_a_job_that_is_said_to_run_comes_before_the_one_that_was_expected_to(chain):
    steps = ("06:00", "A,2,;B,9,"), ("07:00", "A,2,;B,9,running")
    assert chain("job,time (h),Status", "machines=1", *steps)["B", 1] == "07:00-16:00"


def test_a_flow_shops_first_machine_keeps_its_name(chain):
    steps, told = [(time, "A,10,1") for time in ("06:00", "15:00")], "machines.Cut=T machines.Sew=2"
    assert chain("job,Cut (h),Sew (h)", told, *steps, kind="flowshop")["A", 1] == "06:00-16:00"


def test_a_freeze_counts_the_machines_own_hours():
    plan = hs.solve(hs.Shop.read(JOINERY, start="2027-03-08T06:00"), iterations=5)
    shop = hs.Shop.read(JOINERY, start="2027-03-08T23:00", previous=plan, freeze="4h")
    assert 7 * 60 + 120 < max(pin.start for pin in shop.pinned) < 11 * 60


@pytest.mark.parametrize(
    ("heading", "job", "status", "stages"),
    [
        ("Status", "A", "open", {1, 2}),
        ("Done", "A", "no", {1, 2}),
        ("Status", "A", "Sew", {2}),
        ("Status", "A", "in progress", {2}),
        ("Status", "B", "open", {2}),
        ("Status", "B", "not started", {1, 2}),
        ("Status", "C", "after Cut", {2}),
        ("Status", "D", "Shipped", set()),
        ("Done", "D", "1.0", set()),
        ("Done", "D", "Cut", {2}),
        ("Status", "D", "on hold", set()),
    ],
)
def test_a_status_goes_over_what_the_plan_expected(replan, heading, job, status, stages):
    rows = [f"{row},{status * row.startswith(job)}" for row in BOOK]
    hours, _ = replan(rows, header=f"{HEADER},{heading}")
    assert {stage for name, stage in hours if name == job} == stages


def test_the_status_of_single_operations(replan):
    rows = ["A,Cut,1,", "A,Sew,2,open", "C,Cut,3,", "C,Sew,1,", "D,Cut,1,", "D,Sew,1,done"]
    hours, _ = replan(rows, header="job,stage,time (h),status")
    assert set(hours) == {("A", 2), ("C", 1), ("C", 2)}


def test_an_unknown_status_is_asked_about(command):
    text = "job,Cutting,Sewing,Status;A,1,2,Cut;B,2,2,Bloqué"
    assert '"status.Cut=after Cutting" status.Bloqué=open' in command("shop", text, "machines=1")
    plan = command("shop", text, "machines=1 'status.cut=after cutting' status.Bloqué=hold")
    assert (plan["objective"], plan["changes"]["on_hold"]) == (2, ["B"])


def test_a_machine_stays_set_up_for_an_order_that_has_left_the_book(plant):
    told = {"machines": 1, "changeover": "1h"}
    old = hs.solve(plant("job,Mix (h),Colour;a,2,Red", start="2027-03-08", **told))
    today = plant("job,Mix (h),Colour;b,1,White;c,1,Red", start="2027-03-09", previous=old, **told)
    assert hs.solve(today).schedule[["job", "start"]].values.tolist() == [["c", 0], ["b", 2]]


def test_a_csv_plan_shows_that_a_jobs_earlier_operations_were_done(replan):
    Path("old.csv").write_text(PLAN.replace("B,1,0,2027-03-08 07:00,2027-03-08 08:00\n", ""))
    assert replan()[0] == UNCHANGED


@pytest.mark.parametrize("suffix", ["xlsx", "json", "csv"])
def test_with_no_news_nothing_ever_moves(tmp_path, suffix):
    """Each plan is the next one's previous. The moments fall in work, setups, stops and nights."""

    def rows(result):
        result.save(tmp_path / "rows.csv", overwrite=True)
        lines = (tmp_path / "rows.csv").read_text().splitlines()
        return [tuple(row[:5]) for row in csv.reader(lines[1:])]

    told = {"iterations": 20, "objective": "tardy_jobs", "method": "search"}
    result = hs.solve(hs.Shop.read(JOINERY, start="2027-03-08T06:00"), iterations=200)
    first, path = rows(result), tmp_path / f"plan.{suffix}"
    for now in ("08 07:07", "08 11:15", "08 23:00", "09 11:00", "10 06:55", "10 14:01"):
        result.save(path, overwrite=True)
        shop = hs.Shop.read(JOINERY, start=f"2027-03-{now}", previous=path, freeze="2h")
        result = hs.solve(shop, **told)
        assert rows(result) == [row for row in first if row[4] > f"2027-03-{now}:00"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("freeze=4h", "needs previous="),
        ("previous=old.csv", "start="),
        ("previous=jobs.csv start=now", "has no column 'stage'"),
        ("previous=none.xlsx start=now", "no file at"),
        ("previous=old.csv start=2027-04-01", "nothing to plan"),
    ],
)
def test_a_mistake(command, words, message):
    Path("old.csv").write_text(PLAN)
    assert message in command("shop", ";".join([HEADER, *BOOK]), f"machines=1,1 {words}")
