"""One stage of a shop: its machines, and what each job takes on them."""

from collections.abc import Hashable, Iterable, Sequence, Sized
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hybrid_sched.arrays import (
    MAX_TIME,
    MAX_VALUES,
    Floats,
    as_floats,
    as_names,
    by_machine,
    check_order,
    plain,
    row_labels,
    set_fields,
    shape_of,
)
from hybrid_sched.errors import InputError, whole_number


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Stage:
    """A group of machines, of which each job that visits the stage uses one.

    Where an argument has a value for each machine, it is a list in their order, a dict by their
    names, or one value for all.

    Args:
        times: A time for each job on identical machines, or a table of jobs × machines. `inf` means
            that the machine cannot do the job, and `nan` or None that the job skips the stage. An
            operation of length 0 waits for no machine and needs no setup.
        machines: Their number, or their names. By default one, or the table's columns.
        name: What the stage is called in summaries and charts.
        wait: The least time from a job's end here to its next operation: a number, or one a job.
        setup: A table of times `[from family, to family]`, or one for each machine. That much
            working time lies between the machine's previous end and the start. It may be spent
            before the job arrives.
        set_up_for: Each machine's family at the start. With None, its first job needs no setup.
        busy_until: When each machine falls free.
        down: Each machine's `(from, to)` intervals without work. `to` may be `inf`.
        pause: Whether work goes on after such an interval. If not, it must fit between two.

    Raises:
        InputError: If a value is out of range, or has the wrong shape.

    Example:
        >>> import hybrid_sched as hs
        >>> cut = hs.Stage([4, 2, 6], machines=2, name="cut")
        >>> sew = hs.Stage([[9, 7], [5, 8], [3, 3]], machines=["A", "B"], name="sew")
        >>> hs.solve(hs.Shop([cut, sew])).objective
        11.0
    """

    times: Floats  # [jobs] or [jobs, machines]
    machines: Sequence[Hashable]
    name: str | None
    wait: Floats | None  # [jobs]
    setup: Floats | None  # [families, families] or [machines, families, families]
    set_up_for: tuple[int | None, ...] | None
    busy_until: Floats | None  # [machines]
    down: tuple[Floats, ...] | None  # for each machine [intervals, 2]; equal ones are one array
    pause: bool
    job_labels: list[Hashable] | None = field(init=False)  # the index that `times` came with

    def __init__(
        self,
        times: ArrayLike,
        machines: int | Iterable[Hashable] | None = None,
        name: str | None = None,
        wait: ArrayLike | None = None,
        setup: Any = None,
        set_up_for: Any = None,
        busy_until: Any = None,
        down: Any = None,
        pause: bool | None = True,
    ) -> None:
        if pause is not None and not isinstance(pause, bool | np.bool):
            raise InputError(f"pause must be True or False, not {pause!r}.")
        try:
            table, names = _times_and_machines(times, plain(machines))
            check_order("wait", row_labels(wait), "times", row_labels(times))
            changeovers = _setup(setup, names)
            set_fields(
                self,
                times=table,
                machines=names,
                name=None if name is None else str(name),
                wait=_wait(plain(wait), len(table)),
                setup=changeovers,
                set_up_for=_set_up_for(set_up_for, names, changeovers),
                busy_until=_busy_until(busy_until, names),
                down=_down(down, names),
                pause=pause is None or bool(pause),
                job_labels=row_labels(times),
            )
        except InputError as error:
            raise (error if name is None else InputError(f"Stage {name!r}: {error}")) from None

    @property
    def table(self) -> Floats:
        """The times as [jobs, machines], or as [jobs, 1] for identical machines."""
        return self.times.reshape(len(self.times), -1)

    def __repr__(self) -> str:
        named = "" if self.name is None else f"{self.name!r}, "
        return f"Stage({named}{len(self.times)} jobs, {len(self.machines)} machines)"


def check_times(what: str, values: Floats, also: Any = False) -> Floats:
    """`values`, if each is from 0 to `MAX_TIME`, or is marked in `also`."""
    valid = ((values >= 0) & (values <= MAX_TIME)) | also
    if not valid.all():
        place = [int(index) for index in np.unravel_index(valid.argmin(), valid.shape)]
        raise InputError(
            f"{what}{place} is {values[tuple(place)]:g}. Give a number from 0 to {MAX_TIME:g}."
        )
    return values


