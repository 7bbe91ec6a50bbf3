"""The time that a whole job takes, from a total, from a time per piece or from a rate."""

from collections.abc import Sequence

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.errors import Question
from hybrid_sched.io.cells import as_text
from hybrid_sched.io.column import Column
from hybrid_sched.io.units import SECONDS
from hybrid_sched.planning.settings import Settings
from hybrid_sched.planning.time.durations import RATE_UNITS, Durations, told_basis
from hybrid_sched.planning.time.heading_units import (
    heading_basis,
    heading_lot,
    heading_name,
    heading_unit,
)

_BASES = "times.COLUMN=total, per_piece, or for pieces in a time per_hour or per_minute"

_FASTEST_PIECE = 1
"""Seconds. Where a job's time leaves less than this for a piece, it may be the time of one."""

_LONGEST_JOB = 7 * 24 * 3600
"""Seconds. If times per piece would make the usual job longer, they are more likely totals."""

_SAMPLE = 1000
"""Rows that are enough for a median, so that a long table is not parsed twice."""


def basis_of(column: Column, settings: Settings) -> str:
    basis = told_basis(column, settings) or heading_basis(column.heading) or "total"
    if basis in ("unclear", "per_other"):
        message = f"these may be rates, or the times for one of the quantity. Say which: {_BASES}."
        likeliest = "per_hour" if basis == "unclear" else "per_piece"
        raise column.question(None, message, _answer(column, likeliest))
    return basis


def job_times(
    column: Column, quantity: Column | None, settings: Settings, durations: Durations
) -> Floats:
    """With `nan` where it is blank. The `quantity` has a cell for each of the column's."""
    basis = basis_of(column, settings)
    if basis == "total":
        times = durations.column(column)
        if quantity is not None and durations.unit and not told_basis(column, settings):
            _ask_if_too_short(column, times * SECONDS[durations.unit], quantity)
        return times
    assert quantity is not None
    pieces = durations.amounts(quantity)
    if basis in RATE_UNITS:
        rates = durations.amounts(column)
        each = durations.in_units(SECONDS[RATE_UNITS[basis]]) / np.where(rates, rates, np.nan)
    else:
        each = durations.column(column) / heading_lot(column.heading)
    for index in np.flatnonzero(np.isnan(pieces) & ~np.isnan(each))[:1].tolist():
        raise quantity.error(index, f"it is empty, but {column.heading!r} is for each piece.")
    totals: Floats = pieces * each
    return totals


def barred_or_skipped(times: Floats) -> Floats:
    """Among [jobs, machines], a blank bars one machine. With no time, a job skips the stage."""
    timed = np.isfinite(times)
    return np.where(timed.any(axis=1, keepdims=True), np.where(timed, times, np.inf), np.nan)


def needs_quantity(column: Column, numeric: Sequence[Column]) -> Question:
    """The question where there is none. `numeric` are the columns that could be it."""
    answer = {"columns.quantity": numeric[0].heading} if numeric else _answer(column, "total")
    return column.question(
        None,
        "these seem to be rates or times per piece, but there is no quantity. Name its column "
        "with columns.quantity=, or say that these are for whole jobs: times.COLUMN=total.",
        answer,
    )


def _ask_if_too_short(column: Column, seconds: Floats, quantity: Column) -> None:
    texts = map(as_text, quantity.cells[:_SAMPLE])
    pieces = np.array([float(text) if text.isdecimal() else np.nan for text in texts])
    known = (pieces > 1) & (seconds[:_SAMPLE] > 0)
    if known.any() and np.median(seconds[:_SAMPLE][known] / pieces[known]) < _FASTEST_PIECE:
        message = f"beside {quantity.heading!r}, these are short for whole jobs. Say: {_BASES}."
        plausible = np.median(seconds[:_SAMPLE][known] * pieces[known]) < _LONGEST_JOB
        raise column.question(None, message, _answer(column, "per_piece" if plausible else "total"))


def _answer(column: Column, basis: str) -> dict[str, str]:
    """For every column whose heading has the same unit and form, so as to ask only once."""

    def form(heading: str) -> tuple[str | None, str | None]:
        return heading_unit(heading), heading_basis(heading)

    alike = (name for name in column.table.names if name and form(name) == form(column.heading))
    names = list(alike) if any(form(column.heading)) else [column.heading]
    return {f"times.{heading_name(name)}": basis for name in names}
