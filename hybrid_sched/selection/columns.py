"""A user's table of numbers, with a row for each id: a file or a DataFrame."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from hybrid_sched.arrays import Floats
from hybrid_sched.errors import InputError
from hybrid_sched.io.cells import Cell, as_text
from hybrid_sched.io.headings import key, matches, spelling
from hybrid_sched.io.numbers import Numbers, convert, shown
from hybrid_sched.io.table import Table, read_table

_WORDS = dict.fromkeys(("", "?", "-", "na", "n/a", "nan", "null", "none"), math.nan)
_WORDS |= {"true": 1, "false": 0, "inf": math.inf, "+inf": math.inf, "-inf": -math.inf}


@dataclass(frozen=True)
class Columns:
    place: str  # for messages
    ids: Sequence[str]
    names: Sequence[str]
    values: Floats  # [ids, names]; NaN where missing

    @classmethod
    def read(
        cls,
        source: Any,
        what: str,
        names: Sequence[str] | None = None,
        decimal: str | None = None,
        **settings: Any,
    ) -> Self:
        """The columns with these `names`, or all. Ids are the first column, or the index."""
        if hasattr(source, "columns"):
            return cls._of_frame(source, f"The {what} table", names)
        table = read_table(source, [[key(name)] for name in (names or ())[:20]], **settings)
        first, *others = (c for c, name in enumerate(table.names) if name or table.filled(c))
        if names and table.names[first] in names:
            raise table.error(first, None, "the first column must hold ids, not a feature.")
        headings = [table.names[column] for column in others]
        columns = [others[at] for at in _find(table.place, headings, names)]
        numbers = Numbers([table.columns[at] for at in columns], table.separator, decimal)
        plain = table.separator == "," and decimal != ","
        values = np.array([_numbers(table, column, numbers, plain) for column in columns]).T
        ids = list(map(str, table.ids(first)))
        return cls(table.place, ids, names or headings, values)

    @classmethod
    def _of_frame(cls, frame: Any, place: str, names: Sequence[str] | None) -> Self:
        headings, values = list(map(str, frame.columns)), []
        for at in _find(place, headings, names):
            try:
                values.append(frame.iloc[:, at].to_numpy(np.float64, na_value=np.nan))
            except (TypeError, ValueError) as error:
                raise InputError(
                    f"{place}, column {headings[at]!r}: {error}. "
                    "Give numbers, with the ids as the index."
                ) from None
        ids = [as_text(each) for each in frame.index.tolist()]
        return cls(place, ids, names or headings, np.array(values).T)


def _find(place: str, headings: Sequence[str], names: Sequence[str] | None) -> list[int]:
    """Where each name stands, as typed or else in any case and spacing."""
    if not headings or (names is None and "" in headings):
        raise InputError(f"{place} needs a column of ids, and then columns with headings.")
    found = []
    for name in headings if names is None else names:
        places = matches(name, headings, spelling)
        if not places:
            raise InputError(f"{place} has no column {name!r}, which the model needs.")
        if len(places) > 1:
            raise InputError(f"{place} has two columns named {name!r}. Rename one.")
        found += places
    return found


def _numbers(table: Table, column: int, numbers: Numbers, plain: bool) -> Floats:
    if plain:  # as programs write them, which numpy reads many times faster
        with suppress(ValueError):
            return np.array([cell or "nan" for cell in table.columns[column]], np.float64)
    return np.array(convert(table, column, partial(_number, numbers)))


def _number(numbers: Numbers, cell: Cell) -> float:
    if (value := numbers.number(cell)) is None:
        value = _WORDS.get(str(cell).lower())
    if value is None:
        raise InputError(f"{shown(cell)} is not a number. Leave it empty if it is missing.")
    return value
