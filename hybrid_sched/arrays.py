"""Users' lists, arrays and tensors as numpy arrays, and their names for jobs and machines."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hybrid_sched.errors import InputError, unknown

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

MAX_TIME = 10**15
"""Limit on times: whole numbers up to it are exact in a float."""

MAX_VALUES = 50_000_000
"""Limit on the numbers in one list or table, such as jobs × machines."""

FLOAT_NOISE = 1e-11
"""More than the relative error of any sum of floats here."""

_FINEST = 1_080_000
"""Parts of a unit that `grain` can find: four decimals, or the seconds of an hour."""


def shape_of(values: Any) -> tuple[int, ...]:
    """The shape of an array, a tensor or nested lists, found without copying them."""
    if hasattr(values, "shape"):
        return tuple(values.shape)
    if isinstance(values, list | tuple | range):
        return (len(values), *shape_of(values[0])) if values else (0,)
    return ()


def as_floats(what: str, values: Any, ndim: int = 1) -> Floats:
    """`values` as read-only float64, which must have `ndim` axes. Later changes do not reach it."""
    shape = {1: "a list", 2: "a table"}.get(ndim, "a list of tables")
    if _is_frozen(values) and values.ndim == ndim:
        frozen: Floats = values
        return frozen
    if (size := math.prod(shape_of(values))) > MAX_VALUES:
        raise InputError(f"{what} has {size:,} numbers, past the limit of {MAX_VALUES:,}.")
    try:
        array = np.asarray(values.detach().cpu() if hasattr(values, "detach") else values)
        if array.dtype == object and hasattr(values, "isna"):  # pandas' own blank is no float
            array = np.where(np.asarray(values.isna()), np.nan, array)
        text = array.dtype == object and any(isinstance(value, str) for value in array.flat)
        if text or array.dtype.kind not in "iufO":
            raise TypeError("it holds text, dates or truth values")
        numbers = array.astype(np.float64, order="C")
        if array.dtype in (np.float16, np.float32):
            _respell(numbers.reshape(-1), array.dtype)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{what} must be {shape} of numbers: {error}.") from None
    if numbers.ndim != ndim:
        raise InputError(f"{what} must be {shape} of numbers, but its shape is {numbers.shape}.")
    numbers.flags.writeable = False
    return numbers


def row_labels(values: Any) -> list[Hashable] | None:
    """The index of a Series or a DataFrame, unless it only counts the rows."""
    if not hasattr(values, "axes"):
        return None
    labels: list[Hashable] = values.axes[0].tolist()
    return None if labels == list(range(len(labels))) else labels


def check_order(what: str, labels: Any, other: str, reference: Any) -> None:
    """Refuse labels that are those of `reference` in another order, as values go by position."""
    if labels is None or reference is None or list(labels) == list(reference):
        return
    if set(labels) == set(reference):
        raise InputError(
            f"{what} has the same labels as {other}, but in another order. Put them in one order, "
            "or pass plain values with .to_numpy()."
        )


def plain(value: Any) -> Any:
    """A number that an array or tensor holds as itself, and None for any kind of blank."""
    if getattr(value, "ndim", None) == 0:
        value = value.item()
    blank = type(value).__name__ == "NAType" or (isinstance(value, float) and math.isnan(value))
    return None if blank else value


def by_machine(what: str, values: Any, machines: Sequence[Hashable], default: Any) -> list[Any]:
    """A value for each machine, from a list in their order, or a dict or Series by their names.

    A machine that a dict leaves out, or whose value is None, gets the `default`.
    """
    if hasattr(values, "items"):
        named = dict(values.items())
        for name in named.keys() - set(machines):
            raise unknown(f"machine in {what}", name, map(str, machines))
        values = [named.get(machine) for machine in machines]
    if hasattr(values, "detach"):
        values = as_floats(what, values, values.ndim)
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"{what} must have a value for each machine, not {values!r}.")
    listed = [default if value is None else value for value in values]
    if len(listed) != len(machines):
        raise InputError(f"{what} has {len(listed):,} values for {len(machines):,} machines.")
    return listed


def set_fields(instance: object, **values: Any) -> None:
    """Fill in a frozen dataclass's fields, from a constructor that converts its arguments."""
    vars(instance).update(values)


def _is_frozen(values: Any) -> bool:
    """Whether it is an array as `as_floats` makes them, which two problems can share."""
    if type(values) is not np.ndarray or values.dtype != np.float64 or values.base is not None:
        return False
    return values.flags.c_contiguous and not values.flags.writeable


def _respell(numbers: Floats, narrow: np.dtype[Any]) -> None:
    """Widening turned a float32 0.1 into 0.10000000149. Its shortest spelling does not."""
    exact = 2 ** (np.finfo(narrow).nmant + 1)  # whole numbers up to this need no such care
    for block in blocks(numbers):
        doubtful = (block != np.rint(block)) | (np.abs(block) > exact)
        block[doubtful] = block[doubtful].astype(narrow).astype(str)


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


def log_uniform(random: np.random.Generator, low: float, high: float) -> float:
    """A number from `low` to `high`, with every scale as likely as any other."""
    return float(low * (high / low) ** random.random())


def least_positive(values: Floats) -> float:
    """The least value above 0, or inf."""
    return float(values.min(initial=np.inf, where=values > 0))


def noise(total: float, finest: float) -> float:
    """By how much two sums near `total` may differ and still count as equal.

    It stays far below the `finest` term, so that beside a huge term the small ones still count.
    """
    return min(FLOAT_NOISE * total, finest / 1000)


def rounded_up(bound: float, grain: float) -> float:
    """A lower bound on a multiple of `grain`, raised to one, unless only rounding lifts it over."""
    if not grain:
        return bound
    grains = bound / grain
    return math.ceil(grains - min(FLOAT_NOISE * grains, 0.5)) * grain
