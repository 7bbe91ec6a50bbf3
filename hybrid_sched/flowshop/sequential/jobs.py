"""A shop as the kernels see it, and first-free dispatch of one sequence."""

import math
from heapq import heapreplace
from typing import NamedTuple

import numpy as np

from hybrid_sched.arrays import Integers
from hybrid_sched.compiled.kernels import Ints, IntTable, Reals, helper, kernel
from hybrid_sched.flowshop.problem import FlowShopProblem


class Jobs(NamedTuple):
    """Some of a shop's jobs, in ticks."""

    stage1: Ints
    stage2: Ints
    due: Ints
    weight: Reals
    machines: int

    @classmethod
    def of(cls, shop: FlowShopProblem) -> "Jobs":
        stage1, stage2, due = np.array(shop.ticks, order="C")
        weight = np.ones(len(shop)) if shop.weight is None else shop.weight.copy()
        due = np.minimum(due, stage1.sum() + stage2.sum())
        return cls(stage1, stage2, due, weight, min(shop.machines, len(shop)))

    def take(self, chosen: Integers, origin: int = 0, machines: int = 0) -> "Jobs":
        """Those jobs, with time counted from `origin`."""
        times = self.stage1[chosen], self.stage2[chosen], self.due[chosen] - origin
        return Jobs(*times, self.weight[chosen], machines or self.machines)

    def on_time(self, sequence: Integers) -> Integers:
        """The sequence without each job that would be late in it."""
        return sequence.compress(dispatch(self, sequence, True)[0] >= 0)

    def weight_outside(self, sequence: Integers) -> float:
        """Summed without rounding errors, so that a huge weight does not hide the small ones."""
        outside = self.weight.copy()
        outside[sequence] = 0
        return math.fsum(outside.tolist())


@helper
def step(free: IntTable, row: int, arrival: int, work: int) -> int:
    """Give a job to the first free machine, and return its end.

    `free[row]` holds the sorted times at which the machines fall free; the next row gets the new.
    """
    before, after, last = np.uint64(row), np.uint64(row + 1), np.uint64(free.shape[1] - 1)
    end = carried = max(arrival, free[before, 0]) + work
    for machine in range(last):
        following = free[before, np.uint64(machine + 1)]
        free[after, machine] = min(carried, following)
        carried = max(end, following)
    free[after, last] = carried
    return end


@helper
def step_unless_empty(free: IntTable, row: int, arrival: int, work: int) -> int:
    """Like `step`, but an operation of length 0 waits for no machine, unlike in the paper."""
    if work:
        return step(free, row, arrival, work)
    for machine in range(free.shape[1]):
        free[row + 1, machine] = free[row, machine]
    return arrival


@kernel
def dispatch(jobs: Jobs, sequence: Ints, skip_late: bool) -> IntTable:
    """The machine and both starts at each place of `sequence`: [3, places].

    With `skip_late`, a job that would be late is left out, and its machine is -1. An operation
    of length 0 waits for no machine.
    """
    table, clock = np.empty((3, len(sequence)), np.int64), 0
    free = [(0, machine) for machine in range(jobs.machines)]
    for place, job in enumerate(sequence):
        since, machine = free[0]
        first, second = jobs.stage1[job], jobs.stage2[job]
        begin = clock if first else 0
        start = max(begin + first, since if second else 0)
        table[0, place], table[1, place], table[2, place] = machine, begin, start
        if skip_late and start + second > jobs.due[job]:
            table[0, place] = -1
        else:
            clock += first
            heapreplace(free, (start + second if second else since, machine))
    return table
