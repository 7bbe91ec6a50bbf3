"""A flow-shop instance, with its times held exactly."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from hybrid_sched.arrays import MAX_TIME, Floats, Integers, as_floats, as_names
from hybrid_sched.errors import InputError, whole_number

if TYPE_CHECKING:
    from hybrid_sched.planning.source import Source

SIGNIFICANT_DIGITS = 13
"""Fractional times are kept to this many significant digits of the shop's total work."""


@dataclass(frozen=True, init=False, eq=False, repr=False)
class FlowShopProblem:
    """Jobs that pass through one machine, then through one of `machines` identical ones.

    A job is tardy if it leaves the second stage after its due date.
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
        ticks, scale = _to_ticks(np.stack([columns["stage1"], columns["stage2"], columns["due"]]))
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
    if not valid.all():
        index = int(valid.argmin())
        raise InputError(
            f"Job {jobs[index]!r} has {column} = {values[index]:g}; "
            f"it must be a number from {least:g} to {MAX_TIME:g}."
        )


def _to_ticks(times: Floats) -> tuple[Integers, int]:
    """Times [3, jobs] in the coarsest unit that makes them all whole, and that unit's scale."""
    work = float(times[:2].sum())
    if work > MAX_TIME:
        raise InputError(f"The times add up to {work:g}, over {MAX_TIME:g}. Use a larger unit.")
    scale = 1
    if (times != np.rint(times)).any():
        decimals = min(
            SIGNIFICANT_DIGITS - _digits(work),
            17 - _digits(np.abs(times[2]).max()),  # far due dates must still fit in 64 bits
        )
        # The factor 27 also makes minutes and seconds exact when the unit is hours or days.
        scale = 27 * 10**decimals if decimals >= 0 else 1
    ticks = np.rint(times * float(scale)).astype(np.int64)
    common = math.gcd(scale, int(np.gcd.reduce(ticks, axis=None)))
    ticks //= common
    ticks.flags.writeable = False
    return ticks, scale // common


def _digits(value: float) -> int:
    """Digits before the decimal point; negative for zeros after it."""
    return math.floor(math.log10(max(value, 1e-100))) + 1
