"""Users' lists, arrays and tensors as numpy arrays, and their names for jobs and machines."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hybrid_sched.errors import InputError

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

MAX_TIME = 10**15
"""Limit on times: whole numbers up to it are exact in a float."""

_FINEST = 1_080_000
"""Parts of a unit that `grain` can find: four decimals, or the seconds of an hour."""


def as_floats(what: str, values: Any, ndim: int = 1) -> Floats:
    """A read-only float64 copy of `values`, which must have `ndim` axes."""
    shape = "a list" if ndim == 1 else "a table"
    try:
        array = np.asarray(values.detach().cpu() if hasattr(values, "detach") else values)
        text = array.dtype == object and any(isinstance(value, str) for value in array.flat)
        if text or array.dtype.kind not in "iufO":
            raise TypeError("it holds text, dates or truth values")
        if array.dtype in (np.float16, np.float32):
            # Widening would turn a float32 0.1 into 0.10000000149; its shortest spelling does not.
            array = array.astype(str)
        numbers = array.astype(np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{what} must be {shape} of numbers: {error}.") from None
    if numbers.ndim != ndim:
        raise InputError(f"{what} must be {shape} of numbers, but its shape is {numbers.shape}.")
    numbers.flags.writeable = False
    return numbers


def as_names(what: str, names: Any, count: int) -> tuple[Hashable, ...] | range:
    """`count` distinct names; the numbers from 0 when none are given."""
    if names is None or (isinstance(names, range) and names == range(count)):
        return range(count)
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise InputError(f"{what} must be a list of names, not {names!r}.")
    listed = tuple(names.tolist() if hasattr(names, "tolist") else names)
    if len(listed) != count:
        raise InputError(f"{what} has {len(listed)} names, but {count} are needed.")
    if len(set(listed)) != count:
        repeated = Counter(listed).most_common(1)[0][0]
        raise InputError(f"{what} has the name {repeated!r} more than once; make each one unique.")
    return listed


def blocks(array: Floats) -> Iterator[Floats]:
    """Runs of rows that fit the CPU's cache, so that temporary copies cost little."""
    rows = max(1, 2**15 * len(array) // max(array.size, 1))
    return (array[first : first + rows] for first in range(0, len(array), rows))


def grain(*arrays: Floats) -> float:
    """The largest round number of which every finite value is a multiple, or 0 if there is none."""
    for parts in (1, _FINEST):
        common = 0
        for block in chain(*map(blocks, arrays)):
            scaled = np.where(block == np.inf, 0, block * parts)
            whole = np.rint(scaled)
            slack = 0 if parts == 1 else 1e-15 * np.minimum(whole, 1e13)
            if not (np.abs(scaled - whole) <= slack).all() or whole.max(initial=0) > 2**53:
                break
            if common != 1 and (not common or (np.rint(whole / common) * common != whole).any()):
                common = math.gcd(common, int(np.gcd.reduce(whole.astype(np.int64), axis=None)))
        else:
            return common / parts
    return 0.0


def rounded_up(bound: float, grain: float) -> float:
    """A lower bound on a multiple of `grain`, raised to one, unless only rounding lifts it over."""
    if not grain:
        return bound
    grains = bound / grain
    return math.ceil(grains - min(1e-11 * grains, 0.5)) * grain
