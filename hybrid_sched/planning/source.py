"""What a problem remembers of its file, so that its schedule can be given in the same terms."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from hybrid_sched.io.cells import Cell
from hybrid_sched.io.headings import key
from hybrid_sched.io.table import Table
from hybrid_sched.planning.clock import Clock

JOB_HEADINGS = [
    f"{noun}{suffix}"
    for noun in ("job", "order", "workorder", "productionorder", "wo", "task", "auftrag")
    for suffix in ("", "id", "no", "nr", "number", "name", "code", "ref", "s")
] + ["id", "name", "ref", "reference", "item", "part", "no", "nr", "#"]
"""The `key`s under which a job's id may stand, the likeliest first."""


@dataclass(frozen=True)
class Source:
    path: Path | None = None
    notes: Sequence[str] = ()  # what was read, for the summary
    clock: Clock = field(default_factory=Clock)
    extras: Mapping[str, Sequence[Cell]] = field(default_factory=dict)
    stages: Sequence[str] = ()  # a flow shop's, if the user named them
    machines: Sequence[str] = ()  # those of its second stage, likewise
    due: Sequence[date] | None = None


def path_of(source: Any) -> Path | None:
    return Path(source).expanduser().resolve() if isinstance(source, str | os.PathLike) else None


def job_keys(columns: Mapping[str, str | None]) -> list[str]:
    return [key(columns["job"])] if columns.get("job") else JOB_HEADINGS


def job_column(
    table: Table, columns: Mapping[str, str | None], taken: Collection[int]
) -> int | None:
    """The column that the user names, or the one with the likeliest heading."""
    if "job" in columns:
        return table.named(columns["job"], "columns.job=") if columns["job"] else None
    found = [column for column in table.matching(JOB_HEADINGS) if column not in taken]
    return min(found, key=lambda column: JOB_HEADINGS.index(key(table.names[column])), default=None)


def extras(table: Table, used: Collection[int | None]) -> dict[str, Sequence[Cell]]:
    """The other columns that have a heading."""
    carried: dict[str, Sequence[Cell]] = {}
    for column, name in enumerate(table.names):
        if name and column not in used:
            carried[f"{name} ({column + 1})" if name in carried else name] = table.columns[column]
    return carried


def names(items: Collection[Any], most: int = 12) -> str:
    """For a summary: the first few, quoted."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(repr, list(items)[:most])) + more
