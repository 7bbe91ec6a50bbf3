"""The lengths of time in a plant's tables and settings, brought to one unit."""

import math
import re
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

import numpy as np

from hybrid_sched.arrays import MAX_TIME, Floats
from hybrid_sched.errors import InputError, Question, locating
from hybrid_sched.io.cells import Cell, as_cell
from hybrid_sched.io.column import Column
from hybrid_sched.io.headings import key
from hybrid_sched.io.numbers import Numbers, shown
from hybrid_sched.io.units import SECONDS, SPELLINGS, unit_named
from hybrid_sched.planning.settings import Settings
from hybrid_sched.planning.time.heading_units import (
    MINUTES_FIRST,
    check_clocks,
    checked_unit,
    heading_basis,
    heading_name,
)

_ENDLESS = frozenset(["inf", "Inf", "INF", "∞", math.inf])
BLANKS = _ENDLESS | {"", "-", "–", "—"}
"""What a cell may hold where there is no time, or no date."""

RATE_UNITS = {"per_hour": "hours", "per_minute": "minutes"}

_DAYS = re.compile(r"\d ?d", re.IGNORECASE)


class Durations:
    """Reads lengths of time. The `work` columns, which hold processing times, decide the unit.

    Args:
        others: The other columns of numbers, which may show the decimal mark.
        shifts: Whether some machine works less than the whole day.
    """

    def __init__(
        self, settings: Settings, work: Sequence[Column], others: Sequence[Column], shifts: bool
    ) -> None:
        cells = [column.cells for column in (*work, *others)]
        self.numbers = Numbers(cells, work[0].table.separator, settings.decimal)
        headed = {unit for column in work if (unit := _unit_of_work(column, settings))}
        stated = headed.pop() if len(headed) == 1 else None
        self._of_plain = stated if settings.unit is None else unit_named(settings.unit)
        self._seconds = SECONDS[self._of_plain or "minutes"]
        self._shifts, self._timed = shifts, settings.start is not None
        self._plain: tuple[str, Cell] | None = None  # the first number that has no unit, and where

    @property
    def unit(self) -> str | None:
        """Of all that it returns. None as long as there have been only plain numbers."""
        return self._of_plain or ("minutes" if self._timed else None)

    def check_units(self) -> None:
        """Once every time is read."""
        if self._plain and self._timed:
            place, cell = self._plain
            raise Question(
                f"{place}: {shown(cell)} is a plain number beside dates or durations. Give its "
                "unit: unit=seconds, minutes, hours or days.",
                {"unit": "minutes"},
            )

    def column(self, column: Column, signed: bool = False, unit: str | None = None) -> Floats:
        """Its lengths, with `nan` for a blank. `unit` holds if its heading has none."""
        spelling, place = checked_unit(column) or unit, column.table.where(column.index, None)
        read = self.signed if signed else self.length
        if not signed:
            check_clocks(column, spelling)
        return np.array(
            column.convert(lambda cell: math.nan if cell in BLANKS else read(cell, spelling, place))
        )

    def extras(self, column: Column, unit: str | None = None) -> Floats:
        """Setups or waits, for which a blank is 0. `inf` would forbid something, and is refused."""
        for cell in _ENDLESS.intersection(column.cells):
            raise column.error(column.cells.index(cell), "this must be a time, or be left empty.")
        return np.nan_to_num(self.column(column, unit=unit))

    def amounts(self, column: Column) -> Floats:
        """Its numbers that are no times, such as quantities, with `nan` for an empty cell."""

        def parse(cell: Cell) -> float:
            number = math.nan if cell in BLANKS else self.numbers.number(cell)
            if number is None or number < 0 or number > MAX_TIME:
                raise InputError(f"{shown(cell)} is not a number from 0 to {MAX_TIME:g}.")
            return number

        return np.array(column.convert(parse))

    def setting(self, name: str, value: Any) -> float:
        with locating(name):
            return self.length(setting_cell(value), None, f"{name}=")

    def in_units(self, seconds: Any) -> Any:
        self._timed = True
        return seconds / self._seconds

    def length(self, cell: Cell, spelling: str | None, place: str) -> float:
        if (value := self.signed(cell, spelling, place)) < 0:
            raise InputError(f"{shown(cell)} is negative. A time must be 0 or more.")
        return value

    def signed(self, cell: Cell, spelling: str | None, place: str) -> float:
        """A number in the unit with that `spelling`, or a duration such as 1:30."""
        if (value := self.numbers.number(cell)) is not None:
            if spelling:
                value = self.in_units(value * SECONDS[SPELLINGS[spelling]])
            elif value and not self._of_plain:
                self._plain = self._plain or (place, cell)
            in_days = (SPELLINGS[spelling] if spelling else self._of_plain) == "days"
        elif (seconds := self.numbers.seconds(cell, spelling in MINUTES_FIRST)) is not None:
            value = self.in_units(seconds)
            in_days = isinstance(cell, str) and bool(_DAYS.search(cell))
        else:
            raise InputError(
                f"{shown(cell)} is not a number, a duration such as 1:30 or, where one belongs, a "
                "date such as 2027-03-01 14:00. If there is none, leave it empty."
            )
        if in_days and self._shifts:
            raise InputError("a day could be 24 hours or one working day. Give the times in hours.")
        if not abs(value) <= MAX_TIME:
            raise InputError(f"{shown(cell)} is past the limit of {MAX_TIME:g}.")
        return float(value)


def setting_cell(value: Any) -> Cell:
    """As a cell, a timedelta could pass for a time of day."""
    return f"{value.total_seconds():.0f} s" if isinstance(value, timedelta) else as_cell(value)


def told_basis(column: Column, settings: Settings) -> str | None:
    """What `times=` or `times.COLUMN=` says of it."""
    if not isinstance(settings.times, Mapping):
        return settings.times
    own = key(column.heading), key(heading_name(column.heading))
    return next((basis for name, basis in settings.times.items() if key(name) in own), None)


def _unit_of_work(column: Column, settings: Settings) -> str | None:
    if rate := RATE_UNITS.get(told_basis(column, settings) or heading_basis(column.heading) or ""):
        return rate
    spelling = checked_unit(column)
    return spelling and SPELLINGS[spelling]
