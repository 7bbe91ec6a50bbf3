"""Which rows of a table are jobs, and which column names them."""

import re
from itertools import filterfalse

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.errors import InputError
from hybrid_sched.io.cells import Cell
from hybrid_sched.io.column import Column
from hybrid_sched.io.headings import key
from hybrid_sched.io.table import Table
from hybrid_sched.io.units import spaced
from hybrid_sched.planning.settings import Settings, joined, listed
from hybrid_sched.planning.tables.evidence import TIME_LIKE, holds_times
from hybrid_sched.planning.tables.sheet import Sheet
from hybrid_sched.planning.tables.vocabulary import NUMBERED, OF_JOBS, OF_SHEETS, label

BUSY, FREE = (OF_SHEETS["machines"][role] for role in ("busy until", "free from"))

_ABOUT_MACHINES = frozenset(
    [
        *("capacity", "capacities", "kapazitat", "capacite", "capacidad", "availability"),
        *("efficiency", "speed", "shifts", "machines", "setup", "setuptime"),
        *("changeover", "downtime", "costperhour", "hourlyrate", "hoursavailable"),
    ]
)
"""Rows with these labels, like those with `capacity` in theirs, are about the machines."""

_DIGIT, _AVAILABLE = re.compile(r"\d"), re.compile(r"(?i)available\W*(h|hours|min|minutes|time)\W*")


def without_machine_rows(table: Table, settings: Settings) -> tuple[Table, Table | None]:
    """The jobs, and the row named `busy until` or the like if there is one."""
    sheet = Sheet("jobs", table, settings)
    chosen = sheet.called(settings.columns["job"]) if settings.columns.get("job") else []
    filled = (column for column in sheet.columns if column.filled)
    ids = next(iter(chosen or sheet.labelled(OF_JOBS["job"]) or filled))
    ignored = set(map(key, listed(settings.ignore)))
    # Nearly every id has a digit, and `label` is too slow for all those of a long table.
    worded = (cell for cell in dict.fromkeys(ids.cells) if isinstance(cell, str) and cell)
    busy, dropped = None, set[Cell]()
    for cell in filterfalse(_DIGIT.search, worded) if len(table) > 1 else ():
        name = label(cell)
        if key(cell) in ignored:
            dropped.add(cell)
        elif name in _ABOUT_MACHINES or "capacity" in name or _AVAILABLE.fullmatch(cell):
            message = (
                f"{cell!r} looks like a row about the machines, which is not read. Give their "
                "hours or speed in a table of machines. If it is a job, rename it."
            )
            raise ids.question(ids.cells.index(cell), message, {"ignore": joined([cell])})
        elif name in BUSY + FREE:
            if busy is not None or ids.cells.count(cell) > 1:
                raise ids.error(
                    ids.cells.index(cell), "only one row may say when machines are free."
                )
            busy = table.take([ids.cells.index(cell)])
            dropped.add(cell)
    if dropped:
        table = table.take([index for index, cell in enumerate(ids.cells) if cell not in dropped])
    return table, busy


def find_ids(sheet: Sheet, times_known: bool) -> None:
    """With no heading for the jobs, the first column names them if it cannot hold times."""
    table, first = sheet.table, next(column for column in sheet.columns if column.filled)
    if sheet.is_settled("job") or first not in sheet.free:
        return
    if key(first.heading) in ("machine", "machines"):
        advice = "Give each job a row and each machine a column, or name the ids with columns.job=."
        raise first.error(None, f"the rows seem to be machines. {advice}")
    numbered = NUMBERED.search(spaced(first.heading))
    headings = [name for name in table.names[first.index + 1 :] if name]
    if first.heading and not (numbered or table.framed) and all(map(TIME_LIKE.fullmatch, headings)):
        raise InputError(
            f"{table.place}, row {table.header_row}: this does not look like a header. It needs "
            "'job' and then the names of the times. For a benchmark file, give its format=."
        )
    if times_known:
        if "" not in first.cells and len(set(first.cells)) == len(table):
            sheet.use(first, "job")
    elif numbered or not first.heading or not holds_times(first.cells):
        sheet.use(first, "job")
    elif not table.framed:
        raise first.question(
            None,
            "this could hold job ids or times. Name the column "
            "of ids with columns.job=, which is empty if there is none.",
            {"columns.job": first.heading},
        )


def check_rows(ids: Column, times: Floats) -> None:
    """Refuse a job with no time among the `times` [jobs, columns], and a row that adds them up."""
    timed = np.isfinite(times)
    if not timed.any(axis=1).all():
        advice = "Give it a time on at least one, or delete the row if it is not a job."
        index = int(timed.any(axis=1).argmin())
        raise ids.error(index, f"this job has no time on any machine. {advice}")
    for index, rest in ((-1, slice(-1)), (0, slice(1, None))):
        sums = times[rest].sum(axis=0, where=timed[rest])
        if len(times) > 4 and len(set(sums)) > 1 and np.allclose(times[index], sums, atol=0):
            advice = "Delete this totals row; if it is a job, move it among the others."
            raise ids.error(index, f"these are the sums of the other rows. {advice}")
