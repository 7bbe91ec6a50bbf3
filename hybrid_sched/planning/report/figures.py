"""What the summary, the table and the chart all show of a result."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hybrid_sched.arrays import Floats, Integers
from hybrid_sched.io.cells import Cell, as_text
from hybrid_sched.io.units import SECONDS
from hybrid_sched.planning.clock import deadlines
from hybrid_sched.planning.source import Source
from hybrid_sched.shop.result import Result
from hybrid_sched.shop.stage import Stage


class Lanes(NamedTuple):
    """The machines that are shown, of all stages in turn. Idle ones have a lane too."""

    names: list[str]
    machines: list[tuple[Stage, int]]
    of_operation: Integers  # in the order of `Result.operations`

    @property
    def busy_until(self) -> Floats:
        return np.array([0 if s.busy_until is None else s.busy_until[m] for s, m in self.machines])


def source_of(result: Result) -> Source:
    return result.problem.as_shop().source or Source()


def job_ends(result: Result) -> Floats:
    ends: Floats = np.nanmax(result.end, axis=0)
    return ends


def due_dates(result: Result) -> Sequence[Cell]:
    """As they were read; empty for a job that has none."""
    source, due = source_of(result), result.problem.as_shop().due
    assert due is not None
    if source.due is not None:
        return source.due
    cells = source.clock.cells(np.where(due == np.inf, 0, due), ending=True)
    return ["" if never else cell for cell, never in zip(cells, due == np.inf, strict=True)]


def lateness(result: Result) -> Floats:
    """How long after its due time each job ends. With dates, pauses count."""
    source, end, due = source_of(result), job_ends(result), result.problem.as_shop().due
    assert due is not None
    late = end - due
    if source.due is not None:
        seconds = source.clock.moments(end, ending=True) - deadlines(source.due)
        late = np.maximum(late, seconds.astype(np.int64) / SECONDS[str(source.clock.unit)])
    return np.where(result.tardy, late, 0)


def lanes(result: Result) -> Lanes:
    shop, (stage_of, job) = result.problem.as_shop(), result.operations
    counts = [_shown(stage, used) for stage, used in zip(shop.stages, result.machine, strict=True)]
    machines = [(stage, m) for stage, n in zip(shop.stages, counts, strict=True) for m in range(n)]
    uses = Counter(stage.machines[machine] for stage, machine in machines)
    names = []
    for number, (stage, count) in enumerate(zip(shop.stages, counts, strict=True), 1):
        title = stage.name or f"Stage {number}"
        for name in stage.machines[:count]:
            if type(name) is not int:
                names.append(str(name) if uses[name] == 1 else f"{title}, {name}")
            elif len(shop.stages) == 1:
                names.append(f"Machine {name}")
            else:
                names.append(title if len(stage.machines) == 1 else f"{title}, machine {name}")
    first = np.cumsum([0, *counts])
    return Lanes(names, machines, first[stage_of] + result.machine[stage_of, job])


def headline(result: Result) -> str:
    """The late jobs; or, where there are no due dates or they were not asked about, the end."""
    shop, clock, late = result.problem.as_shop(), source_of(result).clock, int(result.tardy.sum())
    sentences = []
    has_due_dates = shop.due is not None and (shop.due < np.inf).any()
    if not has_due_dates or result.objectives[0] == "makespan":
        end = job_ends(result).max(keepdims=True)
        when = f", at {as_text(clock.cells(end, True)[0])}" if clock.start else ""
        sentences.append(f"All work is done after {clock.amount(end[0])}{when}.")
    if has_due_dates and not late:
        sentences.append("Every job is on time.")
    if late:
        sentences.append(f"{late:,} of {len(shop):,} jobs {'is' if late == 1 else 'are'} late.")
    if late and shop.weight is not None:
        sentences.append(f"Their weight is {result.scores['tardy_jobs']:,.10g}.")
    return " ".join(sentences)


def _shown(stage: Stage, used: Integers) -> int:
    """Of many identical machines without names, no more than there are jobs."""
    if stage.times.ndim == 2 or not isinstance(stage.machines, range):
        return len(stage.machines)
    return max(min(len(stage.machines), len(used)), int(used.max()) + 1)
