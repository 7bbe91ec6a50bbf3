import csv
from dataclasses import replace

import brute
import numpy as np
import pytest
import reference
import torch
from matplotlib.figure import Figure

import hybrid_sched as hs
from hybrid_sched.assignment.results import checked_result
from hybrid_sched.assignment.sources import table1
from hybrid_sched.budget import Budget
from hybrid_sched.flowshop.results import flow_shop_results
from hybrid_sched.shop.result import ScheduleError

SHOP = hs.FlowShopProblem([4, 2, 0.5], [9, 5, 1], [15, 8, 1], 2, jobs=["A", "$x^2_$", "C"])
LOAD = hs.AssignmentProblem([[3, np.inf], [1, 2]], [0, 0.5], ["A", "B"], ["saw", "mill"])


def mean_objective(problems, method, **settings):
    return np.mean([result.objective for result in hs.solve(problems, method, **settings)])


@pytest.mark.parametrize("objective", ["makespan", "balance"])
@pytest.mark.parametrize("method", ["min_min", "sufferage", "hopfield", "rbf_hopfield"])
def test_assignments_against_brute_force(method, objective, device):
    problems = [brute.awkward_assignment(seed) for seed in range(60)]
    results = hs.solve(problems, method, objective=objective, iterations=25, device=device)
    for problem, result in zip(problems, results, strict=True):
        machines = result.schedule.sort_values("job")["machine"]
        best = brute.best_assignment(problem, objective)
        assert result.objective == pytest.approx(brute.cost(problem, machines, objective))
        assert result.bound - 1e-9 <= best <= result.objective + 1e-9
        assert not result.optimal or result.objective == pytest.approx(best)
    assert sum(result.optimal for result in results) >= 10


@pytest.mark.parametrize("method", ["selector", "all-edd-list", "N'D'M"])
def test_flow_shops_against_brute_force(method):
    random = np.random.default_rng(0)
    shops = [
        hs.FlowShopProblem(*random.integers(0, [[9], [15], [30]], (3, jobs)), jobs % 3 + 1)
        for jobs in random.integers(1, 7, 40)
    ]
    for shop, result in zip(shops, hs.solve(shops, method), strict=True):
        assert result.bound <= brute.least_tardy_weight(shop) <= result.objective
        assert result.objective <= reference.tardy(shop, result.method)


def test_a_selector_of_your_own_is_used(table):
    model, shops = hs.create_model("one_tier_selector").fit_table(table, 1), hs.generate(1, jobs=10)
    assert [each.method for each in hs.solve(shops, "selector", model=model)] == model.select(shops)


def test_schedules_are_in_the_users_names_and_units():
    result = hs.solve(SHOP, "all-edd-skip")
    assert (result.objective, result.bound, result.optimal) == (1, 1, True)
    assert list(result.schedule) == ["job", "stage", "machine", "start", "end"]
    assert result.schedule.to_numpy().tolist() == [
        ["$x^2_$", 1, 0, 0, 2],
        ["A", 1, 0, 2, 6],
        ["C", 1, 0, 6, 6.5],
        ["$x^2_$", 2, 0, 2, 7],
        ["C", 2, 0, 7, 8],
        ["A", 2, 1, 6, 15],
    ]
    rows = hs.solve(LOAD).schedule.to_numpy().tolist()
    assert rows == [["A", 1, "saw", 0, 3], ["B", 1, "mill", 0.5, 2.5]]


def test_the_chart_has_a_bar_an_operation_and_marks_the_tardy(tmp_path):
    axes = Figure().subplots()
    assert hs.solve(SHOP, "all-edd-skip").plot(axes) is axes
    axes.figure.savefig(tmp_path / "plan.png")
    colours = [tuple(colour) for colour in axes.collections[0].get_facecolor()]
    assert [colour != colours[0] for colour in colours] == [0, 0, 1, 0, 1, 0]
    assert "$x^2_$" in [text.get_text() for text in axes.texts]


@pytest.mark.parametrize(
    ("machine", "start", "bound", "fault"),
    [
        ([0, 0], [[0, 1], [1, 2]], 0, "overlap"),
        ([0, 1], [[0, 0], [1, 2]], 0, "overlap"),
        ([0, 1], [[0, 1], [1, 1]], 0, "before its previous operation"),
        ([0, 1], [[-1, 1], [1, 2]], 0, "release"),
        ([0, 2], [[0, 1], [1, 2]], 0, "machine is unknown"),
        ([0, 1], [[0, 1], [1, 2]], 1, "bound"),
    ],
)
def test_the_checker_catches_each_fault(machine, start, bound, fault):
    shop = hs.FlowShopProblem([1, 1], [2, 2], [9, 9], machines=2)
    with pytest.raises(ScheduleError, match=fault):
        flow_shop_results([shop], ["test"], np.array(machine), np.array(start), [bound])


def test_the_checker_catches_a_forbidden_pair():
    with pytest.raises(ScheduleError, match="cannot do it"):
        checked_result(LOAD, "test", "makespan", np.array([1, 1]), 0)


