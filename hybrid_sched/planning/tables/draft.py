"""A shop while it is being read: in the solver's times, but still open to changes."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from datetime import date

import numpy as np
from numpy.typing import NDArray

from hybrid_sched.arrays import Floats, Integers
from hybrid_sched.errors import InputError, locating, unknown
from hybrid_sched.io.headings import MOST_LISTED, folded, index_of, matches
from hybrid_sched.planning.tables.machines import stage_index
from hybrid_sched.planning.tables.vocabulary import stage_number
from hybrid_sched.planning.time.calendar import Calendar
from hybrid_sched.shop.model import Shop
from hybrid_sched.shop.stage import Stage

EVERY = ("*", "all")
"""What stands for every machine."""


@dataclass
class MachineDraft:
    """One machine.

    Attributes:
        name: Its number from 0, if it has no name.
        stops: Its own downtime.
        down: Once the calendars are laid out, all the time in which it does not work.
        set_up_for: A family's name.
        set_up_at: When it came or comes to be so, as far as an earlier plan shows that.
    """

    name: Hashable
    calendar: Calendar
    speed: float = 1
    busy_until: float = 0
    set_up_for: str = ""
    set_up_at: float = 0
    stops: Floats = field(default_factory=lambda: np.empty((0, 2)))
    down: Floats = field(default_factory=lambda: np.empty((0, 2)))


@dataclass
class StageDraft:
    """One stage.

    Attributes:
        times: [jobs, machines], or [jobs, 1] if they are the same on all.
        pins: A machine, and a start or None, for some jobs.
    """

    name: str
    machines: list[MachineDraft]
    times: Floats
    wait: Floats | None = None
    setup: Floats | None = None
    pins: dict[int, tuple[int, float | None]] = field(default_factory=dict)

    @property
    def names(self) -> list[Hashable]:
        return [machine.name for machine in self.machines]

    @property
    def unnamed(self) -> bool:
        """Whether its machines have only their numbers."""
        return self.names == list(range(len(self.machines)))

    @property
    def visits(self) -> NDArray[np.bool]:
        return ~np.isnan(self.times[:, 0])

    def machine(self, name: object) -> int:
        return index_of(f"machine of {self.name!r}" if self.name else "machine", name, self.names)

    def time(self, job: int, machine: int) -> float:
        return float(self.times[job, machine % self.times.shape[1]])


@dataclass
class Draft:
    """The whole shop.

    Attributes:
        dates: The day or moment that each due time stands for, if they were dates.
        family: Each job's, as an index into `families`.
    """

    jobs: Sequence[Hashable]
    stages: list[StageDraft]
    due: Floats | None = None
    dates: Sequence[date | None] = ()
    release: Floats | None = None
    weight: Floats | None = None
    family: Integers | None = None
    families: list[str] = field(default_factory=list)

    @property
    def machines(self) -> list[MachineDraft]:
        return [machine for stage in self.stages for machine in stage.machines]

    @property
    def visits(self) -> NDArray[np.bool]:
        """Which operations there are: [stages, jobs]."""
        return np.array([stage.visits for stage in self.stages])

    def stage(self, name: object) -> StageDraft:
        if len(self.stages) == 1 and not self.stages[0].name:
            return self.stages[0]
        return self.stages[stage_index(name, [stage.name for stage in self.stages])]

    def called(self, name: object, stage: str = "") -> list[tuple[StageDraft, int]]:
        """The machines that a name stands for: one, those of a stage, or `EVERY` one."""
        stages = [self.stage(stage)] if stage else self.stages
        places = [(each, at) for each in stages for at in range(len(each.machines))]
        names = [str(each.machines[at].name) for each, at in places]
        found = [places[place] for place in matches(name, names)]
        if len(found) == 1:
            return found
        if str(name).lower() in EVERY or (stage and name == ""):
            return places
        if whole := [place for place in places if matches(name, [place[0].name])]:
            return whole
        if found:
            raise InputError(f"several stages have a machine {name!r}. Give its stage too.")
        known = [each.name for each in stages if each.name] + names
        raise unknown("machine or stage", name, list(dict.fromkeys(known))[:MOST_LISTED])

    def called_in(self, setting: str, name: object) -> list[tuple[StageDraft, int]]:
        """The same, for the name in `setting.NAME=`."""
        with locating(f"{setting}.{name}"):
            return self.called(name)

    def family_number(self, name: str) -> int | None:
        known = [folded(family) for family in self.families]
        return known.index(folded(name)) if folded(name) in known else None

    def shop(self, kept: Integers) -> Shop:
        """The shop of the jobs with those indices."""
        jobs = self.jobs if len(kept) == len(self.jobs) else [self.jobs[at] for at in kept.tolist()]
        pins = [
            (self.jobs[job], number, stage.machines[machine].name, start)
            for number, stage in enumerate(self.stages, 1)
            for job, (machine, start) in stage.pins.items()
        ]
        stages = [self._stage(stage, at, kept) for at, stage in enumerate(self.stages, 1)]
        changes_over = any(stage.setup is not None for stage in self.stages)
        columns = self.due, self.release, self.weight, self.family if changes_over else None
        due, release, weight, family = (None if each is None else each[kept] for each in columns)
        return Shop(stages, due, release, weight, family, pins, jobs)

    def _stage(self, stage: StageDraft, number: int, kept: Integers) -> Stage:
        machines, names = stage.machines, stage.names
        families = (self.family_number(machine.set_up_for) for machine in machines)
        # A heading such as `Stage 2` says no more than the stage's number does.
        named = stage.name not in ("", str(number)) and stage_number(stage.name) != number
        return Stage(
            stage.times[kept, 0] if stage.times.shape[1] == 1 else stage.times[kept],
            machines=len(names) if stage.unnamed else names,
            name=stage.name if named else None,
            wait=None if stage.wait is None else stage.wait[kept],
            setup=stage.setup,
            set_up_for=None if stage.setup is None else list(families),
            busy_until=[machine.busy_until for machine in machines],
            down=dict(zip(names, (machine.down for machine in machines), strict=True)),
        )
