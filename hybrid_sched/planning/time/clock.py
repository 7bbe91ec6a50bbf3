"""From the numbers that solvers use to a planner's dates, and back."""

from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from functools import cached_property
from typing import Any

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.io.units import SECONDS
from hybrid_sched.planning.time.calendar import Calendar
from hybrid_sched.planning.time.zones import on_the_wall


@dataclass(frozen=True)
class Clock:
    """A solver's time counts the `unit`s since the instant `origin`. Either may be unknown.

    Attributes:
        counted: The time that counts: all of it, or only the plant's working time.
    """

    unit: str | None = None
    origin: float | None = None
    counted: Calendar = field(default_factory=Calendar)

    @property
    def dated(self) -> bool:
        return self.origin is not None

    @property
    def seconds(self) -> int:
        """In one unit."""
        return SECONDS[self.unit or "seconds"]

    def elapsed(self, instants: Floats) -> Floats:
        return self.counted.worked(self.origin or 0, instants) / self.seconds

    def instants(self, times: Floats, ending: Any = False) -> Floats:
        """At a pause, what is `ending` ends before it, and the rest wait."""
        seconds = (times * self.seconds).round(3)  # so that a float's slip cannot jump a pause
        return self.counted.reached(self.origin or 0, seconds, ending)

    def cells(self, times: Floats, ending: Any = False) -> list[Any]:
        """Dates if there is an origin, and otherwise numbers without the noise of floats."""
        if not self.dated:
            return [float(f"{time:.15g}") for time in times.tolist()]
        moments = on_the_wall(self.instants(times, ending), self.counted.zone)
        return [moment or time for moment, time in zip(moments, times.tolist(), strict=True)]

    @cached_property
    def first(self) -> datetime:
        """When counting begins: at the origin, or at the end of the pause in which it lies."""
        first: datetime = self.cells(np.zeros(1))[0].replace(tzinfo=None)
        return first

    def at(self, since: timedelta) -> datetime:
        """That time of day on the first working day, which a night shift takes past midnight."""
        moment, day = datetime.combine(self.first, time()) + since, timedelta(days=1)
        latest = max(end for shifts in self.counted.week for _, end in shifts)
        overnight = (since + day).total_seconds() <= latest
        return moment + day if overnight and moment < self.first else moment

    def amount(self, time: float) -> str:
        """A length of time, in words."""
        unit = (self.unit or "").removesuffix("s" if time == 1 else "")
        return f"{time:,.10g} {unit}".strip()
