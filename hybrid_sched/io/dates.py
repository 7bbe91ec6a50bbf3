"""Dates as people type them. Whether 03/04/2027 is in March or April is never guessed."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from hybrid_sched.errors import InputError, Question, choice
from hybrid_sched.io.cells import Cell
from hybrid_sched.io.months import is_weekday, month_number

ORDERS = ("dmy", "mdy", "ymd")

_TIME = re.compile(r"(\d\d?)(?::(\d\d)(?::(\d\d)(?:\.\d+)?)?|(?= ?[ap])) ?(?:([ap])\.?m\.?)?")
_DAY_AND_TIME = re.compile(rf"(.+?)(?:(?:,? (?:(?:at|um|à|a las) )?|(?<=\d)t)({_TIME.pattern}))?")
_DIGITS = re.compile(r"(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})\.?")
_WEEK = re.compile(r"(\d{4})-?[Ww](\d\d)")
_NAME, _DAY = r"([^\W\d_]+)", r"(\d\d?)(?:st|nd|rd|th|er)?"
_GAP, _YEAR = r"[-., /]+(?:(?:de|del|of) )?", r"(\d\d|\d{4})\.?"
_NAMED_MONTH = {
    "dmy": re.compile(_GAP.join([_DAY, _NAME, _YEAR])),
    "mdy": re.compile(_GAP.join([_NAME, _DAY, _YEAR])),
}
_FIRST_WORD = re.compile(rf"{_NAME}\.?,? (.+)")


class Dates:
    """Reads dates. The order of day and month is `order`, or the only one that fits `others`.

    If they should lie `near` some day, that shows when 27-03-04 may begin with the year.
    """

    def __init__(
        self, order: str | None, others: Iterable[Cell] = (), near: date | None = None
    ) -> None:
        self._orders = (
            [choice("date_order", str(order).lower(), ORDERS)] if order else ["dmy", "mdy"]
        )
        self._year = near.year if near and not order else None
        for cell in () if order else set(others):
            if isinstance(cell, str) and not cell[:4].isdecimal():
                possible = _days(_split(cell)[0], self._orders)
                self._orders = list(possible) or self._orders

    def read(self, cell: Cell, early: bool = False) -> date | None:
        """A `datetime` if the cell has a time of day; None if it holds no date.

        A week, such as 2027-W10, stands for its last day, or with `early` for its first.
        """
        if not isinstance(cell, str):
            return cell if isinstance(cell, date) else None
        if week := _WEEK.fullmatch(cell):
            with suppress(ValueError):
                return date.fromisocalendar(int(week[1]), int(week[2]), 1 if early else 7)
        if cell[4:5] == "-":
            with suppress(ValueError):
                return (datetime if len(cell) > 10 else date).fromisoformat(cell)
        text, clock = _split(cell)
        days = sorted(set(_days(text, self._orders).values()))
        if len(days) > 1:
            raise Question(
                f"{cell!r} could be {days[0]:%d %B} or {days[1]:%d %B}. "
                "Say which comes first, day or month: date_order=dmy or date_order=mdy.",
                {"date_order": "dmy"},
            )
        if days and self._may_begin_with_year(text, days[0]):
            raise Question(
                f"{cell!r} could be in {days[0].year} or in {self._year}. "
                "Say which comes first: date_order=dmy or date_order=ymd.",
                {"date_order": "ymd"},
            )
        if not days and _DIGITS.fullmatch(text):
            orders = " or ".join(self._orders)
            raise InputError(f"{cell!r} is no date in the order {orders}. See date_order=.")
        if not days or clock is None:
            return days[0] if days else None
        since = time_of_day(clock)
        return None if since is None else datetime.combine(days[0], time()) + since

    def _may_begin_with_year(self, text: str, day: date) -> bool:
        if self._year is None or abs(day.year - self._year) <= 1:
            return False
        other = _days(text, ["ymd"]).get("ymd") if _DIGITS.fullmatch(text) else None
        return other is not None and other.year == self._year


def time_of_day(text: str) -> timedelta | None:
    """Since midnight, for 14:30, 2:30 PM or 24:00."""
    if not (match := _TIME.fullmatch(text.strip().lower())):
        return None
    hours, minutes, seconds = (int(part or 0) for part in match.groups()[:3])
    if match[4] and 1 <= hours <= 12:
        hours = hours % 12 + 12 * (match[4] == "p")
    since = timedelta(hours=hours, minutes=minutes, seconds=seconds)
    return since if max(minutes, seconds) < 60 and since <= timedelta(days=1) else None


def _split(cell: str) -> tuple[str, str | None]:
    """The day, without the name of its weekday, and the time of day."""
    match = _DAY_AND_TIME.fullmatch(" ".join(cell[:60].lower().split()))
    if not match:
        return "", None
    first = _FIRST_WORD.fullmatch(match[1])
    # "mar" is a Tuesday in Spain, and March in "Mar 4 2027".
    weekday = first and not _NAMED_MONTH["mdy"].fullmatch(match[1]) and is_weekday(first[1])
    return first[2] if first and weekday else match[1], match[2]


def _parts(text: str, choice_of_order: bool) -> tuple[Sequence[str], str | None]:
    """A day's three numbers as they stand, and their order if the spelling fixes it."""
    if digits := _DIGITS.fullmatch(text):
        parts, dotted = (digits[1], digits[3], digits[4]), digits[2] == "." and choice_of_order
        return parts, "ymd" if len(parts[0]) == 4 else "dmy" if dotted else None
    for order, form in _NAMED_MONTH.items():
        if words := form.fullmatch(text):
            numbers = [w if w.isdecimal() else str(month_number(w) or "") for w in words.groups()]
            return numbers, order
    return (), None


def _days(text: str, orders: list[str]) -> dict[str, date]:
    """The day that `text` names under each order in which it names one."""
    parts, fixed = _parts(text, len(orders) > 1)
    days = {}
    for order in orders if parts else ():
        with suppress(ValueError):
            year, month, day = (parts[(fixed or order).index(letter)] for letter in "ymd")
            if len(year) in (2, 4):
                days[order] = date(int(year) + 2000 * (len(year) == 2), int(month), int(day))
    return days
