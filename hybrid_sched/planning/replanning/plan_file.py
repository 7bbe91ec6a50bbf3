"""Loading an earlier plan, as `Result.save` wrote it."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hybrid_sched.io.cells import Cell, Grid, as_cell
from hybrid_sched.io.header_row import header_row
from hybrid_sched.io.matrices import read_text, reading
from hybrid_sched.io.table import Table, as_table, fitting_grid, read_grids
from hybrid_sched.planning.report.tables import finished_table, schedule_table
from hybrid_sched.shop.result import Result

NEEDED = ("job", "stage", "machine", "start", "end")


class PlanFile(NamedTuple):
    """Attributes:
    finished: The operations that the plan left out because they were done by then, if any.
    remembers: Whether its format has a place for those. A single table has none.
    """

    schedule: Table
    finished: Table | None
    remembers: bool


def load_plan(source: Any) -> PlanFile:
    """From a file, a DataFrame or a `Result`."""
    if isinstance(source, Result):
        return _of_columns("the given result", schedule_table(source), finished_table(source))
    if str(source).lower().endswith(".json"):
        path = Path(source).expanduser()
        with reading(path, "JSON plan"):
            stored = json.loads(read_text(path))
            tables = stored["schedule"], stored.get("finished_operations", [])
            return _of_columns(str(path), *map(_by_column, tables))
    wanted, grids = [[name] for name in NEEDED], read_grids(source, None, None, None)
    titled = {grid.title.lower(): grid for grid in grids if len(grid.rows) > 1}
    own = [titled["schedule"]] if "schedule" in titled else grids
    done = titled.get("finished")
    finished = None if done is None else as_table(done, header_row(done, wanted))
    return PlanFile(as_table(*fitting_grid(source, own, wanted)), finished, "orders" in titled)


def _by_column(rows: Sequence[Mapping[str, Cell]]) -> dict[str, Sequence[Cell]]:
    return {name: [row[name] for row in rows] for name in (rows[0] if rows else ())}


def _of_columns(
    place: str, schedule: Mapping[str, Sequence[Cell]], finished: Mapping[str, Sequence[Cell]]
) -> PlanFile:
    def table(columns: Mapping[str, Sequence[Cell]]) -> Table:
        cells = ([name, *map(as_cell, values)] for name, values in columns.items())
        return as_table(Grid.of(place, zip(*cells, strict=True)), 0)

    return PlanFile(table(schedule), table(finished) if finished.get("job") else None, True)
