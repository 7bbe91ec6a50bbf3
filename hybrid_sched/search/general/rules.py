"""When an operation can run, and what a schedule costs. Every kernel here times through these.

A later arrival never gives an earlier end, and no objective gains from a later end. So for given
machines and orders, it is best to start every operation as early as these rules allow.
"""

from hybrid_sched.compiled.kernels import Ints, Reals, helper, subroutine
from hybrid_sched.search.general.plant import (
    DOWN_FIRST,
    DOWN_STOP,
    FAMILIES,
    PAUSES,
    SETUP_AT,
    STAGE,
    TIME_AT,
    TIME_STRIDE,
    Plant,
)
from hybrid_sched.shop.objectives import OBJECTIVES
from hybrid_sched.shop.timing import FORBIDDEN, NONE, SKIPPED
from hybrid_sched.ticks import NEVER

MAKESPAN, TARDY_JOBS, TARDINESS, FLOW_TIME, MAX_TARDINESS, SETUP_TIME = range(len(OBJECTIVES))


@helper
def visits(plant: Plant, stage: int, job: int) -> bool:
    row = plant.machines[plant.first_machine[stage]]
    return bool(plant.times[row[TIME_AT] + job * row[TIME_STRIDE]] != SKIPPED)


@helper
def work_on(plant: Plant, machine: int, job: int) -> int:
    """The job's time there. It is negative if the job cannot go there, or is pinned elsewhere."""
    row = plant.machines[machine]
    pinned = plant.pinned_machine[row[STAGE], job]
    if pinned != NONE and pinned != machine:
        return FORBIDDEN
    return int(plant.times[row[TIME_AT] + job * row[TIME_STRIDE]])


@helper
def setup_for(plant: Plant, machine: int, family: int, job: int) -> int:
    """The setup that the job needs on a machine that is set up for that family."""
    row = plant.machines[machine]
    if family == NONE or row[FAMILIES] == 0:
        return 0
    return int(plant.setups[row[SETUP_AT] + family * row[FAMILIES] + plant.family[job]])


@subroutine
def run(plant: Plant, machine: int, earliest: int, work: int, may_pause: bool) -> tuple[int, int]:
    """When that much work begins and ends, around the machine's downtime; else `NEVER`."""
    low, stop = plant.machines[machine, DOWN_FIRST], plant.machines[machine, DOWN_STOP]
    high, begins, ends = stop, plant.down[0], plant.down[1]
    while low < high:  # find the first interval that is not over yet
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ends[middle] <= earliest else (low, middle)
    start = now = earliest
    for interval in range(low, stop):
        room = begins[interval] - now
        if room >= work:
            break
        now = ends[interval]
        if may_pause and room > 0:
            work -= room
        else:
            start = now
    return min(start, NEVER), min(now + work, NEVER)


@helper
def set_up_by(plant: Plant, machine: int, free: int, setup: int) -> int:
    """When a setup is over that begins as the machine falls free. A setup may always pause."""
    return run(plant, machine, free, setup, True)[1] if setup else free


@helper
def place(
    plant: Plant, machine: int, job: int, ready: int, free: int, setup: int
) -> tuple[int, int]:
    """The start and end of the job's operation, as the machine's next. The end may be `NEVER`.

    The job is `ready` and the machine `free` from those times, and the machine must allow the job.
    """
    work, row = work_on(plant, machine, job), plant.machines[machine]
    pinned = plant.pinned_start[row[STAGE], job]
    start = end = max(ready, pinned)
    if work:  # an operation of length 0 waits for no machine
        start = max(start, set_up_by(plant, machine, free, setup))
        end = min(start + work, NEVER)
        if row[DOWN_STOP]:
            start, end = run(plant, machine, start, work, row[PAUSES] > 0)
    return start, NEVER if pinned != NONE and start > pinned else end


@subroutine
def evaluate(plant: Plant, ends: Ints, setups: int, values: Reals) -> None:
    """Write the value of each level's objective, over the jobs whose `ends` are not negative.

    The terms are always added in the jobs' order. Floats then keep the order of the exact sums, so
    that bounds on the ends give a bound on the values.
    """
    makespan = tardy = tardiness = flow = worst = 0.0
    for job, end in enumerate(ends):
        if end >= 0:
            weight, late_by = plant.weight[job], max(end - plant.due[job], 0.0)
            makespan, worst = max(makespan, float(end)), max(worst, late_by)
            tardy += weight * (late_by > 0)
            tardiness += weight * late_by
            flow += weight * (end - plant.release[job])
    by_objective = makespan, tardy, tardiness, flow, worst, float(setups)
    for level, objective in enumerate(plant.levels):
        values[level] = by_objective[objective]


@helper
def is_less(one: Reals, other: Reals) -> bool:
    """Whether the first level at which they differ is lower in `one`."""
    for level in range(len(one)):
        if one[level] != other[level]:
            return bool(one[level] < other[level])
    return False
