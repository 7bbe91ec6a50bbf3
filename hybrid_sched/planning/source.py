"""What a problem remembers of its files, so that its schedule can be given in the same terms."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import NamedTuple

from hybrid_sched.arrays import Floats, Integers
from hybrid_sched.planning.tables.layout import Carried
from hybrid_sched.planning.time.calendar import Calendar
from hybrid_sched.planning.time.clock import Clock
from hybrid_sched.shop.model import Shop


class Frozen(NamedTuple):
    """What `freeze=` holds: until when, how many operations, and how many no longer fit there."""

    until: float
    operations: int
    missed: int


@dataclass(frozen=True)
class Replan:
    """How the shop came from an order book in which some work is done. Tables are [stages, jobs].

    Attributes:
        finished: The jobs that are left out because they are done.
        held: Those that are left out because they are on hold or cancelled.
        gone: Those that the previous plan had still to do, and the order book does not have.
        behind: Those with work that is planned again, though the previous plan had it done.
        done: The job, the stage from 0 and the end of every operation that is left out as finished.
        set_up: The stage, the machine, its family at the start and since when, where it has one.
        booked: The order book's time for each operation that is running, by stage and job.
        began: When those began, if the previous plan shows it.
        loose: The shop with nothing frozen.
        machine: Each operation's in the previous plan, or −1. None if there is no such plan.
        start: Its start there, or `nan`. That of one which is running is its start now.
        ends: Each job's end there, or `nan` if it is new.
    """

    finished: Sequence[Hashable]
    held: Sequence[Hashable]
    gone: Sequence[str]
    behind: Sequence[Hashable]
    done: Sequence[tuple[Hashable, int, float]]
    set_up: Sequence[tuple[int, Hashable, str, float]]
    booked: Mapping[tuple[int, int], float]
    began: Mapping[tuple[int, int], date]
    frozen: Frozen
    loose: Shop
    machine: Integers | None
    start: Floats
    ends: Floats


@dataclass(frozen=True)
class Source:
    """How a problem was read.

    Attributes:
        paths: The files that were read, which no output may replace.
        notes: What was read, for the summary.
        columns: For each table, what each column was used as; None if it played no part.
        open_hours: When any machine works.
        extras: The columns that the plan repeats, by heading.
        stages: A flow shop's, if the user named them.
        machines: Those of its two stages, likewise.
        due: The day or moment at which each job is due, if they were dates.
        families: The name of each job's.
    """

    paths: Sequence[Path] = ()
    notes: Sequence[str] = ()
    columns: Mapping[str, Mapping[str, str | None]] = field(default_factory=dict)
    clock: Clock = field(default_factory=Clock)
    open_hours: Calendar = field(default_factory=Calendar)
    extras: Mapping[str, Carried] = field(default_factory=dict)
    stages: Sequence[str | None] = ()
    machines: tuple[Sequence[Hashable], Sequence[Hashable]] = ((), ())
    due: Sequence[date | None] = ()
    families: Sequence[str] = ()
    replan: Replan | None = None
