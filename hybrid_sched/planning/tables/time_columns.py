"""The stages of a table with a row a job, and the columns that hold their times."""

from collections.abc import Sequence
from typing import NamedTuple

from hybrid_sched.errors import InputError, unknown
from hybrid_sched.io.column import Column
from hybrid_sched.io.headings import quoted
from hybrid_sched.planning.settings import Settings, joined
from hybrid_sched.planning.tables import evidence
from hybrid_sched.planning.tables.machines import Declared
from hybrid_sched.planning.tables.sheet import Sheet
from hybrid_sched.planning.tables.vocabulary import OF_OPERATIONS, stage_number
from hybrid_sched.planning.time.heading_units import heading_name


class StageColumns(NamedTuple):
    """A stage has one column of times for all its machines, or a column for `each` machine.

    With both, the machines' columns only mark where a job can run.
    """

    name: str
    shared: Column | None = None
    each: Sequence[Column] = ()

    @property
    def times(self) -> Sequence[Column]:
        return self.each if self.shared is None else [self.shared]

    def by_machine(self, machines: int) -> Sequence[Column]:
        """Each machine's own column, or else the shared one."""
        return self.each or list(self.times) * machines


def named_stages(sheet: Sheet, settings: Settings, declared: Declared) -> list[StageColumns]:
    """Those whose columns the user names, or whose headings number them; perhaps none."""
    loose = declared.loose if declared.kind != "flowshop" and len(declared.stages) < 2 else []
    called = [bool(sheet.called(name)) for name in loose]
    if loose and (all(called) or (any(called) and not declared.counted)):
        each = [sheet.named(name, "machines=") for name in loose]
        stages = [StageColumns("".join(declared.stages), sheet.get("time"), each)]
    elif declared.stages:
        stages = [_columns_of(name, sheet, declared) for name in declared.stages]
    elif sheet.get("time"):
        stages = [StageColumns("", sheet.get("time"))]
    else:
        stages = [] if declared.kind == "assignment" else _numbered(sheet, settings)
    return _used(sheet, stages)


def counted_stages(sheet: Sheet, declared: Declared) -> list[StageColumns]:
    """Those that `machines.STAGE=` names, in the table's order, if no other column could be one."""
    named = {column for name in declared.by_stage for column in sheet.called(name)}
    columns = evidence.candidates(sheet)
    if named != set(columns):
        return []
    return _used(sheet, [StageColumns(heading_name(each.heading), each) for each in columns])


def evident_stages(sheet: Sheet, declared: Declared) -> list[StageColumns]:
    """Where none is named. In an assignment the columns are machines, and otherwise stages."""
    columns = evidence.evident_columns(sheet, naming_setting(declared), bool(declared.loose))
    generic = len(columns) == 1 and evidence.is_generic(columns[0])
    if declared.kind != "assignment" and not generic:
        return _used(sheet, [StageColumns(heading_name(each.heading), each) for each in columns])
    if len(columns) == 1 and (generic or declared.loose):
        return _used(sheet, [StageColumns("", columns[0])])
    if declared.loose:
        reason = unknown("column in machines=", declared.loose[0], filter(None, sheet.table.names))
        raise InputError(f"{sheet.table.place}, row {sheet.table.header_row}: {reason}")
    return _used(sheet, [StageColumns("", None, columns)])


def naming_setting(declared: Declared) -> str:
    """The setting that names the columns of times."""
    return "machines" if declared.kind == "assignment" and not declared.loose else "stages"


def ask_about_further_times(sheet: Sheet, known: Sequence[str], bare: bool = False) -> None:
    """The headings or a table gave the stages. A plan without one would call late jobs on time.

    With `bare`, numbers that have no unit may be times too.
    """
    for column in evidence.candidates(sheet):
        if column.filled and (bare or evidence.is_timed(column)):
            raise column.question(
                None,
                f"these are times, but of none of {quoted(known)}. Name it with them, or give it "
                "a role such as columns.setup= or columns.wait=. To plan without it, use ignore=.",
                {"ignore": joined([column.heading])},
            )


def _columns_of(stage: str, sheet: Sheet, declared: Declared) -> StageColumns:
    machines = declared.of(stage)
    if isinstance(machines, list) and not sheet.called(stage) and any(map(sheet.called, machines)):
        each = [sheet.named(name, f"the machines of {stage!r}") for name in machines]
        return StageColumns(stage, sheet.get("time"), each)
    if len(declared.stages) == 1 and not sheet.called(stage):
        sheet.find("time", OF_OPERATIONS["time"])
        if sheet.get("time"):
            return StageColumns(stage, sheet.get("time"))
    column = sheet.named(stage, "the stages")
    return StageColumns(heading_name(column.heading), column)


def _numbered(sheet: Sheet, settings: Settings) -> list[StageColumns]:
    """From `columns.stage1=` and `columns.stage2=`, and from headings such as `Stage 3`."""
    found = {
        number: sheet.named(settings.columns[f"stage{number}"], f"columns.stage{number}=")
        for number in (1, 2)
        if settings.columns.get(f"stage{number}")
    }
    chosen = dict(found)
    for column in sheet.free:
        number = stage_number(column.heading)
        beyond = number is not None and number > 2 and (2 in chosen or not column.filled)
        if number is None or number in chosen or beyond or column in chosen.values():
            continue
        if found.setdefault(number, column) is not column:
            advice = "Name the columns of times with stages=A,B,C, or rename one."
            doubt = f"this or {found[number].heading!r} could be stage {number}."
            raise column.error(None, f"{doubt} {advice}")
    if len(found) < 2 and chosen:
        raise InputError("Name both stages, with columns.stage1= and columns.stage2=, or stages=.")
    columns = [found[number] for number in sorted(found)] if len(found) > 1 else []
    return [StageColumns(heading_name(column.heading), column) for column in columns]


def _used(sheet: Sheet, stages: list[StageColumns]) -> list[StageColumns]:
    seen: set[str] = set()
    for stage in stages:
        for column in [*stage.each, *filter(None, [stage.shared])]:
            name = heading_name(column.heading)
            if name in seen or sheet.uses.get(column, "time") != "time":
                raise column.error(None, "two machines or stages have this name. Rename one.")
            seen.add(name)
            kind = "stage" if column is stage.shared else "machine"
            sheet.use(column, "times", "time" if kind == "stage" and not stage.name else kind)
    return stages
