"""Which columns hold the times of machines or stages, where the user has not named them.

They must form an evident set: all with a unit of time, or all without and of comparable size.
Anything else is asked about.
"""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import islice

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.errors import InputError, Question
from hybrid_sched.io.cells import Cell, as_text
from hybrid_sched.io.column import Column
from hybrid_sched.io.dates import Dates
from hybrid_sched.io.headings import quoted
from hybrid_sched.io.units import SPELLINGS, spaced
from hybrid_sched.planning.settings import joined
from hybrid_sched.planning.tables.sheet import Sheet
from hybrid_sched.planning.tables.vocabulary import (
    FILLERS,
    NO_TIMES,
    NUMBERED,
    OF_JOBS,
    OF_OPERATIONS,
    RULES,
    SUMMARIES,
    is_money,
    label,
    words,
)
from hybrid_sched.planning.time.durations import BLANKS, RATE_UNITS
from hybrid_sched.planning.time.heading_units import heading_basis, heading_name, heading_unit

YES = frozenset(["1", "x", "y", "yes", "true", "✓"])
NO = frozenset(["0", "n", "no", "false"]) | BLANKS

FAR = 5
"""A column that is this many times below or above all the others, for every job, may be no time."""

_FEWEST_ONES = 3
"""In fewer rows, times of 1 and no others may well be chance."""

_SAMPLE, _DATE_SAMPLE = 1000, 20
"""The first rows, by which a column is judged; fewer for dates, which are slower to try."""

TIME_LIKE = re.compile(
    rf"(?i)(pt)?[-+]?[.,]?\d[\d.,:'\s]*(e[-+]?\d+|({'|'.join(SPELLINGS)})(?![a-z]).*)?"
)


def evident_columns(sheet: Sheet, setting: str, counted: bool) -> list[Column]:
    """The columns of times.

    Args:
        setting: The one that would name them: `machines` or `stages`.
        counted: Whether the machines are given, so that a lone column cannot be taken for one.
    """
    numeric = candidates(sheet)
    for column in numeric:
        if not column.heading:
            raise column.error(None, f"it holds times but has no heading. {_advice(setting)}")
    marked = [column for column in sheet.free if column not in numeric and holds_flags(column)]
    # One column of words such as `Rush: yes` is a remark, but several may be machines.
    if flags := [*filter(holds_flags, numeric), *marked * (len(marked) > 1 == len(numeric))]:
        raise about_flags(flags, [column for column in numeric if column not in flags], setting)
    likely = [column for column in numeric if not _speaks_against(column)]
    chosen = [column for column in likely if is_timed(column)] or _longest_series(likely) or likely
    if not numeric:
        raise InputError(f"{sheet.table.place} has no column of times. {_advice(setting)}")
    others = [column for column in numeric if column not in chosen]
    if chosen and is_timed(chosen[0]) and _longest_series(chosen) == chosen:
        # Beside `Press 1 (h)` and `Press 2 (h)`, only a time or another press could be missing.
        others = [each for each in others if is_timed(each) or stem(each) == stem(chosen[0])]
    if others:
        alike = [each for each in likely if is_timed(each) == is_timed(chosen[0])]
        raise ask(others[0], f"this may not be a {setting[:-1]}", alike or numeric, setting)
    generic = [column for column in chosen if is_generic(column)]
    if len(chosen) > 1 and generic:
        rest = [column for column in chosen if column not in generic]
        raise ask(generic[0], f"this may not be a {setting[:-1]}", rest or chosen, setting)
    plain = counted or generic or is_timed(chosen[0]) or stem(chosen[0]) is not None
    if len(chosen) == 1 and not plain:
        raise ask(chosen[0], f"this may not be a {setting[:-1]}", chosen, setting)
    return chosen


def is_generic(column: Column) -> bool:
    """Whether its heading, such as `Duration`, names no machine or stage."""
    return label(column.heading) in OF_OPERATIONS["time"]


def candidates(sheet: Sheet) -> list[Column]:
    """The free columns of numbers or durations, unless their headings say plainly what they are."""
    found = []
    for column in sheet.free:
        heading = [word for word in words(heading_name(column.heading)) if word not in FILLERS]
        others = SUMMARIES if heading_unit(column.heading) else NO_TIMES
        plainly_other = (heading and others.issuperset(heading)) or RULES.intersection(heading)
        if plainly_other or NUMBERED.search(spaced(column.heading)) or is_money(column.heading):
            continue
        if label(column.heading) in OF_JOBS["job"] + OF_OPERATIONS["setup"]:
            continue
        if holds_times(column.cells) if column.filled else is_timed(column):
            found.append(column)
    return found


