"""The sheets of a workbook. calamine reads the values; `xlsx` adds what calamine cannot see."""

import re
import zlib
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile, is_zipfile

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from hybrid_sched.errors import InputError, unknown
from hybrid_sched.io.cells import Broken, Cell, Grid, as_cell
from hybrid_sched.io.headings import key
from hybrid_sched.io.xlsx import Looks, amend, read_looks

MAX_UNPACKED_BYTES = 250_000_000

_MERGED_VALUE = re.compile(
    rb'rows-spanned="(?!1")'
    rb'|<table:table-cell(?=[^>]* office:(\w+-)?value=)[^>]*columns-spanned="(?!1")'
)
"""In ods: any cell that is merged downwards, or a number or date that is merged sideways."""


def read_sheets(
    path: Path, sheet: str | None, beside: Collection[str] = (), units: bool = False
) -> list[Grid]:
    """Every visible sheet; or the named one, and then the visible ones with a `key` in `beside`.

    With `units`, a number whose format shows a unit of time, as in 1.5 h, is that duration.
    """
    try:
        parts = _checked_parts(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = _names(book, sheet, beside)
            looks = read_looks(path, names, units) if "xl/workbook.xml" in parts else {}
            merges = "content.xml" not in parts
            return [_grid(path, book, name, looks.get(name, {}), merges) for name in names]
    except InputError:
        raise
    except BadZipFile, CalamineError, KeyError, ParseError, TypeError, ValueError, zlib.error:
        raise InputError(
            f"{path} is damaged, has a password, or is not a workbook. "
            "Save it again as xlsx or CSV."
        ) from None


def _names(book: CalamineWorkbook, sheet: str | None, beside: Collection[str]) -> list[str]:
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    if sheet is None:
        return visible
    names = [each.name for each in sheets]
    if named := [name for name in names if name.strip().lower() == sheet.strip().lower()]:
        return [named[0], *(name for name in visible if key(name) in beside and name != named[0])]
    raise unknown("sheet", sheet, names)


def _checked_parts(path: Path) -> list[str]:
    """The files within the workbook, which tell its format. An xls file has none."""
    if not is_zipfile(path):
        return []
    with ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{path} unpacks past the limit of {MAX_UNPACKED_BYTES // 10**6} MB.")
        parts = archive.namelist()
        # calamine sees no merges in an ods file, so a due date for several rows would be lost.
        if "content.xml" in parts and _MERGED_VALUE.search(archive.read("content.xml")):
            raise InputError(f"{path} has a value in merged cells. Save it as xlsx.")
    return parts


def _grid(path: Path, book: CalamineWorkbook, name: str, looks: Looks, merges: bool) -> Grid:
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
    rows: list[list[Any]] = sheet.to_python(
        skip_empty_area=False, preserve_errors=True, empty_as_none=True
    )
    amend(rows, looks)
    _unmerge(rows, sheet.merged_cell_ranges if merges else ())
    return Grid.of(f"{path}, sheet {name!r}", (list(map(_cell, row)) for row in rows), title=name)


def _cell(value: Any) -> Cell:
    """Only xls has whole numbers. As floats, ids are text whichever format they came in."""
    if type(value) is CellError:
        return Broken(value.value)
    return float(value) if type(value) is int else as_cell(value)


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
