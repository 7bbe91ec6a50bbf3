"""A stage's heads, load and tails, which bound the makespan."""

import math

import numpy as np

from hybrid_sched.assignment.bounds import level
from hybrid_sched.search.general.bounds.load import MOMENTS, SUMS, Load, Pool
from hybrid_sched.search.general.plant import BUSY_UNTIL, Plant


def by_machines(plant: Plant, load: Load, setups: int) -> int:
    """Each machine that is used waits for a first job of its own, and has a last one of its own.

    So the k-th to start loses at least the k-th shortest head, and likewise for the tails. The
    stage has most room if the dearest machines lose least.

    Args:
        setups: The least setup time between the jobs.
    """
    used = min(len(load.machines), len(load.jobs))
    busy = np.sort(plant.machines[load.machines, BUSY_UNTIL])[:used]
    lost = np.maximum(np.sort(load.head)[:used], busy) + np.sort(load.tail)[:used]
    work = float(load.work.sum() + setups * load.price.min())
    first = int(lost[0])  # counted from here, a timestamp costs no precision
    rest = level(work, np.sort(load.price)[::-1][:used], (lost - first).astype(np.float64))
    return first + math.ceil(rest * SUMS)


def by_pool(load: Load, pool: Pool) -> int:
    """The jobs that come after any moment must all be done after it, around the downtime."""
    latest_first = np.argsort(-load.head)
    before = pool.supplied(load.head[latest_first].astype(np.float64))
    done = pool.reached(before + load.work[latest_first].cumsum())
    ends = done + np.minimum.accumulate(load.tail[latest_first])
    return math.ceil(float(ends.max()) * MOMENTS)
