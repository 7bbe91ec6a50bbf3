"""A result as something to hand out: a table or a chart in the planner's names and dates."""

import json
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.io.cells import Cell, as_cell, as_text
from hybrid_sched.io.files import PathLike, check_target, write_bytes
from hybrid_sched.io.output import as_csv, as_xlsx
from hybrid_sched.io.units import SECONDS
from hybrid_sched.planning.clock import deadlines
from hybrid_sched.planning.source import Source

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from hybrid_sched.result import Result

TABLES, CHARTS = (".csv", ".xlsx", ".json"), (".png", ".svg", ".pdf")


def source_of(result: "Result") -> Source:
    return result.problem.source or Source()


def save(result: "Result", path: PathLike, overwrite: bool) -> None:
    target = check_target(path, TABLES + CHARTS, overwrite, source_of(result).path)
    suffix = target.suffix.lower()
    if suffix in CHARTS:
        from hybrid_sched.plot.gantt import as_image

        content = as_image(lambda ax: chart(result, ax), len(lanes(result)[1]), suffix[1:])
    elif suffix == ".xlsx":
        columns = table(result)
        late = {row for row, mark in enumerate(columns.get("late", ())) if mark == "yes"}
        content = as_xlsx("Schedule", columns, late, result.summary().splitlines())
    elif suffix == ".json":
        columns = table(result)
        cells = (map(_finite, column) for column in columns.values())
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]
        record = scores(result) | {"schedule": rows}
        content = json.dumps(record, default=as_text, ensure_ascii=False).encode()
    else:
        content = as_csv(table(result))
    write_bytes(target, content, overwrite)


def scores(result: "Result") -> dict[str, Any]:
    jobs = result.problem.jobs
    record = {name: getattr(result, name) for name in ("objective", "bound", "optimal", "method")}
    late = [as_cell(jobs[index]) for index in np.flatnonzero(result.tardy).tolist()]
    return record | {"jobs": len(jobs), "late": late, "unit": source_of(result).clock.unit}


def table(result: "Result") -> dict[str, Sequence[Cell]]:
    """The columns of `result.schedule`, then those that a planner looks for beside them."""
    source, (stage, job) = source_of(result), result.operations
    start, end = result.start[stage, job], result.end[stage, job]
    by_job: dict[str, Sequence[Cell]] = {}
    if len(result.start) == 2:
        by_job["due"] = due_dates(result)
        by_job["late"] = ["yes" if tardy else "no" for tardy in result.tardy.tolist()]
        by_job["late_by"] = [float(f"{time:.12g}") for time in lateness(result).tolist()]
    jobs, places = (
        job.tolist(),
        zip(stage.tolist(), result.machine[stage, job].tolist(), strict=True),
    )
    columns: dict[str, Sequence[Cell]] = {
        "job": [as_cell(result.problem.jobs[index]) for index in jobs],
        "stage": (stage + 1).tolist(),
        "machine": [as_cell(_machine(result, source, *place)) for place in places],
        "start": source.clock.cells(start, ending=end == start),
        "end": source.clock.cells(end, ending=True),
    }
    if source.stages:
        columns["operation"] = [source.stages[index] for index in stage.tolist()]
    for name, cells in [*by_job.items(), *source.extras.items()]:
        heading = f"{name} (input)" if name.lower() in columns else name
        columns[heading] = [cells[index] for index in jobs]
    return columns


def due_dates(result: "Result") -> Sequence[Cell]:
    source = source_of(result)
    return source.due or source.clock.cells(vars(result.problem)["due"], ending=True)


def lateness(result: "Result") -> Floats:
    """How long after its due time each job of a flow shop ends. With dates, pauses count."""
    source, end = source_of(result), result.end[-1]
    late = end - vars(result.problem)["due"]
    if source.due is not None:
        seconds = source.clock.moments(end, ending=True) - deadlines(source.due)
        late = np.maximum(late, seconds.astype(np.int64) / SECONDS[str(source.clock.unit)])
    return np.where(result.tardy, late, 0)


def lanes(result: "Result") -> tuple[Any, list[str]]:
    """Each operation's lane [stages, jobs], and the lanes' names. Idle machines have one too."""
    source, machines = source_of(result), result.problem.machines
    if not isinstance(machines, int):
        return result.machine, [f"Machine {m}" if type(m) is int else str(m) for m in machines]
    first, second = source.stages or ("Stage 1", "Stage 2")
    count = max(min(machines, len(result.problem)), int(result.machine.max()) + 1)
    names = source.machines or [f"{second}, machine {number}" for number in range(count)]
    return result.machine + np.array([[0], [1]]), [first, *names]


def chart(result: "Result", ax: "Axes | None") -> "Axes":
    from hybrid_sched.planning.summary import headline
    from hybrid_sched.plot.gantt import Bars, gantt

    clock, (lane, names) = source_of(result).clock, lanes(result)
    stages = len(lane)
    labels = [str(job) for job in result.problem.jobs] * stages
    late = np.tile(result.tardy, stages)
    bars = Bars(lane.ravel(), result.start.ravel(), result.end.ravel(), late, labels)
    ax = gantt(bars, names, vars(result.problem).get("busy_until", ()), headline(result), ax)
    ax.set_xlabel(f"Time ({clock.unit})" if clock.unit else "Time")
    if clock.start is not None:
        ticks = clock.ticks(ax.get_xlim()[1])
        ax.set_xticks(list(ticks), list(ticks.values()))
        ax.set_xlabel(f"Working time: {clock.calendar}"[:120])
    return ax


def _finite(cell: Cell) -> Cell:
    """JSON has no infinity."""
    return str(cell) if isinstance(cell, float) and not math.isfinite(cell) else cell


def _machine(result: "Result", source: Source, stage: int, machine: int) -> Any:
    machines = result.problem.machines
    if not isinstance(machines, int):
        return machines[machine]
    if source.machines:
        return source.machines[machine] if stage else (source.stages or ["Stage 1"])[0]
    return machine
