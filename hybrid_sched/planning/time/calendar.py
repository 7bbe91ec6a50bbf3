"""When a plant or a machine works: its shifts on each weekday, less holidays and closures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, tzinfo
from itertools import groupby
from typing import Any

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.planning.time.intervals import gaps, union
from hybrid_sched.planning.time.zones import DAY, from_wall

Shifts = tuple[tuple[int, int], ...]
"""In seconds since a day's midnight. One that runs past the next midnight belongs to this day."""

Week = tuple[Shifts, ...]

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
ALL_DAY: Shifts = ((0, DAY),)

MAX_DAYS = 50_000
"""A calendar reaches this far each way from the start of the plan, which is 137 years."""

_FIRST_WEEKDAY = WEEKDAYS.index("thursday")  # of 1970


@dataclass(frozen=True)
class Calendar:
    """It answers in instants; see `zones`."""

    week: Week = (ALL_DAY,) * 7
    holidays: tuple[date, ...] = ()
    closures: tuple[tuple[float, float], ...] = ()
    zone: tzinfo | None = None

    @property
    def unbroken(self) -> bool:
        return self == Calendar(zone=self.zone)

    def windows(self, first: float, last: float) -> Floats:
        """Its working time between two instants, as a union of intervals."""
        # Two days each way hold any shift that a night or a zone's offset brings into the range.
        days = np.arange(int(first // DAY) - 2, int(last // DAY) + 3)
        days = days[~np.isin(days, np.array(self.holidays, "M8[D]").astype(np.int64))]
        weekday = (days + _FIRST_WEEKDAY) % 7
        walls = union(
            *(
                DAY * days[weekday == number, None] + np.array(shift)
                for number, shifts in enumerate(self.week)
                for shift in shifts
            )
        )
        shifts = union(from_wall(walls.ravel(), self.zone))
        return gaps(union(gaps(shifts, first, last), self.closures), first, last)

    def worked(self, since: float, instants: Floats) -> Floats:
        """The working seconds from `since` to each instant; negative for one before it."""
        if self.unbroken:
            return instants - since
        near = np.append(instants, since).clip(since - MAX_DAYS * DAY, since + MAX_DAYS * DAY)
        edges = np.append(near.min() - 1, self.windows(near.min(), near.max()))
        steps = np.diff(edges) * (np.arange(len(edges) - 1) % 2)  # every other one is a window
        totals = np.interp(near, edges, np.append(0, steps.cumsum())).round(3)
        worked: Floats = totals[:-1] - totals[-1]
        return worked

    def reached(self, since: float, worked: Floats, ending: Any = False) -> Floats:
        """The inverse of `worked`. At a pause, what is `ending` ends before it; the rest wait.

        Before `since` and beyond the calendar's reach, all time counts.
        """
        if self.unbroken:
            return since + worked
        most, span = worked.max(initial=0), 7 * DAY
        windows = self.windows(since, since + span)
        while np.diff(windows).sum() <= most and span < MAX_DAYS * DAY:
            span = min(4 * span, MAX_DAYS * DAY)
            windows = self.windows(since, since + span)
        begins, ends = np.vstack([windows, [since + span, np.inf]]).T
        before = np.append(0, (ends - begins)[:-1].cumsum())
        sides = (np.searchsorted(before, worked, side) for side in ("left", "right"))
        window = (np.where(ending, *sides) - 1).clip(min=0)
        return np.where(worked < 0, since + worked, begins[window] + worked - before[window])

    def __str__(self) -> str:
        groups = []
        for shifts, run in groupby(range(7), lambda day: self.week[day]):
            days = [WEEKDAYS[day][:3].title() for day in run]
            hours = ", ".join("-".join(map(_clock, shift)) for shift in shifts)
            span = "every day" if len(days) == 7 else "-".join(dict.fromkeys([days[0], days[-1]]))
            groups += [f"{span} {hours}"] * bool(shifts)
        return "; ".join(groups)


def whenever_any(calendars: Sequence[Calendar]) -> Calendar:
    """Open when any is. They differ only in their shifts."""
    week = (
        tuple(map(tuple, union(*(each.week[day] for each in set(calendars))).astype(int).tolist()))
        for day in range(7)
    )
    return replace(calendars[0], week=tuple(week))


def _clock(second: int) -> str:
    return f"{(second - DAY * (second > DAY)) // 3600:02}:{second // 60 % 60:02}"
