"""What the formulas and number formats of an xlsx file say about its values. openpyxl sees them."""

import re
import warnings
from collections.abc import Sequence
from contextlib import closing
from datetime import date, datetime, time, timedelta
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

from hybrid_sched.errors import InputError
from hybrid_sched.io.cells import HEAD_ROWS, MAX_CELLS, Broken, check_size
from hybrid_sched.io.units import SECONDS, SPELLINGS

_NO_RESULT = Broken(
    "a formula with no stored result", "Open the file in a spreadsheet program and save it again."
)
_LITERAL = re.compile(r'"([^"]*)"|\\(.)')


class Look(NamedTuple):
    """What a cell shows beyond its value.

    Attributes:
        placeholders: The values that mean that its formula has never been calculated.
        digits: How many a whole number is padded to, as in 007.
        unit: The unit of time that its format writes after the number.
        hours: Whether its format shows a time of day.
    """

    placeholders: tuple[Any, ...] = ()
    digits: int = 0
    unit: str | None = None
    hours: bool = False


Looks = dict[tuple[int, int], Look]
"""By row and column, from 0. Plain cells are left out."""


def read_looks(path: Path, names: Sequence[str], units: bool) -> dict[str, Looks]:
    """For each of those sheets. One that is too large is refused here, before calamine loads it."""
    from openpyxl import load_workbook

    with ZipFile(path) as archive:
        for part in archive.namelist():
            if part.startswith("xl/worksheets/"):  # counting rows is quicker than parsing them
                check_size(str(path), archive.read(part).count(b"</c></row>") - HEAD_ROWS, 1)
        calculation = ElementTree.fromstring(archive.read("xl/workbook.xml")).find("{*}calcPr")
    # Programs that write formulas leave no value, or a 0 and an order to calculate on opening.
    # openpyxl cannot be asked, since it reports that order where the file has none.
    stale = calculation is not None and calculation.get("fullCalcOnLoad") in ("1", "true")
    placeholders = (None, 0) if stale else (None,)
    with (
        warnings.catch_warnings(action="ignore"),
        path.open("rb") as file,
        closing(load_workbook(file, read_only=True, keep_links=False)) as book,
    ):
        return {name: _looks(path, book[name], placeholders, units) for name in names}


def amend(rows: list[list[Any]], looks: Looks) -> None:
    """Change calamine's values to what the cells show."""
    # Among times of day, only a cell's format tells midnight from a date with no time.
    timed = [datetime in set(map(type, column)) for column in zip(*rows, strict=True)]
    for (row, column), look in looks.items():
        rows += ([] for _ in range(row + 1 - len(rows)))  # calamine stops at the last value
        rows[row] += [None] * (column + 1 - len(rows[row]))
        value = rows[row][column]
        if value in look.placeholders:
            rows[row][column] = _NO_RESULT
        elif type(value) is date and look.hours and timed[column]:
            rows[row][column] = datetime.combine(value, time())
        elif type(value) in (int, float):
            rows[row][column] = _as_shown(value, look)


def _looks(path: Path, sheet: Any, placeholders: tuple[Any, ...], units: bool) -> Looks:
    sheet.reset_dimensions()  # some programs state them wrongly
    looks, plain, width = {}, Look(), 0
    for row, cells in enumerate(sheet.iter_rows(min_row=1, min_col=1)):
        for column, cell in enumerate(cells):
            if cell.value is None:
                continue
            width = max(width, column + 1)
            look = _look(cell.number_format or "", placeholders * (cell.data_type == "f"), units)
            if look != plain:
                looks[row, column] = look
            # calamine fills the whole rectangle in use, so one far cell could take all the memory.
            if row * width > 2 * MAX_CELLS:
                raise InputError(
                    f"{path} has a sheet that reaches to cell {cell.coordinate}, past the limit of "
                    f"{MAX_CELLS:,} cells. Delete the unused rows and columns."
                )
    return looks


@cache
def _look(number_format: str, placeholders: tuple[Any, ...], units: bool) -> Look:
    first = number_format.partition(";")[0]  # the others are for negative numbers and 0
    written = "".join(map("".join, _LITERAL.findall(first))).strip(" .").lower()
    return Look(
        placeholders,
        digits=len(first) if re.fullmatch("00+", first) else 0,
        unit=SPELLINGS.get(written) if units else None,
        hours="h" in first.lower(),
    )


def _as_shown(number: float, look: Look) -> Any:
    if look.unit == "days":  # as text, since the reader must know that it may mean working days
        return f"{number:.15g} days"
    if look.unit and abs(number) < timedelta.max.days:
        return timedelta(seconds=number * SECONDS[look.unit])
    return f"{number:.0f}".zfill(look.digits) if look.digits and not number % 1 else number
