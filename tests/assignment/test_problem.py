import csv
from dataclasses import replace

import brute
import numpy as np
import pandas as pd
import pytest

import hybrid_sched as hs
from hybrid_sched.assignment.heuristics import min_min, sufferage
from hybrid_sched.assignment.sources import table1
from hybrid_sched.papers import printed

FILES = {
    "braun": "2 2 0\n1.5\n0\n3\n4\n",
    "fanjul": "2 2 1\n2\n\t0\t1.5\t1\t0\n\t1\t4\t0\t3\n",
}


def test_table_1_gives_the_papers_figures():
    problem = table1()
    machine = printed("cui_shin_1")["assigned"].to_numpy() - 1
    assert problem.loads(machine).tolist() == [51, 61, 66]
    assert problem.ideal_load == pytest.approx(59.333, abs=1e-3)
    assert problem.cost(machine, "balance") == pytest.approx(58.333, abs=1e-3)


def test_a_dataframe_brings_its_names():
    problem = hs.AssignmentProblem(pd.DataFrame([[1, 2]], index=["007"], columns=["saw", "mill"]))
    assert (problem.jobs, problem.machines) == (("007",), ("saw", "mill"))
    for busy in ({"mill": 9}, pd.Series({"mill": 9, "saw": 0})):
        assert replace(problem, busy_until=busy).busy_until.tolist() == [0, 9]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[1, 2], [np.inf, np.inf]], None, ["A", "B"]), "Job 'B' is not allowed on any machine"),
        (([[1, -2]], None, ["A"], ["saw", "mill"]), "Job 'A' has the time -2 on machine 'mill'"),
        (([[1, 2], [np.nan, 1]],), "Job 1 has the time nan"),
        (([[-np.inf, 2]],), "Job 0"),
        (([[1, 2]], [0, -1]), "Machine 1 has busy_until"),
        (([[1, 2]], {"saw": 1}), "Unknown machine in busy_until 'saw'"),
        ((pd.DataFrame({"job": ["001"], "saw": [5]}),), "holds text"),
        (([[1, 2]], [0]), "1 values for 2 machines"),
        (([[1, 2], [1]],), "table of numbers"),
        (([1, 2],), "table of numbers"),
        (([[]],), "at least one"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(hs.InputError, match=message):
        hs.AssignmentProblem(*arguments)


@pytest.mark.parametrize("format", FILES)
@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", " \r\n\r\n")])
def test_the_formats(format, save, tmp_path):
    (tmp_path / "f").write_bytes(save(FILES[format]).encode())
    assert hs.AssignmentProblem.read(tmp_path / "f", format).times.tolist() == [[1.5, 0], [3, 4]]


@pytest.mark.parametrize(
    ("format", "text", "message"),
    [
        ("braun", "2 2 0 1 2 3", "calls for 4"),
        ("braun", "1 2 0 1 two", "two"),
        ("braun", "1 2 0 1 -2", "Job 0"),
        ("braun", "", "must begin"),
        ("braun", "1000000 1000000 0 1", "limit"),
        ("braun", FILES["fanjul"], "not in the braun format"),
        ("fanjul", "1 2 1 2 0 5 0 6", "each of the machines once"),
        ("pcmax", "p p_cmax 2 2 5 6", "end with 0"),
        ("orlib", "", "Choose from"),
    ],
)
def test_a_bad_file_is_explained(format, text, message, tmp_path):
    (tmp_path / "f").write_text(text)
    with pytest.raises(hs.InputError, match=message):
        hs.AssignmentProblem.read(tmp_path / "f", format)


def known(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_min_min_matches_the_published_values(shared_data):
    for row in known(shared_data / "braun/best_known.csv"):
        problem = hs.AssignmentProblem.read(shared_data / "braun" / row["instance"], "braun")
        assert hs.solve(problem, "min_min").objective == pytest.approx(float(row["min_min"]))


@pytest.mark.parametrize(("folder", "format"), [("fanjul", "fanjul"), ("identical", "pcmax")])
def test_published_optima_lie_between_bound_and_objective(shared_data, folder, format):
    for row in known(shared_data / folder / "optima.csv")[:12]:
        path = (shared_data / folder / row["instance"]).with_suffix(".txt")
        problem = hs.AssignmentProblem.read(path, format)
        result = hs.solve(problem, "hopfield", iterations=20)
        assert problem.times.shape == (int(row["n"]), int(row["m"]))
        assert 0.6 * int(row["optimum"]) < result.bound <= int(row["optimum"]) <= result.objective


@pytest.mark.parametrize(
    ("heuristic", "urgency"),
    [(min_min, lambda ends: ends[0]), (sufferage, lambda ends: ends[0] - ends[1])],
)
def test_the_greedy_heuristics_equal_their_definitions(heuristic, urgency):
    problems = [brute.awkward_assignment(seed) for seed in range(0, 200, 2)]
    for problem in problems + hs.generate_assignments(5, 40, 6, "related"):
        loads, placed = problem.busy_until.copy(), {}
        while waiting := [job for job in range(len(problem)) if job not in placed]:
            ends = np.where(problem.times > 0, problem.times + loads, 0)
            job = min(waiting, key=lambda job, ends=ends: urgency([*sorted(ends[job]), np.inf]))
            placed[job] = ends[job].argmin()
            loads[placed[job]] += problem.times[job, placed[job]]
        assert heuristic(problem).tolist() == [placed[job] for job in range(len(problem))]


@pytest.mark.parametrize(
    ("kind", "correlated", "slowest"),
    [("uniform", 0, 1), ("job_correlated", 1, 1), ("machine_correlated", 0, 3), ("related", 1, 3)],
)
def test_the_generator_has_the_stated_structure(kind, correlated, slowest):
    times, again, other = (
        hs.generate_assignments(jobs=4000, kind=kind, seed=seed)[0].times for seed in (0, 0, 1)
    )
    assert np.corrcoef(times.T)[0, -1] == pytest.approx(correlated, abs=0.08)
    assert times[:, -1].mean() / times[:, 0].mean() == pytest.approx(slowest, rel=0.05)
    assert (times == again).all()
    assert (times != other).any()


def test_a_billion_pairs_are_refused_before_they_are_copied():
    for times in (np.broadcast_to(1.0, (10**6, 1000)), [[1.0] * 1000] * 10**6):
        with pytest.raises(hs.InputError, match="limit of 50,000,000 pairs"):
            hs.AssignmentProblem(times)
    with pytest.raises(hs.InputError, match="limit of 50,000,000"):
        hs.FlowShopProblem(*[np.broadcast_to(1.0, 10**9)] * 3, machines=1)
