"""Proved lower bounds, from any prices on the machines.

For prices w, every assignment has Σ w·load ≥ D = Σ w·busy + the sum over jobs of the least w·time.
With w ≥ 0, the makespan is therefore at least D / Σ w. By Cauchy and Schwarz, for any w,
`balance` is at least (D − P̄ Σ w)² / 2|w|² when that difference is positive.

Time is counted from when the first machine is free: give these functions `problem.from_zero`.
"""

import numpy as np

from hybrid_sched.arrays import Floats, Integers, blocks, rounded_up
from hybrid_sched.assignment.problem import AssignmentProblem
from hybrid_sched.result import Result

ROUNDING = 1e-12
"""More than the relative rounding error of the sums here. It is given away, so bounds stay true."""


def speeds(problem: AssignmentProblem) -> Floats:
    """A cheap guess at the prices: each machine's speed, on a sample of the jobs."""
    sample = problem.times[:: 1 + problem.times.size // 2**18]
    allowed = sample <= problem.longest_useful
    typical = problem.least.mean() or 1
    speed: Floats = (allowed.sum(axis=0) + 1) / (sample.sum(axis=0, where=allowed) + typical)
    return speed / float(speed.sum())


def priced_work(problem: AssignmentProblem, prices: Floats) -> float:
    """D, less its rounding error."""
    terms = [prices * problem.busy_until]
    for times in blocks(problem.times):
        allowed = times <= problem.longest_useful
        priced = np.multiply(times, prices, out=np.full_like(times, np.inf), where=allowed)
        terms.append(priced.min(axis=1))
    joined = np.concatenate(terms)
    return float(joined.sum() - ROUNDING * np.abs(joined).sum())


def priced_bound(problem: AssignmentProblem, objective: str, prices: Floats) -> float:
    work, total = priced_work(problem, prices), float(prices.sum())
    if objective == "makespan":
        return rounded_up(work / total, problem.grain) if prices.min() >= 0 else 0
    excess = work - problem.ideal_load * (total + ROUNDING * np.abs(prices).sum())
    return float(max(excess, 0) ** 2 / (2 * prices @ prices))


def plain_bound(problem: AssignmentProblem, objective: str) -> float:
    """From the mean load, single jobs and whole numbers, with no prices."""
    busy, ideal, machines = problem.busy_until, problem.ideal_load, len(problem.machines)
    alone = problem.least.max()
    if busy.any():
        alone = max((times + busy).min(axis=1).max() for times in blocks(problem.times))
    # Of the k × machines + 1 longest jobs, some machine gets k + 1.
    longest, crowded = np.sort(problem.least)[::-1], 0.0
    for k in range(1, min(4, (len(longest) - 1) // machines) + 1):
        crowded = max(crowded, longest[k * machines - k : k * machines + 1].sum())
    makespan = rounded_up(max(busy.max(), alone, crowded, ideal * (1 - ROUNDING)), problem.grain)
    if objective == "makespan":
        return float(makespan)
    uneven = 0.0
    if problem.grain:
        # Loads are whole grains, so a share of the machines must end above the ideal, or all may.
        share = round(ideal * machines / problem.grain) % machines / machines
        below = share if problem.identical else min(share, 1 - share)
        uneven = machines * (1 - share) * below * problem.grain**2
    return float(max(max(makespan - ideal * (1 + ROUNDING), 0) ** 2, uneven * (1 - ROUNDING)) / 2)


def checked_result(
    problem: AssignmentProblem, method: str, objective: str, machine: Integers, *prices: Floats
) -> Result:
    """The result of putting each job on its `machine`, with the best bound that `prices` give."""
    shifted = problem.from_zero
    priced = (priced_bound(shifted, objective, w) for w in (speeds(shifted), *prices) if w.any())
    bound = max(plain_bound(shifted, objective), *priced)
    return Result.of_assignment(problem, method, objective, machine, bound)
