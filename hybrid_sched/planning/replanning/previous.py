"""Matching the rows of an earlier plan with today's jobs, stages and machines."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.io.cells import as_cell, as_text
from hybrid_sched.io.column import Column
from hybrid_sched.io.headings import folded, matches
from hybrid_sched.io.table import Table
from hybrid_sched.planning.replanning.earlier import Earlier, Last
from hybrid_sched.planning.replanning.plan_file import PlanFile
from hybrid_sched.planning.report.memory import BOOKED
from hybrid_sched.planning.tables.draft import Draft
from hybrid_sched.planning.time.durations import Durations
from hybrid_sched.planning.time.moments import Moments
from hybrid_sched.shop.timing import NONE


class Previous:
    def __init__(self, plan: PlanFile, stages: Sequence[str]) -> None:
        self.table, self._plan, self._stages = plan.schedule, plan, stages

    @property
    def moment_columns(self) -> list[Column]:
        return [_column(self.table, "start"), _column(self.table, "end")]

    def machine_names(self) -> list[list[str]]:
        """Those that it has for each of today's stages."""
        names = _column(self.table, "machine").texts()
        pairs = dict.fromkeys(zip(_stages_now(self.table, self._stages), names, strict=True))
        return [[name for at, name in pairs if at == stage] for stage in range(len(self._stages))]

    def earlier(self, draft: Draft, durations: Durations, moments: Moments, family: str) -> Earlier:
        """`family` is the heading under which the plan may have the jobs' families."""
        table, job_of = self.table, _by_spelling(draft.jobs)
        (starts, dates), (ends, _) = (_times(column, moments) for column in self.moment_columns)
        names, places = _column(table, "job").texts(), self._places(table, draft)
        own, booked = (_optional(table, heading) for heading in (family, BOOKED))
        families = own.texts() if own else [""] * len(table)
        times = durations.column(booked) if booked else np.full(len(table), np.nan)
        visits = draft.visits

        earlier = replace(Earlier.nothing(draft), exists=True, last=self._set_up(draft, moments))
        for row in np.argsort(starts, kind="stable").tolist():
            (stage, machine), job = places[row], job_of.get(names[row])
            if stage is None:
                continue
            if job is None or not visits[stage, job]:
                if machine != NONE and starts[row] < min(0, ends[row]):
                    earlier.last[stage, machine] = Last(min(ends[row], 0), families[row])
                continue
            if not math.isnan(earlier.start[stage, job]):
                raise _column(table, "job").error(row, "this operation is in the plan twice.")
            earlier.machine[stage, job], earlier.booked[stage, job] = machine, times[row]
            earlier.start[stage, job], earlier.end[stage, job] = starts[row], ends[row]
            if dates and (began := dates[row]) and starts[row] < 0:
                earlier.dates[stage, job] = began
        finished = self._add_finished(earlier, job_of, moments)
        rows = zip(names, ends.tolist(), strict=True)
        gone = dict.fromkeys(name for name, end in rows if name not in job_of and end > 0)
        return replace(earlier, names={*names, *finished}, gone=list(gone))

    def _places(self, table: Table, draft: Draft) -> list[tuple[int | None, int]]:
        """Each row's stage and machine."""
        index = [_by_spelling([folded(str(name)) for name in each.names]) for each in draft.stages]
        rows = zip(_stages_now(table, self._stages), _column(table, "machine").texts(), strict=True)
        return [
            (at, NONE if at is None else index[at].get(folded(name), NONE)) for at, name in rows
        ]

    def _set_up(self, draft: Draft, moments: Moments) -> dict[tuple[int, int], Last]:
        if (table := self._plan.set_up) is None:
            return {}
        since, _ = _times(_column(table, "from"), moments)
        families = _column(table, "family").texts()
        rows = zip(self._places(table, draft), map(Last, since, families, strict=True), strict=True)
        return {
            (stage, machine): last
            for (stage, machine), last in rows
            if stage is not None and machine != NONE
        }

    def _add_finished(
        self, earlier: Earlier, job_of: dict[str, int], moments: Moments
    ) -> list[str]:
        """Give their ends to the operations that the plan left out as done. Returns their jobs."""
        planned, table = ~np.isnan(earlier.start), self._plan.finished
        if not self._plan.remembers:  # then they must be those before a job's first in the plan
            earlier.end[(planned.cumsum(axis=0) == 0) & planned.any(axis=0)] = -math.inf
        if table is None:
            return []
        names, (ends, _) = _column(table, "job").texts(), _times(_column(table, "end"), moments)
        for stage, name, end in zip(_stages_now(table, self._stages), names, ends, strict=True):
            if stage is not None and name in job_of and not planned[stage, job_of[name]]:
                earlier.end[stage, job_of[name]] = min(end, 0)
        return names


def _times(column: Column, moments: Moments) -> tuple[Floats, list[date | None]]:
    times, dates = moments.column(column, early=True)
    for row in np.flatnonzero(np.isnan(times))[:1].tolist():
        raise column.error(row, "it is empty, but each operation needs its start and end.")
    if moments.clock.dated and not dates:
        raise column.error(None, "this plan has no dates, so start= cannot say what is done.")
    return times, dates


def _optional(table: Table, name: str) -> Column | None:
    found = matches(name, table.names) if name else []
    return Column(table, found[0]) if found else None


def _column(table: Table, name: str) -> Column:
    return Column(table, table.named(name, "previous="))


def _stages_now(table: Table, stages: Sequence[str]) -> list[int | None]:
    """Each row's stage among today's, unless it is gone."""
    named = matches("operation", table.names) if all(stages) else []
    titles = Column(table, named[0]).texts() if named else [""] * len(table)
    pairs = list(zip(titles, _column(table, "stage").texts(), strict=True))
    distinct = list(set(titles))
    found = {pair: _stage_now(*pair, stages, distinct) for pair in set(pairs)}
    return [found[pair] for pair in pairs]


def _stage_now(title: str, number: str, stages: Sequence[str], titles: list[str]) -> int | None:
    """By its name; or by its number, if it had no name or seems to have been renamed."""
    if found := matches(title, stages) if title else matches(number, stages):
        return found[0]
    if not number.isdecimal() or not 1 <= int(number) <= len(stages):
        return None
    return None if title and matches(stages[int(number) - 1], titles) else int(number) - 1


def _by_spelling(names: Sequence[Hashable]) -> dict[str, int]:
    """A CSV file has a ' before a name that a spreadsheet would run as a formula."""
    spelled = {as_text(as_cell(name)): place for place, name in enumerate(names)}
    return {f"'{name}": place for name, place in spelled.items()} | spelled
