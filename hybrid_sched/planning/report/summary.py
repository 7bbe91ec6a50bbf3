"""A result in plain words."""

from collections import Counter
from collections.abc import Sequence
from textwrap import indent

import numpy as np

from hybrid_sched.io.cells import as_text
from hybrid_sched.io.text import printable, text_table
from hybrid_sched.planning.report.changes import changes_in_words
from hybrid_sched.planning.report.figures import headline, job_ends, lanes, source_of, span
from hybrid_sched.planning.report.lateness import (
    CROWDED,
    EVEN_ALONE,
    OVERDUE,
    causes,
    due_dates,
    lateness,
)
from hybrid_sched.planning.report.loads import bottleneck, loads
from hybrid_sched.planning.report.verdict import verdict
from hybrid_sched.shop.result import Result

MAX_LINES = 20
"""Of late jobs, and of machines. The workbook has them all."""


def summary(result: Result) -> str:
    parts = [
        source_of(result).notes,
        list(changes_in_words(result)),
        [headline(result), *_late(result)],
        _loads(result),
        _values(result),
        verdict(result).splitlines(),
    ]
    return "\n\n".join("\n".join(map(printable, lines)) for lines in parts if lines)


def _late(result: Result) -> list[str]:
    if not result.tardy.any():
        return []
    clock, due, by = source_of(result).clock, due_dates(result), lateness(result)
    late, why = np.flatnonzero(result.tardy), causes(result)
    late = late[np.argsort(job_ends(result)[late], kind="stable")]
    shown = late[:MAX_LINES]
    ends, jobs = clock.cells(job_ends(result)[shown], ending=True), result.problem.jobs
    rows = [
        [str(jobs[job]), as_text(due[job]), as_text(end), span(clock, by[job]), why[job]]
        for job, end in zip(shown.tolist(), ends, strict=True)
    ]
    count = Counter(why)
    made_late = len(late) - count[OVERDUE]
    alone = f", of which {count[EVEN_ALONE]:,} would be late even alone" * bool(made_late)
    totals = (
        f"Total lateness: {span(clock, by.sum())}. Overdue already: {count[OVERDUE]:,}. "
        f"Made late: {made_late:,}{alone}."
    )
    lines = [totals, *_aligned(["Job", "Due", "Ends", "Late by", "Why"], rows, len(late))]
    if result.objectives[0] == "makespan" and count[CROWDED]:
        lines.append(
            "This plan puts an early end first. For the due dates, set objective=tardiness."
        )
    return lines


def _loads(result: Result) -> list[str]:
    clock, shown = source_of(result).clock, lanes(result)
    load, first = loads(result, shown), slice(MAX_LINES)
    columns = {
        "Machine": shown.names[first],
        "Jobs": [f"{count:,}" for count in load.jobs[first]],
        "Load": list(map(clock.amount, load.work[first].round(4))),
        "Setups": list(map(clock.amount, load.setup[first].round(4))),
        "Utilisation": [f"{share:.0%}" for share in load.utilisation[first]],
        "Free from": list(map(as_text, clock.cells(load.free[first], ending=True))),
    }
    if not load.setup.any():
        del columns["Setups"]
    lines = _aligned(list(columns), list(zip(*columns.values(), strict=True)), len(shown.names))
    name, share = bottleneck(result, shown, load)
    if len(shown.names) > 1 and share:
        lines.append(
            f"The bottleneck is {name}: it works {share:.0%} of its time until the plan ends."
        )
    return lines


def _values(result: Result) -> list[str]:
    """Each objective that was asked for, if there are several."""
    if len(result.objectives) == 1:
        return []
    values = (f"{name} {result.scores[name]:,.10g}" for name in result.objectives)
    return [f"Objectives: {', '.join(values)}. What follows is about the first."]


def _aligned(header: Sequence[str], rows: Sequence[Sequence[str]], total: int) -> list[str]:
    lines = indent(text_table(header, rows, left=len(header)), "  ").splitlines()
    return lines + [f"  and {total - len(rows):,} more"] * (total > len(rows))
