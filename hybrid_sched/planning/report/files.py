"""A result as a file to hand out, in the planner's names and dates."""

import json
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from hybrid_sched.io.cells import Cell, as_cell, as_text
from hybrid_sched.io.files import PathLike, check_target, write_bytes
from hybrid_sched.io.output import as_csv, as_xlsx
from hybrid_sched.planning.report.figures import due_dates, lanes, lateness, source_of
from hybrid_sched.planning.report.summary import summary
from hybrid_sched.shop.result import Result

TABLES, CHARTS = (".csv", ".xlsx", ".json"), (".png", ".svg", ".pdf")


def save(result: Result, path: PathLike, overwrite: bool) -> None:
    target = check_target(path, TABLES + CHARTS, overwrite, source_of(result).path)
    suffix = target.suffix.lower()
    if suffix in CHARTS:
        from hybrid_sched.planning.report.chart import chart
        from hybrid_sched.plot.gantt import as_image

        content = as_image(lambda ax: chart(result, ax), len(lanes(result).names), suffix[1:])
    elif suffix == ".xlsx":
        columns = table(result)
        late = {row for row, mark in enumerate(columns.get("late", ())) if mark == "yes"}
        content = as_xlsx("Schedule", columns, late, summary(result).splitlines())
    elif suffix == ".json":
        columns = table(result)
        cells = (map(_finite, column) for column in columns.values())
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]
        content = json.dumps(
            record(result) | {"schedule": rows}, default=as_text, ensure_ascii=False
        ).encode()
    else:
        content = as_csv(table(result))
    write_bytes(target, content, overwrite)


def record(result: Result) -> dict[str, Any]:
    """All but the schedule, as plain values."""
    jobs = result.problem.jobs
    return {name: getattr(result, name) for name in ("objective", "bound", "optimal", "method")} | {
        "jobs": len(jobs),
        "late": [as_cell(jobs[index]) for index in np.flatnonzero(result.tardy).tolist()],
        "unit": source_of(result).clock.unit,
        "objectives": list(result.objectives),
        "scores": dict(result.scores),
    }


def table(result: Result) -> dict[str, Sequence[Cell]]:
    """The columns of `result.schedule`, then those that a planner looks for beside them."""
    shop, source, plain = result.problem.as_shop(), source_of(result), result.columns()
    stage, job = (indices.tolist() for indices in result.operations)
    columns: dict[str, Sequence[Cell]] = {
        "job": list(map(as_cell, plain["job"])),
        "stage": plain["stage"].tolist(),
        "machine": list(map(as_cell, plain["machine"])),
        "start": source.clock.cells(plain["start"], ending=plain["end"] == plain["start"]),
        "end": source.clock.cells(plain["end"], ending=True),
    }
    if any(each.name for each in shop.stages):
        columns["operation"] = [shop.stages[number].name or "" for number in stage]
    by_job: dict[str, Sequence[Cell]] = {}
    if shop.due is not None:
        by_job["due"] = due_dates(result)
        by_job["late"] = ["yes" if tardy else "no" for tardy in result.tardy.tolist()]
        by_job["late_by"] = [float(f"{time:.12g}") for time in lateness(result).tolist()]
    for name, cells in [*by_job.items(), *source.extras.items()]:
        heading = f"{name} (input)" if name.lower() in columns else name
        columns[heading] = [cells[index] for index in job]
    return columns


def _finite(cell: Cell) -> Cell:
    """JSON has no infinity."""
    return str(cell) if isinstance(cell, float) and not math.isfinite(cell) else cell
