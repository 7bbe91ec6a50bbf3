"""Proved lower bounds, from any prices on the machines.

For prices w, every assignment has Σ w·load ≥ D = Σ w·busy + the sum over jobs of the least w·time.
With w ≥ 0, the makespan is therefore at least D / Σ w. By Cauchy and Schwarz, for any w,
`balance` is at least (D − P̄ Σ w)² / 2|w|² when that difference is positive.
"""

import math

import numpy as np

from hybrid_sched.arrays import Floats, Integers
from hybrid_sched.assignment.problem import AssignmentProblem
from hybrid_sched.result import Result

ROUNDING = 1e-12
"""More than the relative rounding error of the sums here. It is given away, so bounds stay true."""


def lower_bound(problem: AssignmentProblem, objective: str, *prices: Floats) -> float:
    """The best bound from each of `prices` [machines], two cheap guesses, and single jobs."""
    first, problem = problem.first_free, problem.from_zero
    allowed = problem.usable
    times = np.where(allowed, problem.times, 0)
    total = times.sum(axis=0)
    by_speed = np.divide(allowed.sum(axis=0), total, out=np.zeros_like(total), where=total > 0)
    guesses = [np.ones_like(total), by_speed, *prices]
    guesses = [guess / np.abs(guess).sum() for guess in guesses if guess.any()]

    def priced(weights: Floats) -> float:
        least = (times * weights).min(axis=1, where=allowed, initial=np.inf)
        terms = np.concatenate([least, weights * problem.busy_until])
        return float(terms.sum() - ROUNDING * np.abs(terms).sum())

    makespan = max(
        float(problem.busy_until.max()),
        float((problem.times + problem.busy_until).min(axis=1).max()),
        *(priced(guess) for guess in guesses if guess.min() >= 0),
    )
    if (times == np.rint(times)).all() and not (problem.busy_until % 1).any():
        makespan = float(math.ceil(makespan))
    if objective == "makespan":
        return first + makespan
    ideal, slack = problem.ideal_load, ROUNDING * problem.ideal_load
    excesses = [(priced(w) - ideal * w.sum() - slack) / math.sqrt(w @ w) for w in guesses]
    return float(max(0, makespan - ideal - slack, *excesses) ** 2 / 2)


def checked_result(
    problem: AssignmentProblem, method: str, objective: str, machine: Integers, *prices: Floats
) -> Result:
    """The result of putting each job on its `machine`, with the bound that `prices` give."""
    bound = lower_bound(problem, objective, *prices)
    return Result.of_assignment(problem, method, objective, machine, bound)
