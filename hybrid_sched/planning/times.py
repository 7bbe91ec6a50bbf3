"""The times in a job table, brought to one unit on the working-time axis."""

import math
import re
from collections.abc import Collection, Sequence
from datetime import date, datetime, time, timedelta
from functools import partial
from typing import Any

import numpy as np

from hybrid_sched.arrays import MAX_TIME, Floats
from hybrid_sched.errors import InputError
from hybrid_sched.io.cells import Cell, as_cell
from hybrid_sched.io.dates import Dates, time_of_day
from hybrid_sched.io.numbers import Numbers, convert, shown
from hybrid_sched.io.table import Table
from hybrid_sched.io.units import SECONDS, SPELLINGS, unit_named
from hybrid_sched.planning.calendar import DAY, Calendar
from hybrid_sched.planning.clock import Clock, deadlines
from hybrid_sched.planning.heading_units import MINUTES_FIRST, check_clocks, heading_unit
from hybrid_sched.planning.settings import Settings, listed

MAX_DAYS = 50_000
"""Limit on the working days of a schedule that has dates."""

_EXCEL_ZERO = datetime(1899, 12, 30)
_AMOUNTS = [spelling for spelling in SPELLINGS if ":" not in spelling]
_EXPORTED_DAY = re.compile(r"[ T](0?0:00:00(\.0+)?|12:00:00 ?AM)$")
_DAYS = re.compile(r"\d ?d", re.IGNORECASE)


