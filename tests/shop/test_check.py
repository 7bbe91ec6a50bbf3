from math import nan

import numpy as np
import pandas as pd
import pytest

import hybrid_sched as hs

SHOP = hs.Shop(
    [
        hs.Stage([2, 3], ["saw"], "cut", wait=1, setup=[[0, 1], [1, 0]]),
        hs.Stage([4, nan], 2, down=[[(5, 7)], []]),
    ],
    due=[8, 20],
    jobs=["A", "B"],
)
GOOD = [["A", 1, "saw", 0, 2], ["B", 1, "saw", 3, 6], ["A", 2, 0, 3, 9]]


def frame(rows):
    return pd.DataFrame(rows, columns=["job", "stage", "machine", "start", "end"])


def test_a_schedule_is_scored_in_any_order_and_between_ticks():
    rows = [["A", 2, "0", 3.5, 9.5], ["B", "cut", "saw", 3, 6], GOOD[0]]
    result = hs.check(SHOP, frame(rows).rename(columns=str.title))
    assert (result.objective, result.scores["flow_time"], result.optimal) == (1.5, 15.5, False)
    assert hs.check(SHOP, frame(GOOD), objective="setup_time").objective == 1


@pytest.mark.parametrize(
    ("row", "new", "message"),
    [
        (
            1,
            ["B", 1, "saw", 1, 4],
            r"'B' at stage 1 \('cut'\), machine 'saw': it overlaps with job 'A'",
        ),
        (1, ["B", 1, "saw", 2.999, 5.999], "too little time for the setup after job 'A'"),
        (2, ["A", 2, 0, 2, 8], "previous operation and any wait"),
        (2, ["A", 2, 0, 5, 11], "machine is down"),
        (2, ["A", 2, 0, 3, 7], "ends at 9"),
        (0, ["A", 1, "saw", -1, 1], "release"),
        (2, None, "'A' at stage 2: it is missing"),
        (2, ["A", 1, "saw", 9, 11], "more than one row"),
        (2, ["B", 2, 1, 9, 11], "skips this stage"),
        (2, ["A", 2, 2, 3, 9], "Unknown machine 2"),
        (2, ["C", 2, 0, 3, 9], "Unknown job 'C'"),
        (2, ["A", 2, 0, nan, 9], "must be a number"),
    ],
)
def test_a_broken_rule_is_named(row, new, message):
    rows = [*GOOD[:row], *([new] if new else []), *GOOD[row + 1 :]]
    with pytest.raises(hs.InputError, match=message):
        hs.check(SHOP, frame(rows))


def test_a_schedule_that_was_added_up_in_floats_passes():
    times = np.random.default_rng(0).random(200)
    ends = times.cumsum()
    schedule = {"job": range(200), "stage": 1, "machine": 0, "start": ends - times, "end": ends}
    scores = hs.check(hs.Shop([hs.Stage(times)], due=ends), schedule).scores
    assert (scores["makespan"], scores["tardy_jobs"]) == (pytest.approx(ends[-1]), 0)


def test_rounded_times_survive_the_way_through_a_schedule():
    random = np.random.default_rng(0)
    for _ in range(30):
        down = random.random((3, 1)) * 4 + [0, 0.3]
        stages = [hs.Stage(random.random((5, 2)), setup=random.random((5, 5)), down=down)] * 2
        result = hs.solve(
            shop := hs.Shop(stages, random.random(5) * 5, random.random(5)), iterations=9
        )
        assert hs.check(shop, result.schedule).scores == pytest.approx(result.scores)


def test_a_time_that_is_nearly_a_simple_fraction_passes_its_own_check():
    problem = hs.AssignmentProblem([[7 * np.pi]])
    assert hs.check(problem, hs.solve(problem).schedule).objective == pytest.approx(7 * np.pi)
