"""A user's table of features or costs, with a row for each id: a file or a DataFrame."""

import math
from collections.abc import Collection, Sequence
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
from hybrid_sched.io.table import read_table
from hybrid_sched.selection.categories import MAX_LEVELS, MISSING, indicator, indicators, level_of

_WORDS = dict.fromkeys((*MISSING, "none"), math.nan)
_WORDS |= {"true": 1, "false": 0, "inf": math.inf, "+inf": math.inf, "-inf": -math.inf}

_HEADER_CLUES = 20
"""This many of a model's features are enough to find the header by."""


class Sheet:
    """A file's ids, headings and cells. Its columns are read as numbers or as text when asked."""

    def __init__(
        self, source: Any, names: Sequence[str], decimal: str | None = None, **settings: Any
    ) -> None:
        clues = {key(name.partition("=")[0]): key(name) for name in names[:_HEADER_CLUES]}
        self._table = table = read_table(source, [[*pair] for pair in clues.items()], **settings)
        first, *self._columns = (c for c, name in enumerate(table.names) if name or table.filled(c))
        if table.names[first] in names:
            raise table.error(first, None, "the first column must hold ids, not a feature.")
        self.place, self.ids = table.place, list(map(str, table.ids(first)))
        self.headings = [table.names[column] for column in self._columns]
        self._decimal = decimal
        self.use(range(len(self.headings)))

    def use(self, columns: Collection[int]) -> None:
        """Only those `columns` will be read, so only they may show the decimal mark."""
        cells = [self._table.columns[self._columns[at]] for at in columns]
        self._numbers = Numbers(cells, self._table.separator, self._decimal)

    def numbers(self, at: int) -> Floats:
        table, column = self._table, self._columns[at]
        if table.separator == "," and self._decimal != ",":
            with suppress(ValueError):  # as programs write them, which numpy reads much faster
                return np.array([cell or "nan" for cell in table.columns[column]], np.float64)
        return np.array(convert(table, column, partial(_number, self._numbers)))

    def texts(self, at: int) -> list[str]:
        return convert(self._table, self._columns[at], as_text)

    def is_declared_categorical(self, at: int) -> bool:
        return False


class Frame:
    """The same for a DataFrame, whose index has the ids."""

    def __init__(self, frame: Any, what: str) -> None:
        self._frame, self.place = frame, f"The {what} table"
        self.ids = [as_text(each) for each in frame.index.tolist()]
        self.headings = list(map(str, frame.columns))

    def use(self, columns: Collection[int]) -> None:
        """Its numbers have no decimal mark."""

    def numbers(self, at: int) -> Floats:
        try:
            values: Floats = self._frame.iloc[:, at].to_numpy(np.float64, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"{self.place}, column {self.headings[at]!r}: {error}. "
                "Give numbers, with the ids as the index."
            ) from None
        return values

    def texts(self, at: int) -> list[str]:
        column = self._frame.iloc[:, at]
        return ["" if gap else as_text(v) for v, gap in zip(column, column.isna(), strict=True)]

    def is_declared_categorical(self, at: int) -> bool:
        return str(self._frame.dtypes.iloc[at]) == "category"


def opened(source: Any, what: str, names: Sequence[str] = (), **settings: Any) -> Sheet | Frame:
    """Ids are the first column, or the index. `names` are of features that it should have."""
    return Frame(source, what) if hasattr(source, "columns") else Sheet(source, names, **settings)


