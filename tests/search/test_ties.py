"""`auto` breaks the ties of the two special cases, and `search` leaves them."""

from dataclasses import replace

import brute
import numpy as np
import plain_shop
import pytest

import hybrid_sched as hs


def best_by(levels, stages, due=None):
    spec = {"stages": stages, "due": due, "release": None, "weight": None, "family": None}
    every = plain_shop.all_scores(spec | {"pinned": []})
    return min([scores[name] for name in levels] for scores in every)


def stage(times, machines):
    return {"times": times.tolist(), "machines": machines, "pause": True}


@pytest.mark.parametrize("seed", range(10))
def test_a_flow_shop_has_the_least_tardiness_for_its_late_jobs(seed):
    first, second, due = np.random.default_rng(seed).integers(1, [[6], [12], [16]], (3, 4))
    levels = "tardy_jobs", "tardiness", "makespan", "flow_time"
    result = hs.solve(hs.FlowShopProblem(first, second, due, machines=2))
    expected = best_by(levels, [stage(first, 1), stage(second, 2)], due.tolist())
    assert [result.scores[name] for name in levels] == expected
    assert result.optimal


@pytest.mark.parametrize("seed", range(10))
def test_an_assignment_has_the_least_flow_time_for_its_makespan(seed):
    times = np.random.default_rng(seed).integers(1, 6, (5, 3))
    result = hs.solve(hs.AssignmentProblem(times))
    expected = best_by(("makespan", "flow_time"), [stage(times, 3)])
    assert [result.objective, result.scores["flow_time"]] == expected
    assert result.optimal
    assert "balance" in result.scores


def test_an_overdue_order_does_not_wait_behind_those_that_are_due_much_later():
    work, due = np.full(60, 8), np.arange(1000, 1060)
    work[30], due[30] = 2, -24
    problem = hs.FlowShopProblem(work, work, due, machines=2)
    tied, untied = hs.solve(problem), hs.solve(problem, "search")
    assert tied.objective == untied.objective == 1
    assert (tied.start[0, 30], untied.start[0, 30]) == (0, 59 * 8)


def test_a_thousand_overdue_orders_use_the_slack_of_the_others():
    work, due = np.full(5000, 10), np.full(5000, 10**6)
    due[::5] = -1
    result = hs.solve(hs.FlowShopProblem(work, work, due, machines=2), iterations=200)
    assert result.objective == 1000
    assert result.start[0, ::5].max() == 999 * 10


def test_a_second_objective_takes_nothing_from_the_first():
    (problem,) = hs.generate(1, jobs=1000, machines=3, classes="dominant", due_from=0.2, due_to=0.6)
    alone = hs.solve(problem, "search", iterations=100)
    for each in (problem, problem.as_shop()):
        both = hs.solve(each, "search", objective=["tardy_jobs", "flow_time"], iterations=300)
        assert both.objectives == ("tardy_jobs", "flow_time")
        assert both.bound <= both.objective <= alone.objective
        assert both.scores["flow_time"] < alone.scores["flow_time"]


def test_ties_never_cost_the_first_objective_or_its_proof():
    shops = hs.generate(1, seed=5, jobs=[30])[::6]
    shops += [
        replace(shops[0], weight=np.linspace(0.1, 3, 30)),
        *map(brute.awkward_shop, range(60)),
    ]
    tied, untied = (hs.solve(shops, method, iterations=200) for method in ("auto", "search"))
    for one, other in zip(tied, untied, strict=True):
        if other.optimal:
            assert one.objective == one.bound == pytest.approx(other.objective)
            assert one.scores["tardiness"] <= other.scores["tardiness"] * (1 + 1e-9)


@pytest.mark.parametrize("objective", ["makespan", "balance"])
def test_each_machine_of_a_large_assignment_runs_its_shortest_jobs_first(objective):
    problem = hs.AssignmentProblem(np.random.default_rng(0).random((300, 7)))
    schedule = hs.solve(problem, objective=objective, iterations=30).schedule
    lengths = (schedule["end"] - schedule["start"]).groupby(schedule["machine"])
    assert lengths.diff().min() > 0


def test_an_assignment_keeps_its_proof_beside_a_second_objective():
    problem = hs.AssignmentProblem(np.random.default_rng(0).integers(1, 100, (300, 20)))
    lists = ["makespan"], ["makespan", "flow_time"]
    alone, both = (hs.solve(problem, "search", objective=each) for each in lists)
    assert both.objective == both.bound == alone.objective
    assert both.scores["flow_time"] < alone.scores["flow_time"]
