"""Command-line words that need no Hydra, such as settings that are taken as typed."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from importlib import import_module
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


def import_modules(names: object) -> None:
    """Import the user's own modules, which register their models."""
    for name in names if isinstance(names, list) else [names]:
        try:
            import_module(str(name))
        except ImportError as error:
            raise InputError(f"Cannot import {name}: {error}. Is its package installed?") from None
