"""Pinning what is running and what is frozen, at the times that today's shop allows."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hybrid_sched.arrays import Floats, Integers
from hybrid_sched.shop.alone import earliest_run
from hybrid_sched.shop.model import Shop
from hybrid_sched.shop.pins import Pin
from hybrid_sched.shop.timing import NONE, ShopTicks
from hybrid_sched.ticks import NEVER


class Held(NamedTuple):
    """What `hold` gives.

    Attributes:
        shop: With the new pins.
        start: The earlier plan's starts, made exact: [stages, jobs].
        frozen: How many operations are pinned that were not running.
        unfrozen: How many should have been, but no longer fit there.
    """

    shop: Shop
    start: Floats
    frozen: int
    unfrozen: int


def hold(
    shop: Shop,
    machine: Integers,
    start: Floats,
    running: Collection[tuple[int, int]],
    until: float,
    slack: float,
) -> Held:
    """Go through an earlier plan in its order, and pin what starts before `until`.

    An operation keeps its machine, and its start unless the work before it now ends later.

    Args:
        machine: Each operation's in that plan, or `NONE`: [stages, jobs].
        start: Its start there, which is 0 for one that is `running`.
        slack: By how much the plan's dates may have been rounded.
    """
    ticks = shop.ticks_holding(start[machine != NONE])
    per_unit, replay = ticks.scale.per_unit, _Replay(ticks)
    # Later starts need to be made exact only if the shop has times that are finer than the dates.
    replayed = (machine != NONE) & ((start <= until) | (slack * shop.ticks.scale.per_unit > 1))
    planned = list(map(tuple, np.argwhere(replayed).tolist()))
    pins = {(pin.job, pin.stage): pin for pin in shop.pinned}
    exact, frozen, unfrozen = start.copy(), 0, 0
    loose: set[int] = set()  # the jobs with an operation that is not pinned
    for stage, job in sorted(planned, key=lambda at: (at not in running, start[at], at)):
        wanted, at = round(start[stage, job] * per_unit), int(machine[stage, job])
        begin = replay.place(stage, job, at, wanted, round(slack * per_unit))
        goes_on = (stage, job) in running
        if begin is not None and (goes_on or abs(begin - wanted) <= slack * per_unit):
            exact[stage, job] = begin / per_unit
        if begin is not None and job not in loose and (goes_on or begin < until * per_unit):
            pin = Pin(shop.jobs[job], stage + 1, shop.stages[stage].machines[at], begin / per_unit)
            pins[pin.job, pin.stage] = pin
            frozen += not goes_on
        else:
            loose.add(job)
            unfrozen += bool(start[stage, job] < until)
    pinned = replace(shop, pinned=tuple(pins.values())) if frozen or running else shop
    return Held(pinned, exact, frozen, unfrozen)


class _Replay:
    """The machines and jobs of a shop, as its operations are placed one after the other."""

    def __init__(self, shop: ShopTicks) -> None:
        self._shop, self._families = shop, shop.families
        self._ready = np.zeros(len(shop), np.int64) if shop.release is None else shop.release.copy()
        self._missing = np.array([stage.visits for stage in shop.stages])
        starts = (np.empty(0) if s.pinned_start is None else s.pinned_start for s in shop.stages)
        self._fixed = [np.flatnonzero(each != NONE) for each in starts]  # each stage's timed pins
        self._last: dict[tuple[int, int], tuple[int, int]] = {}  # a machine's end and family

    def place(self, number: int, job: int, machine: int, wanted: int, slack: int) -> int | None:
        """The operation's start; None if it cannot follow the others on that machine."""
        stage, jobs, on = self._shop.stages[number], np.array([job]), np.array([machine])
        if self._missing[:number, job].any() or stage.work(jobs, on)[0] < 0:
            return None
        if stage.pinned_machine is not None and stage.pinned_machine[job] not in (NONE, machine):
            return None
        last, family = self._last.get((number, machine)), self._families[jobs]
        start, end = earliest_run(stage, jobs, on, self._ready[jobs], family, last)
        if start[0] < wanted - slack:
            start, end = earliest_run(stage, jobs, on, np.array([wanted]), family, last)
        if end[0] >= NEVER or self._meets_pin(number, job, machine, int(start[0]), int(end[0])):
            return None
        if end[0] > start[0]:
            self._last[number, machine] = int(end[0]), int(family[0])
        self._ready[job] = end[0] + (0 if stage.wait is None else stage.wait[job])
        self._missing[number, job] = False
        return int(start[0])

    def _meets_pin(self, number: int, job: int, machine: int, start: int, end: int) -> bool:
        """Whether it is in the way of an operation whose start the planner has fixed."""
        stage = self._shop.stages[number]
        if stage.pinned_start is None or stage.pinned_machine is None:
            return False
        if stage.pinned_start[job] != NONE:
            return bool(stage.pinned_start[job] != start)
        fixed = self._fixed[number]
        others = fixed[(stage.pinned_machine[fixed] == machine) & self._missing[number, fixed]]
        if not len(others):
            return False
        on, starts = np.full(len(others), machine), stage.pinned_start[others]
        last = end, int(self._families[job])
        soonest, _ = earliest_run(stage, others, on, starts, self._families[others], last)
        return bool((soonest > starts).any())
