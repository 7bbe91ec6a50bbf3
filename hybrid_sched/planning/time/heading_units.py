"""What the heading of a column of times says about the numbers under it."""

import re
from collections.abc import Sequence
from datetime import timedelta
from functools import lru_cache

from hybrid_sched.io.cells import Cell
from hybrid_sched.io.column import Column
from hybrid_sched.io.numbers import shown
from hybrid_sched.io.units import SPELLINGS, spaced, split_unit

MINUTES_FIRST = ("mm:ss", "m:ss", "min:sec")

_ANYWHERE = ("seconds", "secs", "minutes", "mins", "hours", "hrs", "days", "minuten", "stunden")
"""Units that are part of no name, unlike those in `Second press` or `Day shift`."""

_TOO_LONG = {"week", "weeks", "wk", "wks", "kw", "cw", "wochen", "month", "months", "shifts"}

_UNIT = rf"(?P<unit>(?<![a-z])(?:{'|'.join(each for each in SPELLINGS if ':' not in each)}))"
_PIECE = r"(?:pcs?|pieces?|units?|parts?|items?|ea|each|st|stk|stück|pièces?|piezas?|ud)"
_PER = r"(?: ?/ ?|[ _]?(?<![a-z])(?:per|pro|je|por|par)[ _])"
_FORMS = [
    ("per_piece", rf"{_UNIT}{_PER}(?P<lot>10+)(?: ?{_PIECE})?\b"),
    ("per_piece", rf"{_PER}{_PIECE}\b|\beach\b|\b(?:stück|takt)zeit\b"),
    ("per_hour", rf"(?:\b{_PIECE})?{_PER}(?:h|hr|hour|std)\b|\b[up]ph\b"),
    ("per_minute", rf"(?:\b{_PIECE})?{_PER}(?:min|minute)\b|\b[up]pm\b"),
    ("per_other", rf"{_UNIT}{_PER}[\w ]+"),
    ("per_piece", r"\b(?:cycle|takt|piece|unit|unit[ _]run)[ _]?time\b|\bcycle\b"),
    ("unclear", rf"{_PER}(?:s|sec|second|day|shift|week)\b|\b(?:rate|speed)$"),
]
"""How a heading says that its numbers are not the time of the whole job. The first match holds."""

_BASES = [(basis, re.compile(pattern, re.IGNORECASE)) for basis, pattern in _FORMS]
_SHORT_CLOCK = re.compile(r"\d+:\d\d")
_WHOLE_MINUTES = re.compile(r"\d+:\d\d:00")


@lru_cache(maxsize=2**14)
def heading_basis(heading: str) -> str | None:
    """`per_piece` for `Run (min/pc)`, or `per_hour` for `Press UPH`.

    It is `per_other` for `Run (min/kg)`, and `unclear` for `Rate`.
    """
    return next((basis for basis, pattern in _BASES if pattern.search(heading)), None)


def heading_lot(heading: str) -> int:
    """The pieces that one time is for: 100 for `Run (min/100 pcs)`."""
    match = _BASES[0][1].search(heading)
    return int(match["lot"]) if match else 1


def heading_name(heading: str) -> str:
    """`Press 1` for `Press 1 cycle time (s)`."""
    return split_unit(_without_basis(heading))[0] or heading


def heading_unit(heading: str) -> str | None:
    """The spelling of its unit, as in `Cutting (min)`, `CutMinutes` or `Days until due`."""
    plain = _without_basis(heading)
    if spelling := split_unit(f"_{plain}")[1]:
        return spelling
    return next((word for word in _words(plain) if word in _ANYWHERE), None)


def checked_unit(column: Column) -> str | None:
    """Its `heading_unit`, unless the heading names one that has no fixed length."""
    spelling = heading_unit(column.heading)
    if not spelling and (unknown := _TOO_LONG.intersection(_words(column.heading))):
        advice = "Give the times in hours or as dates, and change the heading."
        raise column.error(None, f"times in {min(unknown)} are not read. {advice}")
    return spelling


def check_clocks(column: Column, spelling: str | None) -> None:
    """Refuse processing times such as 1:30 where the heading and the cells disagree."""
    if spelling is None or SPELLINGS[spelling] not in ("minutes", "seconds"):
        return
    cells = column.cells
    if spelling in MINUTES_FIRST:
        if _taken_for_hours(cells):
            raise column.error(
                None,
                "a spreadsheet seems to have taken these for hours and minutes. Type 0:01:30 for "
                "90 seconds, or end the heading in (h:mm:ss) if they are right.",
            )
        return
    for cell in dict.fromkeys(cells):
        if isinstance(cell, str) and _SHORT_CLOCK.fullmatch(cell):
            raise column.error(
                cells.index(cell),
                f"under this heading, {shown(cell)} could be hours or minutes. "
                "End the heading in (h:mm) or (mm:ss), or give a plain number.",
            )


@lru_cache(maxsize=2**14)
def _without_basis(heading: str) -> str:
    for _, pattern in _BASES[:-1]:
        heading = pattern.sub(lambda match: match.groupdict().get("unit") or "", heading)
    return " ".join(re.sub(r"[(\[]\s*[)\]]", "", heading).split())


def _words(heading: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", spaced(heading).lower())


def _taken_for_hours(cells: Sequence[Cell]) -> bool:
    """Excel stores a typed 1:30 as 1:30:00, so the column has hours and never any seconds."""
    spans = [cell for cell in cells if isinstance(cell, timedelta)]
    texts = [cell for cell in cells if isinstance(cell, str) and cell.count(":") == 2]
    whole = all(map(_WHOLE_MINUTES.fullmatch, texts)) and not any(s.seconds % 60 for s in spans)
    hours = [int(text.split(":")[0]) for text in texts] if whole else []
    return whole and any(hours + [span // timedelta(hours=1) for span in spans])
