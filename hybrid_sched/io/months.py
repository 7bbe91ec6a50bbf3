"""The names of months and weekdays in many languages, from the Unicode data that Babel carries."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from hybrid_sched.errors import InputError

LANGUAGES = (
    *("de", "fr", "es", "it", "pt", "nl", "da", "nb", "sv", "fi", "pl", "cs", "sk", "hu", "ro"),
    *("hr", "sl", "bg", "el", "ru", "uk", "tr", "id"),
)
"""Those that are tried after English. Each is a file to load, so not all of Babel's are."""

_SHORTEST = 3
"""The fewest letters to which people cut the name of a month."""

_WINDOWS_NAMES = {"mrz": 3}
"""What a German Excel writes, and Unicode does not list."""


@cache
def month_number(word: str) -> int | None:
    """From 1, for a month's name or the start of it in lower case; None if it is neither."""
    for languages in (("en",), LANGUAGES):
        names = _names("months", languages)
        found = {number for name, number in names if name == word} or {
            number for name, number in names if len(word) >= _SHORTEST and name.startswith(word)
        }
        if len(found) > 1:
            raise InputError(f"{word!r} could be one of several months. Write it as a number.")
        if found:
            return found.pop()
    return _WINDOWS_NAMES.get(word)


@cache
def is_weekday(word: str) -> bool:
    """Whether it is a weekday's name in lower case, or the start of one."""
    return len(word) > 1 and any(
        name.startswith(word) for group in (("en",), LANGUAGES) for name, _ in _names("days", group)
    )


@cache
def _names(what: str, languages: tuple[str, ...]) -> set[tuple[str, int]]:
    from babel import Locale

    tables = (table for each in languages for table in _tables(getattr(Locale(each), what)))
    return {
        (name.lower().rstrip("."), number) for table in tables for number, name in table.items()
    }


def _tables(names: Any) -> Iterator[Any]:
    """Within a date and alone, which differ in Slavic languages; in full and cut short."""
    for context in ("format", "stand-alone"):
        yield from (names[context][width] for width in ("wide", "abbreviated"))
