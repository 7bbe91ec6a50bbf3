"""The selector that picks a dispatch rule for a general shop."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import torch

from hybrid_sched.env.features import SHOP_FEATURES
from hybrid_sched.nn.loss import Loss
from hybrid_sched.nn.selectors.tabular import TabularSelector
from hybrid_sched.optim.plan import Plan
from hybrid_sched.selection.table import SelectionTable
from hybrid_sched.shop.rule_names import DISPATCH_RULES

MAX_REGRET = 0.25
"""Over the shop's mean cost. How much worse than that a rule is does not matter to the choice, and
the worst rules would otherwise take up the whole loss."""


class ShopSelector(TabularSelector):
    """A `TabularSelector` that starts out with the general shop's rules and features.

    Args:
        algorithms: The names to choose among.
        feature_names: The names of the inputs.
        members: Networks in the ensemble.
        hidden: Units in each of their two hidden layers.
        trees: Trees in the forest; 0 for none.
    """

    plan = Plan(partial(torch.optim.AdamW, lr=0.003, weight_decay=0.1, fused=True), "steps", 600)
    tuning_rate = 1e-3

    def __init__(
        self,
        algorithms: Iterable[str] = DISPATCH_RULES,
        feature_names: Iterable[str] = SHOP_FEATURES,
        members: int = 4,
        hidden: int = 64,
        trees: int = 0,
    ) -> None:
        super().__init__(algorithms, feature_names, members, hidden, trees)

    def objective(self, phase: str, table: SelectionTable) -> Loss:
        """The networks' loss on the capped regrets of the `table`. There is only one `phase`."""
        capped = 1 + table.regrets.clamp(max=MAX_REGRET)
        return super().objective(phase, replace(table, costs=capped))
