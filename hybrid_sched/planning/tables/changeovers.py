"""The jobs' families, and the time that a machine takes to change from one to another."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from hybrid_sched.arrays import MAX_VALUES, Floats
from hybrid_sched.errors import InputError, Question
from hybrid_sched.io.column import Column
from hybrid_sched.io.headings import folded, quoted
from hybrid_sched.io.units import split_unit
from hybrid_sched.planning.settings import Settings
from hybrid_sched.planning.tables.draft import Draft, StageDraft
from hybrid_sched.planning.tables.machine_details import places_of
from hybrid_sched.planning.tables.sheet import Sheet
from hybrid_sched.planning.time.durations import Durations
from hybrid_sched.planning.time.heading_units import heading_unit

OTHER = "*"
"""Any family but the one on the other side of the change."""


class Change(NamedTuple):
    """One changeover time, and the machines for which it holds."""

    places: Sequence[tuple[StageDraft, int]]
    before: str
    after: str
    time: float
    where: str = ""  # the cell, or nothing for a setting


def read_families(draft: Draft, column: Column) -> None:
    names = column.texts()
    spelled = {folded(name): name for name in reversed(names)}
    draft.families = sorted(spelled.values())
    number = {folded(name): place for place, name in enumerate(draft.families)}
    draft.family = np.array([number[folded(name)] for name in names])


def read_changes(
    draft: Draft, sheet: Sheet | None, settings: Settings, durations: Durations
) -> list[Change]:
    """From `changeover=`, and then from the table, which goes over it."""
    given, changes = settings.changeover, []
    by_name = given if isinstance(given, Mapping) else {} if given is None else {"*": given}
    for name, value in by_name.items():
        places = draft.called_in("changeover", name)
        changes.append(Change(places, OTHER, OTHER, durations.setting("changeover", value)))
    if sheet is not None:
        read = (
            _from_list
            if sheet.get("time") or (sheet.get("from") and sheet.get("to"))
            else _from_matrix
        )
        changes += read(draft, sheet, durations)
    return changes


def set_up(draft: Draft, changes: Sequence[Change], family: Column) -> list[str]:
    """Give each stage its table. Returns the families in the `changes` that no job has."""
    if "" in family.cells:
        row = family.cells.index("")
        raise family.error(row, "it is empty, but changeovers need each job's family.")
    of_jobs = set(map(folded, draft.families))
    named = _named(changes)
    at_start = {folded(machine.set_up_for): machine.set_up_for for machine in draft.machines}
    has_others = named.pop(OTHER, None)
    if not has_others and named.keys().isdisjoint(of_jobs | at_start.keys()):
        raise family.error(
            None,
            f"the table of changeovers has none of these families, but {quoted(named.values())}. "
            "Name the column that has them with columns.family=.",
        )
    strangers = [name for plain, name in named.items() if plain not in of_jobs]
    draft.families += [name for key, name in at_start.items() if name and key not in of_jobs]
    for stage in draft.stages:
        own = [(change, [at for each, at in change.places if each is stage]) for change in changes]
        if own := [(change, machines) for change, machines in own if machines]:
            stage.setup = _table(draft.families, len(stage.machines), own)
    return strangers


def name_jobs(draft: Draft, changes: Sequence[Change]) -> bool:
    """Whether the changes are between jobs, each of which is then a family of its own."""
    named = _named(changes).keys() - {OTHER}
    return bool(named) and named <= {folded(str(job)) for job in draft.jobs}


def ask_for_family(sheets: Sequence[Sheet], changes: Sequence[Change]) -> Question:
    """The likeliest column has the names in the `changes`, or else repeats a few words."""
    named = set(_named(changes))

    def promise(column: Column) -> tuple[int, bool, int]:
        distinct = {folded(str(cell)) for cell in column.cells}
        worded = any(name[:1].isalpha() for name in distinct) and "" not in distinct
        return len(distinct & named), worded and len(distinct) > 1, -len(distinct)

    columns = [
        each for sheet in sheets for each in [*sheet.free, *sheet.all("job")] if each.heading
    ]
    likeliest = max(columns, key=promise, default=None)
    return Question(
        "A changeover lies between two families. Name their column with columns.family=, which is "
        "that of the jobs if each is a family of its own.",
        {"columns.family": likeliest.heading} if likeliest else {"changeover": ""},
    )


def _named(changes: Sequence[Change]) -> dict[str, str]:
    """The families on either side of them, by their `folded` names."""
    return {folded(name): name for each in changes for name in (each.before, each.after)}


def _from_list(draft: Draft, sheet: Sheet, durations: Durations) -> Iterator[Change]:
    """With no column `from` or `to`, that side is any other family."""
    time, sides = sheet.need("time"), [sheet.get("from"), sheet.get("to")]
    before, after = (side.texts() if side else [OTHER] * len(sheet) for side in sides)
    rows = zip(places_of(draft, sheet), before, after, durations.extras(time), strict=True)
    for row, parts in enumerate(rows):
        if "" in (before[row], after[row], time.cells[row]):
            raise time.error(
                row, f"a changeover needs a time and its families, or {OTHER} for any."
            )
        yield Change(*parts, time.table.where(time.index, row))


def _from_matrix(draft: Draft, sheet: Sheet, durations: Durations) -> Iterator[Change]:
    """A row for each family to change from, and a column for each to change to.

    The corner may give the unit, and name the stage or the machine.
    """
    first = next((column for column in sheet.free if column.filled), None)
    before = sheet.get("from") or sheet.get("to") or sheet.use(first or sheet.need("from"), "from")
    unit, names, places = heading_unit(before.heading), before.texts(), places_of(draft, sheet)
    with suppress(InputError):  # most corners name none
        places = (
            [draft.called(split_unit(before.heading)[0])] * len(sheet) if before.heading else places
        )
    for column in [each for each in sheet.free if each.heading] or [sheet.need("to")]:
        sheet.use(column, "to", "to that family")
        after, times = split_unit(column.heading)[0], durations.extras(column, unit)
        for row, time in enumerate(times.tolist()):
            if column.cells[row] != "":
                where = column.table.where(column.index, row)
                yield Change(places[row], names[row], after, time, where)


def _table(
    families: Sequence[str], machines: int, changes: Sequence[tuple[Change, list[int]]]
) -> Floats:
    """[from, to], or one such table for each machine.

    A time for one machine goes over one for its stage, and a named family over `OTHER`. Between two
    times that are alike in this, such as from Red to any and from any to White, the longer holds.
    """
    shared = all(len(own) == machines for _, own in changes)
    if (1 if shared else machines) * len(families) ** 2 > MAX_VALUES:
        raise InputError(f"The changeovers among {len(families):,} families are past the limit.")
    shape = 1 if shared else machines, len(families), len(families)
    table, ranks = np.zeros(shape), np.zeros(shape, np.int8)
    index: dict[str, slice] = {folded(name): slice(at, at + 1) for at, name in enumerate(families)}
    index[OTHER], differ = slice(None), ~np.eye(len(families), dtype=bool)
    stated: dict[tuple[object, ...], float] = {}
    for change, own in changes:
        pair = folded(change.before), folded(change.after)
        if stated.setdefault((*pair, *own, not change.where), change.time) != change.time:
            raise InputError(f"{change.where}: an earlier row gives this change another time.")
        if not index.keys() >= set(pair):
            continue
        cells = index[pair[0]], index[pair[1]]
        rank = 6 * bool(change.where) + 3 * (len(own) < machines) + 3 - pair.count(OTHER)
        for machine in [0] if shared else own:
            times, held = table[machine][cells], ranks[machine][cells]
            wins = (rank > held) | ((rank == held) & (change.time > times))
            wins &= differ[cells] | (OTHER not in pair)
            times[wins], held[wins] = change.time, rank
    return table[0] if shared else table
