"""Users' own selection problems: features and costs, joined by id."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from hybrid_sched.errors import InputError, choice, seed_number, whole_number
from hybrid_sched.selection.columns import Columns
from hybrid_sched.selection.table import SelectionTable

MAX_COST = 1e100


@dataclass(frozen=True)
class FoldedTable:
    """A table to cross-validate. If it had scores to `maximize`, its costs are their negatives."""

    table: SelectionTable
    fold: Tensor  # [instances], from 0
    maximize: bool


def joined(features: Columns, costs: Columns, maximize: bool = False) -> SelectionTable:
    """In order of id, so that the order of the rows changes nothing."""
    if not isinstance(maximize, bool):
        raise InputError(f"maximize must be true or false, not {maximize!r}.")
    for one, other in ((features, costs), (costs, features)):
        if not one.ids:
            raise InputError(f"{one.place} has no rows.")
        if (commonest := Counter(one.ids).most_common(1)[0])[1] > 1:
            raise InputError(f"{one.place} has the id {commonest[0]!r} more than once.")
        if alone := sorted(set(one.ids) - set(other.ids)):
            more = f" and {len(alone) - 1:,} more" if len(alone) > 1 else ""
            raise InputError(
                f"{one.place} has the id {alone[0]!r}{more}, which {other.place} lacks. "
                "Both need the same ids."
            )
    if len(bad := np.argwhere(~(np.abs(costs.values) <= MAX_COST))):
        row, column = bad[0]
        raise InputError(
            f"{costs.place}: the cost of {costs.names[column]!r} on {costs.ids[row]!r} is missing "
            "or infinite. Give a failed run a penalty, such as ten times the cutoff."
        )
    inputs, outputs = (
        torch.from_numpy(each.values[np.argsort(each.ids)]) for each in (features, costs)
    )
    names = tuple(features.names), tuple(costs.names)
    return SelectionTable(inputs, -outputs if maximize else outputs, *names)


def from_files(
    features: Any,
    costs: Any,
    maximize: bool = False,
    folds: int = 10,
    seed: int = 0,
    **reading: Any,
) -> FoldedTable:
    """With folds drawn at random. `reading` has the settings for both files."""
    for name in reading:
        choice("setting", name, ("decimal", "encoding", "separator"))
    both = Columns.read(features, "features", **reading), Columns.read(costs, "costs", **reading)
    table = joined(*both, maximize)
    if len(table) < 4:
        raise InputError(f"{both[0].place} has too few rows to cross-validate; it needs 4.")
    random = torch.Generator().manual_seed(seed_number("seed", seed))
    fold = torch.randperm(len(table), generator=random) % whole_number("folds", folds, 2, 100)
    return FoldedTable(table, fold, maximize)
