"""A flow shop from a table with a row for each job."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

from hybrid_sched.arrays import MAX_TIME, as_names
from hybrid_sched.errors import InputError, whole_number
from hybrid_sched.io.cells import Cell
from hybrid_sched.io.headings import key
from hybrid_sched.io.numbers import convert, shown
from hybrid_sched.io.table import Table, read_table
from hybrid_sched.io.units import split_unit
from hybrid_sched.planning.settings import Settings, listed
from hybrid_sched.planning.source import Source, extras, job_column, names, path_of
from hybrid_sched.planning.times import Times

MAX_MACHINES = 5_000


def _stage(number: int, ordinal: str) -> list[str]:
    nouns = ("stage", "step", "operation", "op", "process", "phase", "station")
    stems = [f"{noun}{number}" for noun in (*nouns, "s")] + [ordinal + noun for noun in nouns]
    words = ("", "time", "duration", "processingtime")
    keys = [spelled for stem in stems for word in words for spelled in (stem + word, word + stem)]
    return keys + [f"{word}{number}" for word in (*words[1:], "p", "t")]


HEADINGS = {
    "stage1": _stage(1, "first"),
    "stage2": _stage(2, "second"),
    "due": [
        *(f"due{word}" for word in ("", "date", "time", "datetime", "by", "at", "on", "day")),
        *(f"{word}date" for word in ("delivery", "ship", "promise", "promised", "required")),
        *("deadline", "datedue", "delivery", "needby", "neededby", "requiredby", "shipby"),
    ],
    "weight": ["weight", "weights", "jobweight", "penalty", "latepenalty"],
}
"""The `key`s of each column. `Priority` is no weight: there, 1 usually means the most urgent."""

REQUIRED = ("stage1", "stage2", "due")


def read_flow_shop(
    source: Any, machines: Any, given: Mapping[str, Any]
) -> tuple[dict[str, Any], Source]:
    """The arguments of a `FlowShopProblem`, and what it should remember."""
    settings = Settings.of(given, [*HEADINGS, "job"])
    count, machine_names = _machines(machines)
    mapped = settings.columns
    wanted = [[key(mapped[role])] if mapped.get(role) else HEADINGS[role] for role in REQUIRED]
    table = read_table(source, wanted, settings.sheet, settings.encoding, settings.separator)
    found = _columns(table, mapped)
    _check_stages(table, mapped, found)
    job = job_column(table, mapped, found.values())
    first = next(filter(table.filled, range(len(table.names))))
    if job is None and "job" not in mapped and first not in found.values():
        cells = table.columns[first]
        job = first if "" not in cells and len(set(cells)) == len(cells) else None

    stage1, stage2, due, *weight = found.values()
    times = Times(table, settings, [stage1, stage2], [due, *weight])
    shop: dict[str, Any] = {"jobs": None if job is None else table.ids(job), "machines": count}
    work = times.work(stage1), times.work(stage2)
    due_times, dates = times.due(due)
    shop |= {"stage1": work[0], "stage2": work[1], "due": due_times}
    if weight:
        shop["weight"] = convert(table, weight[0], lambda cell: _weight(times, cell))
    clock = times.clock(work[0].sum() + work[1].sum())

    carried = extras(table, {job, stage1, stage2, due})
    roles = ({} if job is None else {"job": job}) | found
    notes = [
        f"Read {len(table):,} jobs from {table}.",
        f"Columns: {', '.join(f'{role} = {table.names[at]!r}' for role, at in roles.items())}.",
        *([f"Carried to the schedule: {names(carried)}."] if carried else []),
        *(["No column names the jobs, so they are numbered from 0."] if job is None else []),
        str(clock),
    ]
    stages = [split_unit(table.names[column])[0] for column in (stage1, stage2)]
    stages = [] if key(stages[0]) in HEADINGS["stage1"] else stages
    return shop, Source(path_of(source), notes, clock, carried, stages, machine_names, dates)


def _machines(machines: Any) -> tuple[int, list[str]]:
    """How many the second stage has, and their names if it is given a list."""
    if machines is None:
        raise InputError("Say how many machines the second stage has, as in machines=3.")
    given = listed(machines)
    if len(given) > 1 or (given and not isinstance(machines, str | Real)):
        count = whole_number("machines", len(given), most=MAX_MACHINES)
        return count, list(map(str, as_names("machines", given, count)))
    number = int(machines) if str(machines).strip().isdecimal() else machines
    return whole_number("machines", number, most=MAX_MACHINES), []


def _columns(table: Table, mapped: Mapping[str, str | None]) -> dict[str, int]:
    found = {
        role: table.named(name, f"columns.{role}=")
        for role, name in mapped.items()
        if name and role != "job"
    }
    if len(set(found.values())) < len(found):
        raise InputError("Two settings under columns. name the same column.")
    for role in [role for role in HEADINGS if role not in mapped]:
        fits = [column for column in table.matching(HEADINGS[role]) if column not in found.values()]
        if len(fits) > 1:
            other = table.names[fits[0]]
            advice = f"Choose with columns.{role}=, or rename one."
            raise table.error(fits[1], None, f"this or {other!r} could be {role}. {advice}")
        found |= dict(zip([role], fits, strict=False))
    if missing := [role for role in REQUIRED if role not in found]:
        raise InputError(
            f"{table.place}, row {table.header_row}: there is no column for "
            f"{' or '.join(missing)} among {names([name for name in table.names if name], 30)}. "
            f"Say which it is, with {' '.join(f'columns.{role}=HEADING' for role in missing)}."
        )
    return {role: found[role] for role in HEADINGS if role in found}


def _check_stages(table: Table, mapped: Mapping[str, str | None], found: Mapping[str, int]) -> None:
    """A plan that leaves out a third stage would call late jobs on time."""
    for column in filter(table.filled, table.matching(_stage(3, "third"))):
        if "stage2" not in mapped and column not in found.values():
            advice = "To plan without this one, name the two with columns.stage1= columns.stage2=."
            raise table.error(column, None, f"a flow shop has only two stages. {advice}")


def _weight(times: Times, cell: Cell) -> float:
    weight = times.numbers.number(cell)
    if weight is None or not 0 <= weight <= MAX_TIME:
        found = "it is empty" if cell == "" else f"{shown(cell)} is no weight"
        raise InputError(
            f"{found}. Give what it costs for the job to be late, 0 or more, "
            "or leave the column out with an empty columns.weight=."
        )
    return weight
