"""What a schedule can be judged by."""

import math
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hybrid_sched.arrays import Floats, Integers
from hybrid_sched.errors import InputError, choice
from hybrid_sched.shop.checker import Ends
from hybrid_sched.shop.timing import ShopTicks

OBJECTIVES = ("makespan", "tardy_jobs", "tardiness", "flow_time", "max_tardiness", "setup_time")
"""The last job's end; the weight of the late jobs; the weighted sums of the times by which jobs are
late, and of their times from release to end; the most that a job is late; and all setup time."""

BALANCE = "balance"
"""Cui and Shin's objective, which only an `AssignmentProblem` has."""


def as_objectives(objective: Any, also: Iterable[str] = ()) -> tuple[str, ...]:
    """One name or a list of them, as a tuple without repeats."""
    if isinstance(objective, Set | Mapping):
        raise InputError("Give several objectives as a list, with the most important first.")
    several = isinstance(objective, Iterable) and not isinstance(objective, str)
    valid = (*OBJECTIVES, *also)
    names = [choice("objective", name, valid) for name in (objective if several else [objective])]
    if not names:
        raise InputError(f"objective needs at least one of: {', '.join(valid)}.")
    if BALANCE in names and len(set(names)) > 1:
        raise InputError("balance cannot be combined with other objectives.")
    return tuple(dict.fromkeys(names))


def score(
    shop: ShopTicks, ends: Ends, firsts: Integers, per_unit: Floats, slack: float = 0
) -> tuple[NDArray[np.bool], list[dict[str, float]]]:
    """Which jobs are late, and every objective's value for each of some shops laid end to end.

    Args:
        firsts: The index of each shop's first job.
        per_unit: The ticks in each shop's unit of time.
        slack: Ticks of lateness that count as none, where times were rounded.
    """
    late_by = np.zeros(len(shop)) if shop.due is None else ends.jobs - shop.due
    tardy = late_by > slack
    late_by[~tardy] = 0
    flow = ends.jobs if shop.release is None else ends.jobs - shop.release

    def weighted(terms: NDArray[Any]) -> NDArray[Any]:
        if shop.weight is None:
            return np.add.reduceat(terms, firsts, dtype=np.int64 if terms is tardy else np.float64)
        # Summed without rounding errors, so that a huge weight does not hide the small ones.
        return np.array([math.fsum(own) for own in np.split(shop.weight * terms, firsts[1:])])

    columns = (
        np.maximum.reduceat(ends.jobs, firsts) / per_unit,
        weighted(tardy),
        weighted(late_by) / per_unit,
        weighted(flow) / per_unit,
        np.maximum.reduceat(late_by, firsts) / per_unit,
        np.add.reduceat(ends.setups, firsts) / per_unit,
    )
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return tardy, [dict(zip(OBJECTIVES, row, strict=True)) for row in rows]
