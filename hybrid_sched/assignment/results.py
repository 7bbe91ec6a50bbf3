"""From each job's machine to a checked result."""

from dataclasses import replace

import numpy as np

from hybrid_sched.arrays import Floats, Integers
from hybrid_sched.assignment.problem import AssignmentProblem
from hybrid_sched.shop.checker import Timetable
from hybrid_sched.shop.result import Claims, Result, checked_results, met
from hybrid_sched.shop.timing import FORBIDDEN, ShopTicks, StageTicks
from hybrid_sched.ticks import Scale


def checked_result(
    problem: AssignmentProblem,
    method: str,
    objective: str,
    machine: Integers,
    bound: float,
    rank: Floats | None = None,
) -> Result:
    """Each `machine` [jobs] runs its jobs without a break, in input order or else by `rank`.

    The `bound` is that of `problem.from_zero`. The checker gets only the chosen times, and as they
    were given, since ticks for all the pairs would take longer than many a search.
    """
    # A machine that does not exist must not fail here, but be reported by the checker.
    known = np.minimum(np.maximum(machine, 0), len(problem.machines) - 1)
    work = problem.times[np.arange(len(problem)), known]
    order = slice(None) if rank is None else rank.argsort(kind="stable")
    in_order, free = [], problem.busy_until.tolist()
    for where, time in zip(known[order].tolist(), work[order].tolist(), strict=True):
        in_order.append(free[where] if time else 0.0)
        free[where] += time
    start = np.empty(len(work))
    start[order] = in_order
    chosen = np.where(work == np.inf, FORBIDDEN, work)[:, None]
    shop = ShopTicks((StageTicks(len(free), chosen, busy_until=problem.busy_until),), Scale(1))
    timetable = Timetable(machine[None], start[None])
    (result,) = checked_results(Claims.one(problem, method, 0, 1), ("makespan",), shop, timetable)

    # The gap is measured from zero, where a timestamp in `busy_until` cannot hide it.
    balance = problem.from_zero.cost(machine, "balance")
    if objective == "balance":
        value = balance
    elif problem.first_free:
        value = problem.from_zero.cost(machine, "makespan")
    else:
        value = result.objective
    gap = value - met(bound, value, problem.finest(objective))
    scores = {**result.scores, "balance": balance}
    return replace(
        result, objectives=(objective,), scores=scores, bound=max(scores[objective] - gap, 0)
    )
