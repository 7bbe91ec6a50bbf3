"""An order book with a row for each operation, and perhaps a table of its jobs beside it."""

import re
from collections.abc import Hashable, Sequence
from functools import partial

import numpy as np

from hybrid_sched.arrays import Floats, Integers
from hybrid_sched.errors import InputError, Question
from hybrid_sched.io.cells import Cell, as_text
from hybrid_sched.io.column import Column
from hybrid_sched.io.headings import folded, index_of, key, quoted
from hybrid_sched.io.numbers import shown
from hybrid_sched.planning.settings import Settings, joined
from hybrid_sched.planning.tables import evidence, roles, time_columns, work
from hybrid_sched.planning.tables.layout import Carried, Part, Work
from hybrid_sched.planning.tables.machines import Declared
from hybrid_sched.planning.tables.sheet import Sheet
from hybrid_sched.planning.tables.stage_order import stage_order
from hybrid_sched.planning.tables.vocabulary import OF_JOBS, OF_OPERATIONS, VAGUE_IDS, label
from hybrid_sched.planning.time.durations import Durations

NO_ROW = -1

_STEP = re.compile(r"(?i)(?:op|step)?[ .-]?(\d+(?:\.\d+)?)")
_SEVERAL = re.compile(r"[,;|]")
_COUNTER = re.compile(r"(?i)(machine|m)? ?(\d+|[a-z])")
"""A name that only counts the machines within their stage."""

_OF_ONE_OPERATION = ("status", "done", "quantity")
"""A job's roles that may differ among its rows."""


def lists_operations(sheet: Sheet) -> bool:
    """Whether a lone table has a time, and says in a column where it is spent."""
    has = {role: sheet.get(role) or sheet.labelled(each) for role, each in OF_OPERATIONS.items()}
    ids = sheet.get("job") or next(iter(sheet.labelled(OF_JOBS["job"])), None)
    repeated = ids is not None and len(set(ids.cells)) < len(sheet)
    timed = list(filter(evidence.is_timed, evidence.candidates(sheet)))
    return bool((has["stage"] or has["machine"]) and (has["time"] or (repeated and len(timed) < 2)))


