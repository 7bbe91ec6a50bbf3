"""When each machine of an assignment falls free, from a row of the table or from `busy_until`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from hybrid_sched.arrays import by_machine
from hybrid_sched.errors import InputError
from hybrid_sched.io.cells import as_cell
from hybrid_sched.io.headings import key, matches
from hybrid_sched.io.numbers import convert
from hybrid_sched.io.table import Table
from hybrid_sched.io.units import split_unit
from hybrid_sched.planning.settings import listed
from hybrid_sched.planning.times import Times

_UNTIL = ("busy", "busyuntil", "busytill", "bookeduntil", "occupieduntil")
_FROM = [state + word for state in ("available", "free", "ready") for word in ("from", "at")]
_LABELS = frozenset([*_UNTIL, *_FROM])
_FREE = ("", "-", "–", "—")


def split_busy_row(table: Table, job: int | None) -> tuple[Table, Table | None]:
    """The jobs, and the row named `busy until` if there is one."""
    ids = () if job is None or len(table) < 2 else table.columns[job]
    initials = {label[0] for label in _LABELS}  # `key` is too slow for every id of a long table
    for at, name in enumerate(ids):
        if str(name)[:1].lower() in initials and key(name) in _LABELS:
            rest = [[*cells[:at], *cells[at + 1 :]] for cells in table.columns]
            row = [[cells[at]] for cells in table.columns]
            return (
                replace(table, columns=rest, rows=[*table.rows[:at], *table.rows[at + 1 :]]),
                replace(table, columns=row, rows=[table.rows[at]]),
            )
    return table, None


def free_by_row(reader: Times, row: Table, job: int, column: int) -> float:
    """A machine that is free *from* a day has that day; one that is busy *until* it has not."""
    label = str(row.columns[job][0])
    unit, early = split_unit(label)[1], key(label) in _FROM
    return convert(
        row, column, lambda cell: 0 if cell in _FREE else reader.moment(cell, column, unit, early)
    )[0]


def free_by_setting(
    reader: Times, busy_until: Any, columns: Mapping[str, int], unit: str | None
) -> dict[str, float]:
    free = {}
    for name, value in zip(columns, _given(busy_until, list(columns)), strict=True):
        if value is None:
            continue
        # As a cell, a timedelta could pass for a time of day.
        cell = f"{value.total_seconds():.0f} s" if isinstance(value, timedelta) else as_cell(value)
        try:
            free[name] = 0 if cell in _FREE else reader.moment(cell, columns[name], unit)
        except InputError as error:
            raise InputError(f"busy_until of {name!r}: {error}") from None
    return free


def _given(busy_until: Any, machines: Sequence[str]) -> list[Any]:
    """Each machine's value, or None. Names match as headings do."""
    if busy_until is not None and not hasattr(busy_until, "items"):
        return by_machine("busy_until", listed(busy_until), machines, None)
    named = {}
    for name, value in ({} if busy_until is None else busy_until).items():
        places = matches(name, machines)
        named[machines[places[0]] if len(places) == 1 else name] = value
    return by_machine("busy_until", named, machines, None)
