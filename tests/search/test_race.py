import io
import sys
import time

import numpy as np
import pytest

import hybrid_sched as hs
from hybrid_sched.search import progress

RANDOM = np.random.default_rng(0)
OPEN = [
    hs.AssignmentProblem(RANDOM.random((200, 12))),
    hs.FlowShopProblem(*RANDOM.uniform(1, [[20], [99], [1500]], (3, 150)), 5, RANDOM.random(150)),
    *hs.generate_shops("plant", jobs=60, seed=5),
    *hs.generate_shops("identical", jobs=40, stages=8),
]


@pytest.mark.parametrize("problem", OPEN, ids=repr)
def test_iterations_and_a_seed_decide_the_answer_alone_or_in_a_list(problem):
    first, other = (hs.solve(problem, iterations=150, seed=seed) for seed in (0, 1))
    assert not first.optimal
    assert not first.schedule.equals(other.schedule)
    assert all(r.schedule.equals(first.schedule) for r in hs.solve([problem] * 3, iterations=150))


def test_it_stops_at_the_bound_and_at_the_time_limit():
    assert hs.solve(hs.AssignmentProblem(np.ones((90, 3))), time_limit=10**6).optimal
    assert not any(hs.solve(problem, time_limit=0.02).optimal for problem in OPEN)


@pytest.mark.parametrize("problem", OPEN, ids=repr)
def test_the_default_depends_neither_on_the_cores_nor_on_the_clock(problem, monkeypatch):
    monkeypatch.setattr("hybrid_sched.methods.SEARCH_STEPS", 200)
    first, clock = hs.solve(problem), time.perf_counter
    monkeypatch.setattr(time, "perf_counter", lambda: 1000 * clock())
    for cores in ("1", "3", "16"):
        monkeypatch.setenv("NUMBA_NUM_THREADS", cores)
        again = hs.solve(problem)
        assert again.schedule.equals(first.schedule)
        assert again.bound == first.bound


@pytest.mark.parametrize("problem", OPEN, ids=repr)
def test_the_history_closes_in_on_the_result(problem):
    result = hs.solve(problem, iterations=100)
    changes = result.history.diff()[1:]
    assert len(changes) > 0
    assert changes["seconds"].min() >= 0
    assert changes["objective"].max() < 1e-9
    assert changes["bound"].min() > -1e-9
    assert result.history.iloc[-1].tolist()[1:] == [result.objective, result.bound]


def test_other_methods_have_no_history():
    history = hs.solve(OPEN[0], "min_min").history
    assert (list(history.columns), len(history)) == (["seconds", "objective", "bound"], 0)


@pytest.mark.parametrize("terminal", [True, False])
def test_only_a_terminal_gets_a_progress_line(terminal, monkeypatch):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    hs.solve(OPEN[2], iterations=1)  # so that no notice of compiling is among it
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    result = hs.solve(OPEN[2], time_limit=0.5)
    assert (f"bound {result.bound:,.10g}" in stream.getvalue()) == terminal
    assert bool(stream.getvalue()) == terminal
