"""What the reader took a plant's files for, in words for the summary."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from hybrid_sched.io.headings import quoted
from hybrid_sched.planning.tables.draft import Draft, StageDraft
from hybrid_sched.planning.tables.plant import Plant
from hybrid_sched.planning.tables.sheet import Sheet
from hybrid_sched.planning.time.calendar import Calendar
from hybrid_sched.planning.time.clock import Clock
from hybrid_sched.planning.time.durations import BLANKS
from hybrid_sched.planning.time.moments import Moments
from hybrid_sched.planning.time.zones import on_the_wall

_MOST = 12
"""The most names or dates in one list."""


def column_uses(plant: Plant) -> dict[str, dict[str, str | None]]:
    """For each table, what each column is used as."""
    return {name: _uses(sheet) for name, sheet in plant.sheets.items()}


def notes(plant: Plant, draft: Draft, moments: Moments, clock: Clock) -> Iterator[str]:
    for sheet in sorted(plant.sheets.values(), key=lambda sheet: sheet not in plant.books):
        what = sheet.name if sheet.name != "jobs" or plant.stage_columns or plant.books[1:] else ""
        count = f"{len(sheet):,} {what or 'operations'}" if sheet in plant.books else sheet.name
        yield f"Read {count} from {sheet.table}."
        yield from _columns(sheet)
    if not plant.stage_columns:
        rows = zip(*(column.cells for column in plant.layout.time_columns), strict=True)
        if untimed := sum(map(BLANKS.issuperset, rows)):
            yield f"Rows with no time, which are left out: {untimed:,}."
    if isinstance(draft.jobs, range):
        yield "No column names the jobs, so they are numbered from 0."
    yield from _machines(draft)
    yield from _changeovers(draft, clock)
    yield from _time(draft, moments, clock)


def _uses(sheet: Sheet) -> dict[str, str | None]:
    shown = (column for column in sheet.columns if column.heading or column.filled)
    return {
        column.heading or f"column {column.index + 1}": sheet.uses.get(column) for column in shown
    }


def _columns(sheet: Sheet) -> Iterator[str]:
    by_use: dict[str | None, list[str]] = {}
    for heading, use in _uses(sheet).items():
        by_use.setdefault(use, []).append(heading)
    unused = by_use.pop(None, [])
    yield f"  Columns: {'; '.join(f'{use} = {quoted(names)}' for use, names in by_use.items())}."
    if unused:
        yield f"  No part in the plan: {quoted(unused, 30)}."


def _machines(draft: Draft) -> Iterator[str]:
    if len(draft.stages) > 1:
        described = (f"{stage.name!r} ({_own_machines(stage)})" for stage in draft.stages)
        yield f"Stages: {', then '.join(described)}."
    else:
        yield f"Machines: {_own_machines(draft.stages[0]).removesuffix(' machines')}."
    uses = Counter(machine.name for machine in draft.machines if isinstance(machine.name, str))
    if shared := [name for name, count in uses.items() if count > 1]:
        yield f"At several stages, and planned as a separate machine at each: {quoted(shared)}."
    zeros = sum(int((stage.times == 0).sum()) for stage in draft.stages if stage.times.shape[1] > 1)
    if zeros and len(draft.stages) == 1:
        yield f"Times of 0: {zeros:,}. Where a job cannot run, leave the cell empty."


def _own_machines(stage: StageDraft) -> str:
    count = len(stage.machines)
    if stage.unnamed:
        return "1 machine" if count == 1 else f"{count:,} machines"
    return quoted(stage.names, _MOST)


def _changeovers(draft: Draft, clock: Clock) -> Iterator[str]:
    longest = {stage.name: stage.setup.max() for stage in draft.stages if stage.setup is not None}
    if longest:
        parts = (
            clock.amount(time) + (f" at {name!r}" if name else "") for name, time in longest.items()
        )
        yield f"A change of family takes up to {', '.join(parts)}."
    elif draft.family is not None:
        yield "A change of family takes no time here. If it does, give it as in changeover=30min."


def _time(draft: Draft, moments: Moments, clock: Clock) -> Iterator[str]:
    if draft.due is not None and (undated := int((draft.due == float("inf")).sum())):
        yield f"Jobs with no due date: {undated:,}."
    text = f"Times are in {clock.unit}" if clock.unit else "Times are plain numbers"
    if not clock.dated:
        yield f"{text}."
        return
    plant, zone = moments.plant, moments.plant.zone
    start = Clock("seconds", clock.origin, Calendar(zone=zone)).first
    clocks = f", by the clocks of {zone}" if zone else ""
    yield f"{text}, from {start:%a %Y-%m-%d %H:%M}{clocks}.{_closed(plant)}"
    own: dict[Calendar, list[str]] = {}
    for stage in draft.stages:
        alike = len({machine.calendar for machine in stage.machines}) == 1 and stage.name
        for machine in stage.machines[:1] if alike else stage.machines:
            own.setdefault(machine.calendar, []).append(stage.name if alike else str(machine.name))
    for calendar, names in own.items():
        whose = f" of {quoted(names, _MOST)}" if len(own) > 1 else ""
        yield f"Working time{whose}: {calendar}."


def _closed(calendar: Calendar) -> str:
    spans: Sequence[object] = [
        *calendar.holidays,
        *(
            " to ".join(
                f"{end:%Y-%m-%d %H:%M}" for end in on_the_wall(np.array(ends), calendar.zone)
            )
            for ends in calendar.closures
        ),
    ]
    more = f" and {len(spans) - _MOST:,} more" if len(spans) > _MOST else ""
    return f" Closed: {', '.join(map(str, spans[:_MOST]))}{more}." if spans else ""
