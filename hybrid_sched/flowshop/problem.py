"""A flow-shop instance, with its times held exactly."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from hybrid_sched.arrays import MAX_TIME, Floats, Integers, as_floats, as_names
from hybrid_sched.errors import InputError, whole_number
from hybrid_sched.ticks import choose_scale, due_ticks, duration_ticks, is_rounded

if TYPE_CHECKING:
    from hybrid_sched.planning.source import Source

_FAR_DUE = 1000
"""A due date beyond this many times the total work has no say in the size of a tick."""

_FEWEST_TICKS = 10**6
"""A job whose times are rounded must span this many ticks, so that they keep six digits."""


@dataclass(frozen=True, init=False, eq=False, repr=False)
class FlowShopProblem:
    """Jobs that pass through one machine, then through one of `machines` identical ones.

    A job is tardy if it leaves the second stage after its due date. With a due date of `inf`, it
    never is.
    """

    stage1: Floats
    stage2: Floats
    due: Floats
    machines: int
    weight: Floats | None
    jobs: Sequence[Hashable]

    def __init__(
        self,
        stage1: ArrayLike,
        stage2: ArrayLike,
        due: ArrayLike,
        machines: int,
        weight: ArrayLike | None = None,
        jobs: Iterable[Hashable] | None = None,
    ) -> None:
        given = {"stage1": stage1, "stage2": stage2, "due": due}
        if weight is not None:
            given["weight"] = weight
        columns = {name: as_floats(name, values) for name, values in given.items()}
        count = _job_count(columns)
        names = as_names("jobs", jobs, count)
        for name, values in columns.items():
            _check_range(name, values, names)
        times = np.stack([columns["stage1"], columns["stage2"], columns["due"]])
        ticks, scale = _to_ticks(times, names)
        machines = whole_number("machines", np.asarray(machines).tolist(), most=MAX_TIME)
        vars(self).update(
            {"weight": None} | columns, machines=machines, jobs=names, _ticks=ticks, _scale=scale
        )

    @classmethod
    def read(cls, source: Any, machines: Any = None, **settings: Any) -> Self:
        """From a CSV, TSV or xlsx file, or a DataFrame, with the columns job, stage1, stage2, due.

        Args:
            machines: How many the second stage has, or their names.
            settings: `sheet`, `columns`, `unit`, `start`, `calendar` and the others of
                `hybrid-sched solve`. Those with a dot there are dicts here.
        """
        from hybrid_sched.planning.flowshop import read_flow_shop

        arguments, remembered = read_flow_shop(source, machines, settings)
        shop = cls(**arguments)
        vars(shop)["_source"] = remembered
        return shop

    @classmethod
    def from_ticks(cls, ticks: Integers, machines: Integers) -> list[Self]:
        """Many shops at once, unchecked, from whole times [shops, 3, jobs] and machines [shops]."""
        times = ticks.astype(np.float64)
        times.flags.writeable = ticks.flags.writeable = False
        common = {"weight": None, "jobs": range(ticks.shape[2]), "_scale": 1}
        shops = [object.__new__(cls) for _ in ticks]
        for shop, a, b, d, m, exact in zip(
            shops, *times.swapaxes(0, 1), machines.tolist(), ticks, strict=True
        ):
            vars(shop).update(common, stage1=a, stage2=b, due=d, machines=m, _ticks=exact)
        return shops

    @property
    def source(self) -> "Source | None":
        """The units, dates and extra columns of the table that it was read from."""
        return vars(self).get("_source")

    @property
    def ticks(self) -> Integers:
        """stage1, stage2 and due as whole numbers of ticks: [3, jobs]."""
        ticks: Integers = vars(self)["_ticks"]
        return ticks

    @property
    def scale(self) -> int:
        """Ticks in one unit of time."""
        scale: int = vars(self)["_scale"]
        return scale

    @property
    def weighted(self) -> bool:
        """Whether some jobs count for more than others."""
        return self.weight is not None and bool(np.ptp(self.weight) > 0)

    def __len__(self) -> int:
        return len(self.jobs)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FlowShopProblem) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return f"FlowShopProblem({len(self)} jobs, machines={self.machines})"

    def _key(self) -> Hashable:
        weight = None if self.weight is None else self.weight.tobytes()
        return self.ticks.tobytes(), self.scale, self.machines, weight, tuple(self.jobs)


def as_shops(shops: Any) -> list[FlowShopProblem]:
    """Any collection of flow shops as a list."""
    if not isinstance(shops, Iterable):
        raise InputError(f"Expected a list of FlowShopProblem, not {shops!r}. For one, use [shop].")
    listed = list(shops)
    for index, shop in enumerate(listed):
        if not isinstance(shop, FlowShopProblem):
            raise InputError(f"Item {index} is a {type(shop).__name__}, not a FlowShopProblem.")
    return listed


def _job_count(columns: dict[str, Floats]) -> int:
    counts = {len(values) for values in columns.values()}
    if len(counts) > 1:
        found = ", ".join(f"{name} has {len(values)}" for name, values in columns.items())
        raise InputError(f"Each column needs one value a job, but {found}.")
    if counts == {0}:
        raise InputError("A flow shop needs at least one job.")
    return counts.pop()


def _check_range(column: str, values: Floats, jobs: Sequence[Hashable]) -> None:
    least = -MAX_TIME if column == "due" else 0
    valid = (values >= least) & (values <= MAX_TIME)
    if column == "due":
        valid |= values == np.inf
    if not valid.all():
        index = int(valid.argmin())
        raise InputError(
            f"Job {jobs[index]!r} has {column} = {values[index]:g}; "
            f"it must be a number from {least:g} to {MAX_TIME:g}"
            + (", or inf for never late." if column == "due" else ".")
        )


def _to_ticks(times: Floats, jobs: Sequence[Hashable]) -> tuple[Integers, int]:
    """Times [3, jobs] in the coarsest unit that makes them all whole, and that unit's scale."""
    work, due = times[:2], times[2]
    if (total := float(work.sum())) > MAX_TIME:
        raise InputError(f"The times add up to {total:g}, over {MAX_TIME:g}. Use a larger unit.")
    far = np.abs(due) > _FAR_DUE * total
    near = np.vstack([work, np.where(far, 0, due)])
    scale = choose_scale(near, total)
    _check_resolution(near, scale, far, jobs)
    ticks = np.vstack([duration_ticks(work, scale), due_ticks(near[2], scale)])
    common = math.gcd(scale, int(np.gcd.reduce(ticks, axis=None)))
    ticks, scale = ticks // common, scale // common
    if far.any():
        ticks[2, far] = due_ticks(due[far], scale)
        # A job that is never late is due after all the others, and after all the work.
        never = due == np.inf
        ticks[2, never] = ticks[2, ~never].max(initial=0) + ticks[:2].sum()
    ticks.flags.writeable = False
    return ticks, scale


def _check_resolution(times: Floats, scale: int, far: Any, jobs: Sequence[Hashable]) -> None:
    """Refuse a job that is so small beside the others that rounding could put it on time."""
    small = (np.abs(times).max(axis=0) * float(scale) < _FEWEST_TICKS) & ~far
    if small.any() and (lost := is_rounded(times[:, small], scale).any(axis=0)).any():
        job = jobs[np.flatnonzero(small)[lost.argmax()]]
        raise InputError(
            f"The times of job {job!r} are too fine to be held beside a total work of "
            f"{times[:2].sum():g}. Round them, or shorten the longest jobs."
        )
