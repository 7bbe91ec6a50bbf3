"""What a sheet holds, whichever kind of file it came from, and the limits on its size."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import islice
from numbers import Integral, Real
from typing import Any

from hybrid_sched.errors import InputError

MAX_BYTES = 100_000_000
MAX_ROWS = 500_000
"""Limit on the rows under the header. Empty ones do not count."""

MAX_COLUMNS = 5_000
MAX_CELLS = 20_000_000
HEAD_ROWS = 50
"""The header is among this many filled rows."""

_MAC_ZERO = datetime(1904, 1, 1)
"""The day from which workbooks from older Macs count."""


@dataclass(frozen=True)
class Broken:
    """A cell that holds an error or a formula with no result. It must never pass for empty."""

    text: str
    remedy: str = "Correct the formula."

    def __str__(self) -> str:
        return self.text


Cell = str | int | float | date | timedelta | Broken
"""An empty cell is "", and text is stripped."""


@dataclass(frozen=True)
class Grid:
    """The filled rows of one sheet, each with the number that a spreadsheet would show."""

    place: str
    numbers: Sequence[int]
    rows: Sequence[Sequence[Cell]]
    encoding: str | None = None
    separator: str | None = None
    title: str = ""  # the sheet's name
    framed: bool = False  # whether it was a DataFrame, whose first row is the header

    @classmethod
    def of(cls, place: str, rows: Iterable[Sequence[Cell]], **text: Any) -> "Grid":
        numbers, kept, widest = [], [], 0
        filled = (pair for pair in enumerate(rows, 1) if pair[1].count("") < len(pair[1]))
        for number, row in islice(filled, MAX_ROWS + HEAD_ROWS + 1):
            numbers.append(number)
            kept.append(row)
            if len(row) > widest or not len(kept) % 1024:
                widest = max(widest, len(row))
                check_size(place, len(kept) - HEAD_ROWS, widest)
        check_size(place, len(kept) - HEAD_ROWS, widest)
        return cls(place, numbers, kept, **text)


def check_size(place: str, rows: int, columns: int) -> None:
    sizes = {"rows": (rows, MAX_ROWS), "cells": (rows * columns, MAX_CELLS)}
    for what, (size, limit) in (sizes | {"columns": (columns, MAX_COLUMNS)}).items():
        if size > limit:
            raise InputError(f"{place} is past the limit of {limit:,} {what}.")


def as_cell(value: Any) -> Cell:
    """A value from a workbook or a DataFrame. Truth values become text, so as not to count as 1."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float | timedelta | Broken):
        return value
    if isinstance(value, time):
        return datetime.combine(date.min, value) - datetime.min
    if isinstance(value, date):
        return _as_duration(value) if value.year <= _MAC_ZERO.year else value
    if isinstance(value, Real) and not isinstance(value, bool):
        return int(value) if isinstance(value, Integral) else float(str(value))
    return "" if value is None else str(value)


def as_text(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}" if abs(cell) < 1e15 else f"{cell:.0f}"
    if isinstance(cell, datetime):
        return cell.isoformat(" ", "seconds" if cell.second else "minutes")
    return str(cell)


def _as_duration(day: date) -> timedelta:
    """Excel counts days from the last of 1899, so 26 hours formatted as h:mm is a date."""
    moment = day if isinstance(day, datetime) else datetime.combine(day, time())
    if moment.year == _MAC_ZERO.year:
        return moment - _MAC_ZERO
    return moment - datetime(1899, 12, 31 if moment < datetime(1900, 3, 1) else 30)
