"""Which stage a setup, a wait, a fixed machine or a start belongs to, in a table of jobs."""

from collections.abc import Sequence
from typing import NamedTuple

from hybrid_sched.errors import Question
from hybrid_sched.io.cells import as_text
from hybrid_sched.io.column import Column
from hybrid_sched.io.headings import key, matches, quoted
from hybrid_sched.planning.settings import Settings, joined, listed
from hybrid_sched.planning.tables.machines import Machines, stage_index
from hybrid_sched.planning.tables.sheet import Sheet
from hybrid_sched.planning.tables.vocabulary import OF_OPERATIONS, label
from hybrid_sched.planning.time.heading_units import heading_name

_ROLES = {
    "setup": "a setup that is added to each job's time",
    "wait": "a wait after an operation",
    "machine": "the machine that a job is fixed to",
    "start": "a fixed start",
}

Place = tuple[int, int | None]
"""A stage, and perhaps one of its machines."""


class Placed(NamedTuple):
    role: str
    column: Column
    stage: int
    machine: int | None


def place_columns(
    sheet: Sheet, settings: Settings, stages: Sequence[str], machines: Sequence[Machines | None]
) -> list[Placed]:
    """Find such columns, as `Setup` or `Sewing setup`. Ask where nothing shows the stage."""
    places: dict[str, Place] = {
        key(name): (stage, machine)
        for stage, names in enumerate(machines)
        for machine, name in enumerate(names if isinstance(names, list) else ())
    }
    places |= {key(name): (stage, None) for stage, name in enumerate(stages) if name}
    told = {sheet.named(name, "stage_of."): value for name, value in settings.stage_of.items()}
    placed = []
    for role in _ROLES:
        found = [each for each in sheet.free if each.filled and _says(role, each, places)]
        for column in sheet.all(role)[:] if sheet.is_settled(role) else found:
            if column in told:
                at: list[Place] = [
                    (stage_index(each, stages), None) for each in listed(told[column])
                ]
            else:
                at = [_shown(role, column, sheet, places, stages)]
            where = ", ".join(stages[stage] for stage, _ in at)
            sheet.uses[column] = f"{role} at {where}" if len(stages) > 1 else role
            placed += [Placed(role, column, *place) for place in at]
    return placed


def _says(role: str, column: Column, places: dict[str, Place]) -> bool:
    return label(column.heading) in OF_OPERATIONS[role] or bool(_in_heading(role, column, places))


def _in_heading(role: str, column: Column, places: dict[str, Place]) -> Place | None:
    """The stage or machine whose name stands before or after the role's."""
    heading = label(column.heading)
    for word in OF_OPERATIONS[role]:
        for rest in {heading.removeprefix(word), heading.removesuffix(word)} - {heading}:
            if rest in places:
                return places[rest]
    return None


def _shown(
    role: str, column: Column, sheet: Sheet, places: dict[str, Place], stages: Sequence[str]
) -> Place:
    """Where the table itself shows that the column belongs."""
    if place := _in_heading(role, column, places):
        return place
    # Beside families, a setup may be needed only where the family changes.
    if len(stages) == 1 and not (role == "setup" and sheet.get("family")):
        return 0, None
    if role == "machine":
        rows = [index for index, cell in enumerate(column.cells) if cell != ""]
        for telling in filter(None, [column, sheet.get("status")]):
            names = {as_text(telling.cells[index]) for index in rows}
            found = {places[key(name)][0] if key(name) in places else None for name in names}
            if len(found) == 1 and (stage := found.pop()) is not None:
                return stage, None
    raise _question(role, column, sheet, stages)


def _question(role: str, column: Column, sheet: Sheet, stages: Sequence[str]) -> Question:
    name = heading_name(column.heading)
    name = name if len(matches(name, sheet.table.names)) == 1 else column.heading
    likeliest = stages[-1 if role == "machine" else 0] or "1"
    answer = {f"stage_of.{name}": joined([likeliest])}
    among = f" They are {quoted(stages)}." if len(stages) > 1 else ""
    message = f"if this is {_ROLES[role]}, give its stages with stage_of.{name}=.{among}"
    if role == "setup":
        message += " If it is needed only between two families, use changeover= and ignore=."
        times = set(column.cells) - {""}
        if sheet.get("family") and len(times) == 1:
            unit = column.heading.removeprefix(name).strip(" ()[]_")
            answer = {"changeover": f"{as_text(times.pop())}{unit}", "ignore": joined([name])}
    return column.question(None, message, answer)
