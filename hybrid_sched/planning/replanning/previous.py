"""What an earlier plan says of today's operations."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

import numpy as np

from hybrid_sched.arrays import Floats, Integers
from hybrid_sched.io.cells import as_cell, as_text
from hybrid_sched.io.column import Column
from hybrid_sched.io.headings import folded, matches
from hybrid_sched.io.table import Table
from hybrid_sched.planning.replanning.plan_file import NEEDED, PlanFile
from hybrid_sched.planning.tables.draft import Draft
from hybrid_sched.planning.time.moments import Moments
from hybrid_sched.shop.timing import NONE


@dataclass(frozen=True)
class Earlier:
    """What the plan says of today's operations: [stages, jobs].

    Attributes:
        machine: `NONE` where it does not have the operation, or the machine is gone.
        start: `nan` where it does not have the operation, and negative before today's start.
        end: Likewise. It is −inf for an operation that was done before that plan was made.
        dates: Each start as the plan gives it, by stage and job, for those before today's start.
        gone: The jobs that it had still to finish, and that today's order book does not have.
        last_families: For each stage and machine, the last family that it had begun to run.
    """

    machine: Integers
    start: Floats
    end: Floats
    dates: dict[tuple[int, int], date] = field(default_factory=dict)
    gone: Sequence[str] = ()
    last_families: Sequence[dict[int, str]] = ()

    @property
    def exists(self) -> bool:
        return bool(self.last_families)

    @classmethod
    def nothing(cls, draft: Draft) -> "Earlier":
        shape = len(draft.stages), len(draft.jobs)
        return cls(np.full(shape, NONE), np.full(shape, np.nan), np.full(shape, np.nan))


class Previous:
    """The rows of an earlier plan, matched with today's `stages`."""

    def __init__(self, plan: PlanFile, stages: Sequence[str]) -> None:
        self.table, self._plan = plan.schedule, plan
        self._columns = {name: _column(self.table, name) for name in NEEDED}
        self._machines = self._columns["machine"].texts()
        self._stages = _stages_now(self.table, stages)

    @property
    def moment_columns(self) -> list[Column]:
        return [self._columns["start"], self._columns["end"]]

    def machine_names(self, stage: int) -> list[str]:
        pairs = zip(self._stages, self._machines, strict=True)
        return list(dict.fromkeys(name for at, name in pairs if at == stage))

    def earlier(self, draft: Draft, moments: Moments, family: str) -> Earlier:
        """`family` is the heading under which the plan may have the jobs' families."""
        (starts, dates), (ends, _) = (self._times(each, moments) for each in self.moment_columns)
        names, job_of = self._columns["job"].texts(), _by_spelling(draft.jobs)
        jobs = [job_of.get(name) for name in names]
        machine_of = [
            _by_spelling([folded(str(name)) for name in stage.names]) for stage in draft.stages
        ]
        carried = matches(family, self.table.names) if family else []
        families = Column(self.table, carried[0]).texts() if carried else [""] * len(jobs)
        if draft.family is not None:  # today's order book knows best
            today = zip(jobs, families, strict=True)
            families = [
                old if job is None else draft.families[draft.family[job]] for job, old in today
            ]
        visits = [stage.visits for stage in draft.stages]

        earlier = replace(Earlier.nothing(draft), last_families=[{} for _ in draft.stages])
        for row in np.argsort(starts, kind="stable").tolist():
            if (stage := self._stages[row]) is None:
                continue
            job, machine = jobs[row], machine_of[stage].get(folded(self._machines[row]), NONE)
            if machine != NONE and starts[row] < min(0, ends[row]):
                earlier.last_families[stage][machine] = families[row]
            if job is None or not visits[stage][job]:
                continue
            if not math.isnan(earlier.start[stage, job]):
                raise self._columns["job"].error(row, "this operation is in the plan twice.")
            earlier.machine[stage, job] = machine
            earlier.start[stage, job], earlier.end[stage, job] = starts[row], ends[row]
            if dates and (began := dates[row]) and starts[row] < 0:
                earlier.dates[stage, job] = began
        earlier.end[self._done_before(draft, earlier, job_of)] = -math.inf
        rows = zip(names, jobs, ends.tolist(), strict=True)
        gone = dict.fromkeys(name for name, job, end in rows if job is None and end > 0)
        return replace(earlier, gone=list(gone))

    def _done_before(self, draft: Draft, earlier: Earlier, job_of: dict[str, int]) -> Any:
        """The operations that the plan itself left out as finished: [stages, jobs]."""
        planned, table = ~np.isnan(earlier.start), self._plan.finished
        if not self._plan.remembers:  # then it must be those before a job's first in the plan
            return (planned.cumsum(axis=0) == 0) & planned.any(axis=0)
        done = np.zeros_like(planned)
        if table is not None:
            stages = _stages_now(table, [stage.name for stage in draft.stages])
            for stage, name in zip(stages, _column(table, "job").texts(), strict=True):
                if stage is not None and name in job_of:
                    done[stage, job_of[name]] = True
        return done & ~planned

    def _times(self, column: Column, moments: Moments) -> tuple[Floats, list[date | None]]:
        times, dates = moments.column(column, early=True)
        for row in np.flatnonzero(np.isnan(times))[:1].tolist():
            raise column.error(row, "it is empty, but each operation needs its start and end.")
        if moments.clock.dated and not dates:
            raise column.error(None, "this plan has no dates, so start= cannot say what is done.")
        return times, dates


def _column(table: Table, name: str) -> Column:
    return Column(table, table.named(name, "previous="))


def _stages_now(table: Table, stages: Sequence[str]) -> list[int | None]:
    """Each row's stage among today's, unless it is gone."""
    named = matches("operation", table.names) if all(stages) else []
    titles = Column(table, named[0]).texts() if named else [""] * len(table)
    pairs = list(zip(titles, _column(table, "stage").texts(), strict=True))
    found = {pair: _stage_now(*pair, stages, set(titles)) for pair in set(pairs)}
    return [found[pair] for pair in pairs]


def _stage_now(title: str, number: str, stages: Sequence[str], titles: set[str]) -> int | None:
    """By its name; or by its number, if it had no name or seems to have been renamed."""
    if found := matches(title, stages) if title else matches(number, stages):
        return found[0]
    if not number.isdecimal() or not 1 <= int(number) <= len(stages):
        return None
    return None if title and matches(stages[int(number) - 1], list(titles)) else int(number) - 1


def _by_spelling(names: Sequence[Hashable]) -> dict[str, int]:
    """A CSV file has a ' before a name that a spreadsheet would run as a formula."""
    spelled = {as_text(as_cell(name)): place for place, name in enumerate(names)}
    return {f"'{name}": place for name, place in spelled.items()} | spelled
