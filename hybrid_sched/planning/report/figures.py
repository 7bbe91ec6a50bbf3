"""What the summary, the tables and the charts all show of a result."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hybrid_sched.arrays import Floats, Integers
from hybrid_sched.io.cells import as_text
from hybrid_sched.io.text import distinct
from hybrid_sched.planning.source import Source
from hybrid_sched.planning.time.clock import Clock
from hybrid_sched.shop.result import Result
from hybrid_sched.shop.stage import Stage


class Lanes(NamedTuple):
    """The machines that are shown, of all stages in turn. Idle ones have a lane too."""

    names: list[str]  # no two alike
    machines: list[tuple[Stage, int]]
    stage: Integers  # from 0
    of_operation: Integers  # in the order of `Result.operations`

    @property
    def busy_until(self) -> Floats:
        return np.array([0 if s.busy_until is None else s.busy_until[m] for s, m in self.machines])

    @property
    def down(self) -> list[Floats]:
        return [np.empty((0, 2)) if s.down is None else s.down[m] for s, m in self.machines]


def source_of(result: Result) -> Source:
    return result.problem.as_shop().source or Source()


def job_ends(result: Result) -> Floats:
    ends: Floats = np.nanmax(result.end, axis=0)
    return ends


def families(result: Result) -> Sequence[str]:
    """The name of each job's; empty if there are none."""
    numbers = result.problem.as_shop().family
    return source_of(result).families or ([] if numbers is None else list(map(str, numbers)))


def stage_titles(result: Result) -> list[str]:
    stages = result.problem.as_shop().stages
    uses = Counter(stage.name for stage in stages)
    return [
        stage.name if stage.name and uses[stage.name] == 1 else f"{stage.name or 'Stage'} {number}"
        for number, stage in enumerate(stages, 1)
    ]


def lanes(result: Result) -> Lanes:
    shop, (stage_of, job) = result.problem.as_shop(), result.operations
    counts = [_shown(stage, used) for stage, used in zip(shop.stages, result.machine, strict=True)]
    machines = [(stage, m) for stage, n in zip(shop.stages, counts, strict=True) for m in range(n)]
    uses = Counter(stage.machines[machine] for stage, machine in machines)
    names = []
    for title, stage, count in zip(stage_titles(result), shop.stages, counts, strict=True):
        for name in stage.machines[:count]:
            if type(name) is not int:
                names.append(str(name) if uses[name] == 1 else f"{title}, {name}")
            elif len(shop.stages) == 1:
                names.append(f"Machine {name}")
            else:
                names.append(title if len(stage.machines) == 1 else f"{title}, machine {name}")
    lane = np.cumsum([0, *counts])[stage_of] + result.machine[stage_of, job]
    return Lanes(distinct(names), machines, np.arange(len(counts)).repeat(counts), lane)


def headline(result: Result) -> str:
    """The late jobs; or, where there are no due dates or they were not asked about, the end."""
    shop, clock, late = result.problem.as_shop(), source_of(result).clock, int(result.tardy.sum())
    sentences = []
    has_due_dates = shop.due is not None and (shop.due < np.inf).any()
    if not has_due_dates or result.objectives[0] == "makespan":
        end = job_ends(result).max(keepdims=True)
        when = f", at {as_text(clock.cells(end, True)[0])}" if clock.dated else ""
        sentences.append(f"All work is done after {clock.amount(end[0])}{when}.")
    if has_due_dates and not late:
        sentences.append("Every job is on time.")
    if late:
        sentences.append(f"{late:,} of {len(shop):,} jobs {'is' if late == 1 else 'are'} late.")
    if late and shop.weight is not None:
        sentences.append(f"Their weight is {result.scores['tardy_jobs']:,.10g}.")
    return " ".join(sentences)


def span(clock: Clock, time: float) -> str:
    """Such as 2 d 3 h 5 min, where there are dates."""
    if not clock.dated:
        return clock.amount(time)
    parts, seconds = [], round(time * clock.seconds)
    for name, size in {"d": 86_400, "h": 3600, "min": 60, "s": 1}.items():
        count, seconds = divmod(seconds, size)
        parts += [f"{count:,} {name}"] * bool(count)
    return " ".join(parts) or "under 1 s"


def _shown(stage: Stage, used: Integers) -> int:
    """Of many identical machines without names, no more than there are jobs."""
    if stage.times.ndim == 2 or not isinstance(stage.machines, range):
        return len(stage.machines)
    return max(min(len(stage.machines), len(used)), int(used.max()) + 1)


def rounded(value: float) -> float:
    """Without the noise in the last digits of a sum, as in 0.30000000000000004."""
    return float(f"{value:.12g}")