class Times:
    """Reads the `work` columns, which hold processing times, then `other`: due times, weights."""

    def __init__(
        self, table: Table, settings: Settings, work: Sequence[int], other: Sequence[int] = ()
    ) -> None:
        self._table, self._settings, self._work = table, settings, work
        self.numbers = Numbers(table, [*work, *other], settings.decimal)
        self._dates = Dates(settings.date_order)
        self._spellings = {column: heading_unit(table, column) for column in (*work, *other[:1])}
        headed = {SPELLINGS[unit] for column in work if (unit := self._spellings[column])}
        stated = headed.pop() if len(headed) == 1 else None
        self._unit = stated if settings.unit is None else unit_named(settings.unit)
        self._plain: InputError | None = None  # about the first number that has no unit
        self._timed = settings.start is not None
        start = None if settings.start is None else self._setting("start", settings.start)
        if start is not None and not isinstance(start, datetime):
            start = datetime.combine(start, time())
        self._zone = start.tzinfo if start else None
        start = start and start.replace(tzinfo=None, microsecond=0)
        self._clock = Clock(self._unit or "minutes", start, self._calendar())
        self._target = SECONDS[self._unit or "minutes"]
        self._short_days = self._clock.calendar.daily < DAY

    def clock(self, work: float) -> Clock:
        """Once every time is read. No schedule is longer than `work`."""
        if self._plain and self._timed:
            raise self._plain
        if self._clock.start and work * self._target / self._clock.calendar.daily > MAX_DAYS:
            raise InputError(f"{self._table.place} holds centuries of work. Check unit=.")
        return self._clock if self._unit or self._timed else Clock()

    def work(self, column: int, barred: Collection[str] = ()) -> Floats:
        """Processing times; inf for the `barred` marks."""

        def parse(cell: Cell) -> float:
            if barred and str(cell).lower() in barred:
                return math.inf
            if barred and isinstance(cell, str) and not any(map(str.isdigit, cell)):
                raise InputError(
                    f"{shown(cell)} is no time. If the job cannot run, leave it empty."
                )
            return self._length(column, cell)

        check_clocks(self._table, column, self._spellings[column])
        return np.array(convert(self._table, column, parse))

    def due(self, column: int) -> tuple[Floats, list[date] | None]:
        """Due times, and the dates that they stand for if they are dates."""
        cells = self._table.columns[column]
        dates = Dates(self._settings.date_order, cells, self._clock.start)
        days = convert(self._table, column, dates.read)
        if all(isinstance(cell, str) and _EXPORTED_DAY.search(cell) for cell in cells):
            days = [day.date() if isinstance(day, datetime) else day for day in days]
        if not any(days):
            days = self._dates_in_disguise(column)
        if not any(days):
            return np.array(convert(self._table, column, partial(self._due_time, column))), None
        for index, day in enumerate(days):
            try:
                days[index] = self._local(cells[index], day)
            except InputError as error:
                raise self._table.error(column, index, str(error)) from None
        found = [day for day in days if day]
        return self._clock.elapsed(deadlines(found)), found

    def moment(self, cell: Cell, column: int, unit: str | None, early: bool = False) -> float:
        """When a machine falls free: a date, a time of day, or a time since the start.

        `unit` overrides the heading's. With `early`, a date means the start of that day.
        """
        day, clock = self._dates.read(cell), self._clock
        if early and type(day) is date:
            day = datetime.combine(day, time())
        if day is None and clock.start is not None and (since := _clock_time(cell)):
            day = clock.at(since)
            if day < clock.first:
                raise InputError(
                    f"{shown(cell)} is before work begins, at {clock.first:%H:%M}. "
                    "Give its date as well, or a length of time such as 90min."
                )
        if day is not None:
            return max(float(clock.elapsed(deadlines([self._local(cell, day)]))[0]), 0)
        return self._length(column, cell, unit)

    def _due_time(self, column: int, cell: Cell) -> float:
        return np.inf if str(cell).lower() == "inf" else self._duration(column, cell)

    def _length(self, column: int, cell: Cell, unit: str | None = None) -> float:
        if (value := self._duration(column, cell, unit)) < 0:
            raise InputError(f"{shown(cell)} is negative. A time must be 0 or more.")
        return value

    def _duration(self, column: int, cell: Cell, unit: str | None = None) -> float:
        if cell == "":
            raise InputError("it is empty. Give a time, or delete the row if it is not a job.")
        spelling = unit or self._spellings[column]
        if (value := self.numbers.number(cell)) is not None:
            if spelling:
                value, self._timed = value * SECONDS[SPELLINGS[spelling]] / self._target, True
            elif value and not self._unit and not self._plain:
                self._plain = self._needs_unit(column, cell)
            in_days = (SPELLINGS[spelling] if spelling else self._unit) == "days"
        elif (seconds := self.numbers.seconds(cell, spelling in MINUTES_FIRST)) is not None:
            value, self._timed = seconds / self._target, True
            in_days = isinstance(cell, str) and bool(_DAYS.search(cell))
        else:
            dates = "" if column in self._work else ", or a date such as 2027-03-01 14:00"
            raise InputError(f"{shown(cell)} is not a number, or a duration such as 1:30{dates}.")
        if in_days and self._short_days:
            raise InputError("a day could be 24 hours or one working day. Give the times in hours.")
        if not abs(value) <= MAX_TIME:
            raise InputError(f"{shown(cell)} is past the limit of {MAX_TIME:g}.")
        return value

    def _needs_unit(self, column: int, cell: Cell) -> InputError:
        cells = self._table.columns[column]
        return self._table.error(
            column,
            cells.index(cell) if cell in cells else None,
            f"{shown(cell)} is a plain number beside dates or durations. "
            "Give its unit, as in unit=minutes.",
        )

    def _dates_in_disguise(self, column: int) -> list[date | None]:
        """Due times such as 14:00, 20270301 or Excel's day number 46447 may be moments too."""
        cells, start, meaning = (
            self._table.columns[column],
            self._clock.start,
            self._settings.due_as,
        )
        if meaning == "elapsed" or (meaning is None and self._spellings[column] in _AMOUNTS):
            return []
        if meaning == "clock" and start is None:
            raise InputError("due_as=clock needs the day and time at which work begins: start=.")
        days = convert(self._table, column, self._as_moment) if start else []
        unbroken = self._clock.calendar == Calendar() and start and start.time() == time()
        if not any(days) or (unbroken and _clock_time(cells[0]) is not None and meaning is None):
            return []
        if meaning is None and 2 * days.count(None) < len(days):
            at = next(index for index, day in enumerate(days) if day)
            raise self._table.error(
                column,
                at,
                f"{shown(cells[at])} could mean {days[at]}, or that long after the start. "
                "Say which: due_as=clock or due_as=elapsed.",
            )
        return days if meaning else []

    def _as_moment(self, cell: Cell) -> date | None:
        start = self._clock.start or _EXCEL_ZERO
        if (since := _clock_time(cell)) is not None:
            return self._clock.at(since)
        number = self.numbers.number(cell) or 0
        if abs(number - (start - _EXCEL_ZERO).days) < 2 * 365:
            moment = _EXCEL_ZERO + timedelta(seconds=round(number * DAY))
            return moment if number % 1 else moment.date()
        if abs(number // 10_000 - start.year) <= 2:
            try:
                return date.fromisoformat(f"{number:.0f}")
            except ValueError:
                pass
        return None

    def _local(self, cell: Cell, day: date | None) -> date:
        if day is None:
            found = "it is empty" if cell == "" else f"{shown(cell)} is not a date"
            raise InputError(f"{found}. Give a date such as 2027-03-01 or 2027-03-01 14:00.")
        if self._clock.start is None:
            raise InputError(
                f"{shown(cell)} is a date, so say when work begins, as in start=2027-03-01T06:00."
            )
        if not isinstance(day, datetime) or day.tzinfo is None:
            return day
        if self._zone is None:
            raise InputError(
                f"{shown(cell)} has a time zone. Give the plant's in start=, "
                "as in start=2027-03-01T06:00+01:00."
            )
        return day.astimezone(self._zone).replace(tzinfo=None)

    def _setting(self, name: str, value: Any) -> date:
        try:
            day = self._dates.read(as_cell(value))
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        if day is None:
            raise InputError(f"{name} takes dates such as 2027-03-01T06:00, not {value!r}.")
        return day

    def _calendar(self) -> Calendar:
        given = self._settings.calendar
        if given and self._settings.start is None:
            raise InputError(
                "A calendar needs the day on which work begins, as in start=2027-03-01."
            )
        holidays: list[date] = []
        for span in [] if given.get("holidays") is None else listed(given["holidays"]):
            ends = span.split("..") if isinstance(span, str) else [span]
            days = [self._setting("calendar.holidays", end).toordinal() for end in ends]
            if not 0 <= days[-1] - days[0] <= 366:
                raise InputError(f"calendar.holidays: {span} must run forwards, for up to a year.")
            holidays += map(date.fromordinal, range(days[0], days[-1] + 1))
        return Calendar.of(given.get("hours"), given.get("weekdays"), holidays)


def _clock_time(cell: Cell) -> timedelta | None:
    if isinstance(cell, timedelta):
        return cell if timedelta() <= cell <= timedelta(days=1) else None
    return time_of_day(cell) if isinstance(cell, str) else None
