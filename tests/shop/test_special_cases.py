"""The two papers' problems as shops, and shops that are one of them."""

import brute
import numpy as np
import pytest

import hybrid_sched as hs


@pytest.fixture
def no_general_engine(monkeypatch):
    monkeypatch.delattr("hybrid_sched.search.general.GeneralSearch")


def small_flow_shops():
    return [shop for shop in map(brute.awkward_shop, range(200)) if len(shop) <= 4]


@pytest.mark.usefixtures("no_general_engine")
def test_a_shop_that_is_a_special_case_goes_to_its_engine():
    for problem in small_flow_shops():
        result = hs.solve(problem.as_shop(), "search", objective="tardy_jobs", iterations=999)
        assert result.objective == result.bound == pytest.approx(brute.least_tardy_weight(problem))
    for problem in map(brute.awkward_assignment, range(100)):
        result = hs.solve(problem.as_shop(), "search", iterations=999)
        best = brute.best_assignment(problem, "makespan")
        assert result.objective == result.bound == pytest.approx(best)
        assert result.problem is problem.as_shop()


def test_an_old_problem_with_other_objectives_goes_to_the_general_engine():
    for problem in small_flow_shops():
        result = hs.solve(problem, objective=["tardy_jobs", "makespan"], iterations=999)
        assert result.objective == pytest.approx(brute.least_tardy_weight(problem))
        assert (result.problem, result.optimal) == (problem, True)
    shortest_first = hs.solve(hs.AssignmentProblem([[3], [1], [2]]), objective="flow_time")
    assert (shortest_first.objective, shortest_first.optimal) == (1 + 3 + 6, True)


@pytest.mark.parametrize("method", ["search", "policy", "all-edd-list"])
def test_in_solve_an_operation_of_length_0_waits_for_no_machine(method):
    shop = hs.FlowShopProblem([1, 1, 0], [10, 0, 0], [11, 11.5, 12], machines=1)
    result = hs.solve(shop, method)
    assert result.objective == 0
    assert result.end[1, 1] <= 2
    assert result.end[1, 2] == 0


def test_labels_keep_the_papers_counts():
    shop = hs.FlowShopProblem([1, 1], [10, 0], [10.5, 10.75], machines=1)
    assert hs.label([shop], ["all-edd-list"]).item() == 2
    assert hs.solve(shop, "all-edd-list").objective == 1


def test_a_special_case_has_its_methods_and_every_score():
    (flow_shop, *_), (load,) = hs.generate(1, jobs=20), hs.generate_assignments()
    for problem, method in [(flow_shop, "all-emdd-makespan"), (load, "min_min")]:
        own, as_shop = hs.solve(problem, method), hs.solve(problem.as_shop(), method)
        assert own.schedule.equals(as_shop.schedule)
        assert as_shop.scores == hs.check(problem, own.schedule).scores
        assert as_shop.scores.items() <= own.scores.items()
    late = hs.solve(flow_shop, "all-emdd-makespan", objective="tardiness")
    assert late.objective == np.maximum(late.end[1] - flow_shop.due, 0).sum()
    assert not late.optimal
