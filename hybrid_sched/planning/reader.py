"""The one reader of a plant's files. It calls the steps in `tables` and `replanning`."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from hybrid_sched.arrays import Integers, set_fields
from hybrid_sched.errors import InputError
from hybrid_sched.io.headings import quoted
from hybrid_sched.planning import notes
from hybrid_sched.planning.questions import answered
from hybrid_sched.planning.replanning import replan
from hybrid_sched.planning.replanning.earlier import Earlier
from hybrid_sched.planning.replanning.plan_file import PlanFile, load_plan
from hybrid_sched.planning.replanning.previous import Previous
from hybrid_sched.planning.settings import SOLVING, WRITING, Settings, with_file
from hybrid_sched.planning.source import Replan, Source
from hybrid_sched.planning.tables import changeovers, roles
from hybrid_sched.planning.tables.book import Book
from hybrid_sched.planning.tables.draft import Draft
from hybrid_sched.planning.tables.layout import Carried
from hybrid_sched.planning.tables.pins import Pins
from hybrid_sched.planning.tables.plant import Plant
from hybrid_sched.planning.tables.shifts import lay_out_calendars
from hybrid_sched.planning.tables.values import read_draft
from hybrid_sched.planning.time.calendar import Calendar, whenever_any
from hybrid_sched.planning.time.durations import Durations
from hybrid_sched.planning.time.moments import Moments
from hybrid_sched.shop.model import Shop

_NUMBERS = ("due", "release", "weight", "quantity", "setup", "wait", "speed", "time")
"""The roles whose numbers may show the decimal mark."""


def read_plant(source: Any, kind: str, given: Mapping[str, Any]) -> Shop:
    """The shop in a plant's tables, or one `Question` for all that they leave open.

    Args:
        kind: One of `settings.KINDS`.
        given: The settings. Their `settings` may name a file with more.
    """
    settings = with_file(given)
    for name in {*SOLVING, *WRITING} - given.keys():
        settings.pop(name, None)  # the file may serve the command line too
    reader = Reader(source, kind, settings.get("previous"))
    return answered(reader.read, settings)


class Reader:
    """It loads the files once, and can then read them under one set of settings after another."""

    def __init__(self, source: Any, kind: str, previous: Any = None) -> None:
        self._book, self._kind, self._previous = Book(source), kind, previous

    def read(self, settings: Settings) -> Shop:
        plan = None if settings.previous is None else self._plan
        return _Reading(self._book, plan, self._kind, settings).shop()

    @cached_property
    def _plan(self) -> PlanFile:
        return load_plan(self._previous)


class _Reading:
    """One try, under one set of settings."""

    def __init__(self, book: Book, plan: PlanFile | None, kind: str, settings: Settings) -> None:
        self._book, self._settings = book, settings
        self._plant = plant = Plant(book.tables(settings), settings, kind)
        stages = plant.layout.stages
        self._previous = previous = None if plan is None else Previous(plan, stages)
        if previous is None and settings.freeze is not None:
            raise InputError("freeze= holds part of an earlier plan, so it needs previous=.")
        names = plant.machine_names(previous.machine_names() if previous else [[]] * len(stages))

        shifts = bool(settings.calendar.get("hours")) or plant.has_own_hours
        work = plant.layout.time_columns
        self._durations = Durations(settings, work, plant.columns(*_NUMBERS), shifts)
        # The two special cases have no downtime, so for them only the plant's working time counts.
        general = kind == "shop" or plant.has_own_hours or bool(plant.columns("wait"))
        dated = plant.moment_columns + (previous.moment_columns if previous else [])
        self._moments = Moments(settings, self._durations, dated, pauses_count=general)
        self._draft = read_draft(plant, names, settings, self._durations, self._moments)
        self._remarks: list[str] = []

    def shop(self) -> Shop:
        plant, draft, clock = self._plant, self._draft, self._moments.clock
        earlier = self._earlier()
        pins = self._pins(earlier)
        self._set_up(earlier)
        frozen_until = self._frozen_until()
        self._durations.check_units()

        starts = np.nan_to_num(earlier.start)
        lay_out_calendars(draft, clock, starts.min(initial=0), starts.max(initial=0))
        left = replan.remaining(draft, plant.layout, self._settings.status, earlier, clock)
        for sheet in plant.sheets.values():
            roles.ask_about_rules(sheet)
        pins.check_starts()

        if left is None:
            everyone = np.arange(len(draft.jobs))
            return self._remembering(draft.shop(everyone), everyone, None)
        shop, record = replan.replanned(draft, left, earlier, clock, frozen_until)
        return self._remembering(shop, left.kept, record)

    def _pins(self, earlier: Earlier) -> Pins:
        pins = Pins(self._draft, self._moments)
        pins.read_columns(self._plant.layout)
        if sheet := self._plant.sheets.get("pinned"):
            pins.read_sheet(sheet, earlier.names)
        pins.place()
        return pins

    @property
    def _open_hours(self) -> Calendar:
        return whenever_any([machine.calendar for machine in self._draft.machines])

    def _frozen_until(self) -> float:
        """`freeze=` counts the time in which any machine works."""
        if self._settings.freeze is None:
            return 0
        length = self._durations.setting("freeze", self._settings.freeze)
        clock = self._moments.clock
        instants = replace(clock, counted=self._open_hours).instants(np.array([length]), True)
        return float(clock.elapsed(instants)[0]) if length else 0

    def _earlier(self) -> Earlier:
        if self._previous is None:
            return Earlier.nothing(self._draft)
        if isinstance(self._draft.jobs, range):
            raise InputError("previous= matches jobs by name, so name them with columns.job=.")
        family = self._plant.layout.by_job("family")
        self._remarks.append(f"The previous plan is {self._previous.table.place}.")
        heading = family.heading if family else ""
        return self._previous.earlier(self._draft, self._durations, self._moments, heading)

    def _set_up(self, earlier: Earlier) -> None:
        plant, draft = self._plant, self._draft
        for (stage, at), last in earlier.last.items():  # the tables must have these families too
            machine = draft.stages[stage].machines[at]
            machine.set_up_for = last.family or machine.set_up_for
        sheet = plant.sheets.get("changeovers")
        if changes := changeovers.read_changes(draft, sheet, self._settings, self._durations):
            family = plant.layout.by_job("family")
            ids = plant.layout.by_job("job") if family is None else None
            if ids and changeovers.name_jobs(draft, changes):
                changeovers.read_families(draft, family := ids)
            if family is None:
                raise changeovers.ask_for_family(plant.books, changes)
            if strangers := changeovers.set_up(draft, changes, family):
                self._remarks.append(
                    f"No job has these changeovers' families: {quoted(strangers)}."
                )

    def _remembering(self, shop: Shop, kept: Integers, record: Replan | None) -> Shop:
        plant, draft, book, jobs = self._plant, self._draft, self._book, kept.tolist()
        clock = replace(self._moments.clock, unit=self._durations.unit)
        unused = [f"Tables with no part in the plan: {quoted(book.unused)}."] * bool(book.unused)
        source = Source(
            paths=book.paths,
            notes=[*notes.notes(plant, draft, self._moments, clock), *self._remarks, *unused],
            columns=notes.column_uses(plant),
            clock=clock,
            open_hours=self._open_hours,
            extras=_extras(plant.layout.carried(), kept),
            due=[draft.dates[job] for job in jobs] if draft.dates else (),
            families=_families(draft, kept),
            replan=record,
        )
        set_fields(shop, source=source)
        return shop


def _extras(carried: list[Carried], kept: Integers) -> dict[str, Carried]:
    extras: dict[str, Carried] = {}
    for each in carried:
        if name := each.column.heading:
            name = f"{name} ({each.column.index + 1})" if name in extras else name
            extras[name] = each._replace(rows=each.rows[:, kept])
    return extras


def _families(draft: Draft, kept: Integers) -> list[str]:
    if draft.family is None:
        return []
    return [draft.families[number] for number in draft.family[kept].tolist()]
