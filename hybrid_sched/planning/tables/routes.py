"""Which job, stage and machine each row of a table of operations is about."""

import re
from collections.abc import Hashable, Sequence

import numpy as np

from hybrid_sched.arrays import Integers
from hybrid_sched.errors import InputError
from hybrid_sched.io.cells import Cell, as_text
from hybrid_sched.io.column import Column
from hybrid_sched.io.headings import folded, index_of, key
from hybrid_sched.io.numbers import shown
from hybrid_sched.planning.settings import Settings
from hybrid_sched.planning.tables.machines import Declared
from hybrid_sched.planning.tables.sheet import Sheet
from hybrid_sched.planning.tables.stage_order import stage_order
from hybrid_sched.planning.tables.vocabulary import VAGUE_IDS, label

NO_ROW = -1

_STEP = re.compile(r"(?i)(?:op|step)?[ .-]?(\d+(?:\.\d+)?)")
_SEVERAL = re.compile(r"[,;|]")
_COUNTER = re.compile(r"(?i)(machine|m)? ?(\d+|[a-z])")
"""A name that only counts the machines within their stage."""


class Routes:
    """A job visits a stage at most once, and all jobs pass the stages in one order.

    Attributes:
        jobs: Their names.
        stages: Their names, in order.
        job: Each row's, as an index.
        stage: Likewise.
        machine: The name in each row, which may be empty.
        rows: Each operation's first row, or `NO_ROW`: [stages, jobs].
    """

    def __init__(
        self, sheet: Sheet, of_jobs: Sheet | None, settings: Settings, declared: Declared
    ) -> None:
        self._sheet, self._of_jobs, self._settings = sheet, of_jobs, settings
        self.jobs, self.job = self._read_jobs()
        step = sheet.get("step")
        self._steps = None if step is None else np.array(step.convert(_step_number))
        self.stages, self.stage = self._read_stages(declared)
        self.rows = np.full((len(self.stages), len(self.jobs)), NO_ROW)
        operations, firsts = np.unique(self.stage * len(self.jobs) + self.job, return_index=True)
        self.rows.flat[operations] = firsts
        machine = sheet.get("machine")
        self.machine = np.array([""] * len(sheet) if machine is None else machine.texts(), object)
        self._check_ids()
        self._check_repeats()

    def machine_names(self, stage: int) -> list[str]:
        names = dict.fromkeys(self.machine[self.stage == stage].tolist())
        return list({folded(name): name for name in names if name}.values())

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
            if "" in texts:
                raise column.error(texts.index(""), "it is empty. Each operation needs its stage.")
        for text in dict.fromkeys(texts):
            if self._settings.stages is not None and key(text) not in names:
                raise column.error(texts.index(text), f"{text!r} is not among stages=.")
            names.setdefault(key(text), text)
        number = {name: place for place, name in enumerate(names)}
        stage, listed = np.array([number[key(text)] for text in texts]), list(names.values())
        order = stage_order(column, listed, known, self.job, stage, self._steps)
        return [listed[place] for place in order], np.argsort(order)[stage]

    def _check_repeats(self) -> None:
        first = self.rows[self.stage, self.job]
        again, seen = np.flatnonzero(first != np.arange(len(first))), set()
        for row, earlier in zip(again.tolist(), first[again].tolist(), strict=True):
            names = folded(self.machine[earlier]), folded(self.machine[row])
            other_step = self._steps is not None and self._steps[row] != self._steps[earlier]
            if "" in names or names[0] == names[1] or (earlier, names[1]) in seen or other_step:
                raise self._sheet.need("job").error(
                    row,
                    f"this job is at the same stage in row {self._sheet.table.rows[earlier]}. It "
                    "can visit a stage once, with one row for each machine that may do it.",
                )
            seen.add((earlier, names[1]))

    def check_machine_names(self) -> None:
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
        raise column.question(
            None,
            "no column gives the stage. If a job needs "
            "the machines of all its rows, set columns.stage=. If it needs any one of them, use "
            "solve assignment.",
            {"columns.stage": column.heading},
        )
    return [""] * len(column.cells)


def holds_steps(column: Column) -> bool:
    return all(_STEP.fullmatch(as_text(cell)) for cell in column.cells[:20])


def _step_number(cell: Cell) -> float:
    if not (match := _STEP.fullmatch(as_text(cell))):
        raise InputError(f"{shown(cell)} is not the number of a step.")
    return float(match[1])
