"""Due times that look like lengths but may be moments: 14:00, 04.03, 20270304 or Excel's 46450."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import partial

from hybrid_sched.errors import InputError
from hybrid_sched.io.cells import Cell, as_text
from hybrid_sched.io.column import Column
from hybrid_sched.io.dates import time_of_day
from hybrid_sched.io.numbers import Numbers, shown
from hybrid_sched.planning.time.clock import Clock
from hybrid_sched.planning.time.durations import BLANKS
from hybrid_sched.planning.time.heading_units import heading_unit
from hybrid_sched.planning.time.zones import DAY

_EXCEL_ZERO = datetime(1899, 12, 30)
_DAY_AND_MONTH = re.compile(r"(\d\d?)\.(\d\d|\d(?=\.))\.?")
_SURELY_A_DAY = re.compile(r"0\d\.\d\d|\d\d?\.\d\d?\.|20[2-4]\d[01]\d[0-3]\d")
"""Hardly anybody means a number by these."""

_PACKED = re.compile(r"\d{6}|\d{8}")

_NEAR_YEARS = 2
"""A number is taken for a date only if that lies this near to the start."""


def dates_in_disguise(
    column: Column, meaning: str | None, clock: Clock, numbers: Numbers
) -> list[date | None]:
    """Each cell's moment, or an empty list if the column holds lengths of time.

    Args:
        meaning: The setting `due_as`.
        clock: The plant's working time.
    """
    cells, unit = column.cells, heading_unit(column.heading)
    if meaning == "elapsed" or (meaning is None and unit and ":" not in unit):
        return []
    if not clock.dated:
        if meaning == "clock":
            raise InputError("due_as=clock needs the day and time at which work begins: start=.")
        for cell in dict.fromkeys(cells):
            if _SURELY_A_DAY.fullmatch(as_text(cell)):
                message = f"{shown(cell)} looks like a day and a month. If it is one, give start= "
                answer = {"start": "now", "due_as": "clock"}
                raise column.question(cells.index(cell), f"{message}and due_as=clock.", answer)
        return []
    days = column.convert(partial(as_moment, clock=clock, numbers=numbers))
    found = [index for index, day in enumerate(days) if day]
    if not (meaning or found) and all(_PACKED.fullmatch(as_text(c)) for c in set(cells) - BLANKS):
        message = "these may be dates or weeks. If so, write them as 2027-03-04 or 2027-W09."
        raise column.question(None, message, {"due_as": "elapsed"})
    if meaning or not found:
        return days if found else []
    # From midnight and with no pauses, 14:00 is the same either way.
    same = clock.counted.unbroken and clock.first.time() == time()
    if same and clock_time(cells[found[0]]) is not None:
        return []
    if 2 * len(found) > sum(cell not in BLANKS for cell in cells):
        raise column.question(found[0], doubt(cells[found[0]], days[found[0]]), {"due_as": "clock"})
    return []


def doubt(cell: Cell, day: date | None) -> str:
    return (
        f"{shown(cell)} could mean {day}, or that long after the start. "
        "Say which: due_as=clock or due_as=elapsed."
    )


def as_moment(cell: Cell, clock: Clock, numbers: Numbers) -> date | None:
    if (since := clock_time(cell)) is not None:
        return clock.at(since)
    start = clock.first
    # A spreadsheet stores a typed 04.10 as 4.1.
    text = f"{cell:.2f}" if isinstance(cell, float) and cell == round(cell, 2) else str(cell)
    if parts := _DAY_AND_MONTH.fullmatch(text):
        with suppress(ValueError):
            days = (date(start.year + step, int(parts[2]), int(parts[1])) for step in (-1, 0, 1))
            return min(days, key=lambda day: abs(day - start.date()))
    number = numbers.number(cell) or 0
    if abs(number - (start - _EXCEL_ZERO).days) < _NEAR_YEARS * 365:
        moment = _EXCEL_ZERO + timedelta(seconds=round(number * DAY))
        return moment if number % 1 else moment.date()
    if abs(number // 10_000 - start.year) <= _NEAR_YEARS:
        with suppress(ValueError):
            return date.fromisoformat(f"{number:.0f}")
    return None


def clock_time(cell: Cell) -> timedelta | None:
    """The time of day that the cell may be."""
    if isinstance(cell, timedelta):
        return cell if timedelta() <= cell <= timedelta(days=1) else None
    return time_of_day(cell) if isinstance(cell, str) else None
