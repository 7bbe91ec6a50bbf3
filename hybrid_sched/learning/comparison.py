"""A policy's costs on fixed shops, beside the dispatch rules' and the search's."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor, nn

from hybrid_sched.env.costs import policy_costs, rule_costs
from hybrid_sched.learning.mix import Batch
from hybrid_sched.shop.rule_names import DISPATCH_RULES
from hybrid_sched.solver import solve

if TYPE_CHECKING:
    from pandas import DataFrame

SEARCH_STEPS = 20
"""The search's work on each shop: about a fiftieth of a second."""

Scores = dict[str, dict[str, Any]]
"""By kind of shop; see `Comparison.scores`."""


class Comparison:
    """Creating it runs the rules and the search. The best rule is the best on these very shops."""

    def __init__(self, kinds: Mapping[str, Batch], device: torch.device) -> None:
        self.kinds, self._rules, self._search = dict(kinds), {}, {}
        for name, (shops, objective) in kinds.items():
            self._rules[name] = rule_costs(shops, DISPATCH_RULES, objective, device).cpu()
            found = solve(shops, "search", objective=objective, iterations=SEARCH_STEPS)
            self._search[name] = torch.tensor(
                [each.objective for each in found], dtype=torch.float64
            )

    def costs(self, policy: nn.Module, device: torch.device, samples: int = 1) -> dict[str, Tensor]:
        """The policy's on each shop."""
        return {
            name: policy_costs(shops, policy, objective, device, samples).cpu()
            for name, (shops, objective) in self.kinds.items()
        }

    def scores(self, costs: Mapping[str, Tensor]) -> Scores:
        """Each kind's means, and the standard error of the policy's."""
        scores = {}
        for name, (shops, objective) in self.kinds.items():
            columns = self._columns(name, costs[name])
            scores[name] = {
                "objective": objective,
                "shops": len(shops),
                "rule": DISPATCH_RULES[int(self._rules[name].mean(dim=0).argmin())],
                "error": float(costs[name].std(correction=len(shops) > 1)) / len(shops) ** 0.5,
            } | {column: float(values.mean()) for column, values in columns.items()}
        return scores

    def frame(self, costs: Mapping[str, Tensor]) -> "DataFrame":
        """A row for each shop."""
        import pandas as pd

        frames = {name: pd.DataFrame(self._columns(name, costs[name])) for name in self.kinds}
        return pd.concat(frames, names=["kind", "instance"])

    def _columns(self, name: str, cost: Tensor) -> dict[str, Tensor]:
        rules = self._rules[name]
        return {
            "cost": cost,
            "single_best_cost": rules[:, rules.mean(dim=0).argmin()],
            "oracle_cost": rules.amin(dim=1),
            "search_cost": self._search[name],
        }