class ByOperation:
    """A `Layout`. Several rows for one operation are the machines on which it may run."""

    def __init__(
        self, sheet: Sheet, of_jobs: Sheet | None, settings: Settings, declared: Declared
    ) -> None:
        self._sheet, self._of_jobs, self._settings = sheet, of_jobs, settings
        self._find_roles()
        self.jobs, self._job = self._read_jobs()
        step = sheet.get("step")
        self._steps = None if step is None else np.array(step.convert(_step_number))
        self.stages, self._stage = self._read_stages(declared)
        self._rows = np.full((len(self.stages), len(self.jobs)), NO_ROW)
        operations, firsts = np.unique(self._stage * len(self.jobs) + self._job, return_index=True)
        self._rows.flat[operations] = firsts
        machine = sheet.get("machine")
        self._machine = np.array([""] * len(sheet) if machine is None else machine.texts(), object)
        self._check_ids()
        self._check_repeats()
        self.machines = declared.for_stages(self.stages)
        for stage, given in enumerate(self.machines):
            if given is None and "" not in self._machine[self._stage == stage]:
                self.machines[stage] = self.machine_names(stage) or 1
        if not declared.by_stage and not declared.loose:
            self._check_machine_names()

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
            for stage, rows in enumerate(self._rows):
                jobs = np.flatnonzero(rows != NO_ROW)
                parts.append(Part(stage, jobs, column.take(rows[jobs].tolist())))
        return parts

    def machine_names(self, stage: int) -> list[str]:
        names = dict.fromkeys(self._machine[self._stage == stage].tolist())
        return list({folded(name): name for name in names if name}.values())

    def work(self, machines: Sequence[Sequence[Hashable]], durations: Durations) -> list[Work]:
        times, setups = self._row_times(durations), np.zeros(len(self._sheet))
        for column in self._sheet.all("setup"):
            setups += durations.extras(column)
        return [self._stage_work(at, own, times, setups) for at, own in enumerate(machines)]

    def carried(self) -> list[Carried]:
        by_job = np.broadcast_to(np.arange(len(self.jobs)), self._rows.shape)
        rows = {self._of_jobs: by_job} if self._of_jobs else {}
        return [
            Carried(column, own)
            for sheet, own in (rows | {self._sheet: self._rows}).items()
            for column in sheet.columns
            if sheet.uses.get(column) not in ("job", "due", "stage", "machine", "time")
        ]

    def _find_roles(self) -> None:
        sheet = self._sheet
        for each in filter(None, [self._of_jobs, sheet]):
            roles.find_job_roles(each)
        for column in [] if sheet.is_settled("time") else sheet.labelled(OF_OPERATIONS["time"]):
            sheet.use(column, "time")
        worded = [column for column in sheet.free if not _holds_steps(column)]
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

    def _read_jobs(self) -> tuple[Sequence[Hashable], Integers]:
        """The jobs' names, and each row's job."""
        column = _job_column(self._sheet)
        texts = column.texts()
        if self._of_jobs is None:
            first_rows = {text: row for row, text in reversed(list(enumerate(texts)))}
            ids = column.take(sorted(first_rows.values()))
        else:
            ids = _job_column(self._of_jobs)
        jobs = ids.table.ids(ids.index)
        number = {text: place for place, text in enumerate(ids.texts())}

        def find(cell: Cell) -> int:
            if as_text(cell) not in number:
                raise InputError(f"the job {shown(cell)} is not in the table of jobs.")
            return number[as_text(cell)]

        job = np.array(column.convert(find))
        for idle in np.setdiff1d(np.arange(len(jobs)), job)[:1].tolist():
            raise ids.error(idle, f"the job {jobs[idle]!r} has no row in the table of operations.")
        return jobs, job

    def _read_stages(self, declared: Declared) -> tuple[list[str], Integers]:
        """The stages' names in order, and each row's stage."""
        sheet, names = self._sheet, {key(name): name for name in declared.stages}
        column, known = sheet.get("stage"), len(names)
        if column is None:
            column = sheet.need("machine" if sheet.get("machine") else "stage")
            texts = _stages_of_machines(column, declared)
        else:
            texts = column.texts()
            for index in [texts.index("")] if "" in texts else []:
                raise column.error(index, "it is empty. Each operation needs its stage.")
        for text in dict.fromkeys(texts):
            if self._settings.stages is not None and key(text) not in names:
                raise column.error(texts.index(text), f"{text!r} is not among stages=.")
            names.setdefault(key(text), text)
        number = {name: place for place, name in enumerate(names)}
        stage, listed = np.array([number[key(text)] for text in texts]), list(names.values())
        order = stage_order(column, listed, known, self._job, stage, self._steps)
        return [listed[place] for place in order], np.argsort(order)[stage]

    def _check_repeats(self) -> None:
        first = self._rows[self._stage, self._job]
        again, seen = np.flatnonzero(first != np.arange(len(first))), set()
        for row, earlier in zip(again.tolist(), first[again].tolist(), strict=True):
            names = folded(self._machine[earlier]), folded(self._machine[row])
            other_step = self._steps is not None and self._steps[row] != self._steps[earlier]
            if "" in names or names[0] == names[1] or (earlier, names[1]) in seen or other_step:
                raise self._sheet.need("job").error(
                    row,
                    f"this job is at the same stage in row {self._sheet.table.rows[earlier]}. It "
                    "can visit a stage once, with one row for each machine that may do it.",
                )
            seen.add((earlier, names[1]))

    def _check_machine_names(self) -> None:
        """Where only the order book names the machines, each must be one machine of one stage."""
        stage_of: dict[str, int] = {}
        for stage in range(len(self.stages)):
            for name in self.machine_names(stage):
                column = self._sheet.need("machine")
                row = column.texts().index(name) if _SEVERAL.search(name) else None
                if row is not None:
                    raise column.error(row, "give a row for each machine that may do the job.")
                if stage_of.setdefault(folded(name), stage) != stage and not _COUNTER.fullmatch(
                    name
                ):
                    raise column.question(
                        None,
                        f"{name!r} is at several stages, but a machine can serve only one. Make "
                        "each machine a stage with columns.stage=. If these are different "
                        "machines, list each stage's with machines.STAGE=A,B.",
                        {"columns.stage": column.heading},
                    )

    def _check_ids(self) -> None:
        """A column such as `ID` or `Item` may name the rows or the products, and not the jobs."""
        sheet, ids = self._sheet, self._sheet.need("job")
        if self._of_jobs or "job" in self._settings.columns or label(ids.heading) not in VAGUE_IDS:
            return
        one_row_each = len(self.jobs) == len(sheet) and len(self.stages) > 1
        rivals = [each for each in sheet.free if "" not in each.cells and len(set(each.cells)) > 1]
        rivals = [each for each in rivals if one_row_each or each.index < ids.index]
        for rival in [each for each in rivals if len(set(each.cells)) < len(sheet)][:1]:
            message = f"this or {rival.heading!r} could name the jobs. Choose with columns.job=."
            raise ids.question(None, message, {"columns.job": rival.heading})

    def _row_of_each_job(self, column: Column) -> list[int]:
        """A row in which the column is filled. All those of a job must agree."""
        chosen, cells = [NO_ROW] * len(self.jobs), column.cells
        for row, job in enumerate(self._job.tolist()):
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
        by_row = of_job and of_job.take(self._job.tolist())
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
        for row in np.flatnonzero(filled == 0)[:1].tolist():
            raise columns[0].error(row, "it is empty. Give a time, or delete the row.")
        if all(work.basis_of(column, settings) == "total" for column in columns):
            for sheet in filter(None, [self._of_jobs, self._sheet]):
                sheet.drop("quantity")
        times: Floats = np.nansum(table, axis=0)
        return times

    def _stage_work(
        self, stage: int, machines: Sequence[Hashable], times: Floats, setups: Floats
    ) -> Work:
        rows = np.flatnonzero(self._stage == stage)
        named = rows[self._machine[rows] != ""]
        shape = len(self.jobs), len(machines) if len(named) else 1
        table, added = np.full(shape, np.nan), np.zeros(shape)
        table[self._job[named]] = np.inf
        anywhere = np.setdiff1d(rows, named)
        table[self._job[anywhere]] = times[anywhere, None]
        added[self._job[anywhere]] = setups[anywhere, None]
        if len(named):
            find = partial(index_of, f"machine of {self.stages[stage]!r}", names=machines)
            column = self._sheet.need("machine").take(named.tolist())
            at = self._job[named], column.convert(lambda cell: find(as_text(cell)))
            table[at], added[at] = times[named], setups[named]
        return Work(table, added)


