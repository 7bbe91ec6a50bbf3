"""Users' own selection problems: features and costs, joined by id."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self, cast

import numpy as np
import torch
from torch import Tensor

from hybrid_sched.errors import InputError, choice, real_number
from hybrid_sched.selection.columns import Columns, Frame, Sheet, opened, place_of
from hybrid_sched.selection.folds import AUTO, dealt, groups_of, is_keyword, is_table, named_groups
from hybrid_sched.selection.metrics import Tally, gap_interval, score
from hybrid_sched.selection.table import SelectionTable

MAX_COST = 1e100


@dataclass(frozen=True)
class FoldedTable:
    """A table to cross-validate. If it had scores to `maximize`, its costs are their negatives.

    Attributes:
        fold: Each row's, from 0.
        group: Each row's, from 0. A group's rows are alike, and are in one fold.
        feature_costs: What each row's features cost, which only a selector has to pay.
        standard: For ASlib, what each pick costs by the library's rules: [rows, algorithms].
    """

    table: SelectionTable
    fold: Tensor
    maximize: bool
    group: Tensor
    feature_costs: Tensor | None = None
    standard: Tensor | None = None

    def rows(self, index: Tensor) -> Self:
        tensors = {k: v[index] for k, v in vars(self).items() if isinstance(v, Tensor)}
        return replace(self, table=self.table.rows(index), **cast(dict[str, Any], tensors))

    def scores(
        self, picks: Tensor, single_best: Tensor, interval: bool = False
    ) -> dict[str, float]:
        """Those of a pick for each row, with any feature costs. A hit is a hit without them."""
        scores, cost = score(self.table, picks, single_best), self.table.cost_of(picks)
        if self.feature_costs is not None:
            cost = cost + self.feature_costs
            scores |= _at_cost(self.table, cost, single_best)
            scores["feature_cost"] = float(self.feature_costs.mean())
        if interval:
            low, high = gap_interval(self.table, cost, single_best, self.group)
            scores |= {"gap_closed_low": low, "gap_closed_high": high}
        return scores

    def standard_scores(self, picks: Tensor) -> dict[str, float]:
        """ASlib's: the single best is that of all the rows, and pays for no features."""
        assert self.standard is not None
        cost = self.standard.gather(1, picks[:, None])[:, 0]
        return _at_cost(self.table, cost, self.table.single_best)


def _at_cost(table: SelectionTable, cost: Tensor, single_best: int | Tensor) -> dict[str, float]:
    tally = Tally(single_best)
    tally.add_costs(table, cost)
    return {name: value for name, value in tally.scores().items() if "hit_rate" not in name}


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
    groups: Any = AUTO,
    categorical: Sequence[str] = (),
    feature_costs: Any = None,
    **reading: Any,
) -> FoldedTable:
    """With folds drawn at random.

    Args:
        groups: What stays in one fold: `auto` for near-duplicates, `none`, the name of a column of
            the features, or a table of ids and groups.
        categorical: The columns of numbers that are codes.
        feature_costs: A number, the name of a column of the features, or a table whose columns add
            up to it.
        reading: The settings for all the files.
    """
    for name in reading:
        choice("setting", name, ("decimal", "encoding", "separator"))
    given = opened(features, "features", **reading)
    with suppress(TypeError, ValueError):
        feature_costs = float(feature_costs)
    group_column = None if is_keyword(groups) else _column_for("groups", groups, given)
    is_number = isinstance(feature_costs, float | None)
    cost_column = None if is_number else _column_for("feature_costs", feature_costs, given)
    codes = categorical if isinstance(categorical, list | tuple) else [categorical]
    aside = {group_column, cost_column} - {None}
    inputs = Columns.of_features(given, list(map(str, codes)), cast(set[int], aside))
    table = joined(inputs, Columns.of_numbers(opened(costs, "costs", **reading)), maximize)

    ids = sorted(inputs.ids)
    if group_column is None:
        group = groups_of(groups, table.features, ids, **reading)
    else:
        group = named_groups(given, group_column, ids)
    if not is_number:
        feature_costs = _spent(feature_costs, given, cost_column, inputs, reading)
    elif feature_costs is not None:
        each = real_number("feature_costs", feature_costs)
        feature_costs = torch.full((len(table),), each, dtype=torch.float64)
    return FoldedTable(table, dealt(group, folds, seed), maximize, group, feature_costs)


def _column_for(setting: str, value: Any, features: Sheet | Frame) -> int | None:
    """The column of the features that a setting names; None if it gives a table of its own."""
    reason = f", and there is no such file for data.{setting}="
    return None if is_table(value) else place_of(features, str(value), reason)


def _spent(
    source: Any, given: Sheet | Frame, column: int | None, inputs: Columns, reading: dict[str, Any]
) -> Tensor:
    """Each row's feature costs, in order of id: from that `column`, or else from the `source`."""
    if column is None:
        parts = Columns.of_numbers(opened(source, "feature costs", **reading))
    else:
        parts = Columns.of_numbers(given, set(range(len(given.headings))) - {column})
    if not (parts.values >= 0).all():
        raise InputError(f"{parts.place}: each cost of features must be a number of at least 0.")
    return joined(inputs, parts).costs.sum(dim=1)
