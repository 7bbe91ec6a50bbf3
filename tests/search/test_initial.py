"""Starting from a plan, and staying near it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import plain_shop
import pytest

import hybrid_sched as hs

RANDOM = np.random.default_rng(0)
PROBLEMS = [
    *hs.generate_shops("plant", 3, jobs=30, seed=8),
    *hs.generate_shops("identical", jobs=30),
    hs.AssignmentProblem(RANDOM.random((60, 5))),
    hs.FlowShopProblem(*RANDOM.integers(1, [[20], [99], [600]], (3, 50)), 4),
]


def moved(before, after):
    """The operations that both plans have, at another time or on another machine."""
    both = before.merge(after, on=["job", "stage"])
    same = (both["machine_x"] == both["machine_y"]) & np.isclose(both["start_x"], both["start_y"])
    return int((~same).sum())


def orders(names, times, due, machines=("A", "B")):
    stages = [hs.Stage(times, machines, name="cut"), hs.Stage(times[::-1], 2, name="sew")]
    return hs.Shop(stages, due=due, jobs=names)


@pytest.mark.parametrize("problem", PROBLEMS, ids=repr)
@pytest.mark.parametrize("effort", [{"iterations": 1}, {"time_limit": 0.001}, {"iterations": 40}])
def test_the_answer_is_never_worse_and_moves_only_for_a_gain(problem, effort):
    old = hs.solve(problem, iterations=200)
    new = hs.solve(problem, initial=old, seed=1, **effort)
    assert new.objective <= old.objective * (1 + 1e-12)
    assert new.objective < old.objective * (1 - 1e-12) or not moved(old.schedule, new.schedule)


def test_balance_is_never_worse_either():
    old = hs.solve(PROBLEMS[4], objective="balance", iterations=200)
    new = hs.solve(PROBLEMS[4], objective="balance", initial=old, iterations=1)
    assert new.objective <= old.objective


def test_a_plan_with_slack_is_kept_as_it_is():
    shop = orders(list("pqrstu"), np.arange(1, 7), due=np.full(6, 500))
    plan = hs.solve(shop).schedule.drop(columns="end")
    plan["start"] *= 3
    assert not moved(plan, hs.solve(shop, initial=plan).schedule)


def test_jobs_may_come_and_go_without_moving_the_others():
    times, names = RANDOM.integers(1, 20, 45), [f"J{job}" for job in range(45)]

    def book(jobs):
        stages = [hs.Stage(times[jobs], 2), hs.Stage(times[jobs] + 3, 3)]
        return hs.Shop(stages, due=np.full(len(jobs), 900), jobs=[names[job] for job in jobs])

    old = hs.solve(book(np.arange(40)), iterations=50)
    new = hs.solve(book(np.arange(44, 4, -1)), initial=old, iterations=200)
    assert (new.objective, moved(old.schedule, new.schedule)) == (0, 0)


def test_a_rush_job_moves_only_what_is_in_its_way():
    def book(count):
        due = [10 * job + 30 for job in range(20)] + [5]
        return hs.Shop([hs.Stage(np.full(count, 5), 1)], due=due[:count])

    plan = pd.DataFrame({"job": range(20), "stage": 1, "machine": 0, "start": range(0, 200, 10)})
    new = hs.solve(book(21), initial=plan)
    assert (new.objective, moved(plan, new.schedule)) == (0, 1)


def test_operations_on_a_machine_that_is_gone_find_another():
    times, due = np.arange(1, 13), np.full(12, 500)
    old = hs.solve(orders(None, times, due, ["A", "B", "C"]), iterations=20).schedule
    new = hs.solve(orders(None, times, due, ["C", "A"]), initial=old).schedule
    first = old[old["stage"] == 1]
    assert moved(first[first["machine"] != "B"], new) == 0


def test_a_results_stages_go_by_their_names():
    shop = orders(None, np.arange(1, 13), np.full(12, 500))
    old = hs.solve(shop, iterations=20)
    new = hs.solve(hs.Shop(shop.stages[1:], due=shop.due), initial=old)
    assert np.array_equal(new.start[0], old.start[1])


def test_any_plan_of_another_shop_still_leads_to_the_optimum():
    specs = [
        spec for spec in map(plain_shop.random_spec, range(150)) if plain_shop.all_scores(spec)
    ]
    shops = list(map(plain_shop.as_shop, specs))
    results = hs.solve(shops, objective="flow_time")
    again = hs.solve(shops, objective="flow_time", initial=[None, *results[:-1]])
    assert [each.objective for each in again] == [each.objective for each in results]


def test_a_wrong_initial_plan_is_explained():
    shop = PROBLEMS[0]
    plan = hs.solve(shop, iterations=1).schedule
    with pytest.raises(hs.InputError, match="more than one row in the initial plan"):
        hs.solve(shop, initial=pd.concat([plan, plan[:1]]))
    with pytest.raises(hs.InputError, match="one column named 'start'"):
        hs.solve(shop, initial=plan.drop(columns="start"))
    with pytest.raises(hs.InputError, match="for each of the 2 problems"):
        hs.solve([shop, shop], initial=plan)


@pytest.mark.parametrize("unit", [1, np.pi])
def test_cancelling_the_job_with_the_finest_time_moves_no_other(unit):
    first, second, due = np.random.default_rng(0).integers([[1], [1], [300]], 400, (3, 30)) * unit
    first, due = np.append(0.5 * unit, first[1:]), np.append(0, 50 * due[1:])

    def shop(kept):
        stages = [hs.Stage(first[kept]), hs.Stage(second[kept], machines=3)]
        return hs.Shop(stages, due=due[kept], jobs=np.arange(30)[kept].tolist())

    before = hs.solve(shop(slice(None)), iterations=100)
    after = hs.solve(shop(slice(1, None)), initial=before, iterations=100)
    assert (after.machine == before.machine[:, 1:]).all()
    assert after.start == pytest.approx(before.start[:, 1:], abs=1e-6)


@pytest.mark.parametrize("objective", ["makespan", "balance"])
@pytest.mark.parametrize("seed", range(5))
def test_an_optimal_assignment_with_rounded_times_stays_as_it_is(objective, seed):
    problem = hs.AssignmentProblem(np.random.default_rng(seed).integers(1, 12, (12, 3)) * 2**0.5)
    before = hs.solve(problem, "search", objective=objective)
    after = hs.solve(problem, objective=objective, initial=before)
    assert before.optimal
    assert (after.machine == before.machine).all()
    assert after.start == pytest.approx(before.start, abs=1e-6)


def test_a_renamed_stage_keeps_its_plan_and_a_stage_0_is_refused():
    times = np.random.default_rng(0).integers(1, 20, (2, 12))
    old, new = (
        hs.Shop([hs.Stage(times[0], 2, name="cut"), hs.Stage(times[1], 3, name=name)], [999] * 12)
        for name in ("sew", "sewing")
    )
    before = hs.solve(old, "search", seed=1, objective="flow_time", iterations=20)
    assert hs.solve(new, initial=before).schedule.equals(before.schedule)
    with pytest.raises(hs.InputError, match="numbered from 1"):
        hs.solve(new, initial=before.schedule.eval("stage = stage - 1"))


def test_it_shows_the_way_through_the_pins_of_a_tight_plan():
    for shop in hs.generate_shops("identical", count=3, jobs=30, machines=2, seed=11):
        plan = hs.solve(shop, iterations=100)
        pinned = replace(shop, pinned=plan.schedule.query("stage == 3"))
        assert hs.solve(pinned, initial=plan, iterations=1).objective == plan.objective