def test_the_cascade_finds_the_optimum_of_table_1():
    found = [hs.solve(table1(), "rbf_hopfield", objective="balance", seed=s) for s in range(10)]
    assert [result.objective for result in found].count(17.5) >= 9


def test_both_networks_are_far_ahead_of_min_min_and_of_no_training():
    problems = hs.generate_assignments(4, kind="machine_correlated", seed=8)
    greedy = mean_objective(problems, "min_min")
    for method in ("rbf_hopfield", "hopfield"):
        trained = mean_objective(problems, method)
        assert trained < 0.9 * greedy
        assert trained < 0.97 * mean_objective(problems, method, iterations=1)


def test_hopfield_and_its_bound_are_near_the_published_lp_bound(shared_data):
    rows = list(csv.DictReader((shared_data / "braun/best_known.csv").read_text().splitlines()))
    problems = [
        hs.AssignmentProblem.read(shared_data / "braun" / r["instance"], "braun") for r in rows
    ]
    results, lp = (
        hs.solve(problems, "hopfield", iterations=3000),
        [float(r["lp_bound"]) for r in rows],
    )
    assert [result.bound for result in results] == pytest.approx(lp, rel=1e-4)
    assert np.mean(np.divide([result.objective for result in results], lp)) < 1.007


@pytest.mark.parametrize("objective", ["makespan", "balance"])
@pytest.mark.parametrize("method", ["auto", "hopfield", "rbf_hopfield"])
def test_timestamps_and_huge_stand_in_times_change_nothing(method, objective):
    (problem,) = hs.generate_assignments(kind="related")
    barred = np.eye(5, dtype=bool)[np.arange(50) % 5]
    plain, awkward = (
        hs.solve(
            hs.AssignmentProblem(
                np.where(barred, never, problem.times), [now, now + 7, now, now, now]
            ),
            method,
            objective=objective,
            iterations=200 if method == "auto" else 50,
        )
        for never, now in [(np.inf, 0), (1e9, 1.7e12)]
    )
    shift = 1.7e12 * (objective == "makespan")
    assert (awkward.objective, awkward.bound) == (plain.objective + shift, plain.bound + shift)


def test_a_timestamp_does_not_hide_a_gap():
    problem = hs.AssignmentProblem([[0.3, 0.3], [0.3, 0.3], [0.6, 0.6]], [1.7e12] * 2)
    assert not hs.solve(problem, "min_min").optimal
    assert hs.solve(problem, "rbf_hopfield", iterations=20).optimal


def test_hopfield_spreads_jobs_over_identical_machines():
    (problem,) = hs.generate_assignments(jobs=300, kind="job_correlated", noise=0)
    result = hs.solve(problem, "hopfield")
    assert result.objective < 1.01 * result.bound


@pytest.mark.parametrize("method", ["hopfield", "rbf_hopfield"])
def test_the_seed_decides_the_answer_and_the_callers_state_is_kept(method):
    (problem,), state = hs.generate_assignments(kind="job_correlated"), torch.get_rng_state()
    with torch.no_grad():
        first, again, other = (hs.solve(problem, method, iterations=30, seed=s) for s in (0, 0, 1))
    assert first.machine.tolist() == again.machine.tolist() != other.machine.tolist()
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize("method", ["hopfield", "rbf_hopfield"])
def test_even_the_shortest_time_limit_gives_schedules(method):
    results = hs.solve([LOAD, LOAD], method, time_limit=0.001)
    assert [result.bound for result in results] == [3, 3]


def test_a_budget_follows_its_steps_or_its_clock(monkeypatch):
    assert list(Budget(steps=4).progress()) == [0, 0.25, 0.5, 0.75]
    clock = iter([2, 2, 4, 6, 9])
    monkeypatch.setattr("time.perf_counter", lambda: next(clock))
    # After the step that ends at 9, another as long would overrun.
    assert list(Budget(seconds=10, start=0).progress()) == pytest.approx([0, 0.25, 0.5])


@pytest.mark.parametrize(
    ("problem", "settings", "message"),
    [
        (LOAD, {"method": "minmin"}, "Did you mean 'min_min'"),
        (LOAD, {"method": "all-edd-skip"}, "Unknown method"),
        (LOAD, {"objective": "speed"}, "makespan, .*, balance"),
        (LOAD, {"method": "hopfield", "restart": 2}, "Did you mean 'restarts'"),
        (LOAD, {"time_limit": 0}, "time_limit"),
        (LOAD, {"device": "cuda:99"}, "device=cpu"),
        (LOAD, {"method": "rbf_hopfield", "preference": [[2, 0], [0, 0]]}, "from 0 to 1"),
        (hs.AssignmentProblem(np.ones((2, 200))), {"method": "rbf_hopfield"}, "Use hopfield"),
        (replace(SHOP, weight=[1, 2, 3]), {"method": "selector"}, "auto and search"),
        (SHOP, {"method": "selector", "model": "mine"}, "must be a selector"),
        ([SHOP, LOAD], {}, "AssignmentProblem and FlowShopProblem"),
        (None, {}, "NoneType"),
    ],
)
def test_bad_requests_are_explained(problem, settings, message):
    with pytest.raises(hs.InputError, match=message):
        hs.solve(problem, **settings)
