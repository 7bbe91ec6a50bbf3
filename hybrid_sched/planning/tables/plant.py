"""A plant's tables with the role of every column settled, before any time is read."""

from collections.abc import Hashable, Sequence

from hybrid_sched.errors import InputError, Question
from hybrid_sched.io.column import Column
from hybrid_sched.io.headings import quoted
from hybrid_sched.io.table import Table
from hybrid_sched.planning.settings import Settings
from hybrid_sched.planning.tables import machines, roles
from hybrid_sched.planning.tables.by_job import ByJob
from hybrid_sched.planning.tables.by_operation import ByOperation, lists_operations
from hybrid_sched.planning.tables.layout import Layout
from hybrid_sched.planning.tables.machine_details import HOURS
from hybrid_sched.planning.tables.pins import pinned_names
from hybrid_sched.planning.tables.rows import without_machine_rows
from hybrid_sched.planning.tables.sheet import Sheet
from hybrid_sched.planning.tables.time_columns import StageColumns
from hybrid_sched.planning.tables.vocabulary import OF_SHEETS, stage_number

_MOMENTS = ("due", "release", "start", "busy until", "free from", "day", "from", "to")


class Plant:
    """It asks about the layout, but reads no values.

    Attributes:
        sheets: By the names that the manual gives them.
        books: Those of the jobs and the operations.
        busy_row: A row among the jobs that says when the machines fall free.
    """

    def __init__(self, tables: dict[str, Table], settings: Settings, kind: str) -> None:
        self._settings, self._kind, self.busy_row = settings, kind, None
        if "operations" not in tables:
            jobs, self.busy_row = without_machine_rows(tables["jobs"], settings)
            tables = tables | {"jobs": jobs}
        self.sheets = {name: Sheet(name, table, settings) for name, table in tables.items()}
        self.books = [sheet for name, sheet in self.sheets.items() if name not in OF_SHEETS]
        for name in self.sheets.keys() & OF_SHEETS:
            roles.find_sheet_roles(self.sheets[name])
        roles.use_chosen(self.books, settings)
        self.layout = self._layout(machines.Declared(kind, settings, self.sheets.get("machines")))
        if settings.stage_of and not self.stage_columns:
            raise InputError(
                "stage_of. is for a table with a row a job. Here each row has a stage."
            )
        if kind != "shop" and not any(sheet.get("due") for sheet in self.books):
            for sheet in self.books:
                sheet.drop("weight")

    @property
    def stage_columns(self) -> Sequence[StageColumns]:
        """Each stage's columns of times, if there is a row a job."""
        return self.layout.columns if isinstance(self.layout, ByJob) else ()

    @property
    def has_own_hours(self) -> bool:
        """Whether some machine may work other hours than the plant."""
        return bool(self._settings.hours or self.columns(*HOURS))

    @property
    def moment_columns(self) -> list[Column]:
        changeovers = self.sheets.get("changeovers")
        families = changeovers.columns if changeovers else []
        return [column for column in self.columns(*_MOMENTS) if column not in families]

    def columns(self, *roles: str) -> list[Column]:
        """Those that have one of these roles, in any table."""
        return [
            each for sheet in self.sheets.values() for role in roles for each in sheet.all(role)
        ]

    def machine_names(self, earlier: Sequence[Sequence[str]]) -> list[list[Hashable]]:
        """Each stage's. `earlier` are the names that a previous plan has for them."""
        layout, named = self.layout, []
        for at, (stage, given) in enumerate(zip(layout.stages, layout.machines, strict=True)):
            if given is None:
                raise self._ask_for_machines()
            named.append(machines.with_names(stage, given, self._needed_names(at), earlier[at]))
        return named

    def _layout(self, declared: machines.Declared) -> Layout:
        sheets, settings = self.sheets, self._settings
        if "operations" in sheets:
            return ByOperation(sheets["operations"], sheets.get("jobs"), settings, declared)
        lone = sheets["jobs"]
        names = [*declared.stages, *(() if declared.counted else declared.loose)]
        numbered = {stage_number(column.heading) for column in lone.columns} >= {1, 2}
        has_times = numbered or settings.columns.get("stage1") or any(map(lone.called, names))
        if lone.get("stage") or (not has_times and lists_operations(lone)):
            return ByOperation(lone, None, settings, declared)
        return ByJob(lone, settings, declared)

    def _ask_for_machines(self) -> Question:
        layout, stages = self.layout, self.layout.stages
        least = {
            stage: str(max(len(self._needed_names(at)), 1))
            for at, stage in enumerate(stages)
            if layout.machines[at] is None
        }
        unsaid = len(least) == len(stages)
        if unsaid and len(stages) == 1:
            question = "Say how many machines there are, as in machines=3, or give their names."
            return Question(question, {"machines": least[stages[0]]})
        if unsaid and len(stages) == 2 and self._kind == "flowshop":
            question = "Say how many machines the second stage has, as in machines=3."
            return Question(question, {"machines": least[stages[1]]})
        question = f"Say how many machines each stage has, or their names: {quoted(least, 30)}."
        if unsaid and self.stage_columns and self._settings.stages is None:
            question += " If these are machines, of which a job needs one, set machines=A,B,C."
        return Question(question, {f"machines.{stage}": count for stage, count in least.items()})

    def _needed_names(self, stage: int) -> list[str]:
        pinned = pinned_names(self.sheets.get("pinned"), self.layout.stages, stage)
        return self.layout.machine_names(stage) + pinned
