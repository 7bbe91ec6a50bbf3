"""Tables as CSV or xlsx. A user's text stays text: no spreadsheet will run it as a formula."""

import csv
import io
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cache
from types import SimpleNamespace
from typing import Any

from hybrid_sched.errors import InputError
from hybrid_sched.io.cells import Cell, as_text

Columns = Mapping[str, Sequence[Cell]]

SHEET_ROWS, SHEET_COLUMNS, CELL_CHARACTERS = 1_048_575, 16_384, 32_767
"""Excel's limits. The rows are those below the headings."""

_FORMULA = re.compile(r"(?![-+]?\d+([.,]\d+)?$)\s*[-+=@]")
_NUMBER_FORMATS = {datetime: "ddd yyyy-mm-dd hh:mm", date: "ddd yyyy-mm-dd", timedelta: "[h]:mm"}
_MARKED, _WIDEST = "#fde0c5", 50


@dataclass(frozen=True)
class Page:
    """One table of a workbook.

    Attributes:
        marked: The rows that are shaded.
        formats: Excel's number format for some columns, by heading.
        breaks: The rows that begin a new page in print.
    """

    title: str
    columns: Columns
    marked: Collection[int] = ()
    formats: Mapping[str, str] = field(default_factory=dict)
    breaks: Sequence[int] = ()


def as_csv(columns: Columns) -> bytes:
    """UTF-8. Excel reads accents only after a byte-order mark, so any such file gets one."""
    cells, lines = [_csv_column([name, *values]) for name, values in columns.items()], list[str]()
    # The writer quotes only the line breaks that it ends its own rows with, so it is given both.
    writer = csv.writer(SimpleNamespace(write=lines.append), lineterminator="\r\n")
    writer.writerows(zip(*cells, strict=True))
    text = "".join(line.removesuffix("\r\n") + "\n" for line in lines)
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def as_xlsx(pages: Sequence[Page], notes: Sequence[str] = ()) -> bytes:
    """A workbook of those tables, and a last sheet with the notes.

    Rows that do not fit on one sheet go on in the next.

    Raises:
        InputError: If a text is too long for a cell, or there are too many columns for a sheet.
    """
    from xlsxwriter import Workbook

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        for page in pages:
            _check_fits(page.columns)
            rows = len(next(iter(page.columns.values())))
            for number, first in enumerate(range(0, max(rows, 1), SHEET_ROWS), 1):
                sheet = book.add_worksheet(page.title if number == 1 else f"{page.title} {number}")
                _fill(book, sheet, page, range(first, min(first + SHEET_ROWS, rows)))
        if notes:
            about, fixed = book.add_worksheet("Summary"), book.add_format({"font_name": "Consolas"})
            pieces = (
                line[at : at + CELL_CHARACTERS - 1]
                for line in notes
                for at in range(0, len(line) or 1, CELL_CHARACTERS - 1)
            )
            for row, piece in enumerate(pieces):
                about.write_string(row, 0, _not_rich(piece), fixed)
    return content.getvalue()


def _check_fits(columns: Columns) -> None:
    if len(columns) > SHEET_COLUMNS:
        raise InputError(f"A sheet holds {SHEET_COLUMNS:,} columns at most. Save it as .csv.")
    for name, cells in columns.items():
        for cell in (name, *cells):
            if isinstance(cell, str) and len(_not_rich(cell)) > CELL_CHARACTERS:
                raise InputError(
                    f"Column {name[:40]!r} has a text of {len(cell):,} characters, which begins "
                    f"{cell[:20]!r}. A cell holds {CELL_CHARACTERS:,} at most. Save it as .csv."
                )


def _fill(book: Any, sheet: Any, page: Page, rows: range) -> None:
    """Write the headings and those rows."""

    @cache
    def style(number_format: str, shaded: bool) -> Any:
        shade = {"bg_color": _MARKED} if shaded else {}
        return book.add_format({"num_format": number_format} | shade)

    bold, columns = book.add_format({"bold": True, "bottom": 1}), page.columns
    for column, (name, cells) in enumerate(columns.items()):
        sheet.write_string(0, column, _not_rich(name), bold)
        for_numbers = page.formats.get(name, "General")
        for line, row in enumerate(rows, 1):
            cell = cells[row]
            look = style(_NUMBER_FORMATS.get(type(cell), for_numbers), row in page.marked)
            if isinstance(cell, int | float) and abs(cell) < 1e15:
                sheet.write_number(line, column, cell, look)
            elif type(cell) in _NUMBER_FORMATS and getattr(cell, "tzinfo", None) is None:
                sheet.write_datetime(line, column, cell, look)
            elif cell == "":
                sheet.write_blank(line, column, None, look)
            else:  # also a moment with a UTC offset, which Excel cannot hold
                sheet.write_string(line, column, _not_rich(as_text(cell)), look)
        longest = max(len(as_text(cell)) for cell in [name, *cells[:1000]])
        sheet.set_column(column, column, min(longest + 5, _WIDEST))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(rows), len(columns) - 1)
    sheet.repeat_rows(0)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.set_h_pagebreaks([row - rows.start + 1 for row in page.breaks if row in rows[1:]])


def _csv_column(cells: Sequence[Cell]) -> list[str]:
    if any(isinstance(cell, datetime) and cell.second for cell in cells):
        cells = [str(cell) if isinstance(cell, datetime) else cell for cell in cells]
    return [inert(cell) if isinstance(cell, str) else as_text(cell) for cell in cells]


def inert(text: str) -> str:
    """For a CSV cell: with an apostrophe in front, if a spreadsheet would take it for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def _not_rich(text: str) -> str:
    """XlsxWriter would copy text between these tags into the file as markup."""
    return f"{text} " if text.startswith("<r>") and text.endswith("</r>") else text
