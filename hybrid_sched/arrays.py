"""Users' lists, arrays and tensors as numpy arrays, and their names for jobs and machines."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hybrid_sched.errors import InputError

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

MAX_TIME = 10**15
"""Limit on times: whole numbers up to it are exact in a float."""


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
        numbers = array.astype(np.float64)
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
