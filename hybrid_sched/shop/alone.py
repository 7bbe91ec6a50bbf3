"""How soon an operation can run, and how soon a job could end if it had the shop to itself."""

import numpy as np

from hybrid_sched.arrays import Integers
from hybrid_sched.shop.downtime import Calendar, Downtime
from hybrid_sched.shop.timing import FORBIDDEN, NONE, ShopTicks, StageTicks
from hybrid_sched.ticks import NEVER


def ends_alone(shop: ShopTicks, jobs: Integers) -> Integers:
    """The soonest that each of those jobs could end, with no other in its way."""
    ready = np.zeros_like(jobs) if shop.release is None else shop.release[jobs]
    ends = ready.copy()
    for stage in shop.stages:
        here = stage.visits[jobs]
        own = jobs[here]
        ends[here] = soonest_ends(stage, own, ready[here], shop.families[own])[0]
        ready[here] = ends[here] if stage.wait is None else ends[here] + stage.wait[own]
    return ends


def soonest_ends(
    stage: StageTicks, jobs: Integers, ready: Integers, family: Integers | None = None
) -> tuple[Integers, Integers]:
    """Each of those operations' soonest end, and the machine that gives it.

    Without their `family`, setups are left out.
    """
    end, machine = np.full(len(jobs), 2 * NEVER), np.zeros_like(jobs)
    for candidate in _unlike_machines(stage, family is not None) if len(jobs) else ():
        tried, start = np.full_like(jobs, candidate), ready
        if stage.pinned_machine is not None and stage.pinned_start is not None:
            pinned = stage.pinned_machine[jobs]
            tried = np.where(pinned == NONE, tried, pinned)
            start = np.maximum(ready, stage.pinned_start[jobs])
        there = earliest_run(stage, jobs, tried, start, family)[1]
        sooner = there < end
        end[sooner], machine[sooner] = there[sooner], tried[sooner]
    return end, machine


def earliest_run(
    stage: StageTicks,
    jobs: Integers,
    machine: Integers,
    ready: Integers,
    family: Integers | None = None,
    last: tuple[int, int] | None = None,
) -> tuple[Integers, Integers]:
    """The start and the end of each operation, if it is the next on its `machine`.

    The end is `NEVER` or later if there is no room for it.

    Args:
        family: Each job's. Without it, setups are left out.
        last: The end and the family of what the machine ran before; by default, nothing.
    """
    work, down = stage.work(jobs, machine), stage.down
    free = np.zeros_like(ready) if stage.busy_until is None else stage.busy_until[machine]
    before = np.full_like(jobs, NONE) if stage.set_up_for is None else stage.set_up_for[machine]
    if last is not None:
        free, before = np.full_like(ready, last[0]), np.full_like(jobs, last[1])
    if stage.setup is not None and family is not None:
        setup = stage.setup[machine % len(stage.setup), before, family] * (before != NONE)
        free = _after(down, machine, free, setup)
    start = np.maximum(ready, free)
    if down is not None:
        start = _after(down, machine, start, np.ones_like(work)) - 1  # the first tick that it works
        if not stage.pause:
            start = _first_window(down, machine, start, work)
    end = np.minimum(_after(down, machine, start, work), NEVER)
    start = np.where(work == 0, ready, start)
    return start, np.select([work == FORBIDDEN, work == 0], [2 * NEVER, ready], end)


def _after(down: Downtime | None, machine: Integers, since: Integers, work: Integers) -> Integers:
    """When each machine has worked that long."""
    if down is None:
        return since + work
    worked = down.each(Calendar.worked, machine, since) + work
    return np.where(work > 0, down.each(Calendar.reached, machine, worked), since)


def _first_window(down: Downtime, machine: Integers, start: Integers, work: Integers) -> Integers:
    """For work that cannot pause: the first start from which it fits, or `NEVER`."""
    start = np.where(down.each(Calendar.longest_run, machine, start) < work, NEVER, start)
    while True:
        run = down.each(Calendar.run, machine, start)
        if not (broken := (run < work) & (start < NEVER)).any():
            return start
        start = np.where(broken, _after(down, machine, start, run + 1) - 1, start)


def _unlike_machines(stage: StageTicks, with_setups: bool) -> list[int]:
    """Of identical machines with one calendar, only the first to fall free needs to be tried."""
    if stage.time.shape[1] > 1 or (with_setups and stage.set_up_for is not None):
        return list(range(stage.machines))
    by_freedom = np.array([0]) if stage.busy_until is None else stage.busy_until.argsort()
    if stage.down is None:
        return [int(by_freedom[0])]
    by_freedom = np.arange(stage.machines) if stage.busy_until is None else by_freedom
    firsts = np.unique(stage.down.calendar_of[by_freedom], return_index=True)[1]
    unlike: list[int] = by_freedom[firsts].tolist()
    return unlike