@dataclass(frozen=True)
class Columns:
    place: str  # for messages
    ids: Sequence[str]
    names: Sequence[str]
    values: Floats  # [ids, names]; NaN where missing

    @classmethod
    def of_numbers(cls, table: Sheet | Frame, skip: Collection[int] = ()) -> Self:
        """All its columns but those to `skip`. Each must hold numbers."""
        return cls._of(table, {table.headings[at]: table.numbers(at) for at in _rest(table, skip)})

    @classmethod
    def of_features(
        cls, table: Sheet | Frame, categorical: Collection[str] = (), skip: Collection[int] = ()
    ) -> Self:
        """Likewise, but a column of words, or one named as `categorical`, gives indicators."""
        declared, found = [place_of(table, name) for name in categorical], dict[str, Floats]()
        for at in _rest(table, skip):
            own = _features_of(table, at, at in declared or table.is_declared_categorical(at))
            if twice := own.keys() & found.keys():
                raise InputError(f"{table.place} gives two features named {twice.pop()!r}.")
            found |= own
        return cls._of(table, found)

    @classmethod
    def for_model(cls, source: Any, names: Sequence[str], **settings: Any) -> Self:
        """The features with those `names`, from a file or DataFrame. Other columns are ignored."""
        table = opened(source, "features", names, **settings)
        places = {name: _column_and_level(table, name) for name in names}
        table.use([at for at, level in places.values() if level is None])
        wordy = {at for at, level in places.values() if level is not None}
        levels = {at: list(map(level_of, table.texts(at))) for at in wordy}
        found = {
            name: table.numbers(at) if level is None else indicator(levels[at], level)
            for name, (at, level) in places.items()
        }
        return cls._of(table, found)

    @classmethod
    def _of(cls, table: Sheet | Frame, found: dict[str, Floats]) -> Self:
        return cls(table.place, table.ids, list(found), np.array(list(found.values())).T)


def place_of(table: Sheet | Frame, name: str, reason: str = "") -> int:
    """Where that heading stands, as typed or else in any case and spacing."""
    places = matches(name, table.headings, spelling)
    if not places:
        raise InputError(f"{table.place} has no column {name!r}{reason}.")
    if len(places) > 1:
        raise InputError(f"{table.place} has two columns named {name!r}. Rename one.")
    return places[0]


def _rest(table: Sheet | Frame, skip: Collection[int]) -> list[int]:
    if len(table.headings) <= len(skip) or "" in table.headings:
        raise InputError(f"{table.place} needs a column of ids, and then columns with headings.")
    rest = [at for name in table.headings if (at := place_of(table, name)) not in skip]
    table.use(rest)
    return rest


def _column_and_level(table: Sheet | Frame, name: str) -> tuple[int, str | None]:
    """A feature is a column of that name, or else one level of a column, as in `solver=cplex`."""
    cuts = [at for at, letter in enumerate(name) if letter == "="]
    for cut in [len(name), *cuts]:
        if matches(name[:cut], table.headings, spelling):
            return place_of(table, name[:cut]), None if cut == len(name) else name[cut + 1 :]
    return place_of(table, name.partition("=")[0], ", which the model needs"), None


def _features_of(table: Sheet | Frame, at: int, declared: bool) -> dict[str, Floats]:
    name = table.headings[at]
    if declared:
        return indicators(name, list(map(level_of, table.texts(at))))
    try:
        return {name: table.numbers(at)}
    except InputError as error:
        levels = list(map(level_of, table.texts(at)))
        filled = [level for level in levels if level is not None]
        # Numbers with a slip or a unit among them must not pass for categories, nor must names.
        numeric = sum(level.lstrip("+-.,$€£<>~ ")[:1].isdigit() for level in filled)
        if 2 * numeric >= len(filled):
            raise InputError(f"{error} For categories, add data.categorical=[{name}].") from None
        if len(set(filled)) > max(len(filled) // 2, min(MAX_LEVELS, len(filled) - 1)):
            raise InputError(
                f"{table.place}, column {name!r}: nearly every row has a text of its own, which "
                "says nothing of new rows. Delete the column, or make it the ids."
            ) from None
        return indicators(name, levels)


def _number(numbers: Numbers, cell: Cell) -> float:
    if (value := numbers.number(cell)) is None:
        value = _WORDS.get(str(cell).lower())
    if value is None:
        raise InputError(f"{shown(cell)} is not a number. Leave it empty if it is missing.")
    return value
