"""How good a selector's picks are, beside always picking one algorithm and beside the oracle."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from hybrid_sched.arrays import Floats
from hybrid_sched.selection.table import SelectionTable

if TYPE_CHECKING:
    from pandas import DataFrame

RESAMPLES = 2000

_MEANS = ("hit_rate", "single_best_hit_rate", "cost", "single_best_cost", "oracle_cost")


class Tally:
    """Scores over any number of tables. Choose `single_best` on the training data.

    A pick is a hit when no algorithm costs less. `gap_closed` is 0 at the single best's mean cost
    and 1 at the oracle's; it is 0 where those two are equal.
    """

    def __init__(self, single_best: int | Tensor) -> None:
        self.single_best, self.count = single_best, 0
        self._sums, self._picks = torch.zeros(len(_MEANS), dtype=torch.float64), torch.zeros(())

    def add(self, table: SelectionTable, picks: Tensor) -> None:
        self.add_costs(table, table.cost_of(picks))
        picked, best = torch.nn.functional.one_hot(picks, len(table.algorithms)), table.best
        self._picks = self._picks + torch.stack([best, picked * best, picked * ~best]).sum(dim=1)

    def add_costs(self, table: SelectionTable, cost: Tensor) -> None:
        single, oracle = table.cost_of(self.single_best), table.costs.amin(dim=1)
        self._sums += torch.stack([cost <= oracle, single == oracle, cost, single, oracle]).sum(1)
        self.count += len(table)

    def scores(self) -> dict[str, float]:
        scores = dict(zip(_MEANS, (self._sums / self.count).tolist(), strict=True))
        gain, gap = (scores["single_best_cost"] - scores[name] for name in ("cost", "oracle_cost"))
        return scores | {"gap_closed": gain / gap if gap > 0 else 0.0}

    def by_algorithm(self) -> Floats:
        """The shares on which each is best, is picked and best, and is picked and not."""
        return (self._picks / self.count).double().numpy()


def score(table: SelectionTable, picks: Tensor, single_best: int | Tensor) -> dict[str, float]:
    """The scores of `picks` [instances]. Each instance may have a single best of its own."""
    tally = Tally(single_best)
    tally.add(table, picks)
    return tally.scores()


def gap_interval(
    table: SelectionTable, cost: Tensor, single_best: Tensor, group: Tensor
) -> list[float]:
    """A 95% interval for `gap_closed`, by drawing the groups of rows again with replacement."""
    single, random = table.cost_of(single_best), torch.Generator().manual_seed(0)
    savings = torch.stack([single - cost, single - table.costs.amin(dim=1)], dim=1)
    count = int(group.max()) + 1
    savings = savings.new_zeros(count, 2).index_add_(0, group, savings)
    draws = (torch.randint(count, (count,), generator=random) for _ in range(RESAMPLES))
    gain, gap = torch.stack([savings[rows].sum(dim=0) for rows in draws]).T
    closed = torch.where(gap > 0, gain / gap, 0)
    return closed.quantile(closed.new_tensor([0.025, 0.975])).tolist()


def per_instance(
    table: SelectionTable, picks: list[str], cost: Tensor, single_best: int | Tensor
) -> "DataFrame":
    """A row an instance: its features, the pick, and the costs that `score` averages."""
    import pandas as pd

    return pd.DataFrame(table.features.numpy(), columns=table.feature_names).assign(
        pick=picks,
        cost=cost.numpy(),
        single_best_cost=table.cost_of(single_best).numpy(),
        oracle_cost=table.costs.amin(dim=1).numpy(),
    )


def relative_cost(scores: Mapping[str, Mapping[str, Any]]) -> float:
    """A policy's cost over the best single rule's: the mean of the kinds where that has any."""
    costly = [kind for kind in scores.values() if kind["single_best_cost"] > 0]
    ratios = [kind["cost"] / kind["single_best_cost"] for kind in costly]
    return sum(ratios) / len(ratios) if ratios else 1.0
