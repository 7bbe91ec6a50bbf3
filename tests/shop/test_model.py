import pickle
from dataclasses import replace
from math import inf, nan

import numpy as np
import pandas as pd
import pytest

import hybrid_sched as hs


def example(**changes):
    cut = hs.Stage([4, 2, 6], machines=2, name="cut", wait=1)
    sewing = {
        "times": [[9, 7], [5, inf], [nan, nan]],
        "machines": ["A", "B"],
        "name": "sew",
        "setup": [[0, 3], [2, 0]],
        "set_up_for": [0, None],
        "busy_until": [0, 5],
        "down": [[(8, 12)], []],
    }
    sew = hs.Stage(**sewing | changes.pop("sew", {}))
    jobs = {"due": [20, 9, None], "release": [0, 0, 3], "weight": [1, 5, 1], "family": [0, 1, 0]}
    return hs.Shop([cut, sew], **jobs | {"jobs": ["x", "y", "z"]} | changes)


def test_the_example_by_hand():
    """y is cut by 2 and waits until 3, by when A has changed over. It ends as A goes down."""
    result = hs.solve(example(pinned=[("y", 2, "A", None)]))
    assert result.schedule.query("stage == 2").to_numpy().tolist() == [
        ["y", 2, "A", 3, 8],
        ["x", 2, "B", 5, 12],
    ]
    assert (result.objectives, result.objective, result.optimal) == (("tardiness",), 0, True)
    assert result.scores == {
        **dict.fromkeys(["tardy_jobs", "tardiness", "max_tardiness"], 0),
        **{"makespan": 12, "flow_time": 12 + 5 * 8 + 6, "setup_time": 3},
    }


def test_the_second_job_overtakes():
    stages = hs.Stage([4, 1]), hs.Stage([2, 1])
    result = hs.solve(hs.Shop(stages, due=[8, 6], release=[0, 3]))
    assert (result.objective, result.optimal) == (0, True)


