"""One column of a table, which knows its place in the file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from hybrid_sched.errors import InputError, Question
from hybrid_sched.io.cells import Cell, as_text
from hybrid_sched.io.numbers import convert
from hybrid_sched.io.table import Table


@dataclass(frozen=True, eq=False)
class Column:
    table: Table
    index: int

    @property
    def heading(self) -> str:
        return self.table.names[self.index]

    @property
    def cells(self) -> Sequence[Cell]:
        return self.table.columns[self.index]

    @property
    def filled(self) -> bool:
        """Whether any cell is."""
        return self.table.filled(self.index)

    def convert[Value](self, parse: Callable[[Cell], Value]) -> list[Value]:
        """`parse` of each cell, with the cell's place added to any `InputError`."""
        return convert(self.table, self.index, parse)

    def texts(self) -> list[str]:
        return self.convert(as_text)

    def take(self, indices: Sequence[int]) -> "Column":
        """Only those cells."""
        return Column(self.holding(self.cells).table.take(indices), 0)

    def holding(self, cells: Sequence[Cell]) -> "Column":
        """In the same place, with other cells."""
        return Column(replace(self.table, names=[self.heading], columns=[cells]), 0)

    def error(self, index: int | None, message: str) -> InputError:
        """The error for the cell at `index`, or for the heading."""
        return self.table.error(self.index, index, message)

    def question(self, index: int | None, message: str, answer: Mapping[str, str]) -> Question:
        return Question(f"{self.table.where(self.index, index)}: {message}", answer)
