"""Small files whose right plan can be worked out by hand, through the command line."""

import shlex

import pytest

WEEK = "start=2027-03-08 calendar.hours=06:00-14:00 calendar.weekdays=mon-fri"
TWO = "job,stage1,stage2,due"


def offered(message):
    """The settings that a question has ready to paste."""
    return shlex.split(message.splitlines()[-1])


@pytest.mark.parametrize(
    ("kind", "text", "words", "objective"),
    [
        ("flowshop", f"{TWO},Release date;A,2,2,5,10;B,2,2,20,0", "machines=1", 1),
        ("flowshop", f"{TWO};LONG,1,10,11;CUT,2,,3", "machines=1", 0),
        ("flowshop", f"{TWO};A,4,1,5;B,4,1,5", "machines=2,2", 0),
        ("flowshop", "job,Machine 1,Machine 2;A,3,6;B,5,2;C,1,2", "machines=1", 12),
        ("flowshop", "job,stage,time,due;A,1,3,9;A,2,4,9;B,1,2,6;B,2,3,6", "machines=1", 0),
        ("assignment", "job,process time,due;a,3,3;b,3,3;c,2,5;d,2,5;e,2,5", "machines=2", 6),
        ("assignment", "job,machine,time;a,Saw,2;a,Mill,9;b,Saw,3;b,Mill,4", "", 4),
        ("assignment", "Order,Nests,Press 1 (h),Press 2 (h);A,4,20,18;B,2,25,22", "", 22),
        ("assignment", "Job,Changeover (min),Lathe (h),Mill (h);a,30,2,9;b,15,9,2", "", 2.5),
        ("assignment", "Order,Qty,A cycle time (s),B cycle time (s);x,500,20,18", "", 9000),
        ("assignment", "Order,Qty,Press 1 UPH,Press 2 (pcs/h);x,500,100,250", "", 2),
        ("assignment", "job,Saw （h）,Mill （min）;A,2,30;B,2,30", "", 60),  # noqa: RUF001
        ("shop", "job,Saw,Mill;a,2,;b,3,4", "machines=Saw,Mill", 4),
        ("shop", "job,Cut,Dry wait,Dry,Pack;a,1,5,2,1", "stages=Cut,Dry,Pack machines=1", 9),
    ],
)
def test_the_objective(command, kind, text, words, objective):
    assert command(kind, text, words)["objective"] == objective


@pytest.mark.parametrize(
    ("kind", "text", "words", "cause", "objective"),
    [
        ("assignment", "Job,Süre,M1,M2;A,50,1,0;B,40,0,1;C,30,1,1", "", "0s and 1s", 70),
        ("assignment", "Job,Süre,M1,M2;A,50,1,0;B,40,0,1", "machines=M1,M2", "0s and 1s", 50),
        ("assignment", "job,process time;a,3;b,2", "", "how many machines", 5),
        ("assignment", "job,Adet,Torna,Freze;a,2,30,40;b,3,50,45", "", "far below", 45),
        ("assignment", "job,Adet,Torna,Freze;a,900,30,40;b,700,50,45", "", "far above", 45),
        ("assignment", "job,Hazırlık (h),A (h),B (h);a,1,8,9;b,1,7,6", "", "far below", 8),  # noqa: RUF001
        ("assignment", "job,Saw (h),Mill (h),Gauge;a,3,4,2;b,5,4,3", "", "may not be", 4),
        ("assignment", "job,Qty,Saw (s),Mill (s);a,500,3,4", "", "short for whole jobs", 1500),
        ("assignment", "job,Adet,A (s/pc),B (s/pc);a,500,3,4", "", "may not be|no quantity", 1500),
        ("assignment", "job,Saw,Mill;a,3,4;Capacity,8,8;b,5,4", "", "about the machines", 4),
        ("assignment", "job,Saw,Mill,Predecessor;a,3,4,;b,5,4,a", "", "looks like a rule", 4),
        ("assignment", "job,Saw (h),Termin;a,3,2027-03-01", "", "looks like a rule", 3),
        ("flowshop", f"{TWO},Setup time;A,2,2,5,6;B,2,2,99,6", "machines=1", "its stages", 1),
        ("flowshop", f"{TWO},Fixed start;A,4,4,30,0;B,2,2,4,", "machines=2", "its stages", 1),
        ("flowshop", f"{TWO},Packing (h);A,2,2,5,6", "machines=1", "none of", 0),
        ("flowshop", f"{TWO};A,2,2,04.03", "machines=1", "a day and a month", None),
    ],
)
def test_a_question_names_its_cause_and_its_settings_work(
    command, kind, text, words, cause, objective
):
    message = command(kind, text, words)
    assert any(each in message for each in cause.split("|"))
    answered = command(kind, text, shlex.split(words) + offered(message))
    assert isinstance(answered, dict), answered
    assert objective in (None, answered["objective"])


def test_everything_that_is_missing_is_asked_at_once(command):
    text = "Order,Line,Cut,Sew,Setup,Due;A,L1,20,30,5,03/04/2027;B,L2,25,35,5,05/04/2027"
    message = command("shop", text)
    keys = {word.partition("=")[0] for word in offered(message)}
    expected = "stage_of.Setup stage_of.Line machines.Cut machines.Sew start unit date_order"
    assert keys == set(expected.split())
    assert command("shop", text, offered(message))["B", 2]["machine"] == "L2"


