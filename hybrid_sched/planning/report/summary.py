"""A result in plain words."""

from collections.abc import Sequence
from textwrap import indent

import numpy as np

from hybrid_sched.io.cells import as_text
from hybrid_sched.io.text import text_table
from hybrid_sched.io.units import SECONDS
from hybrid_sched.planning.clock import Clock
from hybrid_sched.planning.report.figures import (
    due_dates,
    headline,
    job_ends,
    lanes,
    lateness,
    source_of,
)
from hybrid_sched.shop.result import Result

MAX_LINES = 20
"""Of late jobs, and of machines. The schedule has them all."""

WEAK_BOUND = 0.5
"""A bound under this share of the objective says more about the bound than about the plan."""

_TIMES = {
    "tardiness": "total tardiness",
    "flow_time": "total flow time",
    "max_tardiness": "worst tardiness",
    "setup_time": "total setup time",
}
"""What the objectives that are lengths of time are called, but for the makespan."""


def summary(result: Result) -> str:
    parts = ["\n".join(source_of(result).notes), "\n".join([headline(result), *_late(result)])]
    return "\n\n".join(
        filter(None, [*parts, "\n".join(_loads(result)), _values(result), _verdict(result)])
    )


def _late(result: Result) -> list[str]:
    if not result.tardy.any():
        return []
    clock, due, by = source_of(result).clock, due_dates(result), lateness(result)
    late = np.flatnonzero(result.tardy)
    late = late[np.argsort(job_ends(result)[late], kind="stable")]
    shown = late[:MAX_LINES]
    ends = clock.cells(job_ends(result)[shown], ending=True)
    rows = [
        [str(result.problem.jobs[job]), as_text(due[job]), as_text(end), _span(clock, by[job])]
        for job, end in zip(shown.tolist(), ends, strict=True)
    ]
    return _aligned(["Job", "Due", "Ends", "Late by"], rows, len(late))


def _loads(result: Result) -> list[str]:
    clock, shown, (stage, job) = source_of(result).clock, lanes(result), result.operations
    lane, count = shown.of_operation, len(shown.names)
    work = np.empty(len(job))
    for number, each in enumerate(result.problem.as_shop().stages):
        own = job[stage == number]
        work[stage == number] = each.table[own, result.machine[number, own] % each.table.shape[1]]
    loads, jobs = np.bincount(lane, work, count), np.bincount(lane, minlength=count)
    free = shown.busy_until.astype(np.float64)
    np.maximum.at(free, lane, result.end[stage, job] * (work > 0))
    ends = clock.cells(free[:MAX_LINES], ending=True)
    rows = [
        [shown.names[at], f"{jobs[at]:,}", clock.amount(loads[at]), as_text(end)]
        for at, end in enumerate(ends)
    ]
    return _aligned(["Machine", "Jobs", "Load", "Free from"], rows, count)


def _values(result: Result) -> str:
    """Each objective that was asked for, if there are several."""
    if len(result.objectives) == 1:
        return ""
    values = (f"{name} {result.scores[name]:,.10g}" for name in result.objectives)
    return f"Objectives: {', '.join(values)}. What follows is about the first."


def _verdict(result: Result) -> str:
    gap, clock = result.objective - result.bound, source_of(result).clock
    least, share = f"{result.bound:,.10g}", f"{gap / (result.objective or 1):.2%}"
    objective, weighted = result.objectives[0], result.problem.as_shop().weight is not None
    if objective == "balance":
        better = f"loads the machines more evenly (balance {result.objective:,.10g})"
        limit = f"has a balance below {least}; this one has {result.objective:,.10g}"
    elif objective == "makespan":
        better = "ends sooner"
        limit = f"ends more than {clock.amount(float(f'{gap:.4g}'))} ({share}) sooner"
    elif objective in _TIMES:
        weighs = weighted and objective in ("tardiness", "flow_time")
        name = _TIMES[objective].replace("total", "weighted" if weighs else "total")
        better = f"has a {name} below {clock.amount(result.objective)}"
        if not result.objective:
            return f"This is optimal: the {name} is 0."
        limit = (
            f"has a {name} below {clock.amount(result.bound)}; "
            f"this one has {clock.amount(result.objective)}"
        )
    elif weighted:
        better = "has a lower weight of late jobs"
        limit = f"has a weight of late jobs below {least}, so this one is at most {share} off"
    else:
        better = "has fewer late jobs"
        limit = f"has fewer than {least} late jobs, so at most {gap:,.0f} more could be on time"
    if result.optimal:
        return f"This is optimal: no schedule {better}."
    longer = "A longer time_limit=" if result.method == "search" else "method=auto"
    if result.bound < WEAK_BOUND * result.objective:
        return (
            "This may not be the best, and the bound is too weak to say how far off it is.\n"
            f"{longer} may find a better plan."
        )
    return f"This may not be the best, but no schedule {limit}.\n{longer} may narrow that."


def _span(clock: Clock, time: float) -> str:
    """Such as 2 d 3 h 5 min, where there are dates."""
    if clock.start is None:
        return clock.amount(time)
    parts, seconds = [], round(time * SECONDS[str(clock.unit)])
    for name, size in {"d": 86_400, "h": 3600, "min": 60, "s": 1}.items():
        count, seconds = divmod(seconds, size)
        parts += [f"{count} {name}"] * bool(count)
    return " ".join(parts) or "under 1 s"


def _aligned(header: Sequence[str], rows: Sequence[Sequence[str]], total: int) -> list[str]:
    lines = indent(text_table(header, rows, left=len(header)), "  ").splitlines()
    return lines + [f"  and {total - len(rows):,} more"] * (total > len(rows))
