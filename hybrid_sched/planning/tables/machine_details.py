"""Each machine's speed, hours, downtime and state at the start, from the tables and settings."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hybrid_sched.errors import InputError, located, locating
from hybrid_sched.io.column import Column
from hybrid_sched.io.table import Table
from hybrid_sched.io.units import split_unit
from hybrid_sched.planning.settings import Settings, listed
from hybrid_sched.planning.tables.draft import Draft, MachineDraft, StageDraft
from hybrid_sched.planning.tables.rows import BUSY, FREE
from hybrid_sched.planning.tables.sheet import Sheet
from hybrid_sched.planning.tables.time_columns import StageColumns
from hybrid_sched.planning.tables.vocabulary import label
from hybrid_sched.planning.time.calendar import WEEKDAYS
from hybrid_sched.planning.time.durations import Durations
from hybrid_sched.planning.time.heading_units import heading_unit
from hybrid_sched.planning.time.hours import working_week
from hybrid_sched.planning.time.moments import Moments, needs_start

HOURS = ("hours", "weekdays", *WEEKDAYS)
"""The roles of the columns that say when a machine works."""

_FASTEST = 50
"""A speed of this or more is a percentage or a rate, and one below its inverse is a slip."""


def read_machines(draft: Draft, sheet: Sheet, durations: Durations, moments: Moments) -> None:
    """From the table of machines."""
    machines = [stage.machines[at] for places in places_of(draft, sheet) for stage, at in places]
    if column := sheet.get("speed"):
        speeds = np.nan_to_num(durations.amounts(column), nan=1)
        unfit = (
            (speeds <= 1 / _FASTEST)
            | (speeds >= _FASTEST)
            | bool(re.search("[/%]", column.heading))
        )
        for row in np.flatnonzero(unfit)[:1].tolist():
            raise column.error(row, "a speed is a factor: 1 is normal, and 2 halves the time.")
        for machine, speed in zip(machines, speeds.tolist(), strict=True):
            machine.speed = speed
    for role, early in {"busy until": False, "free from": True}.items():
        if column := sheet.get(role):
            for machine, moment in zip(machines, moments.each(column, early), strict=True):
                _occupy(machine, moment)
    if column := sheet.get("set up for"):
        for machine, family in zip(machines, column.texts(), strict=True):
            machine.set_up_for = family
    texts = {role: column.texts() for role in HOURS if (column := sheet.get(role))}
    for row, machine in enumerate(machines):
        cells = {role: own[row] for role, own in texts.items()}
        days = [f"{day} {cells[day] or 'closed'}" for day in WEEKDAYS if day in cells]
        by_day = days * any(cells.get(day) for day in WEEKDAYS)
        hours = ";".join(filter(None, [cells.get("hours"), *by_day]))
        if hours or cells.get("weekdays"):
            place = f"{sheet.table.place}, row {sheet.table.rows[row]}"
            _set_hours(machine, hours or None, cells.get("weekdays") or None, moments, place)


def read_busy_row(
    draft: Draft, row: Table, columns: Sequence[StageColumns], moments: Moments
) -> None:
    """A machine that is free *from* a day has that day; one that is busy *until* it has not."""
    title = next(str(cells[0]) for cells in row.columns if label(str(cells[0])) in BUSY + FREE)
    early, unit = label(title) in FREE, split_unit(title)[1]
    for stage, own in zip(draft.stages, columns, strict=True):
        each = own.by_machine(len(stage.machines))
        for machine, column in zip(stage.machines, each, strict=True):
            _occupy(machine, moments.each(Column(row, column.index), early, unit)[0])


def read_downtime(draft: Draft, sheet: Sheet, moments: Moments) -> None:
    """A row with a day and no end closes that day. With no machine or stage, all stop."""
    first, last, day = sheet.get("from"), sheet.get("to"), sheet.get("day")
    if day and first:
        first, last = _on_day(day, first), last and _on_day(day, last)
    first = first or day or sheet.need("from")
    begins = moments.each(first, early=True)
    ends = moments.each(last) if last else [math.nan] * len(sheet)
    for row, places in enumerate(places_of(draft, sheet)):
        if math.isnan(ends[row]) and moments.is_whole_day(first.cells[row]):
            ends[row] = moments.each(first.take([row]))[0]
        if not begins[row] <= ends[row]:
            raise (last or first).error(row, "a stop needs its start, and an end after that.")
        _stop(places, begins[row], ends[row])


def apply_settings(
    draft: Draft, settings: Settings, columns: Sequence[StageColumns], moments: Moments
) -> None:
    """`hours.NAME=`, `downtime.NAME=` and `busy_until`, which go over what the tables say."""
    # Those for a stage come first, so that those for one of its machines hold.
    by_size = sorted(settings.hours, key=lambda name: -len(draft.called_in("hours", name)))
    for name in by_size:
        for stage, at in draft.called_in("hours", name):
            _set_hours(stage.machines[at], settings.hours[name], None, moments, f"hours.{name}")
    for name, spans in settings.downtime.items():
        for span in listed(spans):
            ends = span.split("..") if isinstance(span, str) else listed(span) or [""]
            begin = moments.setting(f"downtime.{name}", ends[0], early=True)
            end = moments.setting(f"downtime.{name}", ends[-1])
            if len(ends) > 2 or not begin <= end or (len(ends) < 2 and begin == end):
                raise InputError(f"downtime.{name} takes FROM..TO or a day, not {span!r}.")
            _stop(draft.called_in("downtime", name), begin, end)
    units = {
        (id(stage), at): heading_unit(column.heading)
        for stage, own in zip(draft.stages, columns, strict=False)
        for at, column in enumerate(own.by_machine(len(stage.machines)))
    }
    for name, value in _by_name(settings.busy_until, draft).items():
        for stage, at in [] if value is None else draft.called_in("busy_until", name):
            unit = None if settings.unit else units.get((id(stage), at))
            stage.machines[at].busy_until = 0
            _occupy(stage.machines[at], moments.setting(f"busy_until of {name!r}", value, unit))


def places_of(draft: Draft, sheet: Sheet) -> list[list[tuple[StageDraft, int]]]:
    """The machines that each row is about, by its `stage` and its `machine`."""
    stage, machine = sheet.get("stage"), sheet.get("machine")
    blank = [""] * len(sheet)
    pairs = list(zip(*(each.texts() if each else blank for each in (machine, stage)), strict=True))
    found = {}
    for pair in dict.fromkeys(pairs):
        try:
            found[pair] = draft.called(*pair) if any(pair) else draft.called("*")
        except InputError as error:
            row = sheet.table.rows[pairs.index(pair)]
            raise located(f"{sheet.table.place}, row {row}", error) from None
    return [found[pair] for pair in pairs]


def _by_name(busy_until: Any, draft: Draft) -> dict[Any, Any]:
    """A list has a value for each machine in turn."""
    if busy_until is None or hasattr(busy_until, "items"):
        return {} if busy_until is None else dict(busy_until.items())
    values, names = listed(busy_until), draft.stages[0].names
    if len(draft.stages) > 1 or len(values) != len(names):
        raise InputError("busy_until needs a value for each machine, as in busy_until.NAME=90min.")
    return dict(zip(names, values, strict=True))


def _on_day(day: Column, time: Column) -> Column:
    """From a column of days and one of times of day. With no time, it is the whole day."""
    pairs = zip(day.cells, day.texts(), time.texts(), strict=True)
    return time.holding([f"{text} {clock}" if clock else cell for cell, text, clock in pairs])


def _occupy(machine: MachineDraft, moment: float) -> None:
    if moment > machine.busy_until:  # not so for a blank, which is nan
        machine.busy_until = moment


def _stop(places: Sequence[tuple[StageDraft, int]], begin: float, end: float) -> None:
    for stage, at in places:
        stage.machines[at].stops = np.vstack([stage.machines[at].stops, [begin, end]])


def _set_hours(
    machine: MachineDraft, hours: Any, weekdays: Any, moments: Moments, place: str
) -> None:
    if not moments.clock.dated:
        raise needs_start("There are working hours")
    with locating(place):
        week = working_week(hours, weekdays, moments.plant.week)
    machine.calendar = replace(moments.plant, week=week)