def test_a_job_with_no_weight_is_not_made_late_for_nothing(command):
    text = "Order,Penalty (EUR),stage1,stage2,due;A,0,1,1,2;B,5,1,1,100"
    plan = command("flowshop", text, "machines=1")
    assert (plan["late"], plan["columns"]["jobs"]["Penalty (EUR)"]) == ([], "weight")


def test_a_mass_is_no_weight_and_is_said_to_play_no_part(command):
    plan = command("flowshop", f"{TWO},Weight (kg);A,1,1,1,70", "machines=1")
    assert (plan["objective"], plan["unused_columns"]) == (1, {"jobs": ["Weight (kg)"]})


def test_an_assignment_keeps_its_due_dates_in_mind(command):
    text = "Order,Press 1 (h),Due date;A,16,2027-03-31;B,1,2027-03-08"
    assert command("assignment", text, WEEK)["B", 1]["start"] == "2027-03-08 06:00"


def test_a_busy_row_in_a_flow_shop(command):
    assert command("flowshop", f"{TWO};busy until,4,6,0;A,1,1,2", "machines=1")["A", 2]["end"] == 7


def test_a_week_is_due_at_its_end_and_released_at_its_start(command):
    plan = command("shop", "job,Saw (h),due,release;A,9,2027-W11,2027-W11", f"machines=1 {WEEK}")
    assert (plan["A", 1]["start"], plan["A", 1]["due"]) == ("2027-03-15 06:00", "2027-03-21")


def test_maintenance_closes_only_its_hours(command):
    words = "start=2027-03-01T08:00 calendar.holidays=2027-03-01T10:00..2027-03-01T12:00"
    assert command("assignment", "job,Saw (h);A,6", words)["A", 1]["end"] == "2027-03-01 16:00"


@pytest.mark.parametrize("kind", ["flowshop", "shop"])
@pytest.mark.parametrize(
    ("due", "start"),
    [
        ("2027-11-01T10:00+01:00", "start=2027-10-29T06:00+02:00"),
        ("2027-11-01T09:00Z", "start=2027-10-29T06:00 timezone=Europe/Berlin"),
    ],
)
def test_a_change_of_the_clocks(command, kind, due, start):
    words = f"machines=1 {start} calendar.hours=06:00-14:00 calendar.weekdays=mon-fri"
    row = command(kind, f"job,stage1 (h),stage2 (h),due;A,6,7,{due}", words)["A", 2]
    assert (row["end"], row["late_by"]) == ("2027-11-01 11:00", 1)


@pytest.mark.parametrize(
    ("start", "hours", "end"),
    [
        ("2027-10-30T22:00", 9, "2027-10-31 06:00"),  # that night has nine hours
        ("2027-10-30T22:00", 5.5, "2027-10-31 02:30+01:00"),  # the second 02:30
        ("2027-03-27T22:00", 8, "2027-03-28 23:00"),  # and this one seven
    ],
)
def test_a_night_shift_across_it(command, start, hours, end):
    words = f"start={start} timezone=europe/berlin calendar.hours=22:00-06:00"
    assert command("assignment", f"job,Saw (h);A,{hours}", words)["A", 1]["end"] == end


def test_utc_does_not_show_whether_the_clocks_change(command):
    text = "job,Saw (h),due;A,1,2027-11-01T09:00Z"
    assert "timezone=" in command("assignment", text, "start=2027-10-29T06:00+02:00")


@pytest.mark.parametrize(
    ("kind", "text", "makespan"),
    [
        ("flowshop", "job,stage1,stage2,Department,Duration;A,10,20,Mens,3", 30),
        ("shop", "Job,Cut (min),Mould (min),Paint (min);A,5,50,3", 58),
        ("shop", "Job,Qty,Cut (min),Sew (min),EUR/pc;A,10,5,6,99", 11),
        ("shop", "Job,Cut (min),Sew (min),Sew set-up (min);A,5,6,2", 13),
        ("shop", "Order,Qty,Work centre,Zeit je Stück (min);A,50,Cut,2", 100),
        ("shop", "Order,Qty,Work centre,Run (min/100 pcs);A,1000,Cut,50", 500),
        ("shop", "Order,Qty,Work centre,Run (min/pc),Setup (min);A,100,Cut,0,30", 30),
        ("shop", "Job,Station,Tool,Time;A,Saw,Blade,6;A,Bend,V8,1", 7),
        ("shop", "Job,Step,Station,Time;A,20.0,Bend,6;A,10.0,Laser,1;B,1.0,Laser,6", 7),
    ],
)
def test_columns_that_are_easily_misread(command, kind, text, makespan):
    assert command(kind, text, "machines=1")["objective"] == makespan


@pytest.mark.parametrize(
    ("text", "setting"),
    [
        ("Order,Op,Machine,Time;A,10,Saw,1;A,20,Drill,4;B,10,Drill,5", "columns.stage=Machine"),
        ("ID,Nummer,Station,Time;1,x,Saw,6;2,x,Bend,5;3,y,Saw,4", "columns.job=Nummer"),
        ("Order,Qty,Station,Run (min/sheet);A,50,Cut,2", "times.Run=per_piece"),
        ("Order,Station,Time,Unit;A,Cut,2,h;A,Sew,3,h", "unit=hours"),
        ("Job,Cut (min),Sew (min),Days left;A,5,6,2", "columns.due=Days left"),
        ("Job,Cut (min),Order delivery date;A,5,2027-03-01", "columns.due=Order delivery date"),
        ("Job,Cut (min),Material ETA;A,5,2027-03-01", "columns.release=Material ETA"),
    ],
)
def test_the_likeliest_answer(command, text, setting):
    assert setting in offered(command("shop", text))
