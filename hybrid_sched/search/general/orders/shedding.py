"""Choosing which jobs are tardy: Moore's rule, with the lateness read from a real plan."""

from collections.abc import Callable, Iterator

import numpy as np

from hybrid_sched.arrays import Integers
from hybrid_sched.flowshop.sequential.one_machine import fractional
from hybrid_sched.search.general.alone import Alone
from hybrid_sched.search.general.orders.priorities import delays
from hybrid_sched.search.general.plan import Plan
from hybrid_sched.search.general.plant import Plant

ROUNDS, CAUTION = 30, 0.3
"""So many times, jobs are dropped to make up for this share of the lateness that remains."""


def shed(plant: Plant, alone: Alone, build: Callable[[Integers], Plan]) -> Iterator[None]:
    """Take the jobs by due date, and send to the end those that free most time for their weight.

    It pauses after each plan that it has built.
    """
    by_due = np.lexsort((alone.least.sum(axis=0), plant.due))
    hopeless = (alone.end > plant.due)[by_due]
    kept, dropped = by_due[~hopeless], by_due[hopeless]
    for _ in range(ROUNDS):
        end = build(np.append(kept, dropped)).end[kept]
        yield
        late_by = np.maximum(end - plant.due[kept], 0)
        if not late_by.any():
            return
        # Up to each late job, some work must go. A job of which any part must go is dropped.
        work = np.ceil(delays(plant, alone.least, kept, end)).astype(np.int64)
        room = (work.cumsum() - CAUTION * late_by).clip(min=0).astype(np.int64)
        stays = fractional(work, room, plant.weight[kept]) >= 1
        kept, dropped = kept[stays], np.append(dropped, kept[~stays])
