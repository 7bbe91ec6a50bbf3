"""Operations that the planner has fixed, in the table `pinned` or in columns beside the jobs."""

import math
from collections.abc import Collection, Sequence

from hybrid_sched.errors import InputError, located
from hybrid_sched.io.cells import as_text
from hybrid_sched.io.column import Column
from hybrid_sched.io.headings import key
from hybrid_sched.planning.tables.draft import Draft, StageDraft
from hybrid_sched.planning.tables.layout import Layout
from hybrid_sched.planning.tables.machines import stage_index
from hybrid_sched.planning.tables.sheet import Sheet, dispensable
from hybrid_sched.planning.time.durations import BLANKS
from hybrid_sched.planning.time.moments import Moments


class Pins:
    """They are gathered first, since a start and its machine may stand in different places."""

    def __init__(self, draft: Draft, moments: Moments) -> None:
        self._draft, self._moments = draft, moments
        self._machines: dict[tuple[int, int], int] = {}
        self._starts: dict[tuple[int, int], tuple[float, Column, int]] = {}

    def read_columns(self, layout: Layout) -> None:
        for stage, jobs, column in layout.by_operation("machine"):
            with dispensable(column):
                self._fix_machines([stage] * len(jobs), jobs.tolist(), column)
        for stage, jobs, column in layout.by_operation("start"):
            with dispensable(column):
                self._fix_starts([stage] * len(jobs), jobs.tolist(), column)

    def read_sheet(self, sheet: Sheet, former: Collection[str]) -> None:
        """A pin of one of the `former` jobs is passed over if that has left the order book."""
        number = {str(job): place for place, job in enumerate(self._draft.jobs)}
        column, rows = sheet.need("job"), []
        for row, name in enumerate(names := column.texts()):
            if name in number:
                rows.append(row)
            elif name not in former:
                raise column.error(row, f"the job {name!r} is not in the order book.")
        of_rows = stages_of(sheet, [stage.name for stage in self._draft.stages])
        stages, jobs = [of_rows[row] for row in rows], [number[names[row]] for row in rows]
        if sheet.get("machine") or not sheet.get("start"):
            self._fix_machines(stages, jobs, sheet.need("machine").take(rows))
        if start := sheet.get("start"):
            self._fix_starts(stages, jobs, start.take(rows))

    def place(self) -> None:
        """Put them in the draft. A start needs its machine, unless the job can use only one."""
        stages = self._draft.stages
        for (stage, job), machine in self._machines.items():
            stages[stage].pins[job] = machine, None
        for (stage, job), (start, column, row) in self._starts.items():
            choice = allowed_machines(stages[stage], job)
            if job not in stages[stage].pins and len(choice) != 1:
                raise column.error(row, "a fixed start needs its machine too. Or see ignore=.")
            machine = self._machines.get((stage, job), choice[0] if choice else 0)
            # A day with no time means the machine's first working moment on it.
            if self._moments.is_whole_day(column.cells[row]):
                start = self._moments.opening(stages[stage].machines[machine].calendar, start)
            stages[stage].pins[job] = machine, start

    def check_starts(self) -> None:
        """Once what has begun is settled. Any start that is still in the past is a mistake."""
        for (stage, job), (_, column, row) in self._starts.items():
            if (self._draft.stages[stage].pins.get(job, (0, 0))[1] or 0) < 0:
                raise column.error(
                    row,
                    "this is before work begins. If the job is running or done, say so in a "
                    "column named status.",
                )

    def _fix_machines(self, stages: Sequence[int], jobs: Sequence[int], column: Column) -> None:
        for row, name in enumerate(column.texts()):
            stage = self._draft.stages[stages[row]]
            try:
                if name not in BLANKS:
                    machine = stage.machine(name)
                    if self._machines.setdefault((stages[row], jobs[row]), machine) != machine:
                        raise InputError("this operation is already fixed to another machine.")
            except InputError as error:
                raise located(column.table.where(column.index, row), error) from None

    def _fix_starts(self, stages: Sequence[int], jobs: Sequence[int], column: Column) -> None:
        for row, start in enumerate(self._moments.each(column, early=True)):
            operation = stages[row], jobs[row]
            if math.isnan(start):
                continue
            if self._starts.setdefault(operation, (start, column, row))[0] != start:
                raise column.error(row, "this operation is already fixed to another start.")


def allowed_machines(stage: StageDraft, job: int) -> list[int]:
    return [at for at in range(len(stage.machines)) if stage.time(job, at) < math.inf]


def stages_of(sheet: Sheet, stages: Sequence[str]) -> list[int]:
    """Each row's stage, which needs no column if there is only one."""
    if len(stages) == 1 and not (stages[0] and sheet.get("stage")):
        return [0] * len(sheet)
    return sheet.need("stage").convert(lambda cell: stage_index(as_text(cell), stages))


def pinned_names(sheet: Sheet | None, stages: Sequence[str], stage: int) -> list[str]:
    """The machines of that stage that the table names."""
    column = sheet and sheet.get("machine")
    if not sheet or not column:
        return []
    pairs = zip(stages_of(sheet, stages), column.texts(), strict=True)
    return list({key(name): name for at, name in pairs if at == stage and name}.values())
