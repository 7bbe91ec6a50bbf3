"""The machines' sequences, laid end to end, with the times that follow from them.

`ops` has a row for each operation, at stage × jobs + job. Then come a row for each job's release,
and a *header* for each machine, which holds its state at the start. `tour` lists the rows in order:
a machine's header, its operations, the next machine's header, and so on to one last header.
"""

from typing import NamedTuple

import numpy as np

from hybrid_sched.arrays import Integers
from hybrid_sched.compiled.kernels import Ints, IntTable, Reals
from hybrid_sched.search.general.plan import Plan
from hybrid_sched.search.general.plant import BUSY_UNTIL, SET_UP_FOR, Plant, visitors, works
from hybrid_sched.shop.timing import NONE
from hybrid_sched.ticks import NEVER

# The columns of `ops`. The first are what the operation adds to the plan's totals.
MISSED, SETUP, IS_MOVED, IS_REASSIGNED = TOTALS = range(4)
# Its start; when its job can go on; and when its machine is free, and set up for what.
START, DONE, FREE, FAMILY = range(4, 8)
TIMED = 8
"""The columns up to here follow from the sequences."""
# Where it is in `tour`, its machine and its time there, and the moment until which it is held.
PLACE, MACHINE, WORK, HOLD = range(8, 12)
# The rows of its job's previous operation or release, and of any next one; its job; its stage.
BEFORE, AFTER, JOB, OWN_STAGE = range(12, 16)


class Sequences(NamedTuple):
    ops: IntTable
    tour: Ints
    headers: int  # the row of the first
    ends: Ints  # [jobs]
    totals: Ints  # the sums of the columns `TOTALS`
    values: Reals  # as a plan's
    stale: IntTable  # [machines, 2]: the first and last place that must be timed again
    journal: IntTable  # for each row that the last timing changed: its old times, then the row


def sequences_of(
    plant: Plant, machine: Integers, rank: Integers, hold: Integers | None = None
) -> Sequences:
    """They have yet to be timed. The arguments are [stages, jobs].

    Args:
        rank: Numbers that rise along each machine's sequence, such as starts.
        hold: When each operation may start at the earliest.
    """
    stages, jobs = plant.wait.shape
    stage, job = at = np.nonzero(visitors(plant))
    rows, machines = stage * jobs + job, np.arange(len(plant.machines) + 1)
    releases, headers = stages * jobs, (stages + 1) * jobs
    ops = np.zeros((headers + len(machines), OWN_STAGE + 1), np.int64)
    ops[rows, MACHINE], ops[rows, WORK] = machine[at], works(plant, machine[at], job)
    ops[rows, JOB], ops[rows, OWN_STAGE], ops[rows, DONE] = job, stage, NONE
    if hold is not None:
        ops[rows, HOLD] = hold[at]

    by_job = job.argsort(kind="stable")
    route, goes_on = rows[by_job], np.diff(job[by_job]) == 0
    ops[rows, BEFORE], ops[rows, AFTER] = releases + job, NONE
    ops[route[1:][goes_on], BEFORE] = route[:-1][goes_on]
    ops[route[:-1][goes_on], AFTER] = route[1:][goes_on]
    ops[releases:headers, DONE] = plant.release
    ops[headers:, MACHINE] = machines
    ops[headers:-1, FREE] = plant.machines[:, BUSY_UNTIL]
    ops[headers:-1, FAMILY] = plant.machines[:, SET_UP_FOR]

    listed = np.append(headers + machines, rows)
    ranks = np.append(np.full(len(machines), -NEVER), rank[at])
    tour = listed[np.lexsort((ranks, ops[listed, MACHINE]))]
    ops[tour, PLACE] = np.arange(len(tour))
    places = ops[headers:, PLACE]
    return Sequences(
        ops,
        tour,
        headers,
        np.zeros(jobs, np.int64),
        np.zeros(len(TOTALS), np.int64),
        np.zeros(1 + len(plant.levels)),
        np.stack([places[:-1] + 1, places[1:]], axis=1),
        np.empty((len(rows), TIMED + 1), np.int64),
    )


def plan_of(plant: Plant, sequences: Sequences) -> Plan:
    """The plan that timed sequences stand for."""
    ops = sequences.ops[: plant.wait.size]
    machine = ops[:, MACHINE].reshape(plant.wait.shape).copy()
    start = ops[:, START].reshape(plant.wait.shape).copy()
    fault = ops[ops[:, MISSED].argmax(), [MACHINE, JOB, MISSED]]
    return Plan(machine, start, sequences.ends.copy(), sequences.values.copy(), fault)
