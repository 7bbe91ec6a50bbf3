"""A result as a file to hand out."""

import json
import math
from typing import Any

import numpy as np

from hybrid_sched.io.cells import Cell, as_cell, as_text
from hybrid_sched.io.files import PathLike, check_target, write_bytes
from hybrid_sched.io.output import as_csv, as_xlsx
from hybrid_sched.planning.report.changes import changes_record
from hybrid_sched.planning.report.figures import lanes, rounded, source_of
from hybrid_sched.planning.report.lateness import causes, lateness
from hybrid_sched.planning.report.loads import bottleneck, loads
from hybrid_sched.planning.report.memory import FINISHED, PASSED_ON, SET_UP, memory
from hybrid_sched.planning.report.summary import summary
from hybrid_sched.planning.report.tables import (
    Columns,
    schedule_table,
    workbook_pages,
)
from hybrid_sched.shop.result import Result

TABLES, CHARTS, PAGE = (".csv", ".xlsx", ".json"), (".png", ".svg", ".pdf"), ".html"


def save(result: Result, path: PathLike, overwrite: bool, colour: str) -> None:
    target = check_target(path, (*TABLES, PAGE, *CHARTS), overwrite, *source_of(result).paths)
    write_bytes(target, _content(result, target.suffix.lower(), colour), overwrite)


def record(result: Result) -> dict[str, Any]:
    """All but the schedule, as plain values."""
    jobs, source, shown = result.problem.jobs, source_of(result), lanes(result)
    late, why, load = np.flatnonzero(result.tardy).tolist(), causes(result), loads(result, shown)
    return {name: getattr(result, name) for name in ("objective", "bound", "optimal", "method")} | {
        "jobs": len(jobs),
        "late": [as_cell(jobs[index]) for index in late],
        "why_late": [why[index] for index in late],
        "total_lateness": rounded(lateness(result).sum()),
        "unit": source.clock.unit,
        "objectives": list(result.objectives),
        "scores": dict(result.scores),
        "utilisation": dict(zip(shown.names, load.utilisation.round(4).tolist(), strict=True)),
        "bottleneck": bottleneck(result, shown, load)[0],
        "columns": {
            table: {heading: use for heading, use in uses.items() if use}
            for table, uses in source.columns.items()
        },
        "unused_columns": {
            table: [heading for heading, use in uses.items() if not use]
            for table, uses in source.columns.items()
        },
        **changes_record(result),
    }


def _content(result: Result, suffix: str, colour: str) -> bytes:
    if suffix in (PAGE, *CHARTS):
        from hybrid_sched.planning.report import chart

        return (
            chart.as_page(result, colour)
            if suffix == PAGE
            else chart.as_image(result, colour, suffix[1:])
        )
    if suffix == ".xlsx":
        return as_xlsx(workbook_pages(result), summary(result).splitlines())
    if suffix == ".csv":
        return as_csv(schedule_table(result) | _passed_on(result))
    booked, finished, set_up = memory(result)
    tables = {"schedule": schedule_table(result) | booked, FINISHED: finished, SET_UP: set_up}
    content = record(result) | {name: _rows(table) for name, table in tables.items() if table}
    return json.dumps(content, default=as_text, ensure_ascii=False).encode()


def _passed_on(result: Result) -> Columns:
    """A CSV file has one table, so a replanned one holds what the next plan needs in two columns.

    The records are dealt out among the rows, each cell whole in itself, so that sorting is safe.
    """
    source, count = source_of(result), len(result.operations[0])
    if not (source.replan and source.clock.dated and count):
        return {}
    booked, finished, set_up = memory(result)
    records = [{FINISHED: row} for row in _rows(finished)] + [
        {SET_UP: row} for row in _rows(set_up)
    ]
    shares = (records[row::count] for row in range(count))
    cells = [json.dumps(own, default=as_text, ensure_ascii=False) if own else "" for own in shares]
    return booked | {PASSED_ON: cells}


def _rows(columns: Columns) -> list[dict[str, Cell]]:
    cells = (map(_finite, column) for column in columns.values())
    return [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]


def _finite(cell: Cell) -> Cell:
    """JSON has no infinity."""
    return str(cell) if isinstance(cell, float) and not math.isfinite(cell) else cell
