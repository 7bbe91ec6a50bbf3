"""The points in time in a plant's tables and settings, as the numbers that solvers use."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time
from functools import partial
from typing import Any

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.errors import InputError, Question, locating
from hybrid_sched.io.cells import Cell, as_cell
from hybrid_sched.io.column import Column
from hybrid_sched.io.dates import Dates
from hybrid_sched.io.numbers import shown
from hybrid_sched.planning.settings import Settings, is_blank, listed
from hybrid_sched.planning.time import zones
from hybrid_sched.planning.time.calendar import Calendar
from hybrid_sched.planning.time.clock import Clock
from hybrid_sched.planning.time.disguises import as_moment, clock_time, dates_in_disguise, doubt
from hybrid_sched.planning.time.durations import BLANKS, Durations, setting_cell
from hybrid_sched.planning.time.heading_units import heading_unit
from hybrid_sched.planning.time.hours import working_week

_EXPORTED_DAY = re.compile(r"[ T](0?0:00:00(\.0+)?|12:00:00 ?AM)$")
_OFFSET = re.compile(r":\d\d ?([+-]\d\d(:?\d\d)?|Z)$|\.\d+([+-]\d\d:?\d\d|Z)$")
_LONGEST_HOLIDAY = 366
"""In days. A longer one is a slip in the year."""


class Moments:
    """Reads dates, times of day, and numbers that count the plant's working time from the start.

    Args:
        columns: All that may hold dates. Together they may show the order of day and month, and a
            change of the clocks.
        pauses_count: Whether the solver's time runs on while the plant is closed.

    Attributes:
        plant: The calendar of the settings.
        working: A clock that counts its working time.
        clock: The solver's.
    """

    def __init__(
        self,
        settings: Settings,
        durations: Durations,
        columns: Sequence[Column],
        pauses_count: bool,
    ) -> None:
        self._settings, self._durations = settings, durations
        cells = list(dict.fromkeys(cell for column in columns for cell in column.cells))
        self._zone = None if settings.timezone is None else zones.zone_named(settings.timezone)
        self._dates = Dates(settings.date_order)
        start = self._start()
        if start is not None and start.tzinfo is not None and self._zone is None:
            self._zone = zones.zone_shown_by(start, list(_with_offsets(cells)))
        self.plant = self._calendar(dated=start is not None)
        self._dates = Dates(settings.date_order, cells, start)
        origin = None if start is None else self._instant(start, early=True)
        self.working = Clock(durations.unit, origin, self.plant)
        always = replace(self.working, counted=Calendar(zone=self._zone))
        self.clock = always if pauses_count else self.working

    def due_dates(self, column: Column) -> tuple[Floats, list[date | None]]:
        """As `column`, where many midnights beside a few times of day may be dates with no time."""
        filled = [cell for cell in column.cells if cell not in BLANKS]
        midnights, meaning = sum(map(_is_exported_day, filled)), self._settings.midnight
        if meaning is None and len(filled) / 2 < midnights < len(filled):
            raise column.question(
                None,
                "most of these are at 00:00, but some have another time. Say whether 00:00 stands "
                "for the whole day, with midnight=day, or for its start, with midnight=exact.",
                {"midnight": "day"},
            )
        return self.column(column, midnight=meaning)

    def column(
        self, column: Column, early: bool = False, midnight: str | None = None
    ) -> tuple[Floats, list[date | None]]:
        """Its times, with `nan` for a blank; and the dates that they stand for, if they do.

        A date with no time means the end of that day, or with `early` its start. `midnight`
        is that setting.
        """
        cells = column.cells
        days = column.convert(partial(self._dates.read, early=early))
        exported = (isinstance(c, str) and _is_exported_day(c) for c in cells if c not in BLANKS)
        if midnight == "day" or (midnight is None and all(exported)):
            days = [
                day.date() if isinstance(day, datetime) and _is_exported_day(cell) else day
                for cell, day in zip(cells, days, strict=True)
            ]
        if not any(days):
            numbers = self._durations.numbers
            days = dates_in_disguise(column, self._settings.due_as, self.working, numbers)
        if not any(days):
            return self.after(self._durations.column(column, signed=True)), []
        if "UTC" in column.heading.upper():
            days = [_in_utc(day) for day in days]
        day_of = dict(zip(cells, days, strict=True))
        column.convert(lambda cell: cell in BLANKS or self._checked(cell, day_of[cell]))
        distinct = [day for day in dict.fromkeys(days) if day]
        times = self.clock.elapsed(zones.as_instants(distinct, self._zone, early))
        time_of = dict(zip(distinct, times.tolist(), strict=True))
        return np.array([time_of[day] if day else math.nan for day in days]), days

    def each(self, column: Column, early: bool = False, unit: str | None = None) -> list[float]:
        """`one` for each cell of a column that may mix dates and numbers."""
        spelling = unit or heading_unit(column.heading)
        place = column.table.where(column.index, None)
        return column.convert(lambda cell: self.one(cell, spelling, early, place))

    def setting(self, name: str, value: Any, unit: str | None = None, early: bool = False) -> float:
        with locating(name):
            return self.one(setting_cell(value), unit, early, f"{name}=")

    def one(self, cell: Cell, spelling: str | None, early: bool, place: str) -> float:
        """A date, a time of day, or a time since the start; `nan` for a blank."""
        if cell in BLANKS:
            return math.nan
        day = self._dates.read(cell, early) or self._undisguised(cell)
        if day is None:
            return float(self.after(np.array([self._durations.length(cell, spelling, place)]))[0])
        instant = self._instant(self._checked(cell, day), early)
        return float(self.clock.elapsed(np.array([instant]))[0])

    def is_whole_day(self, cell: Cell) -> bool:
        return type(self._dates.read(cell)) is date

    def opening(self, calendar: Calendar, time: float) -> float:
        """The first moment from that `time` on at which a calendar is open."""
        instant = float(self.clock.instants(np.array([time]))[0])
        return float(self.clock.elapsed(calendar.reached(instant, np.zeros(1)))[0])

    def after(self, lengths: Floats) -> Floats:
        """The solver's time when the plant has worked that long."""
        if self.clock == self.working:
            return lengths
        later = lengths > 0
        times = lengths.copy()
        times[later] = self.clock.elapsed(self.working.instants(lengths[later], ending=True))
        return times

    def _undisguised(self, cell: Cell) -> date | None:
        if not self.clock.dated:
            return None
        day = as_moment(cell, self.working, self._durations.numbers)
        if isinstance(day, datetime) and clock_time(cell):
            if day < self.working.first:
                raise InputError(
                    f"{shown(cell)} is before work begins, at {self.working.first:%H:%M}. "
                    "Give its date as well, or a length of time such as 90min."
                )
            return day
        if day is None or clock_time(cell) is not None or self._settings.due_as == "elapsed":
            return None
        if self._settings.due_as is None:
            raise Question(doubt(cell, day), {"due_as": "clock"})
        return day

    def _checked(self, cell: Cell, day: date | None) -> date:
        if day is None:
            raise InputError(
                f"{shown(cell)} is not a date. Give a date such as 2027-03-01 or 2027-03-01 14:00."
            )
        if self._settings.start is None:
            raise needs_start(f"{shown(cell)} is a date")
        if isinstance(day, datetime) and day.tzinfo is not None and self._zone is None:
            raise Question(
                f"{shown(cell)} has a time zone. Give the plant's, as in timezone=Europe/Berlin.",
                {"timezone": "UTC"},
            )
        return day

    def _instant(self, day: date, early: bool) -> float:
        return float(zones.as_instants([day], self._zone, early)[0])

    def _start(self) -> datetime | None:
        given = self._settings.start
        if given is None:
            return None
        if str(given).lower() == "now":
            return zones.now(self._zone)
        day = self._date("start", given, early=True)
        return day if isinstance(day, datetime) else datetime.combine(day, time())

    def _date(self, name: str, value: Any, early: bool) -> date:
        with locating(name):
            day = self._dates.read(as_cell(value), early)
            if day is None:
                raise InputError(f"it takes dates such as 2027-03-01T06:00, not {value!r}.")
            return day if name == "start" else self._checked(as_cell(value), day)

    def _calendar(self, dated: bool) -> Calendar:
        given = {name: None if is_blank(v) else v for name, v in self._settings.calendar.items()}
        if given and not dated:
            raise needs_start("There is a calendar")
        holidays: set[date] = set()
        closures = []
        for span in [] if given.get("holidays") is None else listed(given["holidays"]):
            ends = span.split("..") if isinstance(span, str) else [span]
            first = self._date("calendar.holidays", ends[0], early=True)
            last = self._date("calendar.holidays", ends[-1], early=False)
            days = range(first.toordinal(), last.toordinal() + 1)
            timed = len(ends) > 1 and (isinstance(first, datetime) or isinstance(last, datetime))
            closure = self._instant(first, early=True), self._instant(last, early=False)
            if closure[0] > closure[1] or not 0 < len(days) <= _LONGEST_HOLIDAY + 1:
                raise InputError(f"calendar.holidays: {span} must run forwards, for up to a year.")
            if timed:
                closures.append(closure)
            else:
                holidays.update(map(date.fromordinal, days))
        with locating("calendar"):
            week = working_week(given.get("hours"), given.get("weekdays"))
        return Calendar(week, tuple(sorted(holidays)), tuple(closures), self._zone)


def needs_start(reason: str) -> Question:
    return Question(
        f"{reason}, so say when work begins, as in start=2027-03-01T06:00. Unless the plant never "
        "stops, also give calendar.hours=06:00-22:00 calendar.weekdays=mon-fri.",
        {"start": "now"},
    )


def _is_exported_day(cell: Cell) -> bool:
    """Whether it is a midnight, in the way that programs write a date with no time."""
    if isinstance(cell, datetime):
        return cell.time() == time()
    return isinstance(cell, str) and bool(_EXPORTED_DAY.search(cell))


def _in_utc(day: date | None) -> date | None:
    return day.replace(tzinfo=day.tzinfo or UTC) if isinstance(day, datetime) else day


def _with_offsets(cells: Iterable[Cell]) -> Iterator[datetime]:
    for cell in cells:
        if isinstance(cell, str) and _OFFSET.search(cell):
            with suppress(ValueError):
                yield datetime.fromisoformat(cell)
        elif isinstance(cell, datetime) and cell.tzinfo is not None:
            yield cell
