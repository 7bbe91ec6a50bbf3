"""No job ends sooner than it would alone in the shop, and that bounds every objective.

Setups are left out here, since a job in between may shorten them.
"""

from typing import NamedTuple

import numpy as np

from hybrid_sched.compiled.kernels import Ints, IntTable, Reals, lean_kernel
from hybrid_sched.search.general.plant import BUSY_UNTIL, Plant
from hybrid_sched.search.general.rules import evaluate, place, visits, work_on
from hybrid_sched.ticks import NEVER


class Alone(NamedTuple):
    """What each job would do with the shop to itself. The tables are [stages, jobs]."""

    ready: IntTable  # when it could be at the stage
    least: IntTable  # its shortest time there, or 0
    rest: IntTable  # the least time from being ready after that stage to its end
    end: Ints  # [jobs]
    values: Reals  # the objectives of those ends


def alone_in(plant: Plant) -> Alone:
    ready, least, rest = np.zeros((3, *plant.wait.shape), np.int64)
    alone = Alone(ready, least, rest, plant.release.copy(), np.zeros(len(plant.levels)))
    _run_alone(plant, alone)
    rest[:-1] = (least + plant.wait)[:0:-1].cumsum(axis=0)[::-1]
    return alone


@lean_kernel
def _run_alone(plant: Plant, alone: Alone) -> None:
    for stage in range(len(plant.wait)):
        for job, ready in enumerate(alone.end):
            alone.ready[stage, job] = ready
            if not visits(plant, stage, job):
                continue
            least = end = NEVER
            for machine in range(plant.first_machine[stage], plant.first_machine[stage + 1]):
                work = work_on(plant, machine, job)
                if work >= 0:
                    busy = plant.machines[machine, BUSY_UNTIL]
                    least = min(least, work)
                    end = min(end, place(plant, machine, job, ready, busy, 0)[1])
            alone.least[stage, job] = least
            alone.end[job] = min(end + plant.wait[stage, job], NEVER)
    evaluate(plant, alone.end, (0, 0, 0), alone.values)
