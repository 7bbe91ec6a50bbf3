"""An assignment problem from a table with a row for each job and a column for each machine."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.errors import InputError
from hybrid_sched.io.headings import key
from hybrid_sched.io.table import Table, read_table
from hybrid_sched.io.units import split_unit, unit_named
from hybrid_sched.planning.busy import free_by_row, free_by_setting, split_busy_row
from hybrid_sched.planning.layout import BARRED, PICK, id_column, machine_columns
from hybrid_sched.planning.settings import Settings, listed
from hybrid_sched.planning.source import Source, extras, job_keys, names, path_of
from hybrid_sched.planning.times import Times


def read_assignment(
    source: Any, machines: Any, busy_until: Any, given: Mapping[str, Any]
) -> tuple[dict[str, Any], Source]:
    """The arguments of an `AssignmentProblem`, and what it should remember."""
    settings = Settings.of(given, ["job"])
    chosen = None if machines is None else listed(machines)
    wanted = [[key(name)] for name in chosen] if chosen else [job_keys(settings.columns)]
    table = read_table(source, wanted, settings.sheet, settings.encoding, settings.separator)
    picked = [table.named(name, "machines=") for name in chosen or ()]
    job = id_column(table, settings, picked, framed=hasattr(source, "columns"))
    table, busy_row = split_busy_row(table, job)
    if (
        job is None
        and table.rows[-1] - table.header_row > len(table)
        and hasattr(source, "columns")
    ):
        raise InputError(f"{table.place} has a row with no time on any machine. Drop it.")
    jobs = None if job is None else table.ids(job)
    columns = picked if chosen is not None else machine_columns(table, job)
    if not columns:
        raise InputError(f"{table.place} has no column of times for a machine. {PICK}")
    machine_names = [split_unit(table.names[column])[0] for column in columns]
    for place, name in enumerate(machine_names):
        if machine_names.index(name) < place:
            raise table.error(columns[place], None, "two machines have this name. Rename one.")

    reader = Times(table, settings, columns)
    times = np.column_stack([reader.work(column, BARRED) for column in columns])
    _check_rows(table, times, columns[0] if job is None else job)
    if chosen is None:
        _check_derived(table, times, columns)
    by_name = dict(zip(machine_names, columns, strict=True))
    busy = free_by_setting(reader, busy_until, by_name, settings.unit and unit_named(settings.unit))
    for name, column in by_name.items():
        if busy_row and name not in busy:
            busy[name] = free_by_row(reader, busy_row, job or 0, column)
    free = [busy.get(name, 0) for name in machine_names]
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


def _check_rows(table: Table, times: Floats, column: int) -> None:
    allowed = np.isfinite(times)
    if not allowed.any(axis=1).all():
        advice = "Give it a time on at least one, or delete the row if it is not a job."
        index = int(allowed.any(axis=1).argmin())
        raise table.error(column, index, f"this job has no time on any machine. {advice}")
    for index, rest in ((-1, slice(-1)), (0, slice(1, None))):
        sums = times[rest].sum(axis=0, where=allowed[rest])
        if len(times) > 4 and len(set(sums)) > 1 and np.allclose(times[index], sums, atol=0):
            advice = "Delete this totals row; if it is a job, move it among the others."
            raise table.error(column, index, f"these are the sums of the other rows. {advice}")


def _check_derived(table: Table, times: Floats, columns: Sequence[int]) -> None:
    """Refuse a last column that is the sum or the mean of the others."""
    if len(columns) > 2 and len(times) > 2:
        others = np.ma.masked_invalid(times[:1000, :-1])
        for what, values in {"sum": others.sum(axis=1), "mean": others.mean(axis=1)}.items():
            if np.ptp(others, axis=1).any() and np.allclose(values.filled(0), times[:1000, -1]):
                raise table.error(columns[-1], None, f"this is the {what} of the others. {PICK}")
