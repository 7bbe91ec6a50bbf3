"""An assignment instance: each job's time on each machine."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from hybrid_sched.arrays import (
    MAX_TIME,
    Floats,
    Integers,
    as_floats,
    as_names,
    blocks,
    grain,
    least_positive,
    shape_of,
)
from hybrid_sched.errors import InputError, unknown
from hybrid_sched.io.matrices import check_shape, read_matrix

if TYPE_CHECKING:
    from hybrid_sched.planning.source import Source

OBJECTIVES = ("makespan", "balance")


@dataclass(frozen=True, init=False, eq=False, repr=False)
class AssignmentProblem:
    """Each job runs on one machine. A machine's load is its `busy_until` plus its jobs' times.

    The makespan is the last job's end. A job that takes no time waits for no machine.
    """

    times: Floats  # [jobs, machines]; inf where the job cannot run
    busy_until: Floats  # [machines]
    jobs: Sequence[Hashable]
    machines: Sequence[Hashable]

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
        vars(self).update(
            times=matrix,
            busy_until=as_floats("busy_until", _by_machine(busy_until, names)),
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
        """From a CSV, TSV or xlsx file, or a DataFrame, with a column for each machine.

        Args:
            format: `braun`, `fanjul` or `pcmax`, for a benchmark file in place of a table.
            machines: The columns that are machines.
            busy_until: When they fall free, in their order or by name.
            settings: `sheet`, `columns`, `unit`, `start`, `calendar` and the others of
                `hybrid-sched solve`. Those with a dot there are dicts here.
        """
        if format in (None, "table"):
            from hybrid_sched.planning.assignment import read_assignment

            arguments, remembered = read_assignment(path, machines, busy_until, settings)
            problem = cls(**arguments)
            vars(problem)["_source"] = remembered
            return problem
        if settings or machines is not None or busy_until is not None:
            raise InputError(f"A file with format={format} takes none of a table's settings.")
        times = read_matrix(path, format)
        try:
            return cls(times)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    @property
    def source(self) -> "Source | None":
        """The units, dates and extra columns of the table that it was read from."""
        return vars(self).get("_source")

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
        """The sum of each machine's times when job i runs on `machine[i]`."""
        times = self.times[np.arange(len(self)), machine]
        return np.bincount(machine, times, len(self.machines)).astype(np.float64, copy=False)

    def loads(self, machine: Integers) -> Floats:
        """That work, plus each machine's `busy_until`."""
        return self.busy_until + self.work(machine)

    def cost(self, machine: Integers, objective: str) -> float:
        """The last job's end for `makespan`, or Eq. 12 for `balance`."""
        work = self.work(machine)
        loads = self.busy_until + work
        if objective == "makespan":
            return float(loads.max(initial=0, where=work > 0))
        count = len(loads)  # scaled by it, whole times stay whole until the last division
        return float(np.square(count * loads - self._least_work).sum() / (2 * count**2))

    def finest(self, objective: str) -> float:
        """The least that one job adds to the objective, as `noise` needs it."""
        shortest = least_positive(self.least)
        return shortest if objective == "makespan" else shortest**2

    def __len__(self) -> int:
        return len(self.jobs)

    def __repr__(self) -> str:
        return f"AssignmentProblem({len(self)} jobs, {len(self.machines)} machines)"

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
        if len(self.busy_until) != len(self.machines):
            raise InputError(
                f"busy_until has {len(self.busy_until)} values for {len(self.machines)} machines."
            )
        for name, time in zip(self.machines, self.busy_until.tolist(), strict=True):
            if not 0 <= time <= MAX_TIME:
                raise InputError(
                    f"Machine {name!r} has busy_until = {time:g}; give from 0 to {MAX_TIME:g}."
                )


def ends(times: Floats, free: Floats) -> Floats:
    """When jobs of those times would end, on machines that are `free` from then."""
    return np.where(times > 0, free + times, 0)


def _by_machine(values: Any, machines: Sequence[Hashable]) -> Any:
    """Values in the machines' order. A dict or Series names its machines; the rest get 0."""
    if values is None:
        values = {}
    if not hasattr(values, "items"):
        return values
    named = dict(values.items())
    if strangers := named.keys() - set(machines):
        raise unknown("machine in busy_until", strangers.pop(), map(repr, machines))
    return [named.get(machine, 0) for machine in machines]