def _times_and_machines(times: Any, machines: Any) -> tuple[Floats, Sequence[Hashable]]:
    if isinstance(times, list | tuple) and any(row is None for row in times):
        skipped = np.full(next((shape_of(row) for row in times if row is not None), ()), np.nan)
        times = [skipped if row is None else row for row in times]
    shape = shape_of(times)
    width = shape[1] if len(shape) == 2 else None
    if machines is None:
        machines = getattr(times, "columns", 1 if width is None else width)
    if isinstance(machines, Real):
        machines = range(whole_number("machines", machines, most=MAX_VALUES))
    if isinstance(machines, str) or not isinstance(machines, Iterable):
        raise InputError(f"machines must be a number or a list of names, not {machines!r}.")
    listed = machines if isinstance(machines, Sized) else list(machines)
    count = whole_number("The number of machines", len(listed), most=MAX_VALUES)
    check_order("times", getattr(times, "columns", None), "machines", listed)
    if width not in (None, count):
        raise InputError(f"times has {width:,} columns for {count:,} machines.")
    if width is not None and isinstance(times, np.ndarray) and times.strides[1] == 0:
        times, width = times[:, 0], None  # a broadcast column is not copied out
    table = as_floats("times", times, ndim=1 if width is None else 2)
    return check_times("times", table, also=~(table < np.inf)), as_names("machines", listed, count)


def _wait(wait: Any, jobs: int) -> Floats | None:
    if wait is None:
        return None
    waits = as_floats("wait", np.full(jobs, wait) if isinstance(wait, Real) else wait)
    if len(waits) != jobs:
        raise InputError(f"wait has {len(waits):,} values for {jobs:,} jobs.")
    return check_times("wait", waits) if waits.any() else None


def _setup(setup: Any, machines: Sequence[Hashable]) -> Floats | None:
    if setup is None:
        return None
    if isinstance(setup, dict) or len(shape_of(setup)) == 3:
        tables = by_machine("setup", setup, machines, None)
        if any(table is None for table in tables):
            raise InputError("setup needs a table for every machine, if only of zeros.")
        broadcast = isinstance(setup, np.ndarray) and setup.strides[0] == 0
        shared = broadcast or all(table is tables[0] for table in tables)
        setup = tables[0] if shared else setup if isinstance(setup, np.ndarray) else tables
    if hasattr(setup, "columns"):
        families = range(len(setup)) if setup.index.dtype.kind in "iu" else setup.index
        for labels in (setup.index, setup.columns):
            check_order("setup", labels, "the families", families)
    times = as_floats("setup", setup, ndim=3 if len(shape_of(setup)) == 3 else 2)
    if times.shape[-1] != times.shape[-2] or not times.size:
        raise InputError(f"setup must be families × families, but its shape is {times.shape}.")
    return check_times("setup", times)


def _set_up_for(
    families: Any, machines: Sequence[Hashable], setup: Floats | None
) -> tuple[int | None, ...] | None:
    if families is None:
        return None
    most = np.inf if setup is None else setup.shape[-1] - 1
    return tuple(
        None
        if plain(family) is None
        else whole_number(f"set_up_for of machine {name!r}", family, 0, most)
        for name, family in zip(
            machines, _each("set_up_for", families, machines, None), strict=True
        )
    )


def _busy_until(moments: Any, machines: Sequence[Hashable]) -> Floats | None:
    if moments is None:
        return None
    busy = check_times(
        "busy_until", as_floats("busy_until", _each("busy_until", moments, machines, 0))
    )
    return busy if busy.any() else None


def _down(down: Any, machines: Sequence[Hashable]) -> tuple[Floats, ...] | None:
    if down is None or shape_of(down) == (0,):
        return None
    if shape_of(down)[1:] == (2,):  # one list of intervals
        down = [down] * len(machines)
    converted: dict[int, Floats] = {}
    distinct: dict[bytes, Floats] = {}
    given = by_machine("down", down, machines, ())
    for name, intervals in zip(machines, given, strict=True):
        if id(intervals) not in converted:
            table = _intervals(f"down of machine {name!r}", intervals)
            converted[id(intervals)] = distinct.setdefault(table.tobytes(), table)
    if sum(table.size for table in distinct.values()) > MAX_VALUES:
        raise InputError(f"down is past the limit of {MAX_VALUES:,} numbers.")
    return tuple(converted[id(intervals)] for intervals in given) if any(distinct) else None


def _intervals(what: str, intervals: Any) -> Floats:
    table = as_floats(what, np.empty((0, 2)) if shape_of(intervals) == (0,) else intervals, ndim=2)
    if table.shape[1] != 2:
        raise InputError(f"{what} must be a list of (from, to) pairs.")
    begins, ends = table.T
    valid = (begins <= ends) & (begins <= MAX_TIME) & ((ends <= MAX_TIME) | (ends == np.inf))
    if not valid.all():
        begin, end = table[valid.argmin()]
        raise InputError(
            f"{what} has the interval ({begin:g}, {end:g}). It must end after it begins, "
            f"by {MAX_TIME:g} or at inf."
        )
    return table


def _each(what: str, values: Any, machines: Sequence[Hashable], default: Any) -> list[Any]:
    """A value for each machine, where one number holds for all."""
    if isinstance(plain(values), Real):
        return [plain(values)] * len(machines)
    return by_machine(what, values, machines, default)
