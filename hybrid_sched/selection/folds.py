"""Folds for cross-validation, in which the rows of a group stay together."""

from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from hybrid_sched.errors import InputError, seed_number, whole_number
from hybrid_sched.selection.categories import level_of
from hybrid_sched.selection.columns import Frame, Sheet, opened
from hybrid_sched.selection.families import families

AUTO, NO_GROUPS = "auto", ("none", "null", "false")

FEWEST_GROUPS = 4
"""A quarter of them validate."""


def is_keyword(groups: Any) -> bool:
    """Whether that setting says to find the groups, or to have none."""
    return isinstance(groups, str | bool | None) and str(groups).lower() in (AUTO, *NO_GROUPS)


def is_table(source: Any) -> bool:
    """Whether a setting that may also name a column gives a table of its own."""
    return hasattr(source, "columns") or Path(str(source)).expanduser().is_file()


def groups_of(groups: Any, features: Tensor, ids: list[str], **reading: Any) -> Tensor:
    """Each row's group, by a keyword or from a table of ids and groups."""
    if not is_keyword(groups):
        table = opened(groups, "groups", **reading)
        if len(table.headings) != 1:
            raise InputError(f"{table.place} needs two columns: the ids, and their groups.")
        return named_groups(table, 0, ids)
    found = families(features.numpy()).tolist() if str(groups).lower() == AUTO else ids
    return _numbered(found)


def named_groups(table: Sheet | Frame, column: int, ids: list[str]) -> Tensor:
    """From that column, for those `ids`. A row whose cell is empty is a group of its own."""
    named = dict(zip(table.ids, map(level_of, table.texts(column)), strict=True))
    if missing := [name for name in ids if name not in named]:
        raise InputError(f"{table.place} gives no group for {missing[0]!r}.")
    return _numbered(named[name] or row for row, name in enumerate(ids))


def dealt(group: Tensor, folds: int, seed: int) -> Tensor:
    """Each row's fold, from 0. The groups are shuffled and dealt out in turn."""
    count = int(group.max()) + 1
    if count < FEWEST_GROUPS:
        raise InputError(
            f"There are too few rows, or groups of rows, to cross-validate: {count}, where it "
            f"needs {FEWEST_GROUPS}."
        )
    random = torch.Generator().manual_seed(seed_number("seed", seed))
    return (torch.randperm(count, generator=random) % whole_number("folds", folds, 2, 100))[group]


def _numbered(names: Iterable[Hashable]) -> Tensor:
    numbers: dict[Hashable, int] = {}
    return torch.tensor([numbers.setdefault(name, len(numbers)) for name in names])
