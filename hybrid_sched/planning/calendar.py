"""The plant's working time as one unbroken axis, so that no solver ever sees a pause."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hybrid_sched.arrays import Integers
from hybrid_sched.errors import InputError, unknown
from hybrid_sched.io.dates import time_of_day
from hybrid_sched.planning.settings import listed

Moments = NDArray[np.datetime64]  # in seconds, by the clock on the plant's wall

DAY = 86_400
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_EPOCH = np.datetime64("2000-01-01")
_DASH = re.compile(r"\s*(?:[-–]|\bto\b)\s*")


@dataclass(frozen=True)
class Calendar:
    """A shift that runs past midnight belongs to the day on which it starts."""

    shifts: tuple[tuple[int, int], ...] = ((0, DAY),)  # seconds since that day's midnight
    weekdays: tuple[bool, ...] = (True,) * 7
    holidays: tuple[date, ...] = ()

    @classmethod
    def of(cls, hours: Any, weekdays: Any, holidays: Sequence[date]) -> Self:
        """From text such as `06:00-12:00,13:00-17:00` and `mon-fri`. None is all of them."""
        shifts = cls.shifts if hours is None else _shifts(listed(hours))
        days = cls.weekdays if weekdays is None else _weekdays(listed(weekdays))
        return cls(shifts, days, tuple(sorted(set(holidays))))

    @property
    def daily(self) -> int:
        """The working seconds in a working day."""
        return sum(end - start for start, end in self.shifts)

    def worked(self, moments: Moments) -> Integers:
        """The working seconds from a fixed day to each moment."""
        opening = self.shifts[0][0]
        days, second = np.divmod((moments - _EPOCH).astype(np.int64) - opening, DAY)
        day, open_days = _EPOCH + days, self._open_days()
        today = sum(np.clip(second + opening - a, 0, b - a) for a, b in self.shifts)
        before = np.busday_count(_EPOCH, np.maximum(day, _EPOCH), busdaycal=open_days)
        before -= np.busday_count(np.minimum(day, _EPOCH), _EPOCH, busdaycal=open_days)
        worked: Integers = before * self.daily + today * np.is_busday(day, busdaycal=open_days)
        return worked

    def moments(self, worked: Integers, ending: Any = False) -> Moments:
        """The inverse of `worked`. At a pause, what is `ending` ends before it; the rest wait."""
        days, second = np.divmod(worked - ending, self.daily)
        day = np.busday_offset(_EPOCH, days, "forward", busdaycal=self._open_days())
        starts, ends = np.array(self.shifts).T
        done = np.cumsum(ends - starts)
        shift = np.searchsorted(done, second, side="right")
        moments: Moments = day.astype("M8[s]") + (ends[shift] - done[shift] + second + ending)
        return moments

    def __str__(self) -> str:
        hours = ", ".join("-".join(map(_clock, shift)) for shift in self.shifts)
        days = [name[:3].title() for name, on in zip(WEEKDAYS, self.weekdays, strict=True) if on]
        closed = f", except {', '.join(map(str, self.holidays))}" if self.holidays else ""
        return f"{hours}, {'every day' if len(days) == 7 else ' '.join(days)}{closed}"

    def _open_days(self) -> np.busdaycalendar:
        return np.busdaycalendar(self.weekdays, self.holidays)


def _clock(second: int) -> str:
    return f"{(second - DAY * (second > DAY)) // 3600:02}:{second // 60 % 60:02}"


def _shifts(spans: Sequence[Any]) -> tuple[tuple[int, int], ...]:
    """A day's spans, in order. If one passes midnight, the day begins with the first given."""
    pairs = []
    for span in spans:
        ends = [time_of_day(f"{t}:00" if t.isdecimal() else t) for t in _DASH.split(str(span))]
        seconds = [int(end.total_seconds()) for end in ends if end is not None]
        if not len(ends) == len(seconds) == 2:
            raise InputError(f"calendar.hours takes spans such as 06:00-22:00, not {span!r}.")
        pairs.append((seconds[0], seconds[0] + ((seconds[1] - seconds[0]) % DAY or DAY)))
    _check_afternoon(", ".join(map(str, spans)))
    if any(end > DAY for _, end in pairs):
        pairs = [(a, b) if a >= pairs[0][0] else (a + DAY, b + DAY) for a, b in pairs]
    pairs.sort()
    edges = [edge for pair in pairs for edge in pair]
    if not edges or edges != sorted(edges) or edges[-1] - edges[0] > DAY:
        raise InputError("calendar.hours needs at least one span, and no two that overlap.")
    return tuple(pairs)


def _check_afternoon(text: str) -> None:
    """9-5 most likely ends in the afternoon, and 09:00-05:00 the next morning."""
    written = re.findall(r"(?<![:\d])\d+", text)
    hours = list(map(int, written))
    if re.search(r"(?i)[ap]", text) or any(hour[0] == "0" or int(hour) > 12 for hour in written):
        return
    if hours != sorted(hours) or len(set(hours)) == 1:
        raise InputError(
            f"calendar.hours: {text!r} could mean the afternoon or the night. "
            "Use the 24-hour clock, as in 09:00-17:00."
        )


def _weekdays(spans: Sequence[Any]) -> tuple[bool, ...]:
    chosen: set[int] = set()
    for span in spans:
        days = [_weekday(name) for name in _DASH.split(str(span), maxsplit=1)]
        chosen.update((days[0] + step) % 7 for step in range((days[-1] - days[0]) % 7 + 1))
    if not chosen:
        raise InputError("calendar.weekdays needs at least one day, as in mon-fri.")
    return tuple(day in chosen for day in range(7))


def _weekday(name: str) -> int:
    for number, day in enumerate(WEEKDAYS):
        if len(name) > 1 and day.startswith(name.lower()):
            return number
    raise unknown("day in calendar.weekdays", name, (day[:3] for day in WEEKDAYS))
