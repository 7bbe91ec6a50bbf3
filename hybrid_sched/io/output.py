"""Tables as CSV or xlsx. A user's text stays text: no spreadsheet will run it as a formula."""

import csv
import io
import re
from collections.abc import Collection, Mapping, Sequence
from datetime import date, datetime, timedelta

from hybrid_sched.io.cells import Cell, as_text

Columns = Mapping[str, Sequence[Cell]]

_FORMULA = re.compile(r"(?![-+]?\d+([.,]\d+)?$)\s*[-+=@]")
_NUMBER_FORMATS = {datetime: "ddd yyyy-mm-dd hh:mm", date: "ddd yyyy-mm-dd", timedelta: "[h]:mm"}
_MARKED, _WIDEST = "#fde0c5", 50


def as_csv(columns: Columns) -> bytes:
    """UTF-8. Excel reads accents only after a byte-order mark, so any such file gets one."""
    text = io.StringIO()
    cells = [_csv_column([name, *values]) for name, values in columns.items()]
    csv.writer(text, lineterminator="\n").writerows(zip(*cells, strict=True))
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig")


def as_xlsx(title: str, columns: Columns, marked: Collection[int], notes: Sequence[str]) -> bytes:
    """A sheet with the `marked` rows shaded, and another with the notes."""
    from xlsxwriter import Workbook

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True, "remove_timezone": True}) as book:
        sheet, bold = book.add_worksheet(title), book.add_format({"bold": True, "bottom": 1})
        styles = {
            (kind, shaded): book.add_format(
                {"num_format": _NUMBER_FORMATS.get(kind, "General")}
                | ({"bg_color": _MARKED} if shaded else {})
            )
            for kind in (*_NUMBER_FORMATS, float)
            for shaded in (False, True)
        }
        for column, (name, cells) in enumerate(columns.items()):
            sheet.write_string(0, column, name, bold)
            for row, cell in enumerate(cells):
                style = styles.get((type(cell), row in marked), styles[float, row in marked])
                if isinstance(cell, int | float) and abs(cell) < 1e15:
                    sheet.write_number(row + 1, column, cell, style)
                elif type(cell) in _NUMBER_FORMATS:
                    sheet.write_datetime(row + 1, column, cell, style)
                elif cell == "":
                    sheet.write_blank(row + 1, column, None, style)
                else:
                    sheet.write_string(row + 1, column, _not_rich(as_text(cell)), style)
            longest = max(len(as_text(cell)) for cell in [name, *cells[:1000]])
            sheet.set_column(column, column, min(longest + 5, _WIDEST))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(cells), len(columns) - 1)
        sheet.repeat_rows(0)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        if notes:
            about, fixed = book.add_worksheet("Summary"), book.add_format({"font_name": "Consolas"})
            for row, line in enumerate(notes):
                about.write_string(row, 0, line, fixed)
    return content.getvalue()


def _csv_column(cells: Sequence[Cell]) -> list[str]:
    if any(isinstance(cell, datetime) and cell.second for cell in cells):
        cells = [str(cell) if isinstance(cell, datetime) else cell for cell in cells]
    return [
        f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else as_text(cell)
        for cell in cells
    ]


def _not_rich(text: str) -> str:
    """XlsxWriter would copy text between these tags into the file as markup."""
    return f"{text} " if text.startswith("<r>") and text.endswith("</r>") else text
