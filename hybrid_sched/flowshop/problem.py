"""A flow-shop instance, with its times held exactly."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from hybrid_sched.arrays import (
    MAX_TIME,
    MAX_VALUES,
    Floats,
    Integers,
    as_floats,
    as_names,
    set_fields,
)
from hybrid_sched.errors import InputError, whole_number
from hybrid_sched.shop.model import Shop, check_per_job
from hybrid_sched.shop.stage import Stage
from hybrid_sched.ticks import FAR_DUE, NEVER, Scale

if TYPE_CHECKING:
    from hybrid_sched.planning.source import Source

_FEWEST_TICKS = 10**6
"""A job whose times are rounded must span this many ticks, so that they keep six digits."""


@dataclass(frozen=True, init=False, eq=False, repr=False)
class FlowShopProblem:
    """Jobs that pass through one machine, then through one of several identical ones.

    Args:
        stage1: Each job's time on the first machine.
        stage2: Its time at the second stage.
        due: It is tardy if it leaves the second stage after this. With `inf`, it never is.
        machines: How many the second stage has.
        weight: What each tardy job costs; by default 1.
        jobs: Their names. By default they are numbered from 0.

    Attributes:
        ticks: `stage1`, `stage2` and `due` as whole numbers of ticks: [3, jobs].
        scale: The ticks in one unit of time.
        source: The units, dates and extra columns of the table that it was read from, if any.

    Raises:
        InputError: If a value is out of range, or the lists differ in length.

    Example:
        >>> import hybrid_sched as hs
        >>> shop = hs.FlowShopProblem([4, 2, 6], [9, 5, 3], due=[15, 8, 12], machines=2)
        >>> hs.solve(shop).objective
        1
    """

    stage1: Floats
    stage2: Floats
    due: Floats
    machines: int
    weight: Floats | None
    jobs: Sequence[Hashable]
    ticks: Integers = field(init=False)
    scale: int = field(init=False)
    source: "Source | None" = field(default=None, init=False)
    default_objective: ClassVar[str] = "tardy_jobs"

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
            check_per_job(name, values, names)
        times = np.array([columns["stage1"], columns["stage2"], columns["due"]])
        ticks, scale = _to_ticks(times, names)
        machines = whole_number("machines", np.asarray(machines).tolist(), most=MAX_TIME)
        set_fields(self, **{"weight": None} | columns)
        set_fields(self, machines=machines, jobs=names, ticks=ticks, scale=scale)

    @classmethod
    def read(cls, source: Any, machines: Any = None, **settings: Any) -> Self:
        """From a file or a DataFrame with the columns job, stage1, stage2 and due.

        Args:
            source: The file or the DataFrame.
            machines: How many the second stage has, or their names.
            settings: `sheet`, `columns`, `unit`, `start`, `calendar` and the others of
                `hybrid-sched solve`. Those with a dot there are dicts here.

        Returns:
            The problem, which remembers the table's dates and names for its results.

        Raises:
            InputError: If the table cannot be read, or could be read in two ways, or has what only
                a `Shop` can hold, such as release dates.
        """
        from hybrid_sched.planning.special_cases import read_flow_shop

        return read_flow_shop(cls, source, settings | {"machines": machines})

    @classmethod
    def from_shop(cls, shop: Shop) -> Self:
        """The reverse of `as_shop`, as for the shops that `load_shops` gives.

        Args:
            shop: One machine before identical ones.

        Returns:
            The same problem, for the heuristics and their selectors.

        Raises:
            InputError: If it has what only a `Shop` can hold, such as release dates.
        """
        from hybrid_sched.planning.special_cases import as_two_stages

        return as_two_stages(cls, shop)

    @classmethod
    def from_ticks(cls, ticks: Integers, machines: Integers) -> list[Self]:
        """Many shops, unchecked, from whole `ticks` [shops, 3, jobs] and `machines` [shops]."""
        times = ticks.astype(np.float64)
        times.flags.writeable = ticks.flags.writeable = False
        common = {"weight": None, "jobs": range(ticks.shape[2]), "scale": 1}
        shops = [object.__new__(cls) for _ in ticks]
        for shop, a, b, d, m, exact in zip(
            shops, *times.swapaxes(0, 1), machines.tolist(), ticks, strict=True
        ):
            # As `set_fields`, whose call would take a quarter of the time.
            vars(shop).update(common, stage1=a, stage2=b, due=d, machines=m, ticks=exact)
        return shops

    def as_shop(self) -> Shop:
        """The same problem as a general `Shop`, whose default objective is `tardiness`."""
        return self._shop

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

    @cached_property
    def _shop(self) -> Shop:
        first, second = (self.source and self.source.stages) or (None, None)
        own, names = self.source.machines if self.source else ((), ())
        # Beyond one a job, further machines make no difference.
        machines = names or min(self.machines, MAX_VALUES)
        only = own or ([first or "Stage 1"] if names else None)
        stages = Stage(self.stage1, only, first), Stage(self.stage2, machines, second)
        shop = Shop(stages, due=self.due, weight=self.weight, jobs=self.jobs)
        set_fields(shop, source=self.source)
        return shop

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


def _to_ticks(times: Floats, jobs: Sequence[Hashable]) -> tuple[Integers, int]:
    """Times [3, jobs] in the coarsest ticks that hold them all, and the ticks in a unit."""
    work, due = times[:2], times[2]
    if (total := float(work.sum())) > MAX_TIME:
        raise InputError(f"The times add up to {total:g}, over {MAX_TIME:g}. Use a larger unit.")
    far = np.abs(due) > FAR_DUE * total
    any_far, near = far.any(), times
    if any_far:
        near = np.vstack([work, np.where(far, 0, due)])
    scale = Scale.fit([near], total)
    ticks = scale.moments(near)
    if not scale.exact:
        _check_resolution(near, scale, far, jobs)
        ticks[:2] = scale.durations(work)
    if any_far:
        ticks[2, far] = np.floor((due[far] * float(scale.per_unit)).clip(-NEVER, NEVER))
        # A job that is never late is due after all the others, and after all the work.
        never = due == np.inf
        ticks[2, never] = ticks[2, ~never].max(initial=0) + ticks[:2].sum()
    ticks.flags.writeable = False
    return ticks, scale.per_unit


def _check_resolution(times: Floats, scale: Scale, far: Any, jobs: Sequence[Hashable]) -> None:
    """Refuse a job that is so small beside the others that rounding could put it on time."""
    small = (np.abs(times).max(axis=0) * float(scale.per_unit) < _FEWEST_TICKS) & ~far
    if small.any() and (lost := small & scale.rounds(times).any(axis=0)).any():
        raise InputError(
            f"The times of job {jobs[lost.argmax()]!r} are too fine to be held beside a total work "
            f"of {times[:2].sum():g}. Round them, or shorten the longest jobs."
        )
