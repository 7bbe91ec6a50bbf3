"""The one reader of tables: text, a workbook or a DataFrame, with the header found for the user."""

import os
import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

from hybrid_sched.errors import InputError, Question, unknown
from hybrid_sched.io.cells import (
    MAX_BYTES,
    Broken,
    Cell,
    Grid,
    as_cell,
    as_text,
    check_size,
)
from hybrid_sched.io.header_row import Wanted, count_wanted, header_row
from hybrid_sched.io.headings import matches

WORKBOOKS = ".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"
_TOTAL = re.compile(
    r"((grand |sub-? ?)?(totals?|sum|summe|somme|totale|totaal|average|avg|mean|Σ|∑)"
    r"( (time|hours|minutes|load|work|jobs|orders|result|general|général|(per|of|for) .+))?"
    r"|(gesamt|zwischen)?(summe|ergebnis)|gesamt|.+ (sub)?total)( \(.*\))? ?:?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Table:
    place: str  # the file and sheet, for messages
    names: Sequence[str]
    columns: Sequence[Sequence[Cell]]
    header_row: int
    rows: Sequence[int]  # as a spreadsheet numbers them
    encoding: str | None
    separator: str | None
    framed: bool  # whether it was a DataFrame

    def __len__(self) -> int:
        return len(self.rows)

    def __str__(self) -> str:
        form = f" ({self.encoding}, separated by {self.separator!r})" if self.encoding else ""
        return f"{self.place}{form}, rows {self.rows[0]:,} to {self.rows[-1]:,}"

    def where(self, column: int, index: int | None) -> str:
        """The cell at `index`, or the column's heading, as messages name it."""
        row = self.header_row if index is None else self.rows[index]
        name = repr(self.names[column]) if self.names[column] else column + 1
        return f"{self.place}, row {row}, column {name}"

    def error(self, column: int, index: int | None, message: str) -> InputError:
        return InputError(f"{self.where(column, index)}: {message}")

    def take(self, indices: Sequence[int]) -> "Table":
        """Only those rows. They keep their numbers."""
        columns = [[cells[index] for index in indices] for cells in self.columns]
        return replace(self, columns=columns, rows=[self.rows[index] for index in indices])

    def named(self, name: object, setting: str) -> int:
        """The column with that heading, as typed or else in any case and spacing."""
        found = matches(name, self.names)
        if not found:
            reason = unknown(f"column in {setting}", name, filter(None, self.names))
            raise InputError(f"{self.place}, row {self.header_row}: {reason}")
        if len(found) > 1:
            raise self.error(found[1], None, "two columns have this heading. Rename one.")
        return found[0]

    def filled(self, column: int) -> bool:
        return self.columns[column].count("") < len(self)

    def ids(self, column: int) -> list[Hashable]:
        """A column of distinct names, as typed."""
        seen: dict[Hashable, int] = {}
        for index, cell in enumerate(self.columns[column]):
            name = cell if type(cell) in (str, int) else as_text(cell)
            if isinstance(cell, Broken):
                raise self.error(column, index, f"it holds {cell}. {cell.remedy}")
            if name == "":
                advice = "Name it, or delete the row if it holds totals or notes."
                raise self.error(column, index, f"the id is empty. {advice}")
            if _TOTAL.fullmatch(str(name)):
                advice = "Delete it, or rename it if it is not one."
                raise self.error(column, index, f"{name!r} looks like a totals row. {advice}")
            if seen.setdefault(name, index) != index:
                first = self.rows[seen[name]]
                message = f"{name!r} is a duplicate of the id in row {first}. Make each id unique."
                raise self.error(column, index, message)
        return list(seen)


def read_table(
    source: Any,
    wanted: Wanted = (),
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
) -> Table:
    """The table in a file or DataFrame. Of several sheets, it takes the one that has `wanted`."""
    grids = read_grids(source, sheet, encoding, separator)
    return as_table(*fitting_grid(source, grids, wanted))


def fitting_grid(source: object, grids: Sequence[Grid], wanted: Wanted) -> tuple[Grid, int]:
    """The one sheet that has the most `wanted` columns, and the index of its header."""
    found = [(grid, header_row(grid, wanted)) for grid in grids if grid.rows]
    if not found:
        raise InputError(f"{source if isinstance(source, str | Path) else 'The table'} is empty.")
    counts = [count_wanted(grid.rows[row], wanted) for grid, row in found]
    fitting = [pair for pair, count in zip(found, counts, strict=True) if count == max(counts)]
    titles = [grid.title for grid, _ in fitting]
    if len(titles) > 1:
        sheets = " and ".join(map(repr, titles))
        raise Question(f"There are the sheets {sheets}. Choose with sheet=.", {"sheet": titles[0]})
    return fitting[0]


def read_grids(
    source: Any, sheet: object, encoding: str | None, separator: str | None, **options: Any
) -> list[Grid]:
    """The named sheet of a file, or all its visible ones. `options` are for `read_sheets`."""
    if hasattr(source, "columns"):
        return [_frame(source)]
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Expected a file name or a DataFrame, not a {type(source).__name__}.")
    path = Path(source).expanduser()
    if not path.is_file():
        raise InputError(f"There is no file at {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is past the limit of {MAX_BYTES // 10**6} MB.")
    if path.suffix.lower() == ".numbers":
        raise InputError(f"{path}: {path.suffix} files are not read. Save it as xlsx or CSV.")
    if path.suffix.lower() in WORKBOOKS:
        from hybrid_sched.io.workbooks import read_sheets

        return read_sheets(path, None if sheet is None else str(sheet), **options)
    if sheet is not None:
        raise InputError(f"sheet= is for workbooks, and {path} is not one.")
    from hybrid_sched.io.delimited import read_delimited

    return [read_delimited(path, encoding, separator)]


def _frame(frame: Any) -> Grid:
    """An index that is more than a count of the rows becomes the first column."""
    check_size("The DataFrame", *frame.shape)
    series = [frame.iloc[:, column] for column in range(frame.shape[1])]
    if frame.index.nlevels > 1:
        levels = frame.index.to_frame()
        series[:0] = [levels.iloc[:, level] for level in range(levels.shape[1])]
    elif frame.index.name is not None or frame.index.dtype.kind not in "iu":
        series.insert(0, frame.index.to_series())
    columns = []
    for values in series:
        missing = values.isna().tolist()
        if values.dtype.kind == "M" and values.dropna().dt.normalize().equals(values.dropna()):
            values = values.dt.date
        items = values.to_numpy() if values.dtype == "float32" else values.tolist()
        cells = ["" if gap else as_cell(item) for item, gap in zip(items, missing, strict=True)]
        columns.append(["" if values.name is None else str(values.name), *cells])
    return Grid.of("The DataFrame", zip(*columns, strict=True), framed=True)


def as_table(grid: Grid, header: int) -> Table:
    """The rows of a sheet under the one at the index `header`."""
    if header + 1 >= len(grid.rows):
        raise InputError(f"{grid.place} has no rows under its header.")
    headings, body, rows = grid.rows[header], grid.rows[header + 1 :], grid.numbers[header + 1 :]
    check_size(grid.place, len(body), len(headings))
    columns: list[Sequence[Cell]] = list(zip_longest(*body, fillvalue=""))
    columns += [[""] * len(body)] * (len(headings) - len(columns))
    names = [" ".join(as_text(cell).split()) for cell in headings]
    names += [""] * (len(columns) - len(names))
    form = grid.encoding, grid.separator, grid.framed
    table = Table(grid.place, names, columns, grid.numbers[header], rows, *form)
    for column in filter(table.filled, range(len(headings), len(columns))):
        index = next(index for index, cell in enumerate(columns[column]) if cell != "")
        raise table.error(
            column,
            index,
            f"this row has more cells than the header in row {table.header_row}. Put quotes round "
            f"any value that holds a {grid.separator!r}, or give the right separator=.",
        )
    return table
