"""Working hours as people write them, such as `mon-fri 06:00-22:00; sat 06:00-12:00`."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from hybrid_sched.errors import InputError, unknown
from hybrid_sched.io.dates import time_of_day
from hybrid_sched.planning.settings import listed
from hybrid_sched.planning.time.calendar import ALL_DAY, WEEKDAYS, Shifts, Week
from hybrid_sched.planning.time.zones import DAY

CLOSED = ("", "-", "closed", "off")

_DASH = re.compile(r"\s*(?:[-–]|\bto\b)\s*")
_DAY = r"(?:mo|tu|we|th|fr|sa|su)[a-z]*"
_DAYS = rf"{_DAY}(?:{_DASH.pattern}{_DAY})?"
_DAYS_FIRST, _DAYS_LAST = re.compile(rf"({_DAYS})?[:\s]*(.*)"), re.compile(rf"(\d.*?) ({_DAYS})")


def working_week(hours: Any, weekdays: Any, usual: Week = (ALL_DAY,) * 7) -> Week:
    """The shifts on each weekday.

    Hours that name no days hold on the `weekdays`. What is not given is as in the `usual` week.
    """
    days = {day for day in range(7) if usual[day]} if weekdays is None else _days(listed(weekdays))
    week = [(usual[day] or max(usual)) * (day in days) for day in range(7)]
    if hours is not None:
        week = [()] * 7
        groups: dict[tuple[str, ...], list[str]] = {}
        for named, spans in _groups("mon-sun 00:00-24:00" if str(hours) == "24/7" else hours):
            groups.setdefault(tuple(named), []).extend(spans)
        for named_days, spans in groups.items():
            for day in _days(named_days) if named_days else days:
                week[day] = _shifts(spans)
    if not any(week):
        raise InputError("there is no working time. Give it as in mon-fri 06:00-22:00.")
    return tuple(week)


def _groups(hours: Any) -> list[tuple[list[str], list[str]]]:
    """Each run of days, with the spans that follow it."""
    if isinstance(hours, Mapping):
        hours = [f"{days} {','.join(listed(spans)) or 'closed'}" for days, spans in hours.items()]
    groups: list[tuple[list[str], list[str]]] = [([], [])]
    for piece in re.split(r"[;,\n]", ",".join(map(str, listed(hours))).lower()):
        if last := _DAYS_LAST.fullmatch(piece := piece.strip()):
            piece = f"{last[2]} {last[1]}"
        days, span = _DAYS_FIRST.findall(piece)[0]
        if days and groups[-1][1]:
            groups.append(([], []))
        groups[-1][0].extend([days] * bool(days))
        groups[-1][1].extend([span] * bool(span))
    if groups[-1][0] and not groups[-1][1]:
        raise InputError(f"give the hours after the days, as in {groups[-1][0][0]} 06:00-22:00.")
    return groups


def _shifts(spans: Sequence[str]) -> Shifts:
    """A day's spans, in order. If one passes midnight, the day begins with the first given."""
    pairs = []
    for span in (span for span in spans if span not in CLOSED):
        ends = [time_of_day(f"{t}:00" if t.isdecimal() else t) for t in _DASH.split(span)]
        seconds = [int(end.total_seconds()) for end in ends if end is not None]
        if not len(ends) == len(seconds) == 2:
            raise InputError(f"hours are spans such as 06:00-22:00, not {span!r}.")
        pairs.append((seconds[0], seconds[0] + ((seconds[1] - seconds[0]) % DAY or DAY)))
    _check_afternoon(", ".join(spans))
    if any(end > DAY for _, end in pairs):
        pairs = [(a, b) if a >= pairs[0][0] else (a + DAY, b + DAY) for a, b in pairs]
    pairs.sort()
    edges = [edge for pair in pairs for edge in pair]
    if edges and (edges != sorted(edges) or edges[-1] - edges[0] > DAY):
        raise InputError("no two spans of a day's hours may overlap.")
    return tuple(pairs)


def _check_afternoon(text: str) -> None:
    """9-5 most likely ends in the afternoon, and 09:00-05:00 the next morning."""
    written = re.findall(r"(?<![:\d])\d+", text)
    hours = list(map(int, written))
    if re.search(r"[ap]", text) or any(hour[0] == "0" or int(hour) > 12 for hour in written):
        return
    if hours != sorted(hours) or len(set(hours)) == 1:
        raise InputError(
            f"{text!r} could mean the afternoon or the night. "
            "Use the 24-hour clock, as in 09:00-17:00."
        )


def _days(spans: Sequence[Any]) -> set[int]:
    chosen: set[int] = set()
    for span in spans:
        days = [_weekday(name) for name in _DASH.split(str(span), maxsplit=1)]
        chosen.update((days[0] + step) % 7 for step in range((days[-1] - days[0]) % 7 + 1))
    return chosen


def _weekday(name: str) -> int:
    for number, day in enumerate(WEEKDAYS):
        if len(name) > 1 and day.startswith(name.lower()):
            return number
    raise unknown("weekday", name, (day[:3] for day in WEEKDAYS))
