"""`key=value` words whose values are taken as typed, for commands that read users' files."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from hybrid_sched.errors import InputError, choice

_GROUPS = ("columns", "calendar", "busy_until")


def literal_settings(words: Sequence[str], known: Collection[str]) -> dict[str, Any]:
    """`columns.due=Date` becomes `{"columns": {"due": "Date"}}`."""
    settings: dict[str, Any] = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not equals:
            raise InputError(f"Expected key=value, not {word!r}. Put quotes round any spaces.")
        group, dot, member = key.partition(".")
        nested = bool(dot) and group in _GROUPS
        name = choice("setting", group if nested else key, known)
        holder = settings.setdefault(name, {}) if nested else settings
        if not isinstance(holder, dict) or (member if nested else name) in holder:
            raise InputError(f"{key}= is given twice.")
        holder[member if nested else name] = value
    return settings


def as_number(text: str) -> float | str:
    """The text itself if it is no number, for the check that follows to explain."""
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text


def as_truth(name: str, text: str) -> bool:
    return choice(f"value of {name}", text.lower(), ("true", "false")) == "true"