def test_a_job_between_two_pins_can_shorten_their_setup():
    stage = hs.Stage([1, 1, 1], setup=[[0, 0, 9], [0, 0, 0], [0, 0, 0]])
    pins = [(0, 1, 0, 0), (2, 1, 0, 2)]
    assert hs.solve(hs.Shop([stage], pinned=pins)).objective == 3
    with pytest.raises(
        hs.InputError, match=r"No schedule is possible. Job 2 at stage 1, machine 0"
    ):
        hs.solve(impossible := hs.Shop([stage], release=[0, 5, 0], pinned=pins))
    with pytest.raises(hs.InputError, match="Problem 1 of the list"):
        hs.solve([hs.Shop([stage]), impossible])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"pinned": [("x", 1, 0, 0), ("y", 1, 0, 3)]},
            r"'y' at stage 1 \('cut'\), machine 0.*job 'x'",
        ),
        ({"pinned": [("x", 2, "B", 6), ("x", "sew", "A", 6)]}, "'x' is pinned twice at stage 2"),
        ({"pinned": [("x", 2, "A", 4)]}, "'x' at stage 2.*machine 'A'.*before it can be there"),
        ({"pinned": [("z", 1, 1, 2)]}, "'z' at stage 1.*machine 1.*before it can be there"),
        ({"pinned": [("x", 2, "A", 9)]}, "'x' at stage 2.*machine 'A'.*machine is down"),
        ({"pinned": [("y", 2, "B", None)]}, "'y' at stage 2.*machine 'B'.*cannot run"),
        ({"pinned": [("z", 2, "B", None)]}, "'z' at stage 2.*machine 'B'.*skips"),
        ({"pinned": [("w", 2, "B", None)]}, "Unknown job 'w'"),
        ({"pinned": [("x", 0, "B", None)]}, "Unknown stage 0"),
        ({"pinned": ("x", 2, "B", None)}, "A pin is"),
        ({"sew": {"times": [[9, 7], [inf, inf], [1, 1]]}}, r"'y' at stage 2.*no machine.*'A', 'B'"),
        ({"sew": {"times": [[9, 7], [1, None], [1, 1]]}}, "'y' at stage 2.*machine 'B'.*no time"),
        (
            {"sew": {"down": [(4, 6), (10, inf)], "pause": False}},
            "'x' at stage 2.*any working window",
        ),
        ({"sew": {"down": {"A": [(5, inf)]}}}, "'y' at stage 2.*machine 'A'.*no working time"),
        ({"sew": {"down": {"C": [(5, 6)]}}}, "Unknown machine in down 'C'"),
        ({"sew": {"down": [[(5, 4)], []]}}, "must end after it begins"),
        ({"sew": {"times": [[9, -7]] * 3}}, r"Stage 'sew': times\[0, 1\] is -7"),
        ({"sew": {"machines": 3}}, "2 columns for 3 machines"),
        ({"sew": {"times": [1, 2]}}, r"\[3, 2\] times"),
        ({"sew": {"setup": [[0, 1, 2], [1, 0, 2]]}}, "families × families"),
        ({"sew": {"set_up_for": [2, None]}}, "set_up_for of machine 'A'"),
        ({"sew": {"busy_until": [1, 2, 3]}}, "3 values for 2 machines"),
        ({"family": [0, 2, 0]}, "'y' has the family 2"),
        ({"family": [0, 0.5, 0]}, "whole number"),
        ({"release": [0, -1, 0]}, "'y' has release = -1"),
        ({"weight": [1, nan, 1]}, "'y' has weight = nan"),
        ({"due": [1, 2]}, "2 values for 3 jobs"),
    ],
)
def test_impossible_input_is_named(changes, message):
    with pytest.raises(hs.InputError, match=message):
        example(**changes)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: hs.Shop([hs.Stage([1, None])]), "Job 1 skips every stage"),
        (lambda: hs.Shop([]), "number of stages"),
        (lambda: hs.Shop([[1, 2]]), "list of Stage"),
        (lambda: hs.Shop([hs.Stage([])]), "at least one job"),
        (lambda: hs.Shop([hs.Stage([1])] * 1001), "1,000"),
        (lambda: hs.Stage([1], machines=10**9), "50,000,000"),
        (lambda: hs.Stage(np.broadcast_to(np.ones(1000), (10**6, 1000))), "50,000,000"),
        (lambda: hs.Stage([1], setup=np.broadcast_to(1.0, (10**5, 10**5))), "50,000,000"),
        (lambda: hs.solve(hs.Shop([hs.Stage([1e15, 1e15])])), "larger unit"),
        (lambda: hs.solve(hs.Shop([hs.Stage([np.pi, 1e13])])), "too fine"),
        (lambda: hs.solve(hs.Shop([hs.Stage(np.ones(10**5), 10**5)] * 2)), "jobs × machines"),
        (lambda: hs.solve(example(), objective="balance"), "AssignmentProblem"),
        (lambda: hs.solve(example(), objective=[]), "at least one"),
        (lambda: hs.solve(example(), objective={"makespan", "tardiness"}), "as a list"),
        (lambda: hs.solve(example(), "hopfield"), "one stage"),
    ],
)
def test_limits_and_mistakes_are_refused(make, message):
    with pytest.raises(hs.InputError, match=message):
        make()


def test_what_machines_share_is_held_once():
    setup, shifts = np.ones((300, 300)), [(day + 16, day + 24) for day in range(0, 9000, 24)]
    stage = hs.Stage(np.ones(300), 5000, setup=[setup] * 5000, down=[shifts] * 5000)
    shop = hs.Shop([stage])
    assert hs.solve(shop, iterations=1).objective == 1
    assert len(pickle.dumps(shop)) < 3 * setup.nbytes


def test_optional_arguments_take_none_and_shops_compare_by_value():
    nothing = dict.fromkeys(
        ["machines", "name", "wait", "setup", "set_up_for", "busy_until", "down", "pause"]
    )
    shop = hs.Shop([hs.Stage([1, 2], **nothing)], None, None, None, None, [], None)
    assert shop == hs.Shop([hs.Stage(np.array([1, 2]))])
    assert hs.solve(shop).objectives == ("makespan",)
    assert example() == pickle.loads(pickle.dumps(example())) != example(weight=None)
    assert replace(example(), weight=None) == example(weight=None)


def test_later_changes_to_the_callers_arrays_do_not_reach_the_shop():
    times = np.array([[1.0, 2.0]])
    shop = hs.Shop([hs.Stage(pd.DataFrame(times, columns=["saw", "mill"], copy=False))])
    times[0, 0] = 9
    assert hs.solve(shop).schedule.to_numpy().tolist() == [[0, 1, "saw", 0, 1]]


