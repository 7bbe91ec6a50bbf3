"""A result as a Gantt chart."""

import numpy as np
from matplotlib.axes import Axes

from hybrid_sched.planning.report.figures import Lanes, headline, lanes, source_of
from hybrid_sched.plot.gantt import Bars, Blocks, gantt
from hybrid_sched.shop.result import Result


def chart(result: Result, ax: Axes | None) -> Axes:
    clock, shown, at = source_of(result).clock, lanes(result), result.operations
    jobs, job = result.problem.jobs, at[1]
    labels = [str(jobs[index]) for index in job.tolist()]
    bars = Bars(shown.of_operation, result.start[at], result.end[at], result.tardy[job], labels)
    ax = gantt(bars, shown.names, shown.busy_until.tolist(), _down(shown), headline(result), ax)
    ax.set_xlabel(f"Time ({clock.unit})" if clock.unit else "Time")
    if clock.start is not None:
        ticks = clock.ticks(ax.get_xlim()[1])
        ax.set_xticks(list(ticks), list(ticks.values()))
        ax.set_xlabel(f"Working time: {clock.calendar}"[:120])
    return ax


def _down(shown: Lanes) -> Blocks:
    tables = [np.empty((0, 2)) if s.down is None else s.down[m] for s, m in shown.machines]
    lane = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
    begins, ends = np.concatenate(tables).T
    return Blocks(lane, begins, ends)
