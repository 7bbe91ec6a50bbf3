"""The settings for reading a job file. Each may be text, as on the command line."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

from hybrid_sched.errors import InputError, choice


@dataclass(frozen=True)
class Settings:
    """`docs/planning.md` describes them."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    columns: Mapping[str, str | None] = field(default_factory=dict)
    decimal: str | None = None
    date_order: str | None = None
    unit: str | None = None
    start: Any = None
    due_as: str | None = None
    calendar: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, given: Mapping[str, Any], roles: Iterable[str]) -> Self:
        """`roles` are the columns that `columns` may name."""
        for name in given:
            choice("setting", name, NAMES)
        settings = cls(**{name: value for name, value in given.items() if value is not None})
        for group, keys in {"columns": roles, "calendar": CALENDAR}.items():
            if not isinstance(values := getattr(settings, group), Mapping):
                example = f"{group}.{next(iter(keys))}=..., or in Python a dict"
                raise InputError(f"{group} takes its settings by name: {example}.")
            for name in values:
                choice(f"setting under {group}", name, keys)
        if settings.due_as is not None:
            choice("due_as", settings.due_as, ("elapsed", "clock"))
        return settings


NAMES = [each.name for each in fields(Settings)]
CALENDAR = ("hours", "weekdays", "holidays")


def listed(value: Any) -> list[Any]:
    """A list, or text such as `a,b` or `[a, b]`. With a semicolon in it, commas do not split."""
    if not isinstance(value, str):
        return list(value) if isinstance(value, Iterable) else [value]
    text = re.sub(r"^\[(.*)\]$", r"\1", value.strip())
    items = (item.strip().strip("'\"") for item in text.split(";" if ";" in text else ","))
    return [item for item in items if item]