def test_the_report_names_stages_and_leaves_pauses_out_of_the_loads(tmp_path):
    result = hs.solve(example(pinned=[("x", 2, "A", 5)], due=[10, 40, None]))
    assert "x    10   18    8" in result.summary()
    assert "A               2     14" in result.summary()
    assert "no schedule has a weighted tardiness below 8" in result.summary()
    result.save(tmp_path / "plan.csv")
    rows = pd.read_csv(tmp_path / "plan.csv")
    assert rows.query("job == 'x'")["operation"].tolist() == ["cut", "sew"]
    assert hs.check(result.problem, rows).scores == result.scores
    assert "down" in [text.get_text() for text in result.plot().get_legend().texts]


def test_pins_are_read_by_name_from_the_rows_of_a_schedule():
    rows = hs.solve(example()).schedule.query("stage == 2")
    wanted = tuple(map(tuple, rows[["job", "stage", "machine", "start"]].to_numpy()))
    turned = rows[rows.columns[::-1]].rename(columns=str.title)
    forms = [
        rows,
        turned,
        rows.to_dict("records"),
        rows.itertuples(),
        [r for _, r in rows.iterrows()],
    ]
    assert all(example(pinned=form).pinned == wanted for form in forms)
    blank = rows.convert_dtypes().assign(start=pd.NA)
    assert {pin.start for pin in example(pinned=blank).pinned} == {None}


@pytest.mark.parametrize(
    "changes",
    [
        {"due": pd.Series({"z": 1, "y": 2, "x": 3})},
        {"sew": {"times": pd.DataFrame({"B": [1, 2, 3], "A": [4, 5, 6]})}},
        {"sew": {"times": pd.Series({"y": 1, "x": 2, "z": 3})}},
        {"sew": {"setup": pd.DataFrame([[0, 1], [2, 0]], columns=[1, 0])}},
    ],
)
def test_labels_in_another_order_are_not_read_by_position(changes):
    with pytest.raises(hs.InputError, match="another order"):
        example(**changes)


def test_blanks_and_single_numbers_come_in_many_forms():
    plain = hs.Stage([[1, 2], [nan, nan]], busy_until=5, setup=np.eye(2), set_up_for=[0, None])
    for times in ([[1, 2], None], pd.DataFrame([[1, 2], [None, None]], dtype="Int64")):
        stage = hs.Stage(times, np.array(2), None, None, np.eye(2), np.array([0, nan]), np.array(5))
        assert hs.Shop([stage, hs.Stage([1, 1])]) == hs.Shop([plain, hs.Stage([1, 1])])


@pytest.mark.parametrize("share", ["early", "last stage", "scattered"])
def test_part_of_a_plan_can_be_pinned_and_the_rest_planned_again(share):
    for shop in hs.generate_shops("identical", count=3, jobs=30, machines=2, seed=11):
        plan = hs.solve(shop, iterations=1)
        rows = plan.schedule
        pins = {
            "early": rows[rows["start"] < plan.objective / 3],
            "last stage": rows[rows["stage"] == 3],
            "scattered": rows.sample(frac=0.3, random_state=0),
        }[share]
        again = hs.solve(replace(shop, pinned=pins), iterations=400)
        assert len(again.schedule.merge(pins)) == len(pins)
        assert again.objective < 1.15 * plan.objective


def test_auto_breaks_the_ties_of_a_small_special_case():
    scores = hs.solve(hs.Shop([hs.Stage([5, 1, 1])], due=[9, 1, 2]), objective="makespan").scores
    assert (scores["makespan"], scores["tardiness"], scores["flow_time"]) == (7, 0, 10)


def test_the_report_shows_every_objective_and_starts_near_a_timestamp():
    shop = hs.Shop([hs.Stage([600, 900]), hs.Stage([300, 400])], release=[1.8e9] * 2)
    result = hs.solve(shop, objective=["flow_time", "setup_time"])
    assert "Objectives: flow_time 2,800, setup_time 0." in result.summary()
    assert result.plot().get_xlim() == (1.8e9, pytest.approx(1.8e9 + 1919, abs=1))
