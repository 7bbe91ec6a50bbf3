"""The makespan is the last job's end: a busy machine that gets no job does not count."""

import json
from pathlib import Path

import numpy as np
import pytest

import hybrid_sched as hs
from hybrid_sched.assignment.generator import KINDS

MACHINING = Path(__file__).parents[2] / "datasets" / "machining.csv"


def test_the_example_plant_with_its_lathe_busy(cli):
    words = "solve", "assignment", MACHINING, "busy_until.Lathe=40", "iterations=2000"
    found = json.loads(cli(*words, "--json")[1])
    assert (found["objective"], found["bound"]) == (20, 20)
    assert "done after 20 hours" in cli(*words)[1]


@pytest.mark.parametrize("method", ["search", "hopfield", "rbf_hopfield", "min_min", "sufferage"])
@pytest.mark.parametrize("kind", KINDS)
def test_machines_that_are_busy_too_long_might_as_well_not_be_there(kind, method):
    (problem,) = hs.generate_assignments(jobs=60, machines=7, kind=kind, seed=3)
    rest = hs.solve(hs.AssignmentProblem(problem.times[:, 2:]), method, iterations=300)
    busy = np.array([1.2 * rest.objective // 1, 1e9, 0, 0, 0, 0, 0])
    result = hs.solve(hs.AssignmentProblem(problem.times, busy), method, iterations=300)
    assert result.objective == result.end.max() == pytest.approx(rest.objective, rel=0.04)
    if method not in ("min_min", "sufferage"):  # whose prices are only a guess
        assert result.bound == pytest.approx(rest.bound, rel=0.005)


def test_balance_keeps_the_busy_machines_load():
    problem = hs.AssignmentProblem([[2, 2]], busy_until=[0, 10])
    assert hs.solve(problem).objective == 2
    assert hs.solve(problem, objective="balance").objective == (4**2 + 4**2) / 2
