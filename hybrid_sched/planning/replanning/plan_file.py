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
from hybrid_sched.planning.report.memory import memory
from hybrid_sched.planning.report.tables import schedule_table
from hybrid_sched.shop.result import Result

NEEDED = ("job", "stage", "machine", "start", "end")

_NO_PLAN = "previous= takes a plan that out= wrote as .xlsx, .json or .csv"


class PlanFile(NamedTuple):
    """The schedule, and those tables of `report.memory` that have any rows.

    Attributes:
        remembers: Whether its format has a place for them. A single table has none.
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
        tables = stored["schedule"], stored.get("finished_operations"), stored.get("set_up_for")
        by_column = (
            {name: [row[name] for row in rows] for name in rows[0]} if rows else {}
            for rows in tables
        )
        return _of_columns(str(path), *by_column)


def _of_sheets(source: Any) -> PlanFile:
    wanted, grids = [[name] for name in NEEDED], read_grids(source, None, None, None)
    titled = {grid.title.lower(): grid for grid in grids if len(grid.rows) > 1}
    own = [titled["schedule"]] if "schedule" in titled else grids
    finished, set_up = (
        as_table(titled[name], header_row(titled[name], wanted)) if name in titled else None
        for name in ("finished", "set up for")
    )
    return PlanFile(
        as_table(*fitting_grid(source, own, wanted)), finished, set_up, "orders" in titled
    )


def _of_columns(place: str, *tables: Mapping[str, Sequence[Cell]]) -> PlanFile:
    def table(columns: Mapping[str, Sequence[Cell]]) -> Table:
        cells = ([name, *map(as_cell, values)] for name, values in columns.items())
        return as_table(Grid.of(place, zip(*cells, strict=True)), 0)

    finished, set_up = (table(columns) if columns else None for columns in tables[1:])
    return PlanFile(table(tables[0]), finished, set_up, True)
