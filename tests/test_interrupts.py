"""Ctrl-C, time limits and forks."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path

import numpy as np
import pytest

import hybrid_sched as hs
from hybrid_sched.budget import Budget
from hybrid_sched.threads import ctrl_c_deferred

RANDOM = np.random.default_rng(0)
LOAD = hs.AssignmentProblem(RANDOM.random((200, 12)))
SHOP = hs.FlowShopProblem(*RANDOM.uniform(1, [[20], [99], [1500]], (3, 150)), 5, RANDOM.random(150))


@pytest.fixture(autouse=True)
def listening():
    """A test run that a shell has put in the background would ignore Ctrl-C, and so never end."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def ctrl_c(monkeypatch):
    """It is pressed when a method has looked at its clock a hundred times."""
    looks, spent = count(), Budget.spent.fget

    def looking(budget):
        if next(looks) == 100:
            os.kill(os.getpid(), signal.SIGINT)
        return spent(budget)

    monkeypatch.setattr(Budget, "spent", property(looking))


@pytest.mark.usefixtures("ctrl_c")
@pytest.mark.parametrize(
    ("problem", "method"),
    [(SHOP, "search"), (LOAD, "search"), (LOAD, "hopfield"), (LOAD, "rbf_hopfield")],
    ids=str,
)
def test_ctrl_c_is_raised_with_the_best_so_far(problem, method):
    with pytest.raises(KeyboardInterrupt) as caught:
        hs.solve(problem, method, time_limit=10**6)
    (best,) = caught.value.results
    assert (best.problem, best.method, best.optimal) == (problem, method, False)


@pytest.mark.usefixtures("ctrl_c")
def test_problems_that_were_not_begun_have_no_result(monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")
    with pytest.raises(KeyboardInterrupt) as caught:
        hs.solve([hs.AssignmentProblem([[3]]), LOAD, LOAD], time_limit=10**6)
    done, begun, waiting = caught.value.results
    assert (done.objective, begun.optimal, waiting) == (3, False, None)


@pytest.mark.usefixtures("ctrl_c")
def test_the_command_keeps_the_best_plan_and_says_that_it_was_interrupted(cli):
    rows = [f"J{job}," + ",".join(map(str, times)) for job, times in enumerate(LOAD.times)]
    Path("load.csv").write_text("\n".join(["job," + ",".join("ABCDEFGHIJKL"), *rows]))
    status, _, error = cli("solve", "assignment", "load.csv", "time_limit=1e6", "out=plan.json")
    assert (status, "interrupted" in error) == (130, True)
    assert len(json.loads(Path("plan.json").read_text())["schedule"]) == 200


@pytest.mark.parametrize("method", ["hopfield", "rbf_hopfield"])
def test_a_network_that_is_cut_short_is_near_min_min(method):
    (problem,) = hs.generate_assignments(jobs=3000, machines=100, kind="machine_correlated")
    greedy = hs.solve(problem, "min_min").objective
    assert hs.solve(problem, method, iterations=1).objective < 1.1 * greedy


@pytest.mark.parametrize("speeds", [np.ones(100), np.linspace(1, 3, 100)], ids=["alike", "related"])
@pytest.mark.parametrize("method", ["hopfield", "rbf_hopfield"])
def test_a_network_with_no_time_still_spreads_the_jobs(method, speeds):
    problem = hs.AssignmentProblem(np.outer(RANDOM.integers(1, 100, 3000), speeds))
    greedy = hs.solve(problem, "min_min").objective
    assert hs.solve(problem, method, time_limit=0.001).objective < 1.2 * greedy


def test_ctrl_c_waits_for_a_block_that_would_swallow_it():
    def swallowing():
        with ctrl_c_deferred(), suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        swallowing()


FORKS = """
import multiprocessing, torch, hybrid_sched as hs
torch.set_num_threads(2)
shops = hs.generate(replicates=4)

def work(_):
    return int(hs.label(shops).sum()), sum(r.objective for r in hs.solve(shops, "selector"))

here = work(0)
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.map_async(work, [0]).get(timeout=100) == [here]
loader = torch.utils.data.DataLoader(
    [0], num_workers=1, collate_fn=work, timeout=100, multiprocessing_context="fork"
)
assert list(loader) == [here]
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_forked_workers_give_the_same_answers():
    subprocess.run([sys.executable, "-c", FORKS], check=True)
