"""A greedy assignment at given prices. It takes one pass, and spreads the load."""

import math

import numpy as np

from hybrid_sched.arrays import Floats, Integers
from hybrid_sched.assignment.problem import AssignmentProblem
from hybrid_sched.compiled.kernels import FixedReals, FixedTable, Ints, Reals, kernel

AVERSION = 30
"""The dislike of overload, for one job a machine. It grows with their root."""

SPREADING = 0.002
"""By this share a full machine seems dearer than an empty one, which breaks ties."""

IDLE_PRICE = 0.01
"""A machine that the relaxation leaves idle has no price. This share of its speed stands in."""


def greedy_at(problem: AssignmentProblem, prices: Floats, target: Floats) -> Integers:
    """Each job, the longest first, on its cheapest machine.

    A machine seems dearer by the share by which the job would take its load past the `target`.
    """
    aversion = AVERSION * math.sqrt(len(problem) / len(prices))
    prices = np.maximum(prices, IDLE_PRICE * problem.speeds)
    return _place(
        problem.times, problem.busy_until, prices, target, problem.longest_first, aversion
    )


@kernel
def _place(
    times: FixedTable, busy: FixedReals, price: Reals, target: Reals, order: Ints, aversion: float
) -> Ints:
    machine_of, excess = np.empty(len(order), np.int64), busy - target
    scale = 1 / (target.max() or 1.0)
    for job in order:
        cheapest, chosen = np.inf, 0
        for machine, time in enumerate(times[job]):
            over = (excess[machine] + time) * scale
            cost = price[machine] * time * (1 + max(SPREADING * over, aversion * over))
            if cost < cheapest:
                cheapest, chosen = cost, machine
        machine_of[job] = chosen
        excess[chosen] += times[job, chosen]
    return machine_of
