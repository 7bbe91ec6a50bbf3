"""Turning the machines' calendars into downtime, for as long as any plan can last."""

import math

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.errors import InputError
from hybrid_sched.planning.tables.draft import Draft, StageDraft
from hybrid_sched.planning.time.calendar import MAX_DAYS
from hybrid_sched.planning.time.clock import Clock
from hybrid_sched.planning.time.intervals import gaps, union
from hybrid_sched.planning.time.zones import DAY


def lay_out_calendars(draft: Draft, clock: Clock, since: float, held_until: float) -> None:
    """Set each machine's `down`: its stops, and the time outside its calendar.

    Args:
        since: How far back it is needed, for the work that was done before the start.
        held_until: The latest start that an earlier plan gives to an operation.
    """
    closed = {machine.calendar: np.empty((0, 2)) for machine in draft.machines}
    if clock.origin is not None:
        reach = clock.origin + MAX_DAYS * DAY
        _check_length(draft, clock, reach)
        first = float(clock.instants(np.array([since]))[0])
        last = _horizon(draft, clock, held_until)
        for calendar in closed.keys() - {clock.counted}:
            if not calendar.unbroken:
                pauses = gaps(calendar.windows(first, min(last, reach)), first, min(last, reach))
                # Where the bound is past the calendar's reach, no plan may go beyond that.
                closed[calendar] = clock.elapsed(union(pauses, [reach, math.inf] * (last > reach)))
    for machine in draft.machines:
        own = machine.stops
        machine.down = (
            union(own, closed[machine.calendar]) if len(own) else closed[machine.calendar]
        )


def _horizon(draft: Draft, clock: Clock, held_until: float) -> float:
    """An instant by which every plan has ended, unless it leaves work waiting for no reason.

    After the last fixed moment, let the stages work one after the other. Each is done by the time
    that its slowest calendar has had room for every job, at its longest and with the longest setup.
    """
    fixed = [held_until, 0 if draft.release is None else draft.release.max()]
    fixed += [max(machine.busy_until, machine.stops.max(initial=0)) for machine in draft.machines]
    fixed += [start or 0 for stage in draft.stages for _, start in stage.pins.values()]
    instant = float(clock.instants(np.array([max(fixed)]))[0])
    for stage in draft.stages:
        setups = 0 if stage.setup is None else stage.setup.max() * stage.visits.sum()
        work = np.array([(_allowed(stage).max(axis=1).sum() + setups) * clock.seconds])
        calendars = {machine.calendar for machine in stage.machines} - {clock.counted}
        instant = max(
            (each.reached(instant, work)[0] for each in calendars), default=instant + work[0]
        )
        instant += 0 if stage.wait is None else stage.wait.max() * clock.seconds
        if instant > (clock.origin or 0) + MAX_DAYS * DAY:
            break
    return float(instant + DAY)


def _check_length(draft: Draft, clock: Clock, reach: float) -> None:
    for stage in draft.stages:
        least = np.nan_to_num(stage.times.min(axis=1)).sum() / len(stage.machines)
        work = np.array([least * clock.seconds])
        calendars = {machine.calendar for machine in stage.machines}
        if all(each.reached(clock.origin or 0, work)[0] > reach for each in calendars):
            raise InputError("The tables hold centuries of work. Check unit=.")


def _allowed(stage: StageDraft) -> Floats:
    return np.nan_to_num(stage.times, nan=0, posinf=0)
