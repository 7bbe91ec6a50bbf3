"""When each machine of an assignment falls free, from a row of the table or from `busy_until`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from hybrid_sched.errors import InputError, unknown
from hybrid_sched.io.cells import Cell, as_cell
from hybrid_sched.io.numbers import convert
from hybrid_sched.io.table import Table, key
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
    for name, cell in _by_machine(busy_until, list(columns)).items():
        try:
            free[name] = 0 if cell in _FREE else reader.moment(cell, columns[name], unit)
        except InputError as error:
            raise InputError(f"busy_until of {name!r}: {error}") from None
    return free


def _by_machine(busy_until: Any, machines: Sequence[str]) -> dict[str, Cell]:
    if busy_until is None:
        return {}
    if not hasattr(busy_until, "items"):
        values = listed(busy_until)
        if len(values) != len(machines):
            raise InputError(
                f"busy_until has {len(values)} values for {len(machines)} machines. "
                f"Or give each by name, as in busy_until.{machines[0]}=30."
            )
        busy_until = dict(zip(machines, values, strict=True))
    spelled = {key(name): name for name in machines}
    named = {}
    for name, value in busy_until.items():
        if name not in machines and key(name) not in spelled:
            raise unknown("machine in busy_until", name, machines)
        # As a cell, a timedelta could pass for a time of day.
        cell = f"{value.total_seconds():.0f} s" if isinstance(value, timedelta) else as_cell(value)
        named[name if name in machines else spelled[key(name)]] = cell
    return named
