import csv

import brute
import numpy as np
import pytest

import hybrid_sched as hs
from hybrid_sched.assignment.generator import KINDS
from hybrid_sched.assignment.sources import table1
from hybrid_sched.search.parallel import exact


def known(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.fixture(scope="module", params=["makespan", "balance"])
def solved_by_force(request):
    problems = [brute.awkward_assignment(seed) for seed in range(300)]
    problems += [p for kind in KINDS for p in hs.generate_assignments(5, 8, 3, kind)]
    problems += hs.generate_assignments(10, 8, 3, "job_correlated", noise=0)
    return request.param, problems, [brute.best_assignment(p, request.param) for p in problems]


@pytest.mark.parametrize("iterations", [1, 500])
def test_bound_and_objective_enclose_the_optimum(solved_by_force, iterations):
    objective, problems, optima = solved_by_force
    results = hs.solve(problems, objective=objective, iterations=iterations)
    for result, best in zip(results, optima, strict=True):
        assert result.objective == pytest.approx(
            brute.cost(result.problem, result.machine[0], objective)
        )
        assert result.bound - 1e-9 <= best <= result.objective + 1e-9
        assert not result.optimal or result.objective == pytest.approx(best)
        assert result.optimal or iterations == 1


def test_the_local_search_and_its_bounds_hold_without_branch_and_bound(
    solved_by_force, monkeypatch
):
    objective, problems, optima = solved_by_force
    monkeypatch.setattr(exact, "MAX_JOBS", 0)
    results = hs.solve(problems, objective=objective, iterations=200)
    assert all(result.bound - 1e-9 <= best for result, best in zip(results, optima, strict=True))
    assert np.isclose([result.objective for result in results], optima).mean() > 0.98


def test_both_optima_of_table_1_are_proved():
    assert str(hs.solve(table1(), iterations=999)) == "search: objective 65, optimal"
    assert hs.solve(table1(), objective="balance", iterations=999).bound == 17.5


def test_braun_ends_near_the_published_lp_bound(shared_data):
    rows = known(shared_data / "braun/best_known.csv")
    problems = [
        hs.AssignmentProblem.read(shared_data / "braun" / r["instance"], "braun") for r in rows
    ]
    found = [result.objective for result in hs.solve(problems, iterations=500)]
    assert 1 < np.mean(np.divide(found, [float(row["lp_bound"]) for row in rows])) < 1.003


@pytest.mark.parametrize(("folder", "format"), [("fanjul", "fanjul"), ("identical", "pcmax")])
def test_published_optima_lie_between_bound_and_objective(shared_data, folder, format):
    rows = known(shared_data / folder / "optima.csv")
    paths = [(shared_data / folder / row["instance"]).with_suffix(".txt") for row in rows]
    results = hs.solve([hs.AssignmentProblem.read(path, format) for path in paths], iterations=800)
    optima = [float(row["optimum"]) for row in rows]
    assert all(r.bound <= best <= r.objective for r, best in zip(results, optima, strict=True))
    assert sum(r.objective == best for r, best in zip(results, optima, strict=True)) >= 15
