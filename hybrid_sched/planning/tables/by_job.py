"""An order book with a row for each job, and a column of times for each stage or machine."""

from collections.abc import Hashable, Sequence

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.errors import InputError
from hybrid_sched.io.cells import Cell, as_text
from hybrid_sched.io.column import Column
from hybrid_sched.io.numbers import shown
from hybrid_sched.planning.settings import Settings
from hybrid_sched.planning.tables import evidence, roles, time_columns, work
from hybrid_sched.planning.tables.layout import Carried, Part, Work
from hybrid_sched.planning.tables.machines import Declared, Machines
from hybrid_sched.planning.tables.placing import Placed, place_columns
from hybrid_sched.planning.tables.rows import check_rows, find_ids
from hybrid_sched.planning.tables.sheet import Sheet
from hybrid_sched.planning.tables.time_columns import StageColumns
from hybrid_sched.planning.time.durations import Durations
from hybrid_sched.planning.time.heading_units import heading_name


class ByJob:
    """A `Layout`.

    Attributes:
        columns: Each stage's columns of times.
    """

    def __init__(self, sheet: Sheet, settings: Settings, declared: Declared) -> None:
        self._sheet, self._settings = sheet, settings
        named = time_columns.named_stages(sheet, settings, declared)
        roles.find_job_roles(sheet)
        find_ids(sheet, bool(named))
        self.jobs = _ids(sheet)
        named = named or time_columns.counted_stages(sheet, declared)
        self.columns = named or time_columns.evident_stages(sheet, declared)
        self._setting = None if named else time_columns.naming_setting(declared)
        self.stages = [stage.name for stage in self.columns]
        self.time_columns = [column for stage in self.columns for column in stage.times]
        own = [[heading_name(column.heading) for column in stage.each] for stage in self.columns]
        given = [None] if own[0] and len(own) == 1 else declared.for_stages(self.stages)
        self.machines: list[Machines | None] = [
            names or said for names, said in zip(own, given, strict=True)
        ]
        self._placed = place_columns(sheet, settings, self.stages, self.machines)
        by_user = (
            settings.stages is not None or settings.columns.keys() & {"stage2", "time"} or own[0]
        )
        if named and (not by_user or (own[0] and settings.machines is None)):
            by_table = bool(declared.stages or declared.loose) and settings.machines is None
            bare = by_table and not any(map(evidence.is_timed, self.time_columns))
            time_columns.ask_about_further_times(sheet, own[0] or self.stages, bare)
        self._check_basis()

    def by_job(self, role: str) -> Column | None:
        return self._sheet.get(role)

    def by_operation(self, role: str) -> list[Part]:
        everyone = np.arange(len(self.jobs))
        return [Part(each.stage, everyone, each.column) for each in self._placed_as(role)]

    def machine_names(self, stage: int) -> list[str]:
        parts = (part for part in self.by_operation("machine") if part.stage == stage)
        return [name for part in parts for name in dict.fromkeys(part.column.texts()) if name]

    def work(self, machines: Sequence[Sequence[Hashable]], durations: Durations) -> list[Work]:
        quantity = self._sheet.get("quantity")
        read = {
            column: work.job_times(column, quantity, self._settings, durations)
            for column in self.time_columns
        }
        table = np.column_stack(list(read.values()))
        check_rows(self._sheet.get("job") or self.time_columns[0], table)
        if self._setting:
            evidence.check_comparable(self.time_columns, table, self._setting)
        if all(work.basis_of(column, self._settings) == "total" for column in self.time_columns):
            self._sheet.drop("quantity")
        stages = []
        for number, stage in enumerate(self.columns):
            times = _times(stage, read)
            setups = self._setups(number, len(machines[number]), durations)
            # A time of 0 is how files skip a stage, so it has no setup either.
            stages.append(Work(times, np.where(times > 0, setups, 0)))
        return stages

    def carried(self) -> list[Carried]:
        sheet = self._sheet
        shown = {*sheet.all("times"), *sheet.all("job"), *sheet.all("due")}
        rows = np.broadcast_to(np.arange(len(sheet)), (len(self.stages), len(sheet)))
        return [Carried(each, rows) for each in sheet.columns if each not in shown]

    def _placed_as(self, role: str) -> list[Placed]:
        return [each for each in self._placed if each.role == role]

    def _setups(self, stage: int, machines: int, durations: Durations) -> Floats | float:
        setups: Floats | float = 0
        for each in self._placed_as("setup"):
            if each.stage == stage:
                where = 1 if each.machine is None else np.arange(machines) == each.machine
                setups = setups + durations.extras(each.column)[:, None] * where
        return setups

    def _check_basis(self) -> None:
        sheet, settings = self._sheet, self._settings
        for column in self.time_columns:
            if work.basis_of(column, settings) != "total" and not sheet.get("quantity"):
                raise work.needs_quantity(column, evidence.candidates(sheet))
        marks = [each for stage in self.columns if not stage.shared for each in stage.each]
        unexplained = len(marks) > 1 and not settings.times
        if unexplained and all(map(evidence.holds_flags, marks)):
            raise evidence.about_flags(marks, evidence.candidates(sheet), "machines")


def _ids(sheet: Sheet) -> Sequence[Hashable]:
    table, ids = sheet.table, sheet.get("job")
    if ids is not None:
        return table.ids(ids.index)
    if table.framed and table.rows[-1] - table.header_row > len(table):
        raise InputError(f"{table.place} has a row with no time on any machine. Drop it.")
    return range(len(table))


def _times(stage: StageColumns, read: dict[Column, Floats]) -> Floats:
    if stage.shared is None:
        return work.barred_or_skipped(np.column_stack([read[column] for column in stage.each]))
    times = read[stage.shared][:, None]
    if not stage.each:
        return times
    allowed = np.column_stack([column.convert(_is_marked) for column in stage.each])
    for index in np.flatnonzero(~allowed.any(axis=1))[:1].tolist():
        raise stage.each[0].error(index, "this job is marked for no machine.")
    return np.where(allowed, times, np.inf)


def _is_marked(cell: Cell) -> bool:
    mark = as_text(cell).lower()
    if mark not in evidence.YES | evidence.NO:
        raise InputError(
            f"{shown(cell)} is no mark such as 1 or 0. Beside columns.time=, a machine's column "
            "only says where a job can run."
        )
    return mark in evidence.YES
