import numpy as np
import pytest

import hybrid_sched as hs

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


def test_it_stops_at_the_bound_and_at_the_time_limit():
    assert hs.solve(hs.AssignmentProblem(np.ones((90, 3))), time_limit=10**6).optimal
    assert not any(hs.solve(problem, time_limit=0.02).optimal for problem in OPEN)
