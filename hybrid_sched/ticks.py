"""Times as whole numbers of *ticks*, so that 0.1 + 0.2 meets a due date of 0.3.

Decimals, and minutes or seconds written in hours, become ticks exactly. Other fractions are
rounded, and always in the jobs' favour, so that a bound in ticks holds for the times as given.
"""

import math

import numpy as np
from numpy.typing import NDArray

from hybrid_sched.arrays import MAX_TIME, Floats, Integers

SIGNIFICANT_DIGITS = 13
"""Fractional times are kept to this many digits of the longest that a schedule can take."""

FAR = 2**61
"""Due dates are held within this many ticks of 0, so that sums with them fit in 64 bits."""

_SLIP = 1e-15
"""A float that is this close to a whole tick, relatively, was meant to be one."""

_SPARE = 0.4
"""Ticks that rounding may add to all the durations together. A due date loses at most half a
tick, so what was on time is still less than one tick late, which is to say on time."""


def choose_scale(values: Floats, span: float) -> int:
    """Ticks in a unit, for `values` that a schedule no longer than `span` is made of."""
    if not is_rounded(values, 1).any():
        return 1
    # The factor 27 also makes minutes and seconds exact when the unit is hours or days.
    decimals = SIGNIFICANT_DIGITS - _digits(span)
    usual = 27 * 10**decimals if decimals >= 0 else 1
    if decimals < 6 and is_rounded(values, usual).any():
        # So long a span leaves few decimals, and they are worth more than thirds.
        most = int(MAX_TIME // span)
        for scale in (10 ** (len(str(most)) - 1), 2 ** (most.bit_length() - 1)):
            if not is_rounded(values, scale).any():
                return int(scale)
    return usual


def is_rounded(values: Floats, scale: int) -> NDArray[np.bool]:
    """Which of the finite `values` are not a whole number of ticks."""
    scaled = values * float(scale)
    slack = 0 if scale == 1 else np.minimum(_SLIP * np.abs(scaled), 0.01)
    return np.abs(scaled - np.rint(scaled)) > slack


def duration_ticks(durations: Floats, scale: int) -> Integers:
    """To the nearest tick; or down, if that could make a job late."""
    scaled = durations * float(scale)
    nearest = np.rint(scaled)
    if np.maximum(nearest - scaled, 0).sum() > _SPARE:
        nearest = np.floor(scaled * (1 + _SLIP))
    ticks: Integers = nearest.astype(np.int64)
    return ticks


def due_ticks(due: Floats, scale: int) -> Integers:
    """To the nearest tick, and within `FAR`. One before 0 stays before it."""
    ticks: Integers = np.rint((due * float(scale)).clip(-FAR, FAR)).astype(np.int64)
    return np.minimum(ticks, -1, out=ticks, where=due < -_SLIP)


def _digits(value: float) -> int:
    """Digits before the decimal point; negative for zeros after it."""
    return math.floor(math.log10(max(value, 1e-100))) + 1
