"""An order book with a row for each operation, and perhaps a table of its jobs beside it."""

from collections.abc import Hashable, Sequence
from functools import partial

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.errors import InputError
from hybrid_sched.io.cells import as_text
from hybrid_sched.io.column import Column
from hybrid_sched.io.headings import index_of, quoted
from hybrid_sched.io.numbers import shown
from hybrid_sched.planning.settings import Settings, joined
from hybrid_sched.planning.tables import evidence, roles, time_columns, work
from hybrid_sched.planning.tables.layout import Carried, Part, Work
from hybrid_sched.planning.tables.machines import Declared
from hybrid_sched.planning.tables.routes import NO_ROW, Routes, holds_steps
from hybrid_sched.planning.tables.sheet import Sheet
from hybrid_sched.planning.tables.vocabulary import LIKE_A_FAMILY, OF_JOBS, OF_OPERATIONS, label
from hybrid_sched.planning.time.durations import Durations

_OF_ONE_OPERATION = ("status", "done", "quantity")
"""A job's roles that may differ among its rows."""


def lists_operations(sheet: Sheet) -> bool:
    """Whether a lone table has a time, and says in a column where it is spent."""
    has = {role: sheet.get(role) or sheet.labelled(each) for role, each in OF_OPERATIONS.items()}
    if not (has["stage"] or has["machine"]):
        return False
    if has["time"]:
        return True
    ids = sheet.get("job") or next(iter(sheet.labelled(OF_JOBS["job"])), None)
    repeated = ids is not None and len(set(ids.cells)) < len(sheet)
    return repeated and sum(map(evidence.is_timed, evidence.candidates(sheet))) < 2


