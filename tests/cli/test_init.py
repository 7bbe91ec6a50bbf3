import json
from pathlib import Path

import pytest

import hybrid_sched as hs

ORDERS = "Order,Cut: #1,Sew,Due\nA,30,60,2027-03-09\nB,20,50,2027-03-09\n"


def test_the_example_workbook_solves_as_it_is(cli):
    assert cli("init")[0] == 0
    status, output, _ = cli("solve", "shop", "plant.xlsx", "start=now", "--json")
    assert (status, json.loads(output)["jobs"]) == (0, 4)
    assert json.loads(output)["columns"]["operations"]["time per piece (min)"] == "time"
    assert "overwrite=true" in cli("init")[2]


def test_a_settings_file_marks_its_guesses_and_gives_way_to_the_command_line(cli):
    Path("orders.csv").write_text(ORDERS)
    assert "Check the 3" in cli("init", "orders.csv", "calendar.hours=6:00-22:00", "seed=3")[1]
    assert Path("orders.yaml").read_text(encoding="utf-8").count("# CHECK") == 3
    words = "settings=orders.yaml", "start=2027-03-08", "machines.Sew=2", "out=plan.csv"
    assert cli("solve", "shop", "orders.csv", *words)[0] == 0
    assert "2027-03-08 06:00" in Path("plan.csv").read_text()
    shop = hs.Shop.read("orders.csv", settings="orders.yaml", machines={"Sew": 3})
    assert [len(stage.machines) for stage in shop.stages] == [1, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [("machnes: 2", "Did you mean 'machines'"), ("- a", "a line for each"), ("a: [", "s.yaml")],
)
def test_a_bad_settings_file(cli, text, message):
    Path("s.yaml").write_text(text)
    status, _, error = cli("solve", "shop", "orders.csv", "settings=s.yaml")
    assert (status, message in error) == (2, True)


def test_no_table_of_a_folder_is_replaced(cli):
    Path("jobs.csv").write_text("job,time\na,1\n")
    error = cli("solve", "shop", ".", "machines=1", "out=jobs.csv", "overwrite=true")[2]
    assert ("never replaced" in error, Path("jobs.csv").read_text()) == (True, "job,time\na,1\n")
