"""Sets of moments, as tables of `(from, to)` rows."""

from typing import Any

import numpy as np

from hybrid_sched.arrays import Floats


def union(*sets: Any) -> Floats:
    """The moments in any of them, as intervals that are in order and apart."""
    rows = np.concatenate([np.reshape(each, (-1, 2)) for each in sets], dtype=np.float64)
    rows = rows[rows[:, 0] < rows[:, 1]]
    if not len(rows):
        return rows
    begins, ends = rows[rows[:, 0].argsort()].T
    reach = np.maximum.accumulate(ends)
    apart = begins[1:] > reach[:-1]
    return np.column_stack([begins[np.append(True, apart)], reach[np.append(apart, True)]])


def gaps(intervals: Floats, first: float, last: float) -> Floats:
    """The moments from `first` to `last` that a `union` leaves out."""
    edges = np.concatenate([[first], intervals.ravel().clip(first, last), [last]])
    return union(edges)


def outside(intervals: Floats, first: float, last: float) -> float:
    """How much of the time from `first` to `last` a `union` leaves out."""
    return float(np.diff(gaps(intervals, first, max(first, last))).sum())


def after(intervals: Floats, first: float, length: float) -> float:
    """When that much time outside a `union` has passed since `first`; for 0, when it begins."""
    begins, ends = gaps(intervals, first, np.inf).T
    if not len(begins):
        return np.inf
    passed = np.append(0, (ends - begins).cumsum())
    # Rounding keeps a float's slip from jumping an interval.
    gap = int(passed.round(9).searchsorted(round(length, 9)) - 1 if length else 0)
    return float(begins[gap] + length - passed[gap]) if gap < len(begins) else np.inf