class ByOperation:
    """A `Layout`. Several rows for one operation are the machines on which it may run."""

    def __init__(
        self, sheet: Sheet, of_jobs: Sheet | None, settings: Settings, declared: Declared
    ) -> None:
        self._sheet, self._of_jobs, self._settings = sheet, of_jobs, settings
        self._find_roles()
        self._routes = Routes(sheet, of_jobs, settings, declared)
        self.jobs, self.stages = self._routes.jobs, self._routes.stages
        self._drop_tools_of_operations()
        self.machines = declared.for_stages(self.stages)
        for stage, given in enumerate(self.machines):
            if given is None and "" not in self._routes.machine[self._routes.stage == stage]:
                self.machines[stage] = self.machine_names(stage) or 1
        if not declared.by_stage and not declared.loose:
            self._routes.check_machine_names()

    def by_job(self, role: str) -> Column | None:
        listed, column = self._of_jobs.get(role) if self._of_jobs else None, self._sheet.get(role)
        if column is None or role in _OF_ONE_OPERATION:
            return listed
        repeated = column.take(self._row_of_each_job(column))
        for job, cell in enumerate(listed.cells if listed else ()):
            if as_text(repeated.cells[job]) not in ("", as_text(cell)):
                raise repeated.error(job, f"the table of jobs has {shown(cell)} as its {role}.")
        return listed or repeated

    def by_operation(self, role: str) -> list[Part]:
        """The column of machines is left out, since it is in the `work`."""
        parts = []
        for column in self._sheet.all(role) if role != "machine" else ():
            for stage, rows in enumerate(self._routes.rows):
                jobs = np.flatnonzero(rows != NO_ROW)
                parts.append(Part(stage, jobs, column.take(rows[jobs].tolist())))
        return parts

    def machine_names(self, stage: int) -> list[str]:
        return self._routes.machine_names(stage)

    def work(self, machines: Sequence[Sequence[Hashable]], durations: Durations) -> list[Work]:
        times, setups = self._row_times(durations), np.zeros(len(self._sheet))
        for column in self._sheet.all("setup"):
            setups += durations.extras(column)
        return [self._stage_work(at, own, times, setups) for at, own in enumerate(machines)]

    def carried(self) -> list[Carried]:
        by_job = np.broadcast_to(np.arange(len(self.jobs)), self._routes.rows.shape)
        rows = {self._of_jobs: by_job} if self._of_jobs else {}
        return [
            Carried(column, own)
            for sheet, own in (rows | {self._sheet: self._routes.rows}).items()
            for column in sheet.columns
            if sheet.uses.get(column) not in ("job", "due", "stage", "machine", "time")
        ]

    def _find_roles(self) -> None:
        sheet = self._sheet
        for each in filter(None, [self._of_jobs, sheet]):
            roles.find_job_roles(each)
        for column in [] if sheet.is_settled("time") else sheet.labelled(OF_OPERATIONS["time"]):
            sheet.use(column, "time")
        worded = [column for column in sheet.free if not holds_steps(column)]
        for role in ("stage", "step", "setup", "wait", "machine", "start"):
            sheet.find(role, OF_OPERATIONS[role], unless=worded if role == "step" else ())
        self.time_columns, numeric = sheet.all("time"), evidence.candidates(sheet)
        if not self.time_columns:
            likeliest = [column for column in numeric if evidence.is_timed(column)] or numeric
            for column in likeliest[:1]:
                message = "say which column holds each operation's time, with columns.time=."
                raise column.question(None, message, {"columns.time": column.heading})
        time_columns.ask_about_further_times(sheet, [sheet.need("time").heading])
        counted = sheet.get("quantity") or (self._of_jobs and self._of_jobs.get("quantity"))
        for column in self.time_columns:
            if work.basis_of(column, self._settings) != "total" and not counted:
                raise work.needs_quantity(column, numeric)

    def _drop_tools_of_operations(self) -> None:
        """A `Tool` that differs among a job's rows is not its family."""
        family = self._sheet.get("family")
        if (
            family
            and "family" not in self._settings.columns
            and label(family.heading) in LIKE_A_FAMILY
        ):
            try:
                self._row_of_each_job(family)
            except InputError:
                self._sheet.drop("family")

    def _row_of_each_job(self, column: Column) -> list[int]:
        """A row in which the column is filled. All those of a job must agree."""
        chosen, cells = [NO_ROW] * len(self.jobs), column.cells
        for row, job in enumerate(self._routes.job.tolist()):
            if (earlier := chosen[job]) == NO_ROW or cells[earlier] == "":
                chosen[job] = row
            elif cells[row] not in ("", cells[earlier]):
                raise column.error(
                    row,
                    f"this job has {shown(cells[earlier])} in row {column.table.rows[earlier]}, "
                    "but it can have only one value.",
                )
        return chosen

    def _quantity(self) -> Column | None:
        """With a cell for each row. One that is empty is its job's."""
        own = self._sheet.get("quantity")
        if own is not None and "" not in own.cells:
            return own
        of_job = self.by_job("quantity") or (own and own.take(self._row_of_each_job(own)))
        by_row = of_job and of_job.take(self._routes.job.tolist())
        if own is None or by_row is None:
            return by_row
        pairs = zip(own.cells, by_row.cells, strict=True)
        return own.holding([cell if cell != "" else other for cell, other in pairs])

    def _row_times(self, durations: Durations) -> Floats:
        columns, quantity, settings = self.time_columns, self._quantity(), self._settings
        table = np.array([work.job_times(each, quantity, settings, durations) for each in columns])
        filled = np.isfinite(table).sum(axis=0)
        for row in np.flatnonzero(filled > 1)[:1].tolist():
            headings = [column.heading for column in columns]
            message = f"{quoted(headings)} each give a time. Say which holds, with ignore=."
            raise columns[0].question(row, message, {"ignore": joined(headings[1:])})
        for job in np.setdiff1d(np.arange(len(self.jobs)), self._routes.job[filled > 0])[:1]:
            row = int((self._routes.job == job).argmax())
            raise columns[0].error(row, "it is empty, and this job has no other time either.")
        if all(work.basis_of(column, settings) == "total" for column in columns):
            for sheet in filter(None, [self._of_jobs, self._sheet]):
                sheet.drop("quantity")
        times: Floats = np.fmax.reduce(table, axis=0)
        return times

    def _stage_work(
        self, stage: int, machines: Sequence[Hashable], times: Floats, setups: Floats
    ) -> Work:
        rows = np.flatnonzero(self._routes.stage == stage)
        named = rows[self._routes.machine[rows] != ""]
        shape = len(self.jobs), len(machines) if len(named) else 1
        table, added = np.full(shape, np.nan), np.zeros(shape)
        anywhere = np.setdiff1d(rows, named)
        table[self._routes.job[anywhere]] = times[anywhere, None]
        added[self._routes.job[anywhere]] = setups[anywhere, None]
        if len(named):
            find = partial(index_of, f"machine of {self.stages[stage]!r}", names=machines)
            column = self._sheet.need("machine").take(named.tolist())
            at = self._routes.job[named], column.convert(lambda cell: find(as_text(cell)))
            table[at], added[at] = times[named], setups[named]
        return Work(work.barred_or_skipped(table), added)
