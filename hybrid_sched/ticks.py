"""Times as whole numbers of *ticks*, so that 0.1 + 0.2 meets a due date of 0.3.

Decimals, and minutes or seconds written in hours, become ticks exactly. Other fractions are
rounded: durations down, so that a bound in ticks holds for the times as given.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hybrid_sched.arrays import MAX_TIME, Floats, Integers, blocks

SIGNIFICANT_DIGITS = 13
"""Fractional times are kept to this many digits of the longest that a schedule can take."""

NEVER = 2**60
"""Ticks that stand for infinity. A few of them can be added up in 64 bits."""

FAR_DUE = 1000
"""A due date beyond this many times the longest schedule has no say in the size of a tick."""

_SIMPLE = 10**5
"""The largest denominator of a simple fraction. With more, any float would be close to one."""

_LAST_DIGIT = 4e-16
"""The relative error of a float that has been typed and then scaled."""

_RESIDUE = 1e-9
"""Less than this and than half a tick is what a sum such as 0.1 + 0.2 − 0.3 left of 0."""


@dataclass(frozen=True)
class Scale:
    """How many ticks make a unit of time, and whether every time is a whole number of them."""

    per_unit: int
    exact: bool = True

    @classmethod
    def fit(cls, arrays: Sequence[Floats], span: float) -> Self:
        """The coarsest ticks that hold the finite values, in schedules no longer than `span`."""
        if all((block == np.rint(block)).all() for block in _finite_blocks(arrays)):
            return cls(1)
        candidates = _candidates(span)
        for per_unit in candidates:
            if (common := _common_factor(arrays, per_unit)) is not None:
                return cls(per_unit // common)
        return cls(candidates[0], exact=False)

    @classmethod
    def of_fractions(cls, arrays: Sequence[Floats], span: float) -> Self | None:
        """Exact ticks for simple fractions, such as times divided by a speed of 1.3; or None."""
        scale = cls(1)
        for block in _finite_blocks(arrays):
            while (rounded := scale.rounds(block)).any():
                fraction = Fraction(block[rounded.argmax()]).limit_denominator(_SIMPLE)
                finer = math.lcm(scale.per_unit, fraction.denominator)
                if finer == scale.per_unit or finer * span > 10**SIGNIFICANT_DIGITS:
                    return None
                scale = cls(finer)
        return scale

    def durations(self, values: Floats) -> Integers:
        """Finite lengths of time, in ticks."""
        if self.exact:
            return self.moments(values)
        return np.floor(values * float(self.per_unit) * (1 + _LAST_DIGIT)).astype(np.int64)

    def moments(self, values: Floats) -> Integers:
        """Points in time to the nearest tick, and `NEVER` at the latest."""
        ticks: Floats = np.rint(np.minimum(values * float(self.per_unit), NEVER))
        return ticks.astype(np.int64)

    def rounds(self, values: Floats) -> NDArray[np.bool]:
        """Which values are not a whole number of ticks. A slip in a sum of floats is no reason."""
        scaled = values * float(self.per_unit)
        size, error = np.abs(scaled), np.abs(scaled - np.rint(scaled))
        if self.per_unit == 1:
            return error > 0
        slip = np.maximum(_LAST_DIGIT * size, np.minimum(1e-12 * size, 0.01))
        return (error > slip) & ((size >= 0.5) | (np.abs(values) >= _RESIDUE))


def _candidates(span: float) -> list[int]:
    """Ticks in a unit that keep `span` within `MAX_TIME` ticks, the usual choice first."""
    decimals = SIGNIFICANT_DIGITS - math.floor(math.log10(max(span, 1e-100))) - 1
    # The factor 27 also makes minutes and seconds exact when the unit is hours or days.
    usual = 27 * 10**decimals if decimals >= 0 else 1
    if decimals >= 6:
        return [usual]
    most = int(MAX_TIME // span)  # so long a span leaves few decimals, and they come first
    return [usual, 10 ** (len(str(most)) - 1), 2 ** (most.bit_length() - 1)]


def _common_factor(arrays: Sequence[Floats], per_unit: int) -> int | None:
    """Of `per_unit` and all the values in those ticks; None if one of them is not whole."""
    scale, common = Scale(per_unit), per_unit
    for block in _finite_blocks(arrays):
        if scale.rounds(block).any():
            return None
        if common > 1:
            common = math.gcd(common, int(np.gcd.reduce(scale.moments(block))))
    return common


def _finite_blocks(arrays: Sequence[Floats]) -> Iterator[Floats]:
    for array in arrays:
        for block in blocks(array.reshape(-1)):
            finite = np.isfinite(block)
            yield block if finite.all() else block[finite]
