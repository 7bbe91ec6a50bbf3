"""Operations with a pinned start cut a machine's time into *gaps*, and give jobs deadlines."""

from typing import NamedTuple

import numpy as np

from hybrid_sched.arrays import Integers
from hybrid_sched.compiled.kernels import Ints, IntTable
from hybrid_sched.search.general.plant import Plant, works
from hybrid_sched.shop.timing import NONE
from hybrid_sched.ticks import NEVER


class Gaps(NamedTuple):
    """What the pins leave. A machine's gaps are in order, and its last is open-ended."""

    first: Ints  # [machines + 1]
    closing_job: Ints  # [gaps]: the pinned job that ends it, or `NONE`
    deadline: IntTable  # [stages, jobs]: the latest end that can still meet the job's next pin


def gaps_of(plant: Plant, least: Integers) -> Gaps:
    """`least` [stages, jobs] has the shortest times."""
    stage, job = np.nonzero(plant.pinned_start != NONE)
    machine = plant.pinned_machine[stage, job]
    takes_time = works(plant, machine, job) > 0
    order = np.lexsort((plant.pinned_start[stage, job], machine))
    order = order[takes_time[order]]
    first = np.append(0, np.cumsum(1 + np.bincount(machine[order], minlength=len(plant.machines))))
    closing_job = np.full(first[-1], NONE)
    closing_job[np.arange(len(order)) + machine[order]] = job[order]

    deadline, latest_start = np.empty_like(least), np.full(least.shape[1], NEVER)
    for number in reversed(range(len(least))):
        deadline[number], pinned = latest_start - plant.wait[number], plant.pinned_start[number]
        latest_start = np.where(pinned == NONE, deadline[number] - least[number], pinned)
    return Gaps(first, closing_job, deadline)
