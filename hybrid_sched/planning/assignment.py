"""An assignment problem from a table with a row for each job and a column for each machine."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.errors import InputError, unknown
from hybrid_sched.io.cells import Cell, as_cell
from hybrid_sched.io.table import Table, key, read_table
from hybrid_sched.io.units import SPELLINGS, split_unit
from hybrid_sched.planning.settings import Settings, listed
from hybrid_sched.planning.source import (
    JOB_HEADINGS,
    Source,
    extras,
    job_column,
    job_keys,
    names,
    path_of,
)
from hybrid_sched.planning.times import Times

BARRED = ("", "-", "–", "—", "inf", "∞")
"""What a cell may hold where the job cannot run."""

_NOT_MACHINES = frozenset(
    """amount anzahl area average avg batch best comment comments cost count customer client date
    deadline delivery description due fastest gesamt height index length lot material max maximum
    mean menge min minimum note notes order pcs pieces prio priority price product quantity quantite
    cantidad qty rank release remark remarks revenue row setup size sku status stuck stuckzahl sum
    summe total totals units value volume week weight width year""".split()  # noqa: SIM905
)
_BUSY_ROW = ("busyuntil", "busy", "availablefrom", "freefrom")
_TIME_LIKE = re.compile(
    rf"(?i)[-+]?[.,]?\d[\d.,:'\s]*(e[-+]?\d+|({'|'.join(SPELLINGS)})(?![a-z]).*)?"
)
_PICK = "Name the machines' columns with machines=A,B,C."


def read_assignment(
    source: Any, machines: Any, busy_until: Any, given: Mapping[str, Any]
) -> tuple[dict[str, Any], Source]:
    """The arguments of an `AssignmentProblem`, and what it should remember."""
    settings = Settings.of(given, ["job"])
    chosen = None if machines is None else listed(machines)
    wanted = [[key(name)] for name in chosen] if chosen else [job_keys(settings.columns)]
    table = read_table(source, wanted, settings.sheet, settings.encoding, settings.separator)
    picked = [table.named(name, "machines=") for name in chosen or ()]
    job = _job_column(table, settings, picked, framed=hasattr(source, "columns"))
    table, busy_row = _without_busy_row(table, job)
    jobs = None if job is None else table.ids(job)
    columns = picked if chosen is not None else _machine_columns(table, job)
    if not columns:
        raise InputError(f"{table.place} has no column of times for a machine. {_PICK}")
    machine_names = [split_unit(table.names[column])[0] for column in columns]
    for place, name in enumerate(machine_names):
        if machine_names.index(name) < place:
            raise table.error(columns[place], None, "two machines have this name. Rename one.")

    reader = Times(table, settings, columns)
    times = np.column_stack([reader.work(column, BARRED) for column in columns])
    _check_rows(table, times, columns[0] if job is None else job)
    if chosen is None:
        _check_derived(table, times, columns)
    busy = {name: busy_row[at] for name, at in zip(machine_names, columns, strict=True) if busy_row}
    busy |= _by_machine(busy_until, machine_names)
    free = [_free(reader, busy, *pair) for pair in zip(machine_names, columns, strict=True)]
    clock = reader.clock(times.min(axis=1).sum() + max(free))

    carried, zeros = extras(table, {job, *columns}), int((times == 0).sum())
    notes = [
        f"Read {len(table):,} jobs from {table}.",
        "No column names the jobs, so they are numbered from 0."
        if job is None
        else f"Jobs: column {table.names[job] or job + 1!r}.",
        f"Machines: {names(machine_names, 30)}.",
        *([f"Not machines, and carried to the schedule: {names(carried)}."] if carried else []),
        *(
            [f"Times of 0: {zeros:,}. Where a job cannot run, leave the cell empty."]
            if zeros
            else []
        ),
        str(clock),
    ]
    problem = {"times": times, "busy_until": free, "jobs": jobs, "machines": machine_names}
    return problem, Source(path_of(source), notes, clock, carried)


def _holds_times(cells: Sequence[Cell]) -> bool:
    """Whether some cell is a time, or all say that the job cannot run."""
    distinct = [cell for cell in dict.fromkeys(cells) if cell not in BARRED]
    return not distinct or any(
        _TIME_LIKE.fullmatch(cell) if isinstance(cell, str) else not isinstance(cell, date)
        for cell in distinct
    )


def _job_column(table: Table, settings: Settings, picked: list[int], framed: bool) -> int | None:
    """The column with a job's heading, or else the first if it cannot be a machine's."""
    job = job_column(table, settings.columns, picked)
    first = next(filter(table.filled, range(len(table.names))))
    if job is not None or "job" in settings.columns or first in picked:
        return job
    headings = [name for name in table.names[first + 1 :] if name]
    if table.names[first] and not framed and all(map(_TIME_LIKE.fullmatch, headings)):
        raise InputError(
            f"{table.place}, row {table.header_row}: this does not look like a header. It needs "
            "'job' and then the machines' names. For a benchmark file, give its format=."
        )
    if picked or not table.names[first] or not _holds_times(table.columns[first]):
        return first
    if framed:
        return None
    advice = "Name the column of ids with columns.job=, or the machines' with machines=."
    raise table.error(first, None, f"this could hold job ids or a machine's times. {advice}")


def _machine_columns(table: Table, job: int | None) -> list[int]:
    """Those that hold times, unless their headings say that they are something else."""
    columns = []
    for column, name in enumerate(table.names):
        words = [key(word) for word in re.findall(r"[^\W_]+", split_unit(name)[0])]
        words = [word for word in words if word not in ("time", "of", "no", "id", "number")]
        other = [word in _NOT_MACHINES for word in words]
        if column == job or key(name) in JOB_HEADINGS or not _holds_times(table.columns[column]):
            continue
        if not name:
            if table.filled(column) and column > (job or 0):
                raise table.error(column, None, f"it holds times but has no heading. {_PICK}")
        elif not any(other):
            columns.append(column)
        elif not all(other):
            raise table.error(column, None, f"this may not be a machine. {_PICK}")
    return columns


def _without_busy_row(table: Table, job: int | None) -> tuple[Table, list[Cell]]:
    """A first or last row named `busy until` is no job."""
    for index in () if job is None or len(table) < 2 else (0, -1):
        if key(table.columns[job or 0][index]) in _BUSY_ROW:
            rest = slice(1, None) if index == 0 else slice(-1)
            jobs = replace(table, columns=[c[rest] for c in table.columns], rows=table.rows[rest])
            return jobs, [cells[index] for cells in table.columns]
    return table, []


def _check_rows(table: Table, times: Floats, column: int) -> None:
    allowed = np.isfinite(times)
    if not allowed.any(axis=1).all():
        advice = "Give it a time on at least one, or delete the row if it is not a job."
        index = int(allowed.any(axis=1).argmin())
        raise table.error(column, index, f"this job has no time on any machine. {advice}")
    sums = times[:-1].sum(axis=0, where=allowed[:-1])
    if len(times) > 4 and len(set(sums)) > 1 and np.allclose(times[-1], sums, atol=0):
        advice = "Delete this totals row; if it is a job, move it up."
        raise table.error(column, -1, f"these are the sums of the rows above. {advice}")


def _check_derived(table: Table, times: Floats, columns: Sequence[int]) -> None:
    """Refuse a last column that is the sum or the mean of the others."""
    if len(columns) > 2 and len(times) > 2:
        others = np.ma.masked_invalid(times[:1000, :-1])
        for what, values in {"sum": others.sum(axis=1), "mean": others.mean(axis=1)}.items():
            if np.ptp(others, axis=1).any() and np.allclose(values.filled(0), times[:1000, -1]):
                raise table.error(columns[-1], None, f"this is the {what} of the others. {_PICK}")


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
        named[name if name in machines else spelled[key(name)]] = as_cell(value)
    return named


def _free(reader: Times, busy: Mapping[str, Cell], name: str, column: int) -> float:
    try:
        return 0 if busy.get(name, "") in BARRED[:4] else reader.moment(busy[name], column)
    except InputError as error:
        raise InputError(f"busy_until of {name!r}: {error}") from None
