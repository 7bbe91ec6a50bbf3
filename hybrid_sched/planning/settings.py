"""The settings for reading a plant's files. Each may be text, as on the command line."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from hybrid_sched.errors import InputError, choice

KINDS = ("shop", "flowshop", "assignment")
"""Columns of times that nothing names are machines in an assignment, and otherwise stages."""

ROLES = (
    *("job", "due", "release", "weight", "family", "quantity", "status", "done", "stage", "step"),
    *("time", "setup", "wait", "machine", "start", "stage1", "stage2"),
)
"""What `columns` may name."""

GROUPS = (
    *("columns", "calendar", "machines", "hours", "busy_until", "changeover", "stage_of"),
    *("status", "downtime", "times"),
)
"""The settings that take a name after a dot."""

NUMBERS = ("time_limit", "iterations", "seed", "restarts", "hidden", "samples", "time_weight")
SOLVING = (*NUMBERS, "method", "objective", "device", "model")
WRITING = ("out", "gantt", "colour", "overwrite")
"""With `SOLVING`, what a settings file may hold for the command line alone."""

_MEMBERS = {"columns": ROLES, "calendar": ("hours", "weekdays", "holidays")}
_CHOICES = {
    "due_as": ("elapsed", "clock"),
    "midnight": ("day", "exact"),
    "times": ("total", "per_piece", "per_hour", "per_minute"),
}


@dataclass(frozen=True)
class Settings:
    """`docs/tables.md` describes them."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    due_as: str | None = None
    midnight: str | None = None
    columns: Mapping[str, Any] = field(default_factory=dict)
    ignore: Any = ()
    stage_of: Mapping[str, Any] = field(default_factory=dict)
    status: Mapping[str, str] = field(default_factory=dict)
    stages: Any = None
    machines: Any = None
    unit: str | None = None
    times: str | Mapping[str, str] | None = None
    changeover: Any = None
    busy_until: Any = None
    start: Any = None
    timezone: Any = None
    calendar: Mapping[str, Any] = field(default_factory=dict)
    hours: Mapping[str, Any] = field(default_factory=dict)
    downtime: Mapping[str, Any] = field(default_factory=dict)
    previous: Any = None
    freeze: Any = None

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """From values by name. One that is None or empty has its default."""
        for name in given:
            choice("setting", name, NAMES)
        settings = cls(**{name: value for name, value in given.items() if not is_blank(value)})
        for group in (each.name for each in fields(cls) if each.default_factory is dict):
            if not isinstance(values := getattr(settings, group), Mapping):
                example = f"{group}.{_MEMBERS.get(group, ['NAME'])[0]}=..., or in Python a dict"
                raise InputError(f"{group} takes its settings by name: {example}.")
            for name in values if group in _MEMBERS else ():
                choice(f"setting under {group}", name, _MEMBERS[group])
        for name, valid in _CHOICES.items():
            value = getattr(settings, name)
            for each in value.values() if isinstance(value, Mapping) else filter(None, [value]):
                choice(name, each, valid)
        return settings


NAMES = [each.name for each in fields(Settings)]


def nested(dotted: Iterable[tuple[str, Any]], known: Collection[str]) -> dict[str, Any]:
    """`("columns.due", "Date")` becomes `{"columns": {"due": "Date"}}`."""
    settings: dict[str, Any] = {}
    for key, value in dotted:
        group, dot, member = key.partition(".")
        grouped = bool(dot) and group in GROUPS
        name = choice("setting", group if grouped else key, known)
        holder = settings.setdefault(name, {}) if grouped else settings
        if key == "ignore":  # a question's answer may add to what is there
            settings[key] = joined([*listed(settings.get(key, "")), *listed(value)])
        elif not isinstance(holder, dict) or holder.setdefault(member or name, value) != value:
            raise InputError(f"{key}= is given twice.")
    return settings


def overlaid(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Both sets of settings. Where they differ, those of `over` hold."""
    both = dict(under)
    for name, value in over.items():
        if isinstance(value, Mapping) and isinstance(both.get(name), Mapping):
            value = {**both[name], **value}
        if value is not None:
            both[name] = value
    return both


def with_file(given: Mapping[str, Any]) -> dict[str, Any]:
    """Those settings, over the ones in the YAML file that their `settings` names."""
    rest = {name: value for name, value in given.items() if name != "settings"}
    if given.get("settings") is None:
        return rest
    if not isinstance(given["settings"], str | os.PathLike):
        raise InputError("settings= takes a YAML file's name. Pass a dict as **settings.")
    import yaml

    path = Path(given["settings"]).expanduser()
    if not path.is_file():
        raise InputError(f"There is no settings file at {path}.")
    try:
        # This loader leaves values as typed. Others would take 6:00 for 360, and "no" as false.
        stored = yaml.load(path.read_bytes(), yaml.BaseLoader) or {}
        if not isinstance(stored, dict):
            raise InputError("it needs a line for each setting, as in 'unit: minutes'.")
        filled = [pair for pair in stored.items() if pair[1] != "" or "." in pair[0]]
        return overlaid(nested(filled, [*NAMES, *SOLVING, *WRITING]), rest)
    except (yaml.YAMLError, InputError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from None


def listed(value: Any) -> list[Any]:
    """A list, or text such as `a,b` or `[a, b]`. With a semicolon in it, commas do not split."""
    if not isinstance(value, str):
        return list(value) if isinstance(value, Iterable) else [value]
    text = re.sub(r"^\[(.*)\]$", r"\1", value.strip())
    items = (item.strip().strip("'\"") for item in text.split(";" if ";" in text else ","))
    return [item for item in items if item]


def joined(items: Iterable[object]) -> str:
    """The text from which `listed` gets those items."""
    texts = list(map(str, items))
    return ";".join(texts) + ";" if any("," in text for text in texts) else ",".join(texts)


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and value == "")
