"""What the heading of a column of times says about the numbers under it."""

import re
from collections.abc import Sequence
from datetime import timedelta

from hybrid_sched.io.cells import Cell
from hybrid_sched.io.numbers import shown
from hybrid_sched.io.table import Table
from hybrid_sched.io.units import SPELLINGS, spaced, split_unit

MINUTES_FIRST = ("mm:ss", "m:ss", "min:sec")

_ANYWHERE = ("seconds", "secs", "minutes", "mins", "hours", "hrs", "days", "minuten", "stunden")
"""Units that are part of no name, unlike those in `Second press` or `Day shift`."""

_TOO_LONG = {"weeks", "wks", "months", "shifts", "wochen"}
_PIECE = r"(pcs?|pieces?|units?|parts?|items?|ea|stk|stück)"
_RATE = re.compile(rf"(/|\bper) ?{_PIECE}\b|\b{_PIECE} ?(/|per )(h|hr|hour|min|minute)\b")
_SHORT_CLOCK = re.compile(r"\d+:\d\d")
_WHOLE_MINUTES = re.compile(r"\d+:\d\d:00")


def heading_unit(table: Table, column: int) -> str | None:
    """The spelling of its unit, as in `Cutting (min)`, `CutMinutes` or `Days until due`."""
    heading = spaced(table.names[column]).lower().replace("_", " ")
    words = re.findall(r"[^\W\d]+", heading)
    if _RATE.search(heading):
        advice = "Give the time of the whole job, under a heading such as 'Cutting (min)'."
        raise table.error(column, None, f"these seem to be rates or times per piece. {advice}")
    if spelling := split_unit(table.names[column])[1]:
        return spelling
    if unknown := _TOO_LONG.intersection(words):
        advice = "Give the times in hours or as dates, and change the heading."
        raise table.error(column, None, f"times in {min(unknown)} are not read. {advice}")
    return next((word for word in words if word in _ANYWHERE), None)


def check_clocks(table: Table, column: int, spelling: str | None) -> None:
    """Refuse processing times such as 1:30 where the heading and the cells disagree."""
    if spelling is None or SPELLINGS[spelling] not in ("minutes", "seconds"):
        return
    cells = table.columns[column]
    if spelling in MINUTES_FIRST:
        if _taken_for_hours(cells):
            raise table.error(
                column,
                None,
                "a spreadsheet seems to have taken these for hours and minutes. Type 0:01:30 for "
                "90 seconds, or end the heading in (h:mm:ss) if they are right.",
            )
        return
    for cell in dict.fromkeys(cells):
        if isinstance(cell, str) and _SHORT_CLOCK.fullmatch(cell):
            raise table.error(
                column,
                cells.index(cell),
                f"under this heading, {shown(cell)} could be hours or minutes. "
                "End the heading in (h:mm) or (mm:ss), or give a plain number.",
            )


def _taken_for_hours(cells: Sequence[Cell]) -> bool:
    """Excel stores a typed 1:30 as 1:30:00, so the column has hours and never any seconds."""
    spans = [cell for cell in cells if isinstance(cell, timedelta)]
    texts = [cell for cell in cells if isinstance(cell, str) and cell.count(":") == 2]
    whole = all(map(_WHOLE_MINUTES.fullmatch, texts)) and not any(s.seconds % 60 for s in spans)
    hours = [int(text.split(":")[0]) for text in texts] if whole else []
    return whole and any(hours + [span // timedelta(hours=1) for span in spans])
