"""When an operation can run, and what a schedule costs. Every kernel here times through these.

A later arrival never gives an earlier end, and no objective gains from a later end. So for given
machines and orders, it is best to start every operation as early as these rules allow.
"""

from numpy import uint64

from hybrid_sched.compiled.kernels import Ints, IntTable, Reals, helper, subroutine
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
from hybrid_sched.shop.timing import FORBIDDEN, NONE, SKIPPED
from hybrid_sched.ticks import NEVER

# Indices are made unsigned in the hot loops, which spares Numba a test for negative ones.


@helper
def visits(plant: Plant, stage: int, job: int) -> bool:
    row = plant.machines[uint64(plant.first_machine[uint64(stage)])]
    return bool(plant.times[uint64(row[TIME_AT] + job * row[TIME_STRIDE])] != SKIPPED)


@helper
def work_on(plant: Plant, machine: int, job: int) -> int:
    """The job's time there. It is negative if the job cannot go there, or is pinned elsewhere."""
    row = plant.machines[uint64(machine)]
    pinned = plant.pinned_machine[uint64(row[STAGE]), uint64(job)]
    if pinned != NONE and pinned != machine:
        return FORBIDDEN
    return int(plant.times[uint64(row[TIME_AT] + job * row[TIME_STRIDE])])


@helper
def setup_for(plant: Plant, machine: int, family: int, job: int) -> int:
    """The setup that the job needs on a machine that is set up for that family."""
    row = plant.machines[uint64(machine)]
    if row[FAMILIES] == 0 or family == NONE:
        return 0
    at = row[SETUP_AT] + family * row[FAMILIES] + plant.family[uint64(job)]
    return int(plant.setups[uint64(at)])


@subroutine
def _run(
    down: IntTable, interval: int, stop: int, earliest: int, work: int, may_pause: bool
) -> tuple[int, int, int]:
    """When that much work begins and ends around the downtime, or `NEVER`; and the next interval.

    Of the machine's intervals, those before `interval` must be over by `earliest`.
    """
    high = stop
    while interval < high:  # find the first that is not over yet
        middle = (interval + high) >> 1
        over = down[1, uint64(middle)] <= earliest
        interval, high = (middle + 1, high) if over else (interval, middle)
    start = now = earliest
    while interval < stop:
        room = down[0, uint64(interval)] - now
        if room >= work:
            break
        now = down[1, uint64(interval)]
        if may_pause and room > 0:
            work -= room
        else:
            start = now
        interval += 1
    return min(start, NEVER), min(now + work, NEVER), interval


@helper
def set_up_by(plant: Plant, machine: int, free: int, setup: int, interval: int) -> int:
    """When a setup is over that begins as the machine falls free. A setup may always pause."""
    stop = plant.machines[uint64(machine), DOWN_STOP]
    return _run(plant.down, interval, stop, free, setup, True)[1] if setup else free


@helper
def fit(
    plant: Plant, machine: int, work: int, ready: int, free: int, setup: int, interval: int
) -> tuple[int, int, int]:
    """The start and end of the machine's next operation. The end may be `NEVER`.

    The job is `ready` and the machine `free` from those times. No downtime before `interval` is
    still to come; the same is returned for the operation after.
    """
    if not work:  # an operation of length 0 waits for no machine
        return ready, ready, interval
    row, start = plant.machines[uint64(machine)], max(ready, free + setup)
    if interval == row[DOWN_STOP] or start + work <= plant.down[0, uint64(interval)]:
        return start, min(start + work, NEVER), interval
    start = max(ready, set_up_by(plant, machine, free, setup, interval))
    return _run(plant.down, interval, row[DOWN_STOP], start, work, row[PAUSES] > 0)


@helper
def place(
    plant: Plant, machine: int, job: int, ready: int, free: int, setup: int
) -> tuple[int, int]:
    """`fit` for a job that the machine allows. It also ends `NEVER` if it misses its pin."""
    work, row = work_on(plant, machine, job), plant.machines[uint64(machine)]
    pinned = plant.pinned_start[uint64(row[STAGE]), uint64(job)]
    start, end, _ = fit(plant, machine, work, max(ready, pinned), free, setup, row[DOWN_FIRST])
    return start, NEVER if pinned != NONE and start > pinned else end


@helper
def evaluate(plant: Plant, ends: Ints, counts: tuple[int, int, int], values: Reals) -> None:
    """Write the value of each level, over the jobs whose `ends` are not negative.

    The terms are always added in the jobs' order. Floats then keep the order of the exact sums, so
    that bounds on the ends give a bound on the values.

    Args:
        counts: The setup time, and the operations that are moved and reassigned.
    """
    makespan, tardy, tardiness, flow, worst = 0, 0.0, 0.0, 0.0, 0.0
    for job in range(uint64(len(ends))):
        end = ends[job]
        if end >= 0:
            weight, late_by = plant.weight[job], max(end - plant.due[job], 0.0)
            makespan, worst = max(makespan, end), max(worst, late_by)
            tardy += weight * (late_by > 0)
            tardiness += weight * late_by
            flow += weight * (end - plant.release[job])
    setups, moved, reassigned = float(counts[0]), float(counts[1]), float(counts[2])
    by_measure = float(makespan), tardy, tardiness, flow, worst, setups, moved, reassigned
    for level, measure in enumerate(plant.levels):
        values[level] = by_measure[measure]


@helper
def is_less(one: Reals, other: Reals) -> bool:
    """Whether the first level at which they differ is lower in `one`."""
    for level in range(len(one)):
        if one[level] != other[level]:
            return bool(one[level] < other[level])
    return False
