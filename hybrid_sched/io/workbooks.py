"""The sheets of an xlsx file. calamine reads the values; openpyxl, what calamine cannot see."""

import re
import warnings
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import date, datetime, time
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from hybrid_sched.errors import InputError, unknown
from hybrid_sched.io.cells import HEAD_ROWS, MAX_CELLS, Broken, Grid, as_cell, check_size

MAX_UNPACKED_BYTES = 250_000_000

_NO_RESULT = Broken(
    "a formula with no stored result", "Open the file in a spreadsheet program and save it again."
)
_FORMULA_WITHOUT_VALUE = re.compile(rb"</f>(?:<v ?/>|<v>0?</v>)?</c>")
_LEADING_ZEROS = re.compile(rb'formatCode="00+"')
_EXTENT = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')


def read_sheets(path: Path, sheet: str | None) -> list[Grid]:
    """The named sheet, or every visible one."""
    try:
        placeholders, padded = _inspect(path), _pads_numbers(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            return [_grid(path, book, name, placeholders, padded) for name in _names(book, sheet)]
    except (BadZipFile, CalamineError, KeyError, zlib.error):
        raise InputError(
            f"{path} is damaged, has a password, or is not an xlsx workbook. "
            "Save it again as xlsx or CSV."
        ) from None


def _names(book: CalamineWorkbook, sheet: str | None) -> list[str]:
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if sheet is None:
        return [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    names = [each.name for each in sheets]
    if named := [name for name in names if name.strip().lower() == sheet.strip().lower()]:
        return named[:1]
    raise unknown("sheet", sheet, names)


def _inspect(path: Path) -> tuple[Any, ...]:
    """Refuse a workbook that is too large. Returns what its formulas hold if never calculated.

    Programs that write formulas leave no value, or a 0 and an order to calculate on opening.
    """
    with ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{path} unpacks past the limit of {MAX_UNPACKED_BYTES // 10**6} MB.")
        stale, doubtful = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml"), False
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                xml = archive.read(name)
                check_size(str(path), xml.count(b"</c></row>") - HEAD_ROWS, 1)
                _check_extent(path, xml)
                doubtful |= bool(_FORMULA_WITHOUT_VALUE.search(xml))
    return () if not doubtful else (None, 0) if stale else (None,)


def _pads_numbers(path: Path) -> bool:
    """Whether some format shows 7 as 007."""
    with ZipFile(path) as archive:
        styles = archive.read("xl/styles.xml") if "xl/styles.xml" in archive.namelist() else b""
    return bool(_LEADING_ZEROS.search(styles))


def _check_extent(path: Path, xml: bytes) -> None:
    """calamine fills the whole rectangle in use, so one far cell could take all the memory."""
    if extent := _EXTENT.search(xml, 0, 4096):
        letters, rows = extent[1].decode(), int(extent[2])
        columns = sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[::-1]))
        if rows * columns > 2 * MAX_CELLS:
            raise InputError(
                f"{path} has a sheet that reaches to cell {letters}{rows}, past the limit of "
                f"{MAX_CELLS:,} cells. Delete the unused rows and columns."
            )


def _grid(
    path: Path, book: CalamineWorkbook, name: str, placeholders: tuple[Any, ...], padded: bool
) -> Grid:
    sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    rows: list[list[Any]] = sheet.to_python(
        skip_empty_area=False, preserve_errors=True, empty_as_none=True
    )
    # Among times of day, only a cell's format tells midnight from a date with no time.
    kinds = [set(map(type, column)) for column in zip(*rows, strict=True)]
    timed = {column for column, found in enumerate(kinds) if {date, datetime} <= found}
    if placeholders or timed or padded:
        for row, cells in zip(rows, _as_written(path, name), strict=False):
            for column, (value, cell) in enumerate(zip(row, cells, strict=False)):
                if cell.data_type == "f" and value in placeholders:
                    row[column] = _NO_RESULT
                elif column in timed and type(value) is date and "h" in cell.number_format.lower():
                    row[column] = datetime.combine(value, time())
                elif padded and type(value) in (int, float):
                    row[column] = _with_zeros(value, cell.number_format or "")
    _unmerge(rows, sheet.merged_cell_ranges)
    plain = (
        [Broken(value.value) if type(value) is CellError else as_cell(value) for value in row]
        for row in rows
    )
    return Grid.of(f"{path}, sheet {name!r}", plain)


def _with_zeros(number: float, form: str) -> float | str:
    padded = re.fullmatch("00+", form) and not number % 1
    return f"{number:.0f}".zfill(len(form)) if padded else number


def _unmerge(rows: list[list[Any]], ranges: Sequence[tuple[tuple[int, int], ...]]) -> None:
    """A merged value holds for each cell that it covers, in the rows that have anything else.

    Text does not spread sideways, since that is a title or the heading of a group.
    """
    for (top, left), (bottom, right) in ranges:
        if top < len(rows) and left < len(rows[top]):
            value = rows[top][left]
            end = left + 1 if isinstance(value, str) else min(right + 1, len(rows[top]))
            for row in rows[top : bottom + 1]:
                if row.count(None) < len(row) - (row is rows[top]):
                    row[left:end] = [value] * (end - left)


def _as_written(path: Path, name: str) -> Iterator[Any]:
    from openpyxl import load_workbook

    with (
        warnings.catch_warnings(action="ignore"),
        path.open("rb") as file,
        closing(load_workbook(file, read_only=True)) as book,
    ):
        yield from book[name].iter_rows(min_row=1, min_col=1)
