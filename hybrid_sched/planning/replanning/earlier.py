"""What an earlier plan says of today's operations, and how a reported breakdown changes that."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple, Self

import numpy as np

from hybrid_sched.arrays import Floats, Integers
from hybrid_sched.planning.tables.draft import Draft
from hybrid_sched.planning.time.intervals import after, outside
from hybrid_sched.shop.timing import NONE


class Last(NamedTuple):
    """The last thing that a machine ran, or the changeover that it is still finishing."""

    end: float
    family: str


@dataclass(frozen=True)
class Earlier:
    """Tables are [stages, jobs]. Times before today's start are negative.

    Attributes:
        machine: `NONE` where the plan does not have the operation, or the machine is gone.
        start: `nan` where it does not have the operation.
        end: Likewise, but one that was done before that plan was made has its end too.
        booked: The time that the order book had then, or `nan` if the plan does not say.
        dates: Each start as the plan gives it, by stage and job, for those before today's start.
        names: All the jobs that it knew.
        gone: Those that it had still to finish, and that today's order book does not have.
        last: By stage and machine, leaving aside the jobs in today's order book.
    """

    machine: Integers
    start: Floats
    end: Floats
    booked: Floats
    exists: bool = False
    dates: dict[tuple[int, int], date] = field(default_factory=dict)
    names: Collection[str] = ()
    gone: Sequence[str] = ()
    last: dict[tuple[int, int], Last] = field(default_factory=dict)

    @classmethod
    def nothing(cls, draft: Draft) -> Self:
        shape = len(draft.stages), len(draft.jobs)
        return cls(np.full(shape, NONE), *np.full((3, *shape), np.nan))


def as_it_went(earlier: Earlier, draft: Draft, slack: float) -> Earlier:
    """With its past delayed by the stops that today's tables report, and that it did not foresee.

    What stood on a machine while it was down ends later, and so does all that had to wait for it.
    """
    if not any((machine.stops[:, 0] < 0).any() for machine in draft.machines):
        return earlier
    start, end = earlier.start.copy(), earlier.end.copy()
    begun = np.argwhere((start < 0) & (earlier.machine != NONE)).tolist()
    job_ends, machine_ends = dict[int, float](), dict[tuple[int, int], float]()
    for number, job in sorted(begun, key=lambda at: (start[*at], at)):
        stage, at = draft.stages[number], int(earlier.machine[number, job])
        machine, first, last = stage.machines[at], start[number, job], end[number, job]
        work = needed = outside(machine.down, first, last)
        if ((machine.stops[:, 0] < min(last, 0)) & (machine.stops[:, 1] > first)).any():
            booked = np.nan_to_num(earlier.booked[number, job], nan=stage.time(job, at))
            needed = max(work, booked) if booked < math.inf else work
        ready = max(first, job_ends.get(job, first), machine_ends.get((number, at), first))
        if last > first and (ready > first + slack or needed > work + 2 * slack):
            start[number, job] = after(machine.down, ready, 0)
            end[number, job] = after(machine.down, ready, needed)
        job_ends[job] = end[number, job]
        if last > first:
            machine_ends[number, at] = end[number, job]
    return replace(earlier, start=start, end=end)
