"""Numbers and durations as people type them. One that can be read two ways is never guessed."""

import re
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import cached_property

from hybrid_sched.errors import InputError, Question, located
from hybrid_sched.io.cells import Broken, Cell, as_text
from hybrid_sched.io.table import Table
from hybrid_sched.io.units import SECONDS, SPELLINGS

_GAPS = " \u00a0\u2009\u202f'\u2019"
_GROUPING = {".": "," + _GAPS, ",": "." + _GAPS}
_FORMS = {
    mark: re.compile(
        rf"[-+−]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{gaps}]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][-+]?\d+)?"
    )
    for mark, gaps in _GROUPING.items()
}
_PLAIN = {
    mark: str.maketrans(f"{mark}−", ".-", gaps) for mark, gaps in _GROUPING.items()
}  # to what `float` reads
_TWO_WAYS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_CLOCK = re.compile(r"(-?)(?:(\d+) days?,? )?(\d+)[:h]([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?(?: ?h)?")
_PART = re.compile(r"([-+]?[\d.,]{1,20}) ?([a-z]+)\.?\s*")


def convert[Value](table: Table, column: int, parse: Callable[[Cell], Value]) -> list[Value]:
    """`parse` of each cell, with the cell's place added to any `InputError`."""
    cells = table.columns[column]
    known: dict[Cell, Value] = {}
    for cell in dict.fromkeys(cells):
        try:
            if isinstance(cell, Broken):
                raise InputError(f"it holds {cell}. {cell.remedy}")
            known[cell] = parse(cell)
        except InputError as error:
            raise located(table.where(column, cells.index(cell)), error) from None
    return [known[cell] for cell in cells]


def shown(cell: Cell) -> str:
    return repr(as_text(cell)[:60])


class Numbers:
    """Reads the numbers of some columns. What 1,250 means follows from the others, or `decimal`."""

    def __init__(
        self, columns: Sequence[Sequence[Cell]], separator: str | None, decimal: str | None
    ) -> None:
        if decimal not in (None, *_FORMS):
            raise InputError(f"decimal must be . or , and not {decimal!r}.")
        self._columns, self._separator = columns, separator
        self._marks = [decimal] if decimal else list(_FORMS)

    def number(self, cell: Cell) -> float | None:
        """None if the cell holds something else."""
        if not isinstance(cell, str):
            return float(cell) if isinstance(cell, int | float) else None
        if cell.isdecimal():
            return float(cell)
        marks = [self._decide(cell)] if _TWO_WAYS.fullmatch(cell) else self._marks
        for mark in marks:
            if _FORMS[mark].fullmatch(cell):
                return float(cell.translate(_PLAIN[mark]))
        return None

    def seconds(self, cell: Cell, short_clock: bool = False) -> float | None:
        """A duration such as 1:30 or 1 h 30 min. With `short_clock`, 1:30 is 90 seconds."""
        if not isinstance(cell, str):
            return cell.total_seconds() if isinstance(cell, timedelta) else None
        text = " ".join(cell.lower().split()).removeprefix("pt")  # ods has 26 hours as PT26H00M00S
        if clock := _CLOCK.fullmatch(text):
            days, hours, minutes, seconds = (float(part or 0) for part in clock.groups()[1:])
            total = ((24 * days + hours) * 60 + minutes) * 60 + seconds
            return (-total if clock[1] else total) / (60 if short_clock and not clock[5] else 1)
        if not text or _PART.sub("", text):
            return None
        total = 0
        for digits, unit in _PART.findall(text):
            if unit not in SPELLINGS or (number := self.number(digits)) is None:
                return None
            total += number * SECONDS[SPELLINGS[unit]]
        return total

    def _decide(self, text: str) -> str:
        marks = self._marks if len(self._marks) == 1 else self._marks_in_use
        if len(marks) == 1:
            return marks[0]
        if not marks and self._separator == "," and "." in text:
            return "."
        small, large = text.replace(",", ".").rstrip("0").rstrip("."), re.sub("[.,]", "", text)
        raise Question(
            f"{text!r} could be {small} or {large}. "
            "Say which mark starts the decimals: decimal=. or decimal=,",
            {"decimal": "," if self._separator == ";" else "."},
        )

    @cached_property
    def _marks_in_use(self) -> list[str]:
        """The decimal marks of the numbers that can be read only one way."""
        cells = {cell for column in self._columns for cell in column}
        texts = [re.sub(r" ?[a-z]+$", "", cell) for cell in cells if isinstance(cell, str)]
        return [
            mark
            for mark, other in (".,", ",.")
            if any(_FORMS[mark].fullmatch(t) and not _FORMS[other].fullmatch(t) for t in texts)
        ]
