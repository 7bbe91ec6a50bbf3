"""An assignment instance: each job's time on each machine."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from hybrid_sched.arrays import (
    MAX_TIME,
    Floats,
    Integers,
    as_floats,
    as_names,
    blocks,
    by_machine,
    grain,
    least_positive,
    set_fields,
    shape_of,
)
from hybrid_sched.errors import InputError
from hybrid_sched.io.matrices import check_shape, read_matrix
from hybrid_sched.shop.model import Shop
from hybrid_sched.shop.stage import Stage

if TYPE_CHECKING:
    from hybrid_sched.planning.source import Source

OBJECTIVES = ("makespan", "balance")


@dataclass(frozen=True, init=False, eq=False, repr=False)
class AssignmentProblem:
    """Jobs that each run on one of several unrelated machines.

    A machine's load is its `busy_until` plus its jobs' times. The makespan is the last job's end,
    and a job that takes no time waits for no machine.

    Args:
        times: Jobs × machines, with `inf` where a job cannot run. A DataFrame brings its names.
        busy_until: When the machines fall free, in their order or in a dict by name.
        jobs: Their names. By default they are numbered from 0.
        machines: Their names, likewise.

    Attributes:
        source: The units, dates and extra columns of the table that it was read from, if any.

    Raises:
        InputError: If a time is out of range, a job has no machine, or there are over 50 million
            pairs of a job and a machine.

    Example:
        >>> import hybrid_sched as hs
        >>> jobs = hs.AssignmentProblem([[4, 6], [2, 1], [5, 7]])
        >>> hs.solve(jobs).objective
        7.0
    """

    times: Floats  # [jobs, machines]; inf where the job cannot run
    busy_until: Floats  # [machines]
    jobs: Sequence[Hashable]
    machines: Sequence[Hashable]
    source: "Source | None" = field(default=None, init=False)
    default_objective: ClassVar[str] = "makespan"

    def __init__(
        self,
        times: ArrayLike,
        busy_until: ArrayLike | Mapping[Any, float] | None = None,
        jobs: Iterable[Hashable] | None = None,
        machines: Iterable[Hashable] | None = None,
    ) -> None:
        if len(shape := shape_of(times)) == 2:
            check_shape(*shape)
        matrix = as_floats("times", times, ndim=2)
        count, width = matrix.shape
        check_shape(count, width)
        rows, columns = getattr(times, "axes", (None, None))  # a DataFrame brings its own names
        names = as_names("machines", columns if machines is None else machines, width)
        busy = (
            np.zeros(width)
            if busy_until is None
            else by_machine("busy_until", busy_until, names, 0)
        )
        set_fields(
            self,
            times=matrix,
            busy_until=as_floats("busy_until", busy),
            jobs=as_names("jobs", rows if jobs is None else jobs, count),
            machines=names,
        )
        self._check_times()
        self._check_busy()

    @classmethod
    def read(
        cls,
        path: Any,
        format: str | None = None,
        *,
        machines: Any = None,
        busy_until: Any = None,
        **settings: Any,
    ) -> Self:
        """From a file or a DataFrame with a column for each machine.

        Args:
            path: The file or the DataFrame.
            format: `braun`, `fanjul` or `pcmax`, for a benchmark file in place of a table.
            machines: The columns that are machines; or, with one column of times, their number.
            busy_until: When they fall free, in their order or by name.
            settings: `sheet`, `columns`, `unit`, `start`, `calendar` and the others of
                `hybrid-sched solve`. Those with a dot there are dicts here.

        Returns:
            The problem, which remembers the table's dates and names for its results.

        Raises:
            InputError: If the file cannot be read, could be read in two ways, or has what only a
                `Shop` can hold, such as due dates.
        """
        if format in (None, "table"):
            from hybrid_sched.planning.special_cases import read_assignment

            settings |= {"machines": machines, "busy_until": busy_until}
            return read_assignment(cls, path, settings)
        if settings or machines is not None or busy_until is not None:
            raise InputError(f"A file with format={format} takes none of a table's settings.")
        times = read_matrix(path, format)
        try:
            return cls(times)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def as_shop(self) -> Shop:
        """The same problem as a general `Shop` of one stage. It shares this one's times."""
        return self._shop

    @property
    def ideal_load(self) -> float:
        """P̄ of Eq. 11: the mean load if every job ran on its fastest machine."""
        return self._least_work / len(self.machines)

    @property
    def first_free(self) -> float:
        """When the first machine is free; 0 if no job needs to wait for one."""
        return float(self.busy_until.min()) if self.least.any() else 0.0

    @cached_property
    def from_zero(self) -> Self:
        """The same problem with time counted from `first_free`.

        The best assignments are the same, and a timestamp in `busy_until` costs no precision.
        """
        first = self.first_free
        return replace(self, busy_until=self.busy_until - first) if first else self

    @cached_property
    def least(self) -> Floats:
        """Each job's time on its fastest machine."""
        least: Floats = self.times.min(axis=1)
        return least

    @cached_property
    def longest_first(self) -> Integers:
        """The jobs, by that time."""
        return np.argsort(-self.least, kind="stable")

    @cached_property
    def speeds(self) -> Floats:
        """Each machine's share of the speed, on a sample of the jobs: a guess at its price."""
        sample = self.times[:: 1 + self.times.size // 2**18]
        allowed = sample <= self.longest_useful
        typical = self.least.mean() or 1
        speed: Floats = (allowed.sum(axis=0) + 1) / (sample.sum(axis=0, where=allowed) + typical)
        return speed / float(speed.sum())

    @property
    def longest_useful(self) -> float:
        """No best assignment uses a longer time, whichever the objective.

        A time over twice the least total work is worse than putting each job where it is fastest.
        """
        return 2 * self._least_work

    @cached_property
    def grain(self) -> float:
        """A number of which every load is a multiple, or 0."""
        return grain(self.least if self.identical else self.times, self.busy_until)

    @cached_property
    def identical(self) -> bool:
        """Whether each job takes the same time on every machine."""
        return all((times == times[:, :1]).all() for times in blocks(self.times))

    def work(self, machine: Integers) -> Floats:
        """The sum of each machine's times, when each job runs on its `machine` [jobs]."""
        times = self.times[np.arange(len(self)), machine]
        return np.bincount(machine, times, len(self.machines)).astype(np.float64, copy=False)

    def loads(self, machine: Integers) -> Floats:
        """The `work` for each job's `machine`, plus each machine's `busy_until`."""
        return self.busy_until + self.work(machine)

    def cost(self, machine: Integers, objective: str) -> float:
        """The `objective` for each job's `machine`: the last job's end, or Eq. 12 for `balance`."""
        work = self.work(machine)
        loads = self.busy_until + work
        if objective == "makespan":
            return float(loads.max(initial=0, where=work > 0))
        count = len(loads)  # scaled by it, whole times stay whole until the last division
        return float(np.square(count * loads - self._least_work).sum() / (2 * count**2))

    def finest(self, objective: str) -> float:
        """The least that one job adds to the `objective`, as `noise` needs it."""
        shortest = least_positive(self.least)
        return shortest if objective == "makespan" else shortest**2

    def __len__(self) -> int:
        return len(self.jobs)

    def __repr__(self) -> str:
        return f"AssignmentProblem({len(self)} jobs, {len(self.machines)} machines)"

    @cached_property
    def _shop(self) -> Shop:
        stage = Stage(self.times, self.machines, busy_until=self.busy_until)
        shop = Shop([stage], jobs=self.jobs)
        set_fields(shop, source=self.source)
        return shop

    @cached_property
    def _least_work(self) -> float:
        return float(self.least.sum() + self.busy_until.sum())

    def _check_times(self) -> None:
        forbidden = self.times == np.inf
        valid = (self.times >= 0) & (self.times <= MAX_TIME) | forbidden
        if not valid.all():
            job, machine = np.argwhere(~valid)[0]
            raise InputError(
                f"Job {self.jobs[job]!r} has the time {self.times[job, machine]:g} on machine "
                f"{self.machines[machine]!r}. Give a number from 0 to {MAX_TIME:g}, "
                "or inf where the job cannot run."
            )
        if (stranded := forbidden.all(axis=1)).any():
            raise InputError(
                f"Job {self.jobs[stranded.argmax()]!r} is not allowed on any machine. "
                "Give it a time on at least one."
            )

    def _check_busy(self) -> None:
        for name, time in zip(self.machines, self.busy_until.tolist(), strict=True):
            if not 0 <= time <= MAX_TIME:
                raise InputError(
                    f"Machine {name!r} has busy_until = {time:g}; give from 0 to {MAX_TIME:g}."
                )


def ends(times: Floats, free: Floats) -> Floats:
    """When jobs of those times would end, on machines that are `free` from then."""
    end: Floats = free * (times > 0) + times
    return end
