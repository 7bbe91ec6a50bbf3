import os
import signal
import subprocess
import sys

import numpy as np
import pytest

import hybrid_sched as hs
from hybrid_sched.search import race

RANDOM = np.random.default_rng(0)
OPEN = [
    hs.AssignmentProblem(RANDOM.random((200, 12))),
    hs.FlowShopProblem(*RANDOM.uniform(1, [[20], [99], [1500]], (3, 150)), 5, RANDOM.random(150)),
]


@pytest.mark.parametrize("problem", OPEN, ids=repr)
def test_iterations_and_a_seed_decide_the_answer_alone_or_in_a_list(problem):
    first, other = (hs.solve(problem, iterations=150, seed=seed) for seed in (0, 1))
    assert not first.optimal
    assert not first.schedule.equals(other.schedule)
    assert all(r.schedule.equals(first.schedule) for r in hs.solve([problem] * 3, iterations=150))


@pytest.mark.parametrize("problem", OPEN, ids=repr)
def test_ctrl_c_gives_the_best_so_far(problem, monkeypatch):
    in_turns = race._in_turns

    def interrupted(strategies):
        for taken, step in enumerate(in_turns(strategies)):
            if taken == 50:
                os.kill(os.getpid(), signal.SIGINT)
            yield step

    monkeypatch.setattr(race, "_in_turns", interrupted)
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")
    begun, waiting = hs.solve([problem] * 2, time_limit=10**6)
    assert begun.objective < waiting.objective
    assert not begun.optimal


def test_it_stops_at_the_bound_and_at_the_time_limit():
    assert hs.solve(hs.AssignmentProblem(np.ones((90, 3))), time_limit=10**6).optimal
    assert not any(hs.solve(problem, time_limit=0.02).optimal for problem in OPEN)


def test_compiling_is_announced_once_and_then_cached(tmp_path):
    def notices():
        command = [sys.executable, "-c", "import hybrid_sched.flowshop.search.single"]
        settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        done = subprocess.run(command, env=settings, capture_output=True, text=True, check=True)
        return done.stderr.count("Compiling")

    assert [notices(), notices()] == [1, 0]
