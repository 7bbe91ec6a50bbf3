"""The one- and two-tier selectors of Gupta, Sexton and Tunc, §2.2."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from hybrid_sched.errors import choice, whole_number
from hybrid_sched.flowshop.features import FEATURES
from hybrid_sched.flowshop.names import HEURISTICS
from hybrid_sched.nn.loss import Loss
from hybrid_sched.nn.selectors.base import Selector
from hybrid_sched.nn.selectors.scaler import FeatureScaler
from hybrid_sched.nn.selectors.tier import SolvedTierError, Tier, TierError
from hybrid_sched.selection.table import SelectionTable

MAX_HIDDEN = 256
TARGETS = ("rank", "beta")
OUTPUT_LAYERS = ("solved", "searched")


class OneTierSelector(Selector):
    """Predicts how badly each algorithm will do, and picks the least.

    Args:
        algorithms: The names to choose among.
        feature_names: The names of the inputs.
        hidden: Hidden units.
        scaling: See `FeatureScaler`.
        target: `beta` is the paper's cost relative to the worst. `rank` is the algorithm's rank,
            centred on the instance, so that the worst algorithms do not dominate the error.
        output_layer: `searched` by the optimizer like the hidden layer, or `solved` by least
            squares for each hidden layer that it tries.
    """

    takes_doubles = True

    def __init__(
        self,
        algorithms: Iterable[str] = HEURISTICS,
        feature_names: Iterable[str] = FEATURES,
        hidden: int = 6,
        scaling: str = "log",
        target: str = "rank",
        output_layer: str = "solved",
    ) -> None:
        super().__init__(
            algorithms,
            feature_names,
            hidden=whole_number("hidden", hidden, most=MAX_HIDDEN),
            scaling=scaling,
            target=choice("target", target, TARGETS),
            output_layer=choice("output_layer", output_layer, OUTPUT_LAYERS),
        )
        self.scaler = FeatureScaler(len(self.feature_names), scaling)
        self.first = Tier(len(self.feature_names), self.settings["hidden"], len(self.algorithms))

    def forward(self, inputs: Tensor) -> Tensor:
        """Each algorithm's score for each row of `inputs`: [instances, algorithms]."""
        predicted: Tensor = self.first(self.scaler(inputs))
        return -predicted

    def stages(self) -> dict[str, nn.Module]:
        """One phase, for the weights that are not solved for."""
        return {"tier1": self._searched(self.first)}

    def adapt(self, table: SelectionTable, seed: int = 0) -> None:
        """Keep the `seed`, and take the input scales from the `table` if it is untrained."""
        super().adapt(table, seed)
        if not self.trained:  # a trained first tier relies on the scales that it has
            self.scaler.fit(table.features)

    def objective(self, phase: str, table: SelectionTable) -> Loss:
        """The squared error on the `table`. There is only one `phase`."""
        if self.settings["target"] == "beta":
            targets = table.relative_costs
        else:
            ranks = table.ranks
            targets = ranks - ranks.mean(dim=1, keepdim=True)
        return self._error(self.first, self.scaler(table.features), targets)

    def _searched(self, tier: Tier) -> nn.Module:
        return tier.hidden if self._solves(tier) else tier

    def _error(self, tier: Tier, inputs: Tensor, targets: Tensor) -> Loss:
        return (SolvedTierError if self._solves(tier) else TierError)(tier, inputs, targets)

    def _solves(self, tier: Tier) -> bool:
        """An output layer that the user has frozen is left as it is."""
        free = all(parameter.requires_grad for parameter in tier.output.parameters())
        return free and self.settings["output_layer"] == "solved"


class TwoTierSelector(OneTierSelector):
    """A second network sees which algorithms the first ranks highest, and predicts which are best.

    Args:
        algorithms: The names to choose among.
        shortlist: How many algorithms the first tier passes on; at most all but one. By
            default the paper's five, or all but two if that is fewer.
        settings: Those of `OneTierSelector`.
    """

    def __init__(
        self, algorithms: Iterable[str] = HEURISTICS, shortlist: int | None = None, **settings: Any
    ) -> None:
        super().__init__(algorithms, **settings)
        count = len(self.algorithms)
        shortlist = max(min(5, count - 2), 1) if shortlist is None else shortlist
        self.settings["shortlist"] = min(whole_number("shortlist", shortlist), count - 1)
        self.second = Tier(count, self.settings["hidden"], count)

    def shortlisted(self, inputs: Tensor) -> Tensor:
        """δ for `inputs`: 1 for the algorithms that the first tier ranks highest."""
        scores = super().forward(inputs)
        top = scores.topk(self.settings["shortlist"]).indices
        return torch.zeros_like(scores).scatter(-1, top, 1.0)

    def forward(self, inputs: Tensor) -> Tensor:
        """Each algorithm's score for each row of `inputs`: [instances, algorithms]."""
        scores: Tensor = self.second(self.shortlisted(inputs))
        return scores

    def stages(self) -> dict[str, nn.Module]:
        """The first tier, and then the second."""
        return super().stages() | {"tier2": self._searched(self.second)}

    def objective(self, phase: str, table: SelectionTable) -> Loss:
        """The squared error on the `table`, of the tier that the `phase` trains."""
        if phase == "tier1":
            return super().objective(phase, table)
        return self._error(self.second, self.shortlisted(table.features), table.best)

    def stage_scores(self, phase: str, inputs: Tensor) -> Tensor:
        """The first tier's own scores for `inputs` during its `phase`, and later the second's."""
        return super().forward(inputs) if phase == "tier1" else super().stage_scores(phase, inputs)
