"""Command-line words that need no Hydra, such as settings that are taken as typed."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any

from hybrid_sched.errors import InputError, choice
from hybrid_sched.planning.settings import nested


def literal_settings(words: Sequence[str], known: Collection[str]) -> dict[str, Any]:
    """`columns.due=Date` becomes `{"columns": {"due": "Date"}}`."""
    for word in words:
        if "=" not in word:
            raise InputError(f"Expected key=value, not {word!r}. Put quotes round any spaces.")
    return nested((word.partition("=")[::2] for word in words), known)


def as_number(text: str) -> float | str:
    """The text itself if it is no number, for the check that follows to explain."""
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text


def as_truth(name: str, text: str) -> bool:
    return choice(f"value of {name}", str(text).lower(), ("true", "false")) == "true"


def import_modules(names: object) -> None:
    """Import the user's own modules, which register their models."""
    for name in names if isinstance(names, list) else [names]:
        try:
            import_module(str(name))
        except ImportError as error:
            raise InputError(f"Cannot import {name}: {error}. Is its package installed?") from None