def check_comparable(columns: Sequence[Column], times: Floats, setting: str) -> None:
    """Ask about a column whose `times` [jobs, columns] do not fit those of the others."""
    sample = np.ma.masked_invalid(times[:_SAMPLE])
    if len(columns) > 2 and len(sample) > 2:
        rest = sample[:, :-1]
        for what, values in {"sum": rest.sum(axis=1), "mean": rest.mean(axis=1)}.items():
            if np.ptp(rest, axis=1).any() and np.allclose(
                values.filled(0), sample[:, -1].filled(-1)
            ):
                raise ask(columns[-1], f"this is the {what} of the others", columns[:-1], setting)
    if len(columns) < 2 or _longest_series(columns) == list(columns):
        return
    for side, index in {"below": sample[0].argmin(), "above": sample[0].argmax()}.items():
        column, own = columns[index], sample[:, index]
        # One stage may well take far longer than another, and one machine be far slower.
        if is_timed(column) and (setting == "stages" or side == "above"):
            continue
        rest = np.ma.masked_invalid(np.delete(times[:_SAMPLE], index, axis=1))
        far = FAR * own <= rest.min(axis=1) if side == "below" else own >= FAR * rest.max(axis=1)
        if len(sample) > 1 and far.filled(False).all():
            others = [each for each in columns if each is not column]
            raise ask(column, f"this is far {side} the others for every job", others, setting)


def ask(column: Column, doubt: str, likeliest: Sequence[Column], setting: str) -> Question:
    answer = {setting: joined(heading_name(each.heading) for each in likeliest)}
    return column.question(None, f"{doubt}. {_advice(setting)}", answer)


def holds_times(cells: Sequence[Cell]) -> bool:
    """Whether some cell is a time, or all say that there is none."""
    distinct = [cell for cell in dict.fromkeys(cells[:_SAMPLE]) if cell not in BLANKS]
    distinct = distinct or [cell for cell in dict.fromkeys(cells) if cell not in BLANKS]
    return not holds_dates(distinct) and (not distinct or any(map(_is_time, distinct)))


def holds_flags(column: Column) -> bool:
    """Whether it has only marks such as 0 and 1, which would say where a job can run."""
    marks = {as_text(cell).lower() for cell in set(column.cells)}
    if is_timed(column) or not marks <= YES | NO or marks.isdisjoint(YES):
        return False
    return marks - BLANKS != {"1"} or len(column.cells) >= _FEWEST_ONES


def is_timed(column: Column) -> bool:
    """Whether its heading or its cells have a unit of time."""
    basis = heading_basis(column.heading)
    if heading_unit(column.heading) or basis in RATE_UNITS:
        return True
    if basis == "per_piece" and re.search("(?i)time|cycle|zeit", column.heading):
        return True
    first = next((cell for cell in column.cells if cell not in BLANKS), 0)
    worded = isinstance(first, str) and _is_time(first) and re.search("(?i)[:a-df-z]", first)
    return isinstance(first, timedelta) or bool(worded)


def about_flags(flags: Sequence[Column], times: Sequence[Column], setting: str) -> Question:
    """The question about columns of 0s and 1s. `times` are the other columns of numbers."""
    if len(flags) == 1 and times:
        return ask(flags[0], "this has only 0s and 1s", times, setting)
    names = [column.heading for column in flags]
    return flags[0].question(
        None,
        f"{quoted(names)} have only marks such as 0s and 1s. If they show where a job can run, "
        "name them with machines= and the job's time with columns.time=. If they are times, "
        "name them and set times=total.",
        {"machines": joined(names), "columns.time": times[0].heading}
        if times
        else {setting: joined(names), "times": "total"},
    )


def _advice(setting: str) -> str:
    return f"Name the columns of times with {setting}=A,B,C."


def _is_time(cell: Cell) -> bool:
    return bool(TIME_LIKE.fullmatch(cell)) if isinstance(cell, str) else not isinstance(cell, date)


def _speaks_against(column: Column) -> bool:
    return not NO_TIMES.isdisjoint(words(heading_name(column.heading)))


def stem(column: Column) -> str | None:
    """`Press` for `Press 2` or `Press B`; None for a heading that has no such counter."""
    match = re.fullmatch(r"(.*?)[ _#-]*(\d+|\b[A-Z])", heading_name(column.heading))
    return match[1].lower() if match else None


def _longest_series(columns: Sequence[Column]) -> list[Column]:
    """The most columns that differ only in their counter, if there are two or more."""
    series: dict[str | None, list[Column]] = {}
    for column in columns:
        series.setdefault(stem(column), []).append(column)
    found = [group for name, group in series.items() if name and len(group) > 1]
    return max(found, key=len, default=[])


def holds_dates(cells: Sequence[Cell]) -> bool:
    """Whether most of its first cells are dates, in whichever order of day and month."""
    sample = list(islice((cell for cell in cells if cell != ""), _DATE_SAMPLE))
    return 2 * sum(map(_is_date, sample)) > len(sample)


def _is_date(cell: Cell) -> bool:
    if len(str(cell)) < len("1/2/27"):  # which spares most columns of times the slower test
        return False
    for order in ("dmy", "mdy"):
        try:
            if isinstance(Dates(order).read(cell), date):
                return True
        except InputError:
            continue
    return False
