"""From the numbers that solvers use to a planner's dates, and back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import Any

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.io.units import SECONDS
from hybrid_sched.planning.calendar import DAY, Calendar, Moments

MAX_TICKS = 11
_TICK_SECONDS = [60 * m for m in (1, 5, 15, 30, 60, 120, 180, 240, 360, 720)]
_TICK_SECONDS += [DAY * days for days in (1, 2, 7, 14, 28, 91, 364, 3640, 36_400)]
_MONDAY = np.datetime64("2000-01-03", "s")


@dataclass(frozen=True)
class Clock:
    """A solver's time is working time since `start`, in `unit`s. Either may be unknown."""

    unit: str | None = None
    start: datetime | None = None
    calendar: Calendar = field(default_factory=Calendar)

    def elapsed(self, moments: Moments) -> Floats:
        times: Floats = (self.calendar.worked(moments) - self._origin) / self._seconds
        return times

    def moments(self, times: Floats, ending: Any = False) -> Moments:
        """To the nearest second."""
        seconds = np.rint(times * self._seconds).astype(np.int64)
        return self.calendar.moments(self._origin + seconds, ending & (seconds > 0))

    def cells(self, times: Floats, ending: Any = False) -> list[Any]:
        """Dates if there is a start, and otherwise numbers without the noise of floats."""
        if self.start is None:
            return [float(f"{time:.15g}") for time in times.tolist()]
        # NumPy gives a count of seconds for what lies beyond the year 9999.
        pairs = zip(self.moments(times, ending).tolist(), times.tolist(), strict=True)
        return [moment if isinstance(moment, datetime) else time for moment, time in pairs]

    @cached_property
    def first(self) -> datetime:
        """When work begins: the start, or the end of the pause in which it lies."""
        first: datetime = self.cells(np.zeros(1))[0]
        return first

    def at(self, since: timedelta) -> datetime:
        """That time of day on the first working day, which a night shift takes past midnight."""
        moment, day = datetime.combine(self.first, time()) + since, timedelta(days=1)
        overnight = (since + day).total_seconds() <= self.calendar.shifts[-1][1]
        return moment + day if overnight and moment < self.first else moment

    def amount(self, time: float) -> str:
        """Working time, in words."""
        unit = (self.unit or "").removesuffix("s" if time == 1 else "")
        return f"{time:,.10g} {unit}".strip()

    def ticks(self, span: float) -> dict[float, str]:
        """Round moments in the first `span` of working time, and their labels."""
        first, last = self.moments(np.array([0, span]), np.array([False, True]))
        length = int((last - first).astype(np.int64))
        for step in (step for step in _TICK_SECONDS if length // step < 5000):
            moments = np.arange(
                first - (first - _MONDAY) % np.timedelta64(step, "s"), last + 1, step
            )
            times = np.unique(self.elapsed(moments).clip(0))
            if len(times) <= MAX_TICKS:
                break
        ticks: dict[float, str] = {}
        day = None
        for at, moment in zip(times.tolist(), self.moments(times).tolist(), strict=True):
            if not ticks or at - max(ticks) > span / 16:
                label = f"{moment:%H:%M}" if step < DAY else f"{moment:%Y}"
                ticks[at] = label if moment.date() == day else f"{label}\n{moment:%a %d %b}"
                day = moment.date()
        return ticks

    def __str__(self) -> str:
        text = f"Times are in {self.unit}" if self.unit else "Times are plain numbers"
        if self.start is not None:
            text += f", from {self.start:%a %Y-%m-%d %H:%M}. Working time: {self.calendar}"
        return f"{text}."

    @property
    def _seconds(self) -> int:
        return SECONDS[self.unit or "seconds"]

    @property
    def _origin(self) -> Any:
        return self.calendar.worked(np.array([self.start], "M8[s]"))[0]


def deadlines(days: Sequence[date]) -> Moments:
    """A date with no time means the end of that day."""
    midnight, second = datetime(1970, 1, 1), timedelta(seconds=1)
    seconds = [
        (day - midnight) // second
        if isinstance(day, datetime)
        else (datetime.combine(day, time()) - midnight) // second + DAY
        for day in days
    ]
    return np.array(seconds, np.int64).view("M8[s]")
