"""A result as tables, in the planner's names and dates."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.errors import InputError
from hybrid_sched.io.cells import Cell, as_cell
from hybrid_sched.io.column import Column
from hybrid_sched.io.numbers import Numbers
from hybrid_sched.io.output import Page
from hybrid_sched.planning.report.changes import changes
from hybrid_sched.planning.report.figures import (
    Lanes,
    job_ends,
    lanes,
    rounded,
    source_of,
    stage_titles,
)
from hybrid_sched.planning.report.lateness import causes, due_dates, lateness
from hybrid_sched.planning.report.loads import effort, loads
from hybrid_sched.planning.report.memory import memory
from hybrid_sched.shop.result import Result

Columns = dict[str, Sequence[Cell]]

_SHORT_UNITS = {"seconds": "s", "minutes": "min", "hours": "h", "days": "d"}
_AMOUNT = re.compile(r"-?(0|[1-9][\d.,]{0,13})([.,]\d+)?")
"""A number that loses nothing as one, unlike 007 or an id of twenty digits."""


def schedule_table(result: Result, numbers: bool = False) -> Columns:
    """The columns of `result.schedule`, then those that a planner looks for beside them.

    With `numbers`, carried text that is all numbers becomes numbers.
    """
    shop, source, plain = result.problem.as_shop(), source_of(result), result.columns()
    stage, job = result.operations
    starts = source.clock.cells(plain["start"], ending=plain["end"] == plain["start"])
    if began := source.replan and source.replan.began:
        at = zip(stage.tolist(), job.tolist(), starts, strict=True)
        starts = [began.get((number, index), start) for number, index, start in at]
    columns: Columns = {
        "job": list(map(as_cell, plain["job"])),
        "stage": plain["stage"].tolist(),
        "machine": list(map(as_cell, plain["machine"])),
        "start": starts,
        "end": source.clock.cells(plain["end"], ending=True),
    }
    if any(each.name for each in shop.stages):
        columns["operation"] = [shop.stages[number].name or "" for number in stage.tolist()]
    if shop.due is not None:
        columns |= {name: _picked(cells, job) for name, cells in _due_columns(result).items()}
    for name, (column, rows) in source.extras.items():
        heading = f"{name} (input)" if name.lower() in columns else name
        columns[heading] = _picked(
            _as_numbers(column) if numbers else column.cells, rows[stage, job]
        )
    return columns


def workbook_pages(result: Result) -> list[Page]:
    schedule, shown = schedule_table(result, numbers=True), lanes(result)
    unit = _SHORT_UNITS.get(source_of(result).clock.unit or "")
    booked, finished, set_up = memory(result)
    formats = {"late_by": f'General" {unit}"'} if unit else {}
    return [
        Page("Schedule", schedule | booked, _late_rows(schedule), formats),
        _orders(result, schedule),
        _dispatch(result, schedule, shown),
        _load(result, shown),
        *_changes(result, schedule, shown),
        *[Page("Finished", finished)] * bool(finished),
        *[Page("Set up for", set_up)] * bool(set_up),
    ]


def _orders(result: Result, schedule: Columns) -> Page:
    """A row a job, in the order of the order book."""
    source, (stage, job) = source_of(result), result.operations
    rows = np.lexsort((stage, job))
    firsts = rows[np.diff(job[rows], prepend=-1) != 0]
    columns: Columns = {
        "job": _picked(schedule["job"], firsts),
        _timed(result, "start", True): _picked(schedule["start"], firsts),
        _timed(result, "end", True): source.clock.cells(job_ends(result), ending=True),
    }
    if "late" in schedule:
        due, late, by = _due_columns(result).values()
        columns |= {_timed(result, "due", True): due, "late": late, _timed(result, "late by"): by}
        columns["why"] = causes(result)
    for name in list(schedule)[len(schedule) - len(source.extras) :]:
        own = _picked(schedule[name], firsts)
        if _picked(own, job) == schedule[name]:  # it is the same for all of a job's operations
            _add(columns, {name: own})
    return Page("Orders", columns, _late_rows(columns))


def _dispatch(result: Result, schedule: Columns, shown: Lanes) -> Page:
    """What each machine is to do, in order. In print, each begins a new page."""
    clock, (work, setup, setup_start) = source_of(result).clock, effort(result)
    rows = np.flatnonzero(work > 0)
    lane = shown.of_operation[rows]
    columns: Columns = {
        "machine": _picked(shown.names, lane),
        "position": (np.arange(len(rows)) - lane.searchsorted(lane) + 1).tolist(),
        "job": _picked(schedule["job"], rows),
    }
    if setup.any():
        begins = zip(clock.cells(setup_start[rows]), setup[rows], strict=True)
        columns[_timed(result, "setup from", True)] = [at if time else "" for at, time in begins]
        columns[_timed(result, "setup")] = _rounded(setup[rows])
    for name in ("start", "end"):
        columns[_timed(result, name, True)] = _picked(schedule[name], rows)
    columns[_timed(result, "work")] = _rounded(work[rows])
    rest = [name for name in list(schedule)[5:] if name != "late_by"]
    _add(columns, {name: _picked(schedule[name], rows) for name in rest})
    breaks = np.flatnonzero(np.diff(lane)) + 1
    return Page("Dispatch", columns, _late_rows(columns), breaks=breaks.tolist())


def _load(result: Result, shown: Lanes) -> Page:
    load = loads(result, shown)
    columns: Columns = {
        "machine": shown.names,
        "stage": _picked(stage_titles(result), shown.stage),
        "jobs": load.jobs.tolist(),
        _timed(result, "work"): _rounded(load.work),
        _timed(result, "setups"): _rounded(load.setup),
        _timed(result, "available"): _rounded(load.available),
        "utilisation": _rounded(load.utilisation),
        _timed(result, "free from", True): source_of(result).clock.cells(load.free, ending=True),
    }
    return Page("Load", columns, formats={"utilisation": "0%"})


def _changes(result: Result, schedule: Columns, shown: Lanes) -> list[Page]:
    """A row for each operation that has moved since the previous plan, if there is one."""
    source, changed = source_of(result), changes(result)
    if changed is None or source.replan is None or source.replan.machine is None:
        return []
    rows = np.flatnonzero(changed.moved[result.operations])
    at = tuple(indices[rows] for indices in result.operations)
    was, lane = source.replan.machine[at], shown.of_operation[rows]
    old_lanes = (lane - result.machine[at] + was).tolist()
    known = (was >= 0) & (was < np.bincount(shown.stage)[at[0]])
    columns: Columns = {
        "job": _picked(schedule["job"], rows),
        "stage": _picked(stage_titles(result), at[0]),
        "machine before": [
            shown.names[old] if ok else "" for old, ok in zip(old_lanes, known, strict=True)
        ],
        "machine now": _picked(shown.names, lane),
        _timed(result, "start before", True): source.clock.cells(source.replan.start[at]),
        _timed(result, "start now", True): _picked(schedule["start"], rows),
    }
    return [Page("Changes", columns)]


def _due_columns(result: Result) -> Columns:
    late = ["yes" if tardy else "no" for tardy in result.tardy.tolist()]
    return {"due": due_dates(result), "late": late, "late_by": _rounded(lateness(result))}


def _timed(result: Result, heading: str, moment: bool = False) -> str:
    """With the unit, unless there is none or the column holds dates."""
    clock = source_of(result).clock
    bare = clock.unit is None or (moment and clock.dated)
    return heading if bare else f"{heading} ({_SHORT_UNITS[str(clock.unit)]})"


def _add(columns: Columns, more: Columns) -> None:
    for name, cells in more.items():
        columns[f"{name} (input)" if name.lower() in columns else name] = cells


def _as_numbers(column: Column) -> Sequence[Cell]:
    """Its cells as numbers, if each of its texts is plainly one. Otherwise as they are."""
    texts = {cell for cell in column.cells if isinstance(cell, str) and cell}
    if not all(map(_AMOUNT.fullmatch, texts)):
        return column.cells
    try:
        number = Numbers([column.cells], column.table.separator, None).number
        value: dict[Cell, Any] = {text: number(text) for text in texts}
    except InputError:  # such as 1,250 alone
        return column.cells
    return column.cells if None in value.values() else [value.get(c, c) for c in column.cells]


def _late_rows(columns: Columns) -> set[int]:
    return {row for row, mark in enumerate(columns.get("late", ())) if mark == "yes"}


def _picked(cells: Sequence[Cell], indices: Any) -> list[Cell]:
    return [cells[index] for index in indices.tolist()]


def _rounded(values: Floats) -> list[Cell]:
    return [rounded(value) for value in values.tolist()]
