"""Proved lower bounds, from any prices on the machines.

Let W be the sum over jobs of the least w·time, for prices w ≥ 0. By a makespan T, a machine can do
T − busy of work, or none if it is still busy then. So T is at least the *level* at which that room,
at those prices, adds up to W.

For any w, every assignment has Σ w·load ≥ D = W + Σ w·busy. By Cauchy and Schwarz, `balance` is
therefore at least (D − P̄ Σ w)² / 2|w|² when that difference is positive.

Time is counted from when the first machine is free: give these functions `problem.from_zero`.
"""

import numpy as np

from hybrid_sched.arrays import Floats, blocks, rounded_up
from hybrid_sched.assignment.problem import AssignmentProblem, ends

ROUNDING = 1e-12
"""More than the relative rounding error of the sums here. It is given away, so bounds stay true."""


def priced_work(problem: AssignmentProblem, prices: Floats) -> float:
    """W, less its rounding error."""
    terms = []
    for times in blocks(problem.times):
        allowed = times <= problem.longest_useful
        priced = np.multiply(times, prices, out=np.full_like(times, np.inf), where=allowed)
        terms.append(priced.min(axis=1))
    return _lowered_sum(np.concatenate(terms))


def level(work: float, prices: Floats, busy: Floats) -> float:
    """The earliest time by which the machines have room for that priced work.

    The first k machines to fall free would be done at their priced mean load. Any that are still
    busy then only raise that mean, so the level is the least of these means.
    """
    if work <= 0:
        return 0.0
    if not busy.any():
        return work / float(prices.sum())
    order = busy.argsort()
    with np.errstate(divide="ignore"):
        means = (work + (prices * busy)[order].cumsum()) / prices[order].cumsum()
    return float(means.min())


def priced_bound(problem: AssignmentProblem, objective: str, prices: Floats) -> float:
    work, busy = priced_work(problem, prices), problem.busy_until
    if objective == "makespan":
        return _makespan_bound(problem, work, prices) if prices.min() >= 0 else 0
    excess = work + _lowered_sum(prices * busy) + _lowered_sum(-problem.ideal_load * prices)
    return float(max(excess, 0) ** 2 / (2 * prices @ prices))


def plain_bound(problem: AssignmentProblem, objective: str) -> float:
    """From the mean load, single jobs and whole numbers, with no prices."""
    busy, ideal, machines = problem.busy_until, problem.ideal_load, len(problem.machines)
    alone = problem.least.max()
    if busy.any():
        alone = max(ends(times, busy).min(axis=1).max() for times in blocks(problem.times))
    # Of the k × machines + 1 longest jobs, some machine gets k + 1.
    longest, crowded = np.sort(problem.least)[::-1], 0.0
    for k in range(1, min(4, (len(longest) - 1) // machines) + 1):
        crowded = max(crowded, longest[k * machines - k : k * machines + 1].sum())
    shared = _makespan_bound(problem, float(problem.least.sum()), np.ones(machines))
    makespan = rounded_up(max(alone, crowded, shared), problem.grain)
    if objective == "makespan":
        return float(makespan)
    overload = max(makespan, busy.max()) - ideal * (1 + ROUNDING)
    uneven = 0.0
    if problem.grain:
        # Loads are whole grains, so a share of the machines must end above the ideal, or all may.
        share = round(ideal * machines / problem.grain) % machines / machines
        below = share if problem.identical else min(share, 1 - share)
        uneven = machines * (1 - share) * below * problem.grain**2
    return float(max(max(overload, 0) ** 2, uneven * (1 - ROUNDING)) / 2)


def best_bound(problem: AssignmentProblem, objective: str, *prices: Floats) -> float:
    """The highest bound on `problem.from_zero`, from these prices or none."""
    shifted = problem.from_zero
    priced = (priced_bound(shifted, objective, w) for w in (shifted.speeds, *prices) if w.any())
    return max(plain_bound(shifted, objective), *priced)


def _makespan_bound(problem: AssignmentProblem, work: float, prices: Floats) -> float:
    return rounded_up(level(work, prices, problem.busy_until) * (1 - ROUNDING), problem.grain)


def _lowered_sum(terms: Floats) -> float:
    return float(terms.sum() - ROUNDING * np.abs(terms).sum())
