"""Units of time, and their spellings in settings, cells and headings."""

import re
import unicodedata

from hybrid_sched.errors import unknown

SECONDS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86_400}

SPELLINGS = {
    spelling: unit
    for unit, spellings in {
        "seconds": "s sec secs second seconds sek sekunden secondes segundos",
        "minutes": "m min mins minute minutes minuten minutos minuti mm:ss m:ss min:sec",
        "hours": "h hr hrs hour hours std stunden heures horas h:mm hh:mm h:mm:ss hh:mm:ss",
        "days": "d day days tage jours",
    }.items()
    for spelling in spellings.split()
}

_BRACKETED = re.compile(r"(.+?)\s*[(\[](?:in )?([a-z:]+)\.?[)\]]", re.IGNORECASE)
_TRAILING = re.compile(r"(.+?)[\s_,/]+(?:in )?([a-z]{3,}|h)\.?", re.IGNORECASE)
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def spaced(heading: str) -> str:
    """`OrderQty` as `Order Qty`."""
    return _HUMP.sub(" ", heading)


def unit_named(name: object) -> str:
    if (unit := SPELLINGS.get(str(name).strip().lower())) is None:
        raise unknown("unit", name, SECONDS)
    return unit


def split_unit(heading: str) -> tuple[str, str | None]:
    """`Cutting (min)` or `cutting_min` as the name and the unit's spelling."""
    plain = unicodedata.normalize("NFKC", heading)  # East Asian keyboards type wide brackets
    match = len(plain) < 200 and (_BRACKETED.fullmatch(plain) or _TRAILING.fullmatch(plain))
    # "Machine H" is a name, and "Due day" holds dates.
    if match and match[2].lower() in SPELLINGS and not re.search(r"\s(H|[Dd]ay)$", heading):
        return match[1], match[2].lower()
    return heading, None
