"""A result in plain words."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from hybrid_sched.io.cells import as_text
from hybrid_sched.io.units import SECONDS
from hybrid_sched.planning.clock import Clock
from hybrid_sched.planning.handout import due_dates, lanes, lateness, source_of

if TYPE_CHECKING:
    from hybrid_sched.result import Result

MAX_LINES = 20
"""Of late jobs, and of machines. The schedule has them all."""


def summary(result: "Result") -> str:
    parts = ["\n".join(source_of(result).notes), "\n".join([headline(result), *_late(result)])]
    return "\n\n".join(filter(None, [*parts, "\n".join(_loads(result)), _verdict(result)]))


def headline(result: "Result") -> str:
    jobs, clock, late = len(result.problem), source_of(result).clock, int(result.tardy.sum())
    if len(result.start) == 1:
        end = result.end.max()
        when = f", at {as_text(clock.cells(np.array([end]), True)[0])}" if clock.start else ""
        return f"All work is done after {clock.amount(end)}{when}."
    if not late:
        return "Every job is on time."
    weight = f" Their weight is {result.objective:,.10g}." if _weighted(result) else ""
    return f"{late:,} of {jobs:,} jobs {'is' if late == 1 else 'are'} late.{weight}"


def _weighted(result: "Result") -> bool:
    return getattr(result.problem, "weight", None) is not None


def _late(result: "Result") -> list[str]:
    if not result.tardy.any():
        return []
    clock, due, by = source_of(result).clock, due_dates(result), lateness(result)
    late = np.flatnonzero(result.tardy)
    late = late[np.argsort(result.end[-1, late], kind="stable")]
    shown = late[:MAX_LINES]
    ends = clock.cells(result.end[-1, shown], ending=True)
    rows = [
        [str(result.problem.jobs[job]), as_text(due[job]), as_text(end), _span(clock, by[job])]
        for job, end in zip(shown.tolist(), ends, strict=True)
    ]
    return _aligned(["Job", "Due", "Ends", "Late by"], rows, len(late))


def _loads(result: "Result") -> list[str]:
    clock, (lane, names) = source_of(result).clock, lanes(result)
    work = np.bincount(lane.ravel(), (result.end - result.start).ravel(), len(names))
    jobs = np.bincount(lane.ravel(), minlength=len(names))
    free = np.zeros(len(names)) + vars(result.problem).get("busy_until", 0)
    np.maximum.at(free, lane.ravel(), result.end.ravel())
    ends = clock.cells(free[:MAX_LINES], ending=True)
    rows = [
        [names[at], f"{jobs[at]:,}", clock.amount(work[at]), as_text(end)]
        for at, end in enumerate(ends)
    ]
    return _aligned(["Machine", "Jobs", "Load", "Free from"], rows, len(names))


def _verdict(result: "Result") -> str:
    gap, clock = result.objective - result.bound, source_of(result).clock
    least, share = f"{result.bound:,.10g}", f"{gap / (result.objective or 1):.2%}"
    if result.measure == "balance":
        better = f"loads the machines more evenly (balance {result.objective:,.10g})"
        limit = f"has a balance below {least}; this one has {result.objective:,.10g}"
    elif result.measure == "makespan":
        better = "ends sooner"
        limit = f"ends more than {clock.amount(float(f'{gap:.4g}'))} ({share}) sooner"
    elif _weighted(result):
        better = "has a lower weight of late jobs"
        limit = f"has a weight of late jobs below {least}, so this one is at most {share} off"
    else:
        better = "has fewer late jobs"
        limit = f"has fewer than {least} late jobs, so at most {gap:,.0f} more could be on time"
    if result.optimal:
        return f"This is optimal: no schedule {better}."
    longer = "A longer time_limit=" if result.method == "search" else "method=auto"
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
    cells = [[c if c.isprintable() else repr(c) for c in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
    return lines + [f"  and {total - len(rows):,} more"] * (total > len(rows))
