"""Loading an earlier plan, as `Result.save` wrote it."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hybrid_sched.errors import InputError
from hybrid_sched.io.cells import Cell, Grid, as_cell
from hybrid_sched.io.header_row import header_row
from hybrid_sched.io.headings import matches
from hybrid_sched.io.matrices import read_text, reading
from hybrid_sched.io.table import Table, as_table, fitting_grid, read_grids
from hybrid_sched.planning.report.files import CHARTS, PAGE
from hybrid_sched.planning.report.memory import FINISHED, PASSED_ON, SET_UP, memory
from hybrid_sched.planning.report.tables import schedule_table
from hybrid_sched.shop.result import Result

NEEDED = ("job", "stage", "machine", "start", "end")

_NO_PLAN = "previous= takes a plan that out= wrote as .xlsx, .json or .csv"


class PlanFile(NamedTuple):
    """The schedule, and those tables of `report.memory` that have any rows.

    Attributes:
        remembers: Whether it would have them if they had any rows. A bare schedule would not.
    """

    schedule: Table
    finished: Table | None
    set_up: Table | None
    remembers: bool


def load_plan(source: Any) -> PlanFile:
    """From a file, a DataFrame or a `Result`."""
    suffix = Path(source).suffix.lower() if isinstance(source, str | Path) else ""
    if suffix in (PAGE, *CHARTS):
        raise InputError(f"{_NO_PLAN}, not a chart.")
    if isinstance(source, Result):
        booked, *others = memory(source)
        return _of_columns("the given result", schedule_table(source) | booked, *others)
    plan = _of_json(Path(source).expanduser()) if suffix == ".json" else _of_sheets(source)
    for name in (name for name in NEEDED if not matches(name, plan.schedule.names)):
        raise InputError(f"{_NO_PLAN}, but {plan.schedule.place} has no column {name!r}.")
    return plan


def _of_json(path: Path) -> PlanFile:
    with reading(path, "JSON plan"):
        stored = json.loads(read_text(path))
        tables = stored["schedule"], stored.get(FINISHED), stored.get(SET_UP)
        return _of_columns(str(path), *map(_by_column, tables))


def _by_column(rows: Sequence[Mapping[str, Cell]] | None) -> dict[str, list[Cell]]:
    return {name: [row[name] for row in rows] for name in rows[0]} if rows else {}


def _of_sheets(source: Any) -> PlanFile:
    wanted, grids = [[name] for name in NEEDED], read_grids(source, None, None, None)
    titled = {grid.title.lower(): grid for grid in grids if len(grid.rows) > 1}
    own = [titled["schedule"]] if "schedule" in titled else grids
    finished, set_up = (
        as_table(titled[name], header_row(titled[name], wanted)) if name in titled else None
        for name in ("finished", "set up for")
    )
    schedule = as_table(*fitting_grid(source, own, wanted))
    if column := matches(PASSED_ON, schedule.names):
        return PlanFile(schedule, *_passed_on(schedule, column[0]), remembers=True)
    return PlanFile(schedule, finished, set_up, "orders" in titled)


def _passed_on(schedule: Table, column: int) -> tuple[Table | None, Table | None]:
    """The finished operations and the machines' families, from that column of a CSV plan."""
    try:
        cells = filter(None, schedule.columns[column])
        records = [record for cell in cells for record in json.loads(str(cell))]
        finished, set_up = (
            _table(schedule.place, _by_column([each[name] for each in records if name in each]))
            for name in (FINISHED, SET_UP)
        )
    except ValueError, LookupError, TypeError:
        advice = "Use the plan as it was written, since this column says what is finished."
        raise schedule.error(column, None, f"it was edited or cut short. {advice}") from None
    return finished, set_up


def _of_columns(place: str, *tables: Mapping[str, Sequence[Cell]]) -> PlanFile:
    schedule, finished, set_up = (_table(place, columns) for columns in tables)
    if schedule is None:
        raise InputError(f"{_NO_PLAN}, but {place} has no operations.")
    return PlanFile(schedule, finished, set_up, True)


def _table(place: str, columns: Mapping[str, Sequence[Cell]]) -> Table | None:
    cells = ([name, *map(as_cell, values)] for name, values in columns.items())
    return as_table(Grid.of(place, zip(*cells, strict=True)), 0) if columns else None