def _job_column(sheet: Sheet) -> Column:
    if (column := sheet.get("job")) is None:
        first = next(column for column in sheet.columns if column.filled)
        if not first.heading:  # as pandas writes its index
            return sheet.use(first, "job")
        message = "say which column names the jobs, with columns.job=."
        raise first.question(None, message, {"columns.job": first.heading})
    return column


def _stages_of_machines(column: Column, declared: Declared) -> list[str]:
    """With no column of stages, the table of machines gives each row's; or there is just one."""
    stage_of = {
        machine: stage
        for stage, machines in declared.by_stage.items()
        for machine in (machines if isinstance(machines, list) else ())
    }
    if stage_of:
        names, stages = list(stage_of), list(stage_of.values())
        return column.convert(lambda cell: stages[index_of("machine", as_text(cell), names)])
    one_stage = len(declared.loose) == 1 or not declared.counted
    if declared.kind != "assignment" and not one_stage:
        raise Question(
            f"{column.table.where(column.index, None)}: no column gives the stage. If a job needs "
            "the machines of all its rows, set columns.stage=. If it needs any one of them, use "
            "solve assignment.",
            {"columns.stage": column.heading},
        )
    return [""] * len(column.cells)


def _holds_steps(column: Column) -> bool:
    return all(_STEP.fullmatch(as_text(cell)) for cell in column.cells[:20])


def _step_number(cell: Cell) -> float:
    if not (match := _STEP.fullmatch(as_text(cell))):
        raise InputError(f"{shown(cell)} is not the number of a step.")
    return float(match[1])
