"""Finding out early that pins or downtime leave a shop with no schedule.

These tests are necessary, not sufficient: whether everything fits together is as hard as the
scheduling itself, so the search has the last word.
"""

from dataclasses import replace

import numpy as np

from hybrid_sched.arrays import Integers
from hybrid_sched.shop.checker import Operations, verify_stage
from hybrid_sched.shop.downtime import Calendar
from hybrid_sched.shop.timing import FORBIDDEN, NONE, ShopTicks, StageTicks
from hybrid_sched.ticks import NEVER


def check_possible(shop: ShopTicks) -> None:
    """Raise a `Breach` for an operation that cannot run even if no unpinned job is in its way."""
    ready = np.zeros(len(shop), np.int64) if shop.release is None else shop.release.copy()
    followed = _jobs_at_risk(shop)
    for number, stage in enumerate(shop.stages):
        _check_pins(number, stage, ready)
        jobs = np.flatnonzero(followed & stage.visits)
        end, machine = _soonest_ends(stage, jobs, ready[jobs])
        rule = "the machine has no working time left for it"
        if not stage.pause:
            rule = "it cannot pause, and is longer than any working window that is left for it"
        Operations(number, stage, jobs, machine, ready[jobs]).require(end < NEVER, rule)
        ready[jobs] = end if stage.wait is None else end + stage.wait[jobs]


def _jobs_at_risk(shop: ShopTicks) -> np.ndarray:
    """Those with a pinned start; or all, if some machine goes down for good."""
    at_risk = np.zeros(len(shop), dtype=bool)
    for stage in shop.stages:
        if stage.pinned_start is not None:
            at_risk |= stage.pinned_start != NONE
        if stage.down is not None and any(c.ends[-1] >= NEVER for c in stage.down.calendars):
            at_risk[:] = True
    return at_risk


def _check_pins(number: int, stage: StageTicks, ready: Integers) -> None:
    if stage.pinned_machine is None or stage.pinned_start is None:
        return
    jobs = np.flatnonzero(stage.pinned_machine != NONE)
    # Setups are left out, since a job between two pins may shorten them.
    bare = replace(stage, setup=None)
    pins = Operations(number, bare, jobs, stage.pinned_machine[jobs], stage.pinned_start[jobs])
    pins.require(stage.visits[jobs], "it is pinned at a stage that it skips")
    pins.require(stage.work(jobs, pins.machine) != FORBIDDEN, "it is pinned where it cannot run")
    timed = pins.rows(pins.start != NONE)
    timed.require(timed.start >= ready[timed.job], "it is pinned to start before it can be there")
    verify_stage(timed, None, np.zeros_like(ready))


def _soonest_ends(stage: StageTicks, jobs: Integers, ready: Integers) -> tuple[Integers, Integers]:
    """A bound on each of those operations' ends, and the machine that gives it."""
    end, machine = np.full(len(jobs), 2 * NEVER), np.zeros_like(jobs)
    for candidate in _unlike_machines(stage) if len(jobs) else ():
        tried, start = np.full_like(jobs, candidate), ready
        if stage.pinned_machine is not None and stage.pinned_start is not None:
            pinned = stage.pinned_machine[jobs]
            tried = np.where(pinned == NONE, tried, pinned)
            start = np.maximum(ready, stage.pinned_start[jobs])
        there = _end_alone(stage, jobs, tried, start)
        sooner = there < end
        end[sooner], machine[sooner] = there[sooner], tried[sooner]
    return end, machine


def _end_alone(stage: StageTicks, jobs: Integers, machine: Integers, ready: Integers) -> Integers:
    work = stage.work(jobs, machine)
    start = ready if stage.busy_until is None else np.maximum(ready, stage.busy_until[machine])
    end = start + work
    if stage.down is not None:
        worked = stage.down.each(Calendar.worked, machine, start) + work
        end = np.minimum(stage.down.each(Calendar.reached, machine, worked), NEVER)
        if not stage.pause:
            end[stage.down.each(Calendar.longest_run, machine, start) < work] = NEVER
    return np.select([work == FORBIDDEN, work == 0], [2 * NEVER, ready], end)


def _unlike_machines(stage: StageTicks) -> list[int]:
    """Of identical machines with one calendar, only the first to fall free needs to be tried."""
    if stage.time.shape[1] > 1:
        return list(range(stage.machines))
    by_freedom = np.array([0]) if stage.busy_until is None else stage.busy_until.argsort()
    if stage.down is None:
        return [int(by_freedom[0])]
    by_freedom = np.arange(stage.machines) if stage.busy_until is None else by_freedom
    firsts = np.unique(stage.down.calendar_of[by_freedom], return_index=True)[1]
    unlike: list[int] = by_freedom[firsts].tolist()
    return unlike
