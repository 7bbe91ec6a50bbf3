"""Ordering a set of jobs so that, if the two stages have room for them, nearly all are on time."""

from heapq import heappop, heappush, heapreplace

import numpy as np

from hybrid_sched.arrays import Integers
from hybrid_sched.compiled.kernels import Ints, Reals, kernel
from hybrid_sched.flowshop.sequential.jobs import Jobs


def backwards(jobs: Jobs, chosen: Integers, noise: Reals | float = 1) -> Integers:
    """Fill the second stage from its end, then order the jobs by their starts there.

    Of the jobs that are due late enough, the one with the highest ratio of first- to second-stage
    time, times `noise`, goes last. As in Johnson's rule, the first stage then gets ahead early,
    so that the second is not left idle.
    """
    ratio = noise * (jobs.stage1 + 0.01) / (jobs.stage2 + 0.01)
    by_due = chosen[np.argsort(-jobs.due[chosen], kind="stable")]
    return by_due[np.argsort(_latest_starts(jobs, by_due, ratio[by_due]), kind="stable")]


@kernel
def _latest_starts(jobs: Jobs, by_due: Ints, ratio: Reals) -> Ints:
    starts, offered = np.empty(len(by_due), np.int64), 0
    until = [-(2**62)] * jobs.machines  # negated, so that the heap gives the latest
    ready = [(0.0, 0) for _ in range(0)]
    for _ in range(len(by_due)):
        end = -until[0] if ready else min(-until[0], jobs.due[by_due[offered]])
        while offered < len(by_due) and jobs.due[by_due[offered]] >= end:
            heappush(ready, (-ratio[offered], offered))
            offered += 1
        place = heappop(ready)[1]
        starts[place], work = jobs.due[by_due[place]], jobs.stage2[by_due[place]]
        if work:  # an operation of length 0 needs no machine
            starts[place] = min(-until[0], starts[place]) - work
            heapreplace(until, -starts[place])
    return starts
