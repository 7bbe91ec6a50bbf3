"""When a stage's machines are down, and what that does to work on them.

This is the checker's own arithmetic. It maps the clock onto each machine's *working time*, adds the
work there, and maps the sum back. The searches step through the intervals instead.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hybrid_sched.arrays import Floats, Integers
from hybrid_sched.ticks import NEVER, Scale

Times = NDArray[Any]


@dataclass(frozen=True)
class Calendar:
    """The intervals in which a machine is down: in order, apart, and in ticks.

    The first ends at 0, which spares every method a special case.
    """

    begins: Integers
    ends: Integers

    @classmethod
    def of(cls, intervals: Floats, scale: Scale) -> Self:
        """From intervals in any order, which may overlap."""
        ticks = scale.moments(intervals.clip(min=0))
        ticks = ticks[ticks[:, 0] < ticks[:, 1]]
        begins, ends = np.vstack([[-1, 0], ticks[ticks[:, 0].argsort()]]).T
        reach = np.maximum.accumulate(ends)
        apart = begins[1:] > reach[:-1]
        return cls(begins[np.append(True, apart)], reach[np.append(apart, True)])

    def worked(self, moments: Times) -> Times:
        """The working time up to each moment."""
        last = self._last_begun(moments)
        worked: Times = self._worked_before[last] + np.maximum(moments - self.ends[last], 0)
        return worked

    def reached(self, worked: Times, slack: float = 0) -> Times:
        """The first moment by which there has been that much working time, above 0."""
        last = (np.searchsorted(self._worked_before, worked - slack) - 1).clip(min=0)
        moments: Times = self.ends[last] + (worked - self._worked_before[last])
        return moments

    def is_down(self, moments: Times) -> NDArray[np.bool]:
        down: NDArray[np.bool] = moments < self.ends[self._last_begun(moments)]
        return down

    def run(self, moments: Times) -> Times:
        """The unbroken working time from each of these working moments on."""
        runs: Times = np.append(self.begins, NEVER)[self._last_begun(moments) + 1] - moments
        return runs

    def longest_run(self, moments: Times) -> Times:
        """The longest unbroken working time from each moment on."""
        next_begins = np.append(self.begins[1:], NEVER)
        later = np.maximum.accumulate(np.append(next_begins - self.ends, 0)[::-1])[::-1]
        last = self._last_begun(moments)
        runs: Times = np.maximum(
            next_begins[last] - np.maximum(moments, self.ends[last]), later[last + 1]
        )
        return runs

    @cached_property
    def _worked_before(self) -> Integers:
        """The working time before each interval."""
        return np.append(0, (self.begins[1:] - self.ends[:-1]).cumsum())

    def _last_begun(self, moments: Times) -> Integers:
        return np.searchsorted(self.begins, moments, side="right") - 1


@dataclass(frozen=True)
class Downtime:
    """A stage's distinct calendars, and which one each machine has."""

    calendars: tuple[Calendar, ...]
    calendar_of: Integers  # [machines]

    @classmethod
    def of(cls, down: Sequence[Floats], scale: Scale) -> Self:
        """From each machine's intervals. Machines that share an array share a calendar."""
        distinct = {id(intervals): intervals for intervals in down}
        number = {key: place for place, key in enumerate(distinct)}
        calendars = tuple(Calendar.of(intervals, scale) for intervals in distinct.values())
        return cls(calendars, np.array([number[id(intervals)] for intervals in down]))

    def each(
        self, question: Callable[[Calendar, Times], Times], machine: Integers, times: Times
    ) -> Times:
        """Ask each operation's own calendar about its value of `times`."""
        if len(self.calendars) == 1 or not len(machine):
            return question(self.calendars[0], times)
        own = self.calendar_of[machine]
        order = own.argsort(kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(own[order])) + 1)
        answers = [question(self.calendars[own[rows[0]]], times[rows]) for rows in groups]
        return np.concatenate(answers)[order.argsort()]
