"""What the two layouts of an order book have in common: a row a job, or a row an operation."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple, Protocol

from hybrid_sched.arrays import Floats, Integers
from hybrid_sched.io.column import Column
from hybrid_sched.planning.tables.machines import Machines
from hybrid_sched.planning.time.durations import Durations


class Part(NamedTuple):
    """Cells about one stage's operations: one for each of those `jobs`."""

    stage: int
    jobs: Integers
    column: Column


class Carried(NamedTuple):
    """A column for the plan to repeat, and the row of it for each operation: [stages, jobs]."""

    column: Column
    rows: Integers


class Work(NamedTuple):
    """One stage's times: [jobs, machines], or [jobs, 1] if they are the same on all.

    Attributes:
        times: As a `Stage` takes them.
        setups: What is added to them, whatever the machine's speed.
    """

    times: Floats
    setups: Floats | float = 0


class Layout(Protocol):
    """An order book whose columns have their roles.

    Attributes:
        stages: Their names, in order.
        machines: What is known of each stage's.
        time_columns: Those that hold processing times.
    """

    jobs: Sequence[Hashable]
    stages: list[str]
    machines: list[Machines | None]
    time_columns: list[Column]

    def by_job(self, role: str) -> Column | None:
        """That role's column, with one cell for each job."""

    def by_operation(self, role: str) -> list[Part]:
        """That role's cells, where they are about single operations."""

    def machine_names(self, stage: int) -> list[str]:
        """Those that the table mentions."""

    def work(self, machines: Sequence[Sequence[Hashable]], durations: Durations) -> list[Work]:
        """For each stage, once its machines are settled."""

    def carried(self) -> list[Carried]:
        """The columns that the plan does not show in any case."""
