"""The time that a whole job takes, from a total, from a time per piece or from a rate."""

from collections.abc import Sequence

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.errors import Question
from hybrid_sched.io.cells import as_text
from hybrid_sched.io.column import Column
from hybrid_sched.io.units import SECONDS
from hybrid_sched.planning.settings import Settings
from hybrid_sched.planning.time.durations import RATE_UNITS, Durations
from hybrid_sched.planning.time.heading_units import heading_basis

_BASES = "times=total, per_piece, or for pieces in a time per_hour or per_minute"

_FASTEST_PIECE = 1
"""Seconds. Where a job's time leaves less than this for a piece, it may be the time of one."""

_SAMPLE = 1000


def basis_of(column: Column, settings: Settings) -> str:
    basis = settings.times or heading_basis(column.heading) or "total"
    if basis == "unclear":
        message = f"these may be rates, or the times of some amount. Say which: {_BASES}."
        raise column.question(None, message, {"times": "per_hour"})
    return basis


def job_times(
    column: Column, quantity: Column | None, settings: Settings, durations: Durations
) -> Floats:
    """With `nan` where it is blank. The `quantity` has a cell for each of the column's."""
    basis = basis_of(column, settings)
    if basis == "total":
        times = durations.column(column)
        if quantity is not None and settings.times is None:
            _ask_if_too_short(column, times, quantity, durations)
        return times
    assert quantity is not None
    pieces = durations.amounts(quantity)
    if basis in RATE_UNITS:
        rates = durations.amounts(column)
        each = durations.in_units(SECONDS[RATE_UNITS[basis]]) / np.where(rates, rates, np.nan)
    else:
        each = durations.column(column)
    for index in np.flatnonzero(np.isnan(pieces) & ~np.isnan(each))[:1].tolist():
        raise quantity.error(index, f"it is empty, but {column.heading!r} is for each piece.")
    totals: Floats = pieces * each
    return totals


def needs_quantity(column: Column, numeric: Sequence[Column]) -> Question:
    """The question where there is none. `numeric` are the columns that could be it."""
    answer = {"columns.quantity": numeric[0].heading} if numeric else {"times": "total"}
    return column.question(
        None,
        "these seem to be rates or times per piece, but there is no quantity. Name its column "
        "with columns.quantity=, or say that these are the times of whole jobs: times=total.",
        answer,
    )


def _ask_if_too_short(
    column: Column, times: Floats, quantity: Column, durations: Durations
) -> None:
    texts = map(as_text, quantity.cells[:_SAMPLE])
    pieces = np.array([float(text) if text.isdecimal() else np.nan for text in texts])
    known = (pieces > 1) & (times[:_SAMPLE] > 0)
    seconds = times[:_SAMPLE][known] * SECONDS[durations.unit or "minutes"]
    if known.any() and np.median(seconds / pieces[known]) < _FASTEST_PIECE:
        message = f"beside {quantity.heading!r}, these are short for whole jobs. Say: {_BASES}."
        raise column.question(None, message, {"times": "per_piece"})
